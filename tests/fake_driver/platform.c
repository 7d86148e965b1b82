/* Platforms, devices and contexts. A platform's handle is that of its first device. */
#include "state.h"

#define OR(given, usual) ((given) ? (given) : (usual))

const fake_device *fake_find_device(cl_device_id id)
{
    for (size_t i = 0; i < fake_device_count; i++)
        if ((void *)id == &fake_devices[i]) return &fake_devices[i];
    return NULL;
}

bool fake_lists(const fake_device *device, const char *extension)
{
    const size_t length = strlen(extension);
    for (const char *at = device->extensions; *at; at += strspn(at, " ")) {
        const size_t word = strcspn(at, " ");
        if (word == length && strncmp(at, extension, length) == 0) return true;
        at += word;
    }
    return false;
}

static cl_platform_id platform_of(const fake_device *device)
{
    fake_device *first = fake_devices;
    while (strcmp(first->platform, device->platform) != 0) first++;
    return (cl_platform_id)first;
}

static cl_int list_platforms(cl_uint capacity, cl_platform_id *out, cl_uint *count_out)
{
    enum { PLATFORM_NOT_FOUND = -1001 }; /* As the loader answers. */
    cl_uint count = 0;
    for (fake_device *d = fake_devices; d < fake_devices + fake_device_count; d++) {
        if (platform_of(d) != (cl_platform_id)d) continue;
        if (out && count < capacity) out[count] = platform_of(d);
        count++;
    }
    if (count_out) *count_out = count;
    return count ? CL_SUCCESS : PLATFORM_NOT_FOUND;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return ENTER(list_platforms(num_entries, platforms, num_platforms));
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                           cl_device_id *out, cl_uint *count_out)
{
    cl_uint count = 0;
    for (fake_device *d = fake_devices; d < fake_devices + fake_device_count; d++) {
        if (platform_of(d) != platform || !(d->type & type)) continue;
        if (out && count < capacity) out[count] = (cl_device_id)d;
        count++;
    }
    if (count_out) *count_out = count;
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    return ENTER(list_devices(platform, device_type, num_entries, devices, num_devices));
}

static cl_int platform_info(const fake_device *first, cl_uint name, reply to)
{
    REQUIRE(first, CL_INVALID_PLATFORM);
    switch (name) {
    case CL_PLATFORM_NAME: return fake_reply_text(to, first->platform);
    case CL_PLATFORM_VENDOR: return fake_reply_text(to, first->vendor);
    case CL_PLATFORM_VERSION: return fake_reply_text(to, first->platform_version);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, INFO)
{
    return ENTER(platform_info(fake_find_device((cl_device_id)platform), param_name, TO));
}

/* Queries of later versions and of extensions go by their numbers. */
static cl_int later_device_info(const fake_device *d, cl_uint name, reply to)
{
    const struct {
        cl_uint version;
        char name[64];
    } languages[] = {{1 << 22 | 2 << 12, "OpenCL C"}, {3 << 22, "OpenCL C"}};
    const size_t subgroup_sizes[] = {8, 16, 32};
    switch (name) {
    case 0x1033:
        if (d->refuses_half_config) return CL_INVALID_OPERATION;
        return REPLY(cl_ulong, d->rounds_to_zero ? CL_FP_ROUND_TO_ZERO : CL_FP_ROUND_TO_NEAREST);
    case 0x104a:
    case 0x104b: return REPLY(cl_uint, d->image_alignment);
    case 0x104c: return REPLY(cl_uint, d->no_images ? 0 : OR(d->max_read_write_images, 64));
    case 0x105c: return REPLY(cl_uint, d->subgroups ? 32 : 0);
    case 0x1065: return REPLY(cl_bool, d->non_uniform_groups);
    case 0x1066: return fake_reply(to, languages, sizeof *languages * (d->compiles_c3 ? 2 : 1));
    case 0x4000: return REPLY(cl_uint, d->compute_capability / 10);
    case 0x4001: return REPLY(cl_uint, d->compute_capability % 10);
    case 0x4108: return fake_reply(to, subgroup_sizes, sizeof subgroup_sizes);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int device_info(const fake_device *d, cl_uint name, reply to)
{
    REQUIRE(d, CL_INVALID_DEVICE);
    switch (name) {
    case CL_DEVICE_PLATFORM: return REPLY(cl_platform_id, platform_of(d));
    case CL_DEVICE_TYPE: return REPLY(cl_device_type, d->type);
    case CL_DEVICE_NAME: return fake_reply_text(to, d->name);
    case CL_DEVICE_VENDOR: return fake_reply_text(to, d->vendor);
    case CL_DEVICE_VERSION: return fake_reply_text(to, d->version);
    case CL_DRIVER_VERSION: return fake_reply_text(to, d->driver);
    case CL_DEVICE_OPENCL_C_VERSION: return fake_reply_text(to, d->c_version);
    case CL_DEVICE_EXTENSIONS: return fake_reply_text(to, d->extensions);
    case CL_DEVICE_PROFILE:
        return fake_reply_text(to, d->embedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_MAX_COMPUTE_UNITS: return REPLY(cl_uint, d->compute_units);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return REPLY(size_t, d->max_workgroup);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return fake_reply(to, d->max_items, sizeof d->max_items);
    case CL_DEVICE_LOCAL_MEM_SIZE: return REPLY(cl_ulong, d->local_memory);
    case CL_DEVICE_LOCAL_MEM_TYPE: return REPLY(cl_uint, d->discrete ? CL_LOCAL : CL_GLOBAL);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return REPLY(cl_ulong, d->constant_memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return REPLY(cl_ulong, d->max_allocation);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return REPLY(cl_ulong, 4 * d->max_allocation);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return REPLY(cl_uint, 8 * SUB_BUFFER_ALIGNMENT);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return REPLY(cl_bool, !d->discrete);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return REPLY(cl_ulong, d->rounds_to_zero ? CL_FP_ROUND_TO_ZERO : CL_FP_ROUND_TO_NEAREST);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: return REPLY(cl_uint, 16);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: return REPLY(cl_uint, 8);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG: return REPLY(cl_uint, 2);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return REPLY(cl_uint, 4);
    case CL_DEVICE_IMAGE_SUPPORT: return REPLY(cl_bool, !d->no_images);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return REPLY(cl_uint, OR(d->max_read_images, 128));
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS: return REPLY(cl_uint, OR(d->max_write_images, 8));
    case CL_DEVICE_MAX_CONSTANT_ARGS: return REPLY(cl_uint, OR(d->max_constants, 8));
    case CL_DEVICE_MAX_PARAMETER_SIZE: return REPLY(size_t, OR(d->max_parameter_bytes, 1024));
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return REPLY(size_t, d->max_image2d);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return REPLY(size_t, d->max_image3d);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return REPLY(size_t, d->max_image_layers);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return REPLY(size_t, d->max_image_buffer);
    default: return later_device_info(d, name, to);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, INFO)
{
    return ENTER(device_info(fake_find_device(device), param_name, TO));
}

/* It has no extension's functions. */
void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    (void)ENTER(platform && func_name ? CL_SUCCESS
                                      : fake_misuse(CL_INVALID_VALUE, "a platform and a name"));
    return NULL;
}

static cl_int create_context(cl_uint count, const cl_device_id *devices, object **made)
{
    REQUIRE(count == 1 && fake_find_device(*devices), CL_INVALID_DEVICE);
    *made = fake_new(CONTEXT, NULL);
    (*made)->device = fake_find_device(*devices);
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *pfn_notify)(const char *, const void *, size_t,
                                                         void *),
                           void *user_data, cl_int *errcode_ret)
{
    (void)properties, (void)pfn_notify, (void)user_data;
    MAKE(create_context(num_devices, devices, &made));
}

static cl_int context_info(const object *context, cl_uint name, reply to)
{
    REQUIRE(context, CL_INVALID_CONTEXT);
    switch (name) {
    case CL_CONTEXT_NUM_DEVICES: return REPLY(cl_uint, 1);
    case CL_CONTEXT_DEVICES: return REPLY(cl_device_id, context->device);
    case CL_CONTEXT_REFERENCE_COUNT: return REPLY(cl_uint, context->references);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, INFO)
{
    return ENTER(context_info(fake_find(context, CONTEXT), param_name, TO));
}
