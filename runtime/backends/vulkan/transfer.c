#include "transfer.h"

#include "memory.h"
#include "queue.h"

typedef struct copy {
    const kiln_vk_memory *ends[2]; /* From, and to. */
    VkDeviceSize starts[2], bytes;
    const uint64_t *size; /* In an image. */
} copy;

static void record_copy(const kiln_vk_gpu *gpu, VkCommandBuffer commands, const void *what)
{
    const copy *c = what;
    const kiln_vulkan_memory *from = &c->ends[0]->native, *to = &c->ends[1]->native;
    if (from->buffer && to->buffer) {
        const VkBufferCopy region = {from->offset + c->starts[0], to->offset + c->starts[1],
                                     c->bytes};
        gpu->vk.CmdCopyBuffer(commands, from->buffer, to->buffer, 1, &region);
        return;
    }
    const bool solid = (from->image ? from : to)->storage == KILN_STORAGE_IMAGE3D;
    const uint32_t depth = (uint32_t)c->size[2];
    const VkBufferImageCopy region = {
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, solid ? 1 : depth},
        .imageExtent = {(uint32_t)c->size[0], (uint32_t)c->size[1], solid ? depth : 1}};
    const VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
    if (from->buffer) {
        gpu->vk.CmdCopyBufferToImage(commands, from->buffer, to->image, layout, 1, &region);
    } else if (to->buffer) {
        gpu->vk.CmdCopyImageToBuffer(commands, from->image, layout, to->buffer, 1, &region);
    } else {
        const VkImageCopy both = {.srcSubresource = region.imageSubresource,
                                  .dstSubresource = region.imageSubresource,
                                  .extent = region.imageExtent};
        gpu->vk.CmdCopyImage(commands, from->image, layout, to->image, layout, 1, &both);
    }
}

static kiln_status submit_copy(kiln_vk_gpu *gpu, const copy *c)
{
    KILN_TRY(kiln_vk_check_usage(c->ends[0], VK_BUFFER_USAGE_TRANSFER_SRC_BIT, "TRANSFER_SRC"));
    KILN_TRY(kiln_vk_check_usage(c->ends[1], VK_BUFFER_USAGE_TRANSFER_DST_BIT, "TRANSFER_DST"));
    return c->bytes ? kiln_vk_submit_once(gpu, record_copy, c) : KILN_OK;
}

static VkDeviceSize bytes_of(const kiln_footprint *part, const kiln_vk_memory *memory)
{
    return part->size[0] * part->size[1] * part->size[2] *
           kiln_pixel_bytes(memory->contents.format);
}

kiln_status kiln_vk_copy_memory(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                                size_t from_start, cl_mem to, size_t to_start)
{
    const kiln_vk_memory *source = kiln_vk_memory_of(from);
    const copy c = {{source, kiln_vk_memory_of(to)},
                    {from_start, to_start},
                    bytes_of(part, source),
                    part->size};
    return submit_copy(kiln_vk_gpu_of(link), &c);
}

static kiln_status move_staged(kiln_vk_gpu *gpu, const copy *c, char *host, bool writing)
{
    char *staged = c->ends[!writing]->range.host;
    if (writing) memcpy(staged, host, (size_t)c->bytes);
    KILN_TRY(submit_copy(gpu, c));
    KILN_TRY(kiln_vk_finish(gpu));
    if (!writing) memcpy(host, staged, (size_t)c->bytes);
    return KILN_OK;
}

kiln_status kiln_vk_transfer(const kiln_link *link, const kiln_footprint *part, cl_mem mem,
                             size_t start, void *host, bool writing)
{
    kiln_vk_gpu *gpu = kiln_vk_gpu_of(link);
    const kiln_vk_memory *memory = kiln_vk_memory_of(mem);
    const size_t bytes = (size_t)bytes_of(part, memory);
    if (memory->range.host && (writing || memory->range.cached)) {
        KILN_TRY(kiln_vk_finish(gpu));
        char *mapped = memory->range.host + start;
        memcpy(writing ? mapped : host, writing ? host : mapped, bytes);
        return KILN_OK;
    }
    /* A buffer goes in pieces, through a block that is kept from one transfer to the next. */
    const size_t most = KILN_VK_SMALL_BLOCK / 2;
    const size_t piece = memory->native.image || bytes < most ? bytes : most;
    kiln_vk_memory *staging;
    kiln_status status = kiln_vk_create_buffer(gpu, piece, KILN_VK_FOR_STAGING, &staging);
    copy c = {.size = part->size};
    c.ends[writing] = memory;
    c.ends[!writing] = staging;
    for (size_t at = 0; at < bytes && status == KILN_OK; at += piece) {
        c.starts[writing] = start + at;
        c.bytes = bytes - at < piece ? bytes - at : piece;
        status = move_staged(gpu, &c, (char *)host + at, writing);
    }
    kiln_vk_release(staging);
    return status;
}
