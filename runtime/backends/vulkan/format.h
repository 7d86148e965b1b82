/* Vulkan's names for Kiln's pixel formats. A "format" is a kiln_pixel_format. */
#ifndef KILN_VULKAN_FORMAT_H
#define KILN_VULKAN_FORMAT_H

#include "gpu.h"

/* Bits of usage that are the same for images and for texel buffers. */
enum {
    KILN_VK_COPIED = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    KILN_VK_FETCHED = VK_IMAGE_USAGE_SAMPLED_BIT,
    KILN_VK_STORED = VK_IMAGE_USAGE_STORAGE_BIT,
    KILN_VK_BOUND = KILN_VK_FETCHED | KILN_VK_STORED
};

/* VK_FORMAT_UNDEFINED if there is none. */
VkFormat kiln_vk_format(unsigned type, unsigned channels);
/* Zero for one that Kiln has no number for. */
uint32_t kiln_vk_pixel_format(VkFormat format);
/* What shaders can do with that format, in a texel buffer or else in an image. */
VkFlags kiln_vk_format_usage(const kiln_vk_gpu *gpu, VkFormat format, bool buffer);

#endif
