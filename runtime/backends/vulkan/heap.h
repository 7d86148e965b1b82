/* Gives out device memory in ranges of a few large blocks. The device's lock is held throughout. */
#ifndef KILN_VULKAN_HEAP_H
#define KILN_VULKAN_HEAP_H

#include "gpu.h"

/* An empty block of up to this size may be kept for the next request. */
#define KILN_VK_SMALL_BLOCK ((VkDeviceSize)8 << 20)

typedef enum kiln_vk_purpose {
    KILN_VK_FOR_BUFFER,
    KILN_VK_FOR_SHARING, /* A buffer that the host may map, on a device that shares its memory. */
    KILN_VK_FOR_IMAGE,
    KILN_VK_FOR_STAGING, /* This and the next are always mapped. */
    KILN_VK_FOR_UNIFORMS
} kiln_vk_purpose;

typedef struct kiln_vk_range {
    struct kiln_vk_range *next; /* In its block, by address. */
    struct kiln_vk_block *block;
    VkDeviceMemory memory;
    VkDeviceSize start, end;
    char *host;  /* Its start, if it is mapped, and then it is coherent. */
    bool cached; /* The host reads it quickly. */
} kiln_vk_range;

/* *out must stay where it is until it is given back. */
kiln_status kiln_vk_take_range(kiln_vk_gpu *gpu, const VkMemoryRequirements *needs,
                               kiln_vk_purpose purpose, kiln_vk_range *out);
void kiln_vk_give_range(kiln_vk_gpu *gpu, const kiln_vk_range *range);
/* Frees the empty blocks. With `keeping`, one small one of each kind stays, and some that
 * were made for staging, since each frame needs those again. */
void kiln_vk_trim_heap(kiln_vk_gpu *gpu, bool keeping);

#endif
