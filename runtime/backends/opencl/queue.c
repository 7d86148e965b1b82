/* Enqueues dispatches, and waits for them. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS /* Older phones have nothing newer. */
#include "entries.h"
#include "status.h"

kiln_status kiln_cl_order(const kiln_link *link)
{
    if (!((const kiln_cl_link *)link)->out_of_order) return KILN_OK;
    return kiln_check_cl(clEnqueueBarrier(link->info.queue), "clEnqueueBarrier");
}

kiln_status kiln_cl_set_parameter(kiln_kernel *kernel, unsigned index, size_t size,
                                  const void *bytes)
{
    const cl_int error = clSetKernelArg((cl_kernel)kernel, index, size, bytes);
    return error ? kiln_check_cl(error, "clSetKernelArg") : KILN_OK;
}

kiln_status kiln_cl_dispatch(const kiln_link *link, kiln_command *command, unsigned wait_count,
                             const cl_event *wait_list, cl_event *event)
{
    KILN_TRY(kiln_cl_order(link));
    for (;;) {
        const cl_int error =
            clEnqueueNDRangeKernel(link->info.queue, (cl_kernel)command->kernel, 3, NULL,
                                   command->global, command->local, wait_count, wait_list, event);
        if (error == CL_SUCCESS) return KILN_OK;
        if (error != CL_INVALID_WORK_GROUP_SIZE || !command->ragged)
            return kiln_error_prefix(kiln_check_cl(error, "clEnqueueNDRangeKernel"), "kernel %s",
                                     command->dispatch->source->kernel);
        /* A spec's own options can rule non-uniform groups out. Its guard makes whole ones safe. */
        command->ragged = false;
        kiln_cover_items(command);
    }
}

kiln_status kiln_cl_flush(const kiln_link *link)
{
    return kiln_check_cl(clFlush(link->info.queue), "clFlush");
}

kiln_status kiln_cl_mark(const kiln_link *link, unsigned wait_count, const cl_event *wait_list,
                         cl_event *event)
{
    KILN_TRY(kiln_cl_order(link));
    cl_command_queue queue = link->info.queue;
    cl_int error = CL_SUCCESS;
    if (link->device.opencl_version >= 120) {
        error = clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, event);
    } else {
        if (wait_count) error = clWaitForEvents(wait_count, wait_list);
        if (event && !error) error = clEnqueueMarker(queue, event);
    }
    return kiln_check_cl(error, "clEnqueueMarker");
}

kiln_status kiln_cl_wait(cl_event event)
{
    return kiln_check_cl(clWaitForEvents(1, &event), "clWaitForEvents");
}

kiln_status kiln_cl_poll(cl_event event, bool *done)
{
    cl_int state = CL_QUEUED;
    cl_command_queue queue = NULL;
    cl_int error =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    /* Unlike a wait, the question does not flush. */
    if (!error && state == CL_QUEUED)
        error = clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                               (void *)&queue, NULL);
    *done = state <= CL_COMPLETE;
    return queue ? kiln_check_cl(clFlush(queue), "clFlush")
                 : kiln_check_cl(error, "clGetEventInfo");
}

kiln_status kiln_cl_event_times(cl_event event, uint64_t *start, uint64_t *end)
{
    cl_int error =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof *start, start, NULL);
    if (error == CL_SUCCESS)
        error = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *end, end, NULL);
    const kiln_status status = kiln_check_cl(error, "clGetEventProfilingInfo");
    return error == CL_PROFILING_INFO_NOT_AVAILABLE ? KILN_ERR_UNSUPPORTED : status;
}

kiln_status kiln_cl_retain_event(cl_event event)
{
    return kiln_check_cl(clRetainEvent(event), "clRetainEvent");
}

void kiln_cl_release_event(cl_event event)
{
    (void)clReleaseEvent(event);
}

kiln_status kiln_cl_finish(const kiln_link *link)
{
    return kiln_check_cl(clFinish(link->info.queue), "clFinish");
}
