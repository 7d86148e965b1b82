/* What Kiln uses of a device where it is present, and never requires. */
#ifndef KILN_VULKAN_OPTIONS_H
#define KILN_VULKAN_OPTIONS_H

#include "gpu.h"

/* Sets of these are of KILN_BIT. */
typedef enum kiln_vk_option {
    KILN_VK_STORES_16,
    KILN_VK_STORES_8,
    KILN_VK_FP16,
    KILN_VK_SUBGROUP_TYPES,
    KILN_VK_DOT8,
    KILN_VK_MEMORY_MODEL,
    KILN_VK_FULL_SUBGROUPS,
    KILN_VK_COOPERATIVE_MATRIX,
    KILN_VK_POINTERS,
    KILN_VK_WRITES_IMAGES, /* From here on, they are among Vulkan 1.0's features. */
    KILN_VK_READS_IMAGES,
    KILN_VK_MORE_FORMATS
} kiln_vk_option;

/* Those that the physical device has. `extensions` is its list, parted by spaces. */
uint32_t kiln_vk_offered_options(const kiln_vk_gpu *gpu, const char *extensions);
/* Those that a device gets from this. Accepts NULL. */
uint32_t kiln_vk_enabled_options(const VkDeviceCreateInfo *info);
/* Sets `device`, with the `options`, and with a queue of the family in `native`. */
kiln_status kiln_vk_create_device(kiln_vk_gpu *gpu, const char *extensions);

#endif
