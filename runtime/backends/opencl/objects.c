/* Makes memory objects, and moves what they hold. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS /* Older phones have nothing newer. */
#include "entries.h"
#include "format.h"
#include "status.h"
#include "table/view.h"

static kiln_status create(const kiln_link *link, const kiln_footprint *footprint,
                          const cl_image_format *format, cl_mem *out)
{
    cl_int error = CL_SUCCESS;
    cl_image_desc desc = {.image_type = kiln_cl_object_types[footprint->storage]};
    if (footprint->storage <= KILN_STORAGE_IMAGE_BUFFER) {
        const size_t bytes = (size_t)kiln_footprint_bytes(footprint);
        desc.buffer = clCreateBuffer(link->info.context, CL_MEM_READ_WRITE,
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
            size[2] + (size[2] == 1 && kiln_has_quirk(link, KILN_QUIRK_ONE_LAYER_ARRAYS));
    cl_context owner = link->info.context;
    if (link->device.opencl_version < 120 && desc.image_type == CL_MEM_OBJECT_IMAGE2D)
        *out = clCreateImage2D(owner, CL_MEM_READ_WRITE, format, size[0], size[1], 0, NULL, &error);
    else
        *out = clCreateImage(owner, CL_MEM_READ_WRITE, format, &desc, NULL, &error);
    if (desc.buffer) kiln_cl_release_memory(desc.buffer); /* The image keeps it alive. */
    return kiln_check_cl(error, "clCreateImage");
}

kiln_status kiln_cl_create_memory(const kiln_link *link, const kiln_footprint *footprint,
                                  cl_mem like, cl_mem *out)
{
    const unsigned channels = kiln_image_channels(&link->device, footprint);
    cl_image_format format = {channels == 1   ? CL_R
                              : channels == 2 ? CL_RG
                                              : CL_RGBA,
                              kiln_cl_channel_types[footprint->type]};
    if (like && kiln_storage_is_image(footprint->storage))
        KILN_TRY(kiln_cl_ask_image(like, CL_IMAGE_FORMAT, sizeof format, &format));
    return create(link, footprint, &format, out);
}

kiln_status kiln_cl_retain_memory(cl_mem mem)
{
    return kiln_check_cl(clRetainMemObject(mem), "clRetainMemObject");
}

void kiln_cl_release_memory(cl_mem mem)
{
    (void)clReleaseMemObject(mem);
}

static const size_t origin[3] = {0};

kiln_status kiln_cl_copy_memory(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                                size_t from_start, cl_mem to, size_t to_start)
{
    KILN_TRY(kiln_cl_order(link));
    const size_t region[3] = {(size_t)part->size[0], (size_t)part->size[1], (size_t)part->size[2]};
    cl_command_queue queue = link->info.queue;
    if (kiln_storage_is_image(part->storage))
        return kiln_check_cl(
            clEnqueueCopyImage(queue, from, to, origin, origin, region, 0, NULL, NULL),
            "clEnqueueCopyImage");
    return kiln_check_cl(
        clEnqueueCopyBuffer(queue, from, to, from_start, to_start, region[0], 0, NULL, NULL),
        "clEnqueueCopyBuffer");
}

kiln_status kiln_cl_transfer(const kiln_link *link, const kiln_footprint *part, cl_mem mem,
                             size_t start, void *host, bool writing)
{
    KILN_TRY(kiln_cl_order(link));
    const size_t region[3] = {(size_t)part->size[0], (size_t)part->size[1], (size_t)part->size[2]};
    cl_command_queue queue = link->info.queue;
    if (kiln_storage_is_image(part->storage)) {
        if (writing)
            return kiln_check_cl(
                clEnqueueWriteImage(queue, mem, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL),
                "clEnqueueWriteImage");
        return kiln_check_cl(
            clEnqueueReadImage(queue, mem, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL),
            "clEnqueueReadImage");
    }
    if (writing)
        return kiln_check_cl(
            clEnqueueWriteBuffer(queue, mem, CL_TRUE, start, region[0], host, 0, NULL, NULL),
            "clEnqueueWriteBuffer");
    return kiln_check_cl(
        clEnqueueReadBuffer(queue, mem, CL_TRUE, start, region[0], host, 0, NULL, NULL),
        "clEnqueueReadBuffer");
}
