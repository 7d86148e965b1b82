#include "format.h"

#include "device/knowledge.h"

#define ROW(type, normalised, bits, numbers)                                                       \
    {                                                                                              \
        type, normalised,                                                                          \
        {                                                                                          \
            VK_FORMAT_R##bits##_##numbers, VK_FORMAT_R##bits##G##bits##_##numbers,                 \
                VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##numbers                           \
        }                                                                                          \
    }

static const struct row {
    uint8_t type;
    bool normalised;
    uint8_t formats[3]; /* Of 1, 2 and 4 channels. */
} rows[] = {
    ROW(KILN_F32, false, 32, SFLOAT),
    ROW(KILN_F16, false, 16, SFLOAT),
    ROW(KILN_I8, false, 8, SINT),
    ROW(KILN_U8, false, 8, UINT),
    ROW(KILN_I16, false, 16, SINT),
    ROW(KILN_U16, false, 16, UINT),
    ROW(KILN_I32, false, 32, SINT),
    ROW(KILN_U32, false, 32, UINT),
    ROW(KILN_BOOL, false, 8, UINT),
    ROW(KILN_I8, true, 8, SNORM),
    ROW(KILN_U8, true, 8, UNORM),
    ROW(KILN_U8, true, 8, SRGB),
    ROW(KILN_I16, true, 16, SNORM),
    ROW(KILN_U16, true, 16, UNORM),
    {KILN_U8, true, {0, 0, VK_FORMAT_B8G8R8A8_UNORM}},
    {KILN_U8, true, {0, 0, VK_FORMAT_B8G8R8A8_SRGB}},
};

VkFormat kiln_vk_format(unsigned type, unsigned channels)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->type == type) return (VkFormat)row->formats[channels / 2];
    return VK_FORMAT_UNDEFINED;
}

uint32_t kiln_vk_pixel_format(VkFormat format)
{
    for (const struct row *row = rows; format && row < rows + COUNT_OF(rows); row++)
        for (unsigned i = 0; i < 3; i++)
            if (row->formats[i] == format)
                return kiln_pixel_format(row->type, 1U << i, row->normalised);
    return 0;
}

VkFormatFeatureFlags kiln_vk_format_features(const kiln_vk_gpu *gpu, VkFormat format, bool buffer)
{
    VkFormatProperties can;
    gpu->vk.GetPhysicalDeviceFormatProperties(gpu->native.physical_device, format, &can);
    return buffer ? can.bufferFeatures : can.optimalTilingFeatures;
}
