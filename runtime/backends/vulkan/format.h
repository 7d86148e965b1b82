/* Vulkan's names for Kiln's pixel formats. A "format" is a kiln_pixel_format. */
#ifndef KILN_VULKAN_FORMAT_H
#define KILN_VULKAN_FORMAT_H

#include "gpu.h"

/* VK_FORMAT_UNDEFINED if there is none. */
VkFormat kiln_vk_format(unsigned type, unsigned channels);
/* Zero for one that Kiln has no number for. */
uint32_t kiln_vk_pixel_format(VkFormat format);
/* What the device can do with that format, in a texel buffer or else in an image. */
VkFormatFeatureFlags kiln_vk_format_features(const kiln_vk_gpu *gpu, VkFormat format, bool buffer);

#endif
