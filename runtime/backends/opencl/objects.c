/* Makes memory objects, and moves what they hold. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS /* Older phones have nothing newer. */
#include "entries.h"
#include "format.h"
#include "pinned.h"
#include "status.h"
#include "table/view.h"

static kiln_status create(const kiln_link *link, const kiln_footprint *footprint,
                          const cl_image_format *format, cl_mem *out)
{
    cl_int error = CL_SUCCESS;
    cl_image_desc desc = {.image_type = kiln_cl_object_types[footprint->storage]};
    if (footprint->storage <= KILN_STORAGE_IMAGE_BUFFER) {
        const size_t bytes = (size_t)kiln_footprint_bytes(footprint);
        const cl_mem_flags place = footprint->shared ? CL_MEM_ALLOC_HOST_PTR : 0;
        desc.buffer = clCreateBuffer(link->info.context, CL_MEM_READ_WRITE | place,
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
                              kiln_cl_channel_type(footprint->type)};
    if (like && kiln_storage_is_image(footprint->storage))
        KILN_TRY(kiln_cl_ask_image(like, CL_IMAGE_FORMAT, sizeof format, &format));
    const kiln_status status = create(link, footprint, &format, out);
    if (status != KILN_ERR_OPENCL || like || channels == 4 ||
        !kiln_type_is_normalised(footprint->type))
        return status;
    format.image_channel_order = CL_RGBA; /* The only one that OpenCL 1.2 promises. */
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

static kiln_status enqueue_transfer(const kiln_move *move)
{
    const uint64_t *size = move->part.size;
    const size_t region[3] = {(size_t)size[0], (size_t)size[1], (size_t)size[2]};
    cl_command_queue queue = move->link->info.queue;
    const cl_bool block = !move->later;
    const bool writing = move->access == KILN_MAP_WRITE;
    if (kiln_storage_is_image(move->part.storage)) {
        if (writing)
            return kiln_check_cl(clEnqueueWriteImage(queue, move->mem, block, origin, region, 0, 0,
                                                     move->host, 0, NULL, move->event),
                                 "clEnqueueWriteImage");
        return kiln_check_cl(clEnqueueReadImage(queue, move->mem, block, origin, region, 0, 0,
                                                move->host, 0, NULL, move->event),
                             "clEnqueueReadImage");
    }
    if (writing)
        return kiln_check_cl(clEnqueueWriteBuffer(queue, move->mem, block, move->start, region[0],
                                                  move->host, 0, NULL, move->event),
                             "clEnqueueWriteBuffer");
    return kiln_check_cl(clEnqueueReadBuffer(queue, move->mem, block, move->start, region[0],
                                             move->host, 0, NULL, move->event),
                         "clEnqueueReadBuffer");
}

kiln_status kiln_cl_transfer(const kiln_move *move)
{
    KILN_TRY(kiln_cl_order(move->link));
    if (kiln_cl_reads_pinned(move)) return kiln_cl_read_pinned(move);
    KILN_TRY(enqueue_transfer(move));
    if (move->later) KILN_TRY(kiln_cl_order(move->link));
    return move->event ? kiln_cl_flush(move->link) : KILN_OK;
}

kiln_status kiln_cl_map(kiln_move *move)
{
    const kiln_link *link = move->link;
    KILN_TRY(kiln_cl_order(link));
    cl_map_flags flags = (move->access & KILN_MAP_READ ? CL_MAP_READ : 0) |
                         (move->access & KILN_MAP_WRITE ? CL_MAP_WRITE : 0);
    if (flags == CL_MAP_WRITE && link->device.opencl_version >= 120)
        flags = CL_MAP_WRITE_INVALIDATE_REGION;
    const size_t region[3] = {(size_t)move->part.size[0], (size_t)move->part.size[1], 1};
    cl_int error;
    if (kiln_storage_is_image(move->part.storage)) {
        move->host = clEnqueueMapImage(link->info.queue, move->mem, CL_TRUE, flags, origin, region,
                                       &move->row_bytes, NULL, 0, NULL, NULL, &error);
        return kiln_check_cl(error, "clEnqueueMapImage");
    }
    move->host = clEnqueueMapBuffer(link->info.queue, move->mem, CL_TRUE, flags, move->start,
                                    region[0], 0, NULL, NULL, &error);
    return kiln_check_cl(error, "clEnqueueMapBuffer");
}

kiln_status kiln_cl_unmap(const kiln_move *move)
{
    KILN_TRY(kiln_check_cl(
        clEnqueueUnmapMemObject(move->link->info.queue, move->mem, move->host, 0, NULL, NULL),
        "clEnqueueUnmapMemObject"));
    return kiln_cl_order(move->link);
}
