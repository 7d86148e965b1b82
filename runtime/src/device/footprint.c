#define CL_USE_DEPRECATED_OPENCL_1_1_APIS /* Older phones have nothing newer. */
#include "footprint.h"

#include "base/names.h"
#include "base/number.h"
#include "table/view.h"

/* By kiln_storage. */
static const uint16_t object_types[] = {
    [KILN_STORAGE_DENSE] = CL_MEM_OBJECT_BUFFER,
    [KILN_STORAGE_IMAGE_BUFFER] = CL_MEM_OBJECT_IMAGE1D_BUFFER,
    [KILN_STORAGE_IMAGE2D] = CL_MEM_OBJECT_IMAGE2D,
    [KILN_STORAGE_IMAGE2D_ARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
    [KILN_STORAGE_IMAGE3D] = CL_MEM_OBJECT_IMAGE3D,
    [KILN_STORAGE_SINGLE_IMAGE2D] = CL_MEM_OBJECT_IMAGE2D,
};

/* By kiln_type. Images hold no 64-bit elements. */
static const uint16_t channel_types[KILN_TYPE_END] = {
    [KILN_F32] = CL_FLOAT,        [KILN_F16] = CL_HALF_FLOAT,     [KILN_I8] = CL_SIGNED_INT8,
    [KILN_U8] = CL_UNSIGNED_INT8, [KILN_I16] = CL_SIGNED_INT16,   [KILN_U16] = CL_UNSIGNED_INT16,
    [KILN_I32] = CL_SIGNED_INT32, [KILN_U32] = CL_UNSIGNED_INT32, [KILN_BOOL] = CL_UNSIGNED_INT8,
};

void kiln_footprint_of(const kiln_tensor *view, unsigned lanes, kiln_footprint *out)
{
    const uint64_t end = (uint64_t)kiln_view_span(view, true).high;
    *out = (kiln_footprint){.size = {end * lanes * kiln_type_size(view->type), 1, 1},
                            .storage = KILN_STORAGE_DENSE};
    if (!kiln_storage_is_image(view->storage)) return;

    const int64_t channels = kiln_view_size(view, -1);
    const uint64_t slices = (uint64_t)(channels + 3) / 4;
    out->storage = (uint16_t)view->storage;
    out->type = (uint16_t)view->type;
    out->channels =
        view->storage == KILN_STORAGE_SINGLE_IMAGE2D && channels < 4 ? (uint32_t)channels : 4;
    if (view->storage == KILN_STORAGE_IMAGE_BUFFER) {
        out->size[0] = end / 4;
        return;
    }
    out->size[0] =
        (uint64_t)(kiln_view_size(view, -2) * kiln_view_size(view, -4) * kiln_view_size(view, -5));
    out->size[1] = (uint64_t)kiln_view_size(view, -3);
    out->size[object_types[view->storage] == CL_MEM_OBJECT_IMAGE2D ? 1 : 2] *= slices;
}

uint64_t kiln_footprint_bytes(const kiln_footprint *footprint)
{
    const uint64_t pixel =
        footprint->channels ? footprint->channels * kiln_type_size(footprint->type) : 1;
    return footprint->size[0] * footprint->size[1] * footprint->size[2] * pixel;
}

static const char *storage_name(const kiln_footprint *footprint)
{
    return kiln_nth_name(kiln_storage_names, footprint->storage);
}

kiln_status kiln_footprint_check(const kiln_device *device, const kiln_footprint *footprint)
{
    const unsigned storage = footprint->storage;
    if (kiln_storage_is_image(storage)) {
        if (!channel_types[footprint->type])
            return kiln_fail(KILN_ERR_UNSUPPORTED, "images cannot hold 64-bit elements");
        size_t limits[3] = {device->max_image2d[0], device->max_image2d[1], 1};
        if (storage == KILN_STORAGE_IMAGE_BUFFER) limits[0] = device->max_image_buffer;
        if (storage == KILN_STORAGE_IMAGE2D_ARRAY) limits[2] = device->max_image_layers;
        if (storage == KILN_STORAGE_IMAGE3D) memcpy(limits, device->max_image3d, sizeof limits);
        for (unsigned i = 0; i < 3; i++)
            if (footprint->size[i] > limits[i])
                return kiln_fail(
                    KILN_ERR_UNSUPPORTED, "%s %s %llu passes the device's limit of %zu",
                    storage_name(footprint), kiln_nth_name("width\0height\0depth\0", i),
                    (unsigned long long)footprint->size[i], limits[i]);
    }
    const uint64_t bytes = kiln_footprint_bytes(footprint);
    const uint64_t limit = device->max_allocation < SIZE_MAX ? device->max_allocation : SIZE_MAX;
    if (bytes <= limit) return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED, "%llu bytes pass the device's allocation limit of %llu",
                     (unsigned long long)bytes, (unsigned long long)limit);
}

static kiln_status create(const kiln_context *context, const kiln_footprint *footprint,
                          const cl_image_format *format, cl_mem *out)
{
    KILN_TRY(kiln_footprint_check(&context->device, footprint));
    cl_int error = CL_SUCCESS;
    cl_image_desc desc = {.image_type = object_types[footprint->storage]};
    if (footprint->storage <= KILN_STORAGE_IMAGE_BUFFER) {
        const size_t bytes = (size_t)kiln_footprint_bytes(footprint);
        desc.buffer = clCreateBuffer(context->info.context, CL_MEM_READ_WRITE,
                                     bytes ? bytes : KILN_MAX_ALIGNMENT, NULL, &error);
        KILN_TRY(kiln_check_cl(error, "clCreateBuffer"));
    }
    *out = desc.buffer;
    if (!kiln_storage_is_image(footprint->storage)) return KILN_OK;

    size_t size[3];
    for (int i = 0; i < 3; i++) size[i] = footprint->size[i] ? (size_t)footprint->size[i] : 1;
    desc.image_width = size[0];
    desc.image_height = size[1];
    if (footprint->storage == KILN_STORAGE_IMAGE3D) desc.image_depth = size[2];
    if (footprint->storage == KILN_STORAGE_IMAGE2D_ARRAY)
        desc.image_array_size =
            size[2] + (size[2] == 1 && kiln_has_quirk(context, KILN_QUIRK_ONE_LAYER_ARRAYS));
    cl_context owner = context->info.context;
    if (context->device.opencl_version < 120 && desc.image_type == CL_MEM_OBJECT_IMAGE2D)
        *out = clCreateImage2D(owner, CL_MEM_READ_WRITE, format, size[0], size[1], 0, NULL, &error);
    else
        *out = clCreateImage(owner, CL_MEM_READ_WRITE, format, &desc, NULL, &error);
    kiln_memory_release(&desc.buffer); /* The image keeps it alive. */
    return kiln_check_cl(error, "clCreateImage");
}

unsigned kiln_image_channels(const kiln_device *device, const kiln_footprint *footprint)
{
    const unsigned wanted = footprint->channels;
    return wanted < 3 && device->image_channels[footprint->type] & KILN_BIT(wanted) ? wanted : 4;
}

kiln_status kiln_memory_create(const kiln_context *context, const kiln_footprint *footprint,
                               cl_mem *out)
{
    const unsigned channels = kiln_image_channels(&context->device, footprint);
    const cl_image_format format = {channels == 1   ? CL_R
                                    : channels == 2 ? CL_RG
                                                    : CL_RGBA,
                                    channel_types[footprint->type]};
    return create(context, footprint, &format, out);
}

static kiln_status ask_image(cl_mem image, cl_uint what, size_t size, void *out)
{
    return kiln_check_cl(clGetImageInfo(image, what, size, out, NULL), "clGetImageInfo");
}

kiln_status kiln_memory_clone(const kiln_context *context, const kiln_footprint *footprint,
                              cl_mem from, size_t start, cl_mem *out)
{
    cl_image_format format = {0};
    if (kiln_storage_is_image(footprint->storage))
        KILN_TRY(ask_image(from, CL_IMAGE_FORMAT, sizeof format, &format));
    KILN_TRY(create(context, footprint, &format, out));
    return kiln_memory_copy(context, footprint, from, start, *out, 0);
}

kiln_status kiln_memory_copy(const kiln_context *context, const kiln_footprint *footprint,
                             cl_mem from, size_t from_start, cl_mem to, size_t to_start)
{
    KILN_TRY(kiln_context_order(context));
    const size_t origin[3] = {0};
    const size_t region[3] = {(size_t)footprint->size[0], (size_t)footprint->size[1],
                              (size_t)footprint->size[2]};
    cl_command_queue queue = context->info.queue;
    if (kiln_storage_is_image(footprint->storage))
        return kiln_check_cl(
            clEnqueueCopyImage(queue, from, to, origin, origin, region, 0, NULL, NULL),
            "clEnqueueCopyImage");
    return kiln_check_cl(
        clEnqueueCopyBuffer(queue, from, to, from_start, to_start, region[0], 0, NULL, NULL),
        "clEnqueueCopyBuffer");
}

static bool format_suits(const kiln_footprint *footprint, bool texture, cl_image_format format)
{
    const cl_uint order = format.image_channel_order, type = format.image_channel_data_type;
    if (texture) {
        const bool integer = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
        return kiln_type_is_real(footprint->type) ? !integer
                                                  : type == channel_types[footprint->type];
    }
    const unsigned channels = order == CL_RGBA ? 4 : order == CL_RG ? 2 : order == CL_R;
    return type == channel_types[footprint->type] && channels >= footprint->channels;
}

static kiln_status check_image(const kiln_footprint *footprint, bool texture, cl_mem mem,
                               kiln_place *out)
{
    cl_image_format format;
    KILN_TRY(ask_image(mem, CL_IMAGE_FORMAT, sizeof format, &format));
    KILN_TRY(ask_image(mem, CL_IMAGE_ELEMENT_SIZE, sizeof out->pixel_bytes, &out->pixel_bytes));
    KILN_TRY(ask_image(mem, CL_IMAGE_ROW_PITCH, sizeof out->row_bytes, &out->row_bytes));
    if (!format_suits(footprint, texture, format))
        return kiln_fail(KILN_ERR_ARGUMENT, "its image's format is not %u channels of %s",
                         (unsigned)footprint->channels,
                         kiln_nth_name(kiln_type_names, footprint->type));

    const bool array = footprint->storage == KILN_STORAGE_IMAGE2D_ARRAY;
    for (unsigned i = 0; i < 3; i++) {
        size_t size;
        const bool layers = array && i == 2;
        KILN_TRY(
            ask_image(mem, layers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_WIDTH + i, sizeof size, &size));
        if (!size) size = 1;
        /* Kernels rely on a tensor's image to end where the tensor does. */
        const bool may_be_larger =
            texture || layers || footprint->storage == KILN_STORAGE_IMAGE_BUFFER;
        if (may_be_larger ? size < footprint->size[i] : size != footprint->size[i])
            return kiln_fail(KILN_ERR_ARGUMENT, "its image has %s %zu, but the view needs %llu",
                             kiln_nth_name("width\0height\0depth\0", i), size,
                             (unsigned long long)footprint->size[i]);
    }
    return KILN_OK;
}

static kiln_status ask_memory(cl_mem mem, cl_uint what, size_t size, void *out)
{
    return kiln_check_cl(clGetMemObjectInfo(mem, what, size, out, NULL), "clGetMemObjectInfo");
}

/* The buffer that an image lies in, or NULL. */
static cl_mem buffer_under(const kiln_context *context, cl_mem image)
{
    cl_mem parent = NULL;
    (void)clGetMemObjectInfo(image, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&parent,
                             NULL);
    /* OpenCL 1.2 need give it only by this question. */
    if (!parent && context->device.opencl_version == 120)
        (void)clGetImageInfo(image, CL_IMAGE_BUFFER, sizeof(cl_mem), (void *)&parent, NULL);
    return parent;
}

/* An image may lie in a sub-buffer, that in a buffer, and that in the host's memory. */
static kiln_status locate(const kiln_context *context, cl_mem mem, bool image, cl_mem_flags flags,
                          kiln_place *out)
{
    cl_mem under = image ? buffer_under(context, mem) : mem, parent = NULL;
    out->root = under ? under : mem;
    /* Intel's driver tells nothing of an image's buffer once the caller has released it. */
    const cl_int error = under ? clGetMemObjectInfo(under, CL_MEM_ASSOCIATED_MEMOBJECT,
                                                    sizeof(cl_mem), (void *)&parent, NULL)
                               : CL_SUCCESS;
    if (image && error == CL_INVALID_MEM_OBJECT) return KILN_OK;
    KILN_TRY(kiln_check_cl(error, "clGetMemObjectInfo"));
    if (flags & CL_MEM_USE_HOST_PTR) { /* What is made from a buffer inherits the flag. */
        void *host = NULL;
        KILN_TRY(ask_memory(under ? under : mem, CL_MEM_HOST_PTR, sizeof host, (void *)&host));
        out->origin = (uintptr_t)host;
    }
    if (out->origin) {
        out->root = context;
    } else if (parent) {
        out->root = parent;
        KILN_TRY(ask_memory(under, CL_MEM_OFFSET, sizeof out->origin, &out->origin));
    }
    out->skew = out->origin & (0 - out->origin) & (KILN_MAX_ALIGNMENT - 1);
    return KILN_OK;
}

kiln_status kiln_memory_check(const kiln_context *context, const kiln_footprint *footprint,
                              bool texture, cl_mem mem, kiln_place *out)
{
    if (!mem) return kiln_fail(KILN_ERR_ARGUMENT, "its mem is NULL");
    cl_mem_object_type type = 0;
    cl_context owner = NULL;
    cl_mem_flags flags = 0;
    *out = (kiln_place){0};
    KILN_TRY(ask_memory(mem, CL_MEM_TYPE, sizeof type, &type));
    KILN_TRY(ask_memory(mem, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&owner));
    KILN_TRY(ask_memory(mem, CL_MEM_SIZE, sizeof out->size, &out->size));
    KILN_TRY(ask_memory(mem, CL_MEM_FLAGS, sizeof flags, &flags));
    KILN_TRY(locate(context, mem, type != CL_MEM_OBJECT_BUFFER, flags, out));
    if (flags & CL_MEM_READ_ONLY) out->forbidden = KILN_ARG_WRITE;
    if (flags & CL_MEM_WRITE_ONLY) out->forbidden = KILN_ARG_READ;

    if (owner != context->info.context)
        return kiln_fail(KILN_ERR_ARGUMENT, "its mem belongs to another OpenCL context");
    if (type != object_types[footprint->storage])
        return kiln_fail(KILN_ERR_ARGUMENT, "its mem is the wrong kind of object for storage %s",
                         storage_name(footprint));
    if (type != CL_MEM_OBJECT_BUFFER) return check_image(footprint, texture, mem, out);
    if (out->size >= footprint->size[0]) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT,
                     "its buffer is too small: it has %zu bytes, and the view needs %llu",
                     out->size, (unsigned long long)footprint->size[0]);
}

void kiln_memory_release(cl_mem *mem)
{
    if (*mem) (void)clReleaseMemObject(*mem);
    *mem = NULL;
}
