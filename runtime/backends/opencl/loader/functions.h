/* Each OpenCL function that the runtime or kiln-run calls, for the includer to define:
 *
 *   STATUS(name, parameters, arguments)        returns a cl_int
 *   MAKER(type, name, parameters, arguments)   returns an object, and sets *errcode_ret
 *
 * loader.cmake reads the names from here too. */
STATUS(clGetPlatformIDs, (cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms),
       (num_entries, platforms, num_platforms))
STATUS(clGetPlatformInfo,
       (cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
        void *param_value, size_t *param_value_size_ret),
       (platform, param_name, param_value_size, param_value, param_value_size_ret))
STATUS(clGetDeviceIDs,
       (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
        cl_device_id *devices, cl_uint *num_devices),
       (platform, device_type, num_entries, devices, num_devices))
STATUS(clGetDeviceInfo,
       (cl_device_id device, cl_device_info param_name, size_t param_value_size, void *param_value,
        size_t *param_value_size_ret),
       (device, param_name, param_value_size, param_value, param_value_size_ret))
MAKER(cl_context, clCreateContext,
      (const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
       void(CL_CALLBACK *pfn_notify)(const char *errinfo, const void *private_info, size_t cb,
                                     void *user_data),
       void *user_data, cl_int *errcode_ret),
      (properties, num_devices, devices, pfn_notify, user_data, errcode_ret))
STATUS(clRetainContext, (cl_context context), (context))
STATUS(clReleaseContext, (cl_context context), (context))
STATUS(clRetainCommandQueue, (cl_command_queue command_queue), (command_queue))
STATUS(clReleaseCommandQueue, (cl_command_queue command_queue), (command_queue))
STATUS(clGetCommandQueueInfo,
       (cl_command_queue command_queue, cl_command_queue_info param_name, size_t param_value_size,
        void *param_value, size_t *param_value_size_ret),
       (command_queue, param_name, param_value_size, param_value, param_value_size_ret))
MAKER(cl_mem, clCreateBuffer,
      (cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret),
      (context, flags, size, host_ptr, errcode_ret))
MAKER(cl_mem, clCreateImage,
      (cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
       const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret),
      (context, flags, image_format, image_desc, host_ptr, errcode_ret))
STATUS(clRetainMemObject, (cl_mem memobj), (memobj))
STATUS(clReleaseMemObject, (cl_mem memobj), (memobj))
STATUS(clGetSupportedImageFormats,
       (cl_context context, cl_mem_flags flags, cl_mem_object_type image_type, cl_uint num_entries,
        cl_image_format *image_formats, cl_uint *num_image_formats),
       (context, flags, image_type, num_entries, image_formats, num_image_formats))
STATUS(clGetMemObjectInfo,
       (cl_mem memobj, cl_mem_info param_name, size_t param_value_size, void *param_value,
        size_t *param_value_size_ret),
       (memobj, param_name, param_value_size, param_value, param_value_size_ret))
STATUS(clGetImageInfo,
       (cl_mem image, cl_image_info param_name, size_t param_value_size, void *param_value,
        size_t *param_value_size_ret),
       (image, param_name, param_value_size, param_value, param_value_size_ret))
MAKER(cl_program, clCreateProgramWithSource,
      (cl_context context, cl_uint count, const char **strings, const size_t *lengths,
       cl_int *errcode_ret),
      (context, count, strings, lengths, errcode_ret))
MAKER(cl_program, clCreateProgramWithBinary,
      (cl_context context, cl_uint num_devices, const cl_device_id *device_list,
       const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
       cl_int *errcode_ret),
      (context, num_devices, device_list, lengths, binaries, binary_status, errcode_ret))
STATUS(clReleaseProgram, (cl_program program), (program))
STATUS(clBuildProgram,
       (cl_program program, cl_uint num_devices, const cl_device_id *device_list,
        const char *options, void(CL_CALLBACK *pfn_notify)(cl_program program, void *user_data),
        void *user_data),
       (program, num_devices, device_list, options, pfn_notify, user_data))
STATUS(clGetProgramInfo,
       (cl_program program, cl_program_info param_name, size_t param_value_size, void *param_value,
        size_t *param_value_size_ret),
       (program, param_name, param_value_size, param_value, param_value_size_ret))
STATUS(clGetProgramBuildInfo,
       (cl_program program, cl_device_id device, cl_program_build_info param_name,
        size_t param_value_size, void *param_value, size_t *param_value_size_ret),
       (program, device, param_name, param_value_size, param_value, param_value_size_ret))
MAKER(cl_kernel, clCreateKernel, (cl_program program, const char *kernel_name, cl_int *errcode_ret),
      (program, kernel_name, errcode_ret))
STATUS(clReleaseKernel, (cl_kernel kernel), (kernel))
STATUS(clSetKernelArg,
       (cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value),
       (kernel, arg_index, arg_size, arg_value))
STATUS(clGetKernelWorkGroupInfo,
       (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
        size_t param_value_size, void *param_value, size_t *param_value_size_ret),
       (kernel, device, param_name, param_value_size, param_value, param_value_size_ret))
STATUS(clWaitForEvents, (cl_uint num_events, const cl_event *event_list), (num_events, event_list))
STATUS(clRetainEvent, (cl_event event), (event))
STATUS(clReleaseEvent, (cl_event event), (event))
STATUS(clGetEventProfilingInfo,
       (cl_event event, cl_profiling_info param_name, size_t param_value_size, void *param_value,
        size_t *param_value_size_ret),
       (event, param_name, param_value_size, param_value, param_value_size_ret))
STATUS(clFlush, (cl_command_queue command_queue), (command_queue))
STATUS(clFinish, (cl_command_queue command_queue), (command_queue))
STATUS(clEnqueueReadBuffer,
       (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
        size_t size, void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
        cl_event *event),
       (command_queue, buffer, blocking_read, offset, size, ptr, num_events_in_wait_list,
        event_wait_list, event))
STATUS(clEnqueueWriteBuffer,
       (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write, size_t offset,
        size_t size, const void *ptr, cl_uint num_events_in_wait_list,
        const cl_event *event_wait_list, cl_event *event),
       (command_queue, buffer, blocking_write, offset, size, ptr, num_events_in_wait_list,
        event_wait_list, event))
STATUS(clEnqueueCopyBuffer,
       (cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
        size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
        const cl_event *event_wait_list, cl_event *event),
       (command_queue, src_buffer, dst_buffer, src_offset, dst_offset, size,
        num_events_in_wait_list, event_wait_list, event))
STATUS(clEnqueueReadImage,
       (cl_command_queue command_queue, cl_mem image, cl_bool blocking_read, const size_t *origin,
        const size_t *region, size_t row_pitch, size_t slice_pitch, void *ptr,
        cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event),
       (command_queue, image, blocking_read, origin, region, row_pitch, slice_pitch, ptr,
        num_events_in_wait_list, event_wait_list, event))
STATUS(clEnqueueWriteImage,
       (cl_command_queue command_queue, cl_mem image, cl_bool blocking_write, const size_t *origin,
        const size_t *region, size_t input_row_pitch, size_t input_slice_pitch, const void *ptr,
        cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event),
       (command_queue, image, blocking_write, origin, region, input_row_pitch, input_slice_pitch,
        ptr, num_events_in_wait_list, event_wait_list, event))
STATUS(clEnqueueCopyImage,
       (cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
        const size_t *src_origin, const size_t *dst_origin, const size_t *region,
        cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event),
       (command_queue, src_image, dst_image, src_origin, dst_origin, region,
        num_events_in_wait_list, event_wait_list, event))
MAKER(void *, clEnqueueMapBuffer,
      (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags map_flags,
       size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
       cl_event *event, cl_int *errcode_ret),
      (command_queue, buffer, blocking_map, map_flags, offset, size, num_events_in_wait_list,
       event_wait_list, event, errcode_ret))
MAKER(void *, clEnqueueMapImage,
      (cl_command_queue command_queue, cl_mem image, cl_bool blocking_map, cl_map_flags map_flags,
       const size_t *origin, const size_t *region, size_t *image_row_pitch,
       size_t *image_slice_pitch, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
       cl_event *event, cl_int *errcode_ret),
      (command_queue, image, blocking_map, map_flags, origin, region, image_row_pitch,
       image_slice_pitch, num_events_in_wait_list, event_wait_list, event, errcode_ret))
STATUS(clEnqueueUnmapMemObject,
       (cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
        cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event),
       (command_queue, memobj, mapped_ptr, num_events_in_wait_list, event_wait_list, event))
STATUS(clGetEventInfo,
       (cl_event event, cl_event_info param_name, size_t param_value_size, void *param_value,
        size_t *param_value_size_ret),
       (event, param_name, param_value_size, param_value, param_value_size_ret))
STATUS(clEnqueueNDRangeKernel,
       (cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
        const size_t *global_work_offset, const size_t *global_work_size,
        const size_t *local_work_size, cl_uint num_events_in_wait_list,
        const cl_event *event_wait_list, cl_event *event),
       (command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
        num_events_in_wait_list, event_wait_list, event))
STATUS(clEnqueueMarkerWithWaitList,
       (cl_command_queue command_queue, cl_uint num_events_in_wait_list,
        const cl_event *event_wait_list, cl_event *event),
       (command_queue, num_events_in_wait_list, event_wait_list, event))
MAKER(cl_mem, clCreateImage2D,
      (cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
       size_t image_width, size_t image_height, size_t image_row_pitch, void *host_ptr,
       cl_int *errcode_ret),
      (context, flags, image_format, image_width, image_height, image_row_pitch, host_ptr,
       errcode_ret))
STATUS(clEnqueueMarker, (cl_command_queue command_queue, cl_event *event), (command_queue, event))
STATUS(clEnqueueBarrier, (cl_command_queue command_queue), (command_queue))
MAKER(cl_command_queue, clCreateCommandQueue,
      (cl_context context, cl_device_id device, cl_command_queue_properties properties,
       cl_int *errcode_ret),
      (context, device, properties, errcode_ret))
