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
        if (row->type == kiln_plain_type(type) && row->normalised == kiln_type_is_normalised(type))
            return (VkFormat)row->formats[channels / 2];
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

VkFlags kiln_vk_format_usage(const kiln_vk_gpu *gpu, VkFormat format, bool buffer)
{
    enum { DETAILS = 1000360000, WRITE_WITHOUT_FORMAT = 32 }; /* VkFormatProperties3, and a bit. */
    struct {
        VkStructureType type;
        void *next;
        uint64_t linear, optimal, buffer;
    } details = {(VkStructureType)DETAILS, NULL, 0, UINT64_MAX, UINT64_MAX};
    VkFormatProperties2 all = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2,
                               .pNext = gpu->details_formats ? &details : NULL};
    gpu->vk.GetPhysicalDeviceFormatProperties2(gpu->native.physical_device, format, &all);
    const VkFormatFeatureFlags can =
        buffer ? all.formatProperties.bufferFeatures : all.formatProperties.optimalTilingFeatures;
    const bool fetched =
        can & (VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT);
    /* Shaders name no format for what they write. */
    const bool stored =
        can & (VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT) &&
        (buffer ? details.buffer : details.optimal) >> WRITE_WITHOUT_FORMAT & 1;
    return (fetched ? KILN_VK_FETCHED : 0) | (stored ? KILN_VK_STORED : 0);
}
