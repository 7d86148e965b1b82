#include "transfer.h"

#include "event.h"
#include "queue.h"

#define INLINE_BYTES 4096 /* A write of no more travels in the command buffer. */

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

kiln_status kiln_vk_copy_memory(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                                size_t from_start, cl_mem to, size_t to_start)
{
    const kiln_vk_memory *source = kiln_vk_memory_of(from);
    const copy c = {{source, kiln_vk_memory_of(to)},
                    {from_start, to_start},
                    kiln_part_bytes(part, source->contents.format),
                    part->size};
    return submit_copy(kiln_vk_gpu_of(link), &c);
}

static size_t bytes_of(const kiln_move *move)
{
    return kiln_part_bytes(&move->part, kiln_vk_memory_of(move->mem)->contents.format);
}

/* Where the host reaches the part itself, or NULL. Reading what it does not cache is slow. */
static char *in_place(const kiln_move *move)
{
    const kiln_vk_range *range = &kiln_vk_memory_of(move->mem)->range;
    const bool quick = range->cached || move->access == KILN_MAP_WRITE;
    return range->host && quick ? range->host + move->start : NULL;
}

static kiln_status submit_staged(const kiln_move *move, const kiln_vk_memory *staging, bool writing)
{
    copy c = {.bytes = bytes_of(move), .size = move->part.size};
    c.ends[writing] = kiln_vk_memory_of(move->mem);
    c.ends[!writing] = staging;
    c.starts[writing] = move->start;
    return submit_copy(kiln_vk_gpu_of(move->link), &c);
}

/* Makes a staging buffer, and has the device fill it if the part is to be read. */
static kiln_status stage(const kiln_move *move, kiln_vk_memory **out)
{
    KILN_TRY(kiln_vk_create_buffer(kiln_vk_gpu_of(move->link), bytes_of(move), KILN_VK_FOR_STAGING,
                                   out));
    return move->access & KILN_MAP_READ ? submit_staged(move, *out, false) : KILN_OK;
}

kiln_status kiln_vk_map(kiln_move *move)
{
    kiln_vk_gpu *gpu = kiln_vk_gpu_of(move->link);
    if ((move->host = in_place(move))) return kiln_vk_finish(gpu);
    if (move->access & KILN_MAP_WRITE)
        KILN_TRY(kiln_vk_check_usage(kiln_vk_memory_of(move->mem), VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                                     "TRANSFER_DST"));
    kiln_vk_memory *staging;
    kiln_status status = stage(move, &staging);
    if (status == KILN_OK && move->access & KILN_MAP_READ) status = kiln_vk_finish(gpu);
    if (status != KILN_OK) {
        kiln_vk_release(staging);
        return status;
    }
    move->staging = staging;
    move->host = staging->range.host;
    return KILN_OK;
}

kiln_status kiln_vk_unmap(const kiln_move *move)
{
    const bool due = move->staging && move->access & KILN_MAP_WRITE;
    const kiln_status status = due ? submit_staged(move, move->staging, true) : KILN_OK;
    kiln_vk_release(move->staging);
    return status;
}

static void record_update(const kiln_vk_gpu *gpu, VkCommandBuffer commands, const void *what)
{
    const kiln_move *move = what;
    const kiln_vulkan_memory *to = &kiln_vk_memory_of(move->mem)->native;
    gpu->vk.CmdUpdateBuffer(commands, to->buffer, to->offset + move->start, bytes_of(move),
                            move->host);
}

/* Enqueues a write, and is done with the host's bytes. */
static kiln_status submit_write(const kiln_move *move)
{
    const kiln_vk_memory *memory = kiln_vk_memory_of(move->mem);
    const size_t bytes = bytes_of(move);
    if (memory->native.buffer && bytes <= INLINE_BYTES && !((move->start | bytes) % 4)) {
        KILN_TRY(kiln_vk_check_usage(memory, VK_BUFFER_USAGE_TRANSFER_DST_BIT, "TRANSFER_DST"));
        return kiln_vk_submit_once(kiln_vk_gpu_of(move->link), record_update, move);
    }
    kiln_vk_memory *staging;
    KILN_TRY(stage(move, &staging));
    memcpy(staging->range.host, move->host, bytes);
    const kiln_status status = submit_staged(move, staging, true);
    kiln_vk_release(staging);
    return status;
}

static kiln_status read_later(const kiln_move *move)
{
    kiln_vk_memory *staging;
    kiln_status status = stage(move, &staging);
    if (status == KILN_OK) status = kiln_vk_mark(move->link, 0, NULL, move->event);
    if (status != KILN_OK) {
        kiln_vk_release(staging);
        return status;
    }
    kiln_vk_event *event = kiln_untag(*move->event);
    event->staging = staging;
    event->host = move->host;
    event->bytes = bytes_of(move);
    return KILN_OK;
}

/* Through a mapping. A staged buffer goes in pieces, which take turns in one block. */
static kiln_status move_now(const kiln_move *move)
{
    const size_t bytes = bytes_of(move), most = in_place(move) ? bytes : KILN_VK_SMALL_BLOCK / 2;
    const bool writing = move->access == KILN_MAP_WRITE;
    for (size_t at = 0, size; at < bytes; at += size) {
        kiln_move piece = kiln_move_piece(move, at, most);
        size = bytes_of(&piece);
        KILN_TRY(kiln_vk_map(&piece));
        char *host = (char *)move->host + at;
        memcpy(writing ? piece.host : host, writing ? host : piece.host, size);
        KILN_TRY(kiln_vk_unmap(&piece));
        if (writing && piece.staging) KILN_TRY(kiln_vk_finish(kiln_vk_gpu_of(move->link)));
    }
    return KILN_OK;
}

kiln_status kiln_vk_transfer(const kiln_move *move)
{
    if (move->access == KILN_MAP_READ) return move->later ? read_later(move) : move_now(move);
    kiln_vk_gpu *gpu = kiln_vk_gpu_of(move->link);
    kiln_lock_take(&gpu->lock);
    kiln_vk_poll(gpu);
    const bool exposed = gpu->exposed, idle = !exposed && gpu->done == gpu->submitted;
    kiln_lock_give(&gpu->lock);
    /* Only a caller who has the queue could tell that a small write has not waited. */
    const bool queued = move->later || (!exposed && bytes_of(move) <= INLINE_BYTES);
    KILN_TRY(queued && !(idle && in_place(move)) ? submit_write(move) : move_now(move));
    return kiln_vk_mark(move->link, 0, NULL, move->event);
}
