/* Submits command buffers, and knows which are done. Each ends with a barrier, so that they take
 * effect in order. */
#ifndef KILN_VULKAN_QUEUE_H
#define KILN_VULKAN_QUEUE_H

#include "gpu.h"

typedef void (*kiln_vk_recorder)(const kiln_vk_gpu *gpu, VkCommandBuffer commands,
                                 const void *what);

/* ---- With the device's lock held ---- */

/* Records *commands anew, and makes it first if it is null. */
kiln_status kiln_vk_fill(kiln_vk_gpu *gpu, VkCommandBuffer *commands,
                         VkCommandBufferUsageFlags usage, kiln_vk_recorder record,
                         const void *what);
/* Its serial is then `submitted`. `commands` may be null. */
kiln_status kiln_vk_submit(kiln_vk_gpu *gpu, VkCommandBuffer commands);
/* Brings `done` up to date, without waiting. */
void kiln_vk_poll(kiln_vk_gpu *gpu);
/* Leaves nothing in flight, whatever fails. */
void kiln_vk_drain(kiln_vk_gpu *gpu);

/* ---- Without it ---- */

kiln_status kiln_vk_submit_once(kiln_vk_gpu *gpu, kiln_vk_recorder record, const void *what);
kiln_status kiln_vk_wait(kiln_vk_gpu *gpu, uint64_t serial);
/* The serial of all that is on the queue so far, the caller's work included. */
kiln_status kiln_vk_latest(kiln_vk_gpu *gpu, uint64_t *out);

#endif
