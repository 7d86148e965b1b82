#include "pinned.h"

#include "status.h"

#define LEAST_BYTES ((size_t)64 << 10)
#define BLOCK_BYTES ((size_t)2 << 20)

bool kiln_cl_reads_pinned(const kiln_move *move)
{
    const kiln_device *device = &move->link->device;
    return move->access == KILN_MAP_READ && !move->later &&
           move->part.storage == KILN_STORAGE_DENSE && move->part.size[0] >= LEAST_BYTES &&
           device->device_class == KILN_CLASS_NVIDIA &&
           !(device->traits & KILN_BIT(KILN_TRAIT_INTEGRATED));
}

void kiln_cl_release_pinned(const kiln_link *link, kiln_cl_pinned block)
{
    if (block.host)
        (void)clEnqueueUnmapMemObject(link->info.queue, block.mem, block.host, 0, NULL, NULL);
    if (block.mem) (void)clReleaseMemObject(block.mem);
}

static kiln_status create(const kiln_link *link, kiln_cl_pinned *out)
{
    cl_int error;
    out->mem = clCreateBuffer(link->info.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                              BLOCK_BYTES, NULL, &error);
    KILN_TRY(kiln_check_cl(error, "clCreateBuffer"));
    out->host = clEnqueueMapBuffer(link->info.queue, out->mem, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                   0, BLOCK_BYTES, 0, NULL, NULL, &error);
    return kiln_check_cl(error, "clEnqueueMapBuffer");
}

/* A thread takes the block while it reads. Another that comes meanwhile makes its own. */
static kiln_cl_pinned swap(const kiln_link *link, kiln_cl_pinned block)
{
    kiln_cl_link *owner = (kiln_cl_link *)link;
    kiln_lock_take(&owner->link.lock);
    const kiln_cl_pinned kept = owner->pinned;
    owner->pinned = block;
    kiln_lock_give(&owner->link.lock);
    return kept;
}

kiln_status kiln_cl_read_pinned(const kiln_move *move)
{
    const kiln_link *link = move->link;
    kiln_cl_pinned block = swap(link, (kiln_cl_pinned){0});
    kiln_status status = block.mem ? KILN_OK : create(link, &block);
    const size_t bytes = (size_t)move->part.size[0];
    for (size_t at = 0; at < bytes && status == KILN_OK; at += BLOCK_BYTES) {
        const size_t size = bytes - at < BLOCK_BYTES ? bytes - at : BLOCK_BYTES;
        status =
            kiln_check_cl(clEnqueueReadBuffer(link->info.queue, move->mem, CL_TRUE,
                                              move->start + at, size, block.host, 0, NULL, NULL),
                          "clEnqueueReadBuffer");
        if (status == KILN_OK) memcpy((char *)move->host + at, block.host, size);
    }
    kiln_cl_release_pinned(link, status == KILN_OK ? swap(link, block) : block);
    return status;
}
