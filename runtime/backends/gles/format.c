#include "format.h"

#include "base/number.h"
#include "device/knowledge.h"

#include <stdio.h>

/* Plain, then normalised; for 1, 2 and 4 channels. */
static const uint16_t internal_formats[2][KILN_U32 + 1][3] = {
    {[KILN_F32] = {GL_R32F, GL_RG32F, GL_RGBA32F},
     [KILN_F16] = {GL_R16F, GL_RG16F, GL_RGBA16F},
     [KILN_I8] = {GL_R8I, GL_RG8I, GL_RGBA8I},
     [KILN_U8] = {GL_R8UI, GL_RG8UI, GL_RGBA8UI},
     [KILN_I16] = {GL_R16I, GL_RG16I, GL_RGBA16I},
     [KILN_U16] = {GL_R16UI, GL_RG16UI, GL_RGBA16UI},
     [KILN_I32] = {GL_R32I, GL_RG32I, GL_RGBA32I},
     [KILN_U32] = {GL_R32UI, GL_RG32UI, GL_RGBA32UI}},
    {[KILN_I8] = {GL_R8_SNORM, GL_RG8_SNORM, GL_RGBA8_SNORM},
     [KILN_U8] = {GL_R8, GL_RG8, GL_RGBA8},
     [KILN_I16] = {GL_R16_SNORM_EXT, GL_RG16_SNORM_EXT, GL_RGBA16_SNORM_EXT},
     [KILN_U16] = {GL_R16_EXT, GL_RG16_EXT, GL_RGBA16_EXT}}};

static unsigned stored_type(uint32_t format)
{
    const unsigned type = kiln_gl_format_type(format);
    return type == KILN_BOOL ? KILN_U8 : type;
}

GLenum kiln_gl_internal_format(uint32_t format)
{
    const unsigned type = stored_type(format), column = kiln_gl_format_channels(format) / 2;
    return type > KILN_U32 ? 0
                           : internal_formats[kiln_gl_format_is_normalised(format)][type][column];
}

uint32_t kiln_gl_format_of(GLenum internal_format)
{
    for (unsigned type = KILN_F32; type <= KILN_U32; type++)
        for (unsigned i = 0; i < 6; i++) {
            const uint32_t format = kiln_pixel_format(type, 1U << i / 2, i % 2);
            if (internal_format && kiln_gl_internal_format(format) == internal_format)
                return format;
        }
    return 0;
}

bool kiln_gl_format_is_core(uint32_t format)
{
    const unsigned size = kiln_type_size(stored_type(format));
    const unsigned channels = kiln_gl_format_channels(format);
    if (kiln_gl_format_is_normalised(format)) return channels == 4 && size == 1;
    return channels == 4 || (channels == 1 && size == 4);
}

bool kiln_gl_format_is_writable(const kiln_gl_session *s, uint32_t format)
{
    return kiln_gl_internal_format(format) &&
           (s->has_more_formats || kiln_gl_format_is_core(format));
}

unsigned kiln_gl_sampled_as(uint32_t format)
{
    const unsigned type = stored_type(format);
    if (kiln_type_is_real(type) || kiln_gl_format_is_normalised(format)) return 0;
    return type == KILN_I8 || type == KILN_I16 || type == KILN_I32 ? 1 : 2;
}

void kiln_gl_format_name(uint32_t format, char out[16])
{
    const unsigned type = stored_type(format);
    const char *suffix = kiln_nth_name("f\0i\0ui\0", kiln_gl_sampled_as(format));
    if (kiln_gl_format_is_normalised(format))
        suffix = type == KILN_I8 || type == KILN_I16 ? "_snorm" : "";
    (void)snprintf(out, 16, "%.*s%u%s", (int)kiln_gl_format_channels(format), "rgba",
                   8 * kiln_type_size(type), suffix);
}

GLenum kiln_gl_texel_format(uint32_t format)
{
    static const uint16_t formats[2][3] = {{GL_RED, GL_RG, GL_RGBA},
                                           {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER}};
    return formats[kiln_gl_sampled_as(format) != 0][kiln_gl_format_channels(format) / 2];
}

GLenum kiln_gl_texel_type(uint32_t format)
{
    static const uint16_t types[] = {
        [KILN_F32] = GL_FLOAT,        [KILN_F16] = GL_HALF_FLOAT,  [KILN_I8] = GL_BYTE,
        [KILN_U8] = GL_UNSIGNED_BYTE, [KILN_I16] = GL_SHORT,       [KILN_U16] = GL_UNSIGNED_SHORT,
        [KILN_I32] = GL_INT,          [KILN_U32] = GL_UNSIGNED_INT};
    return types[stored_type(format)];
}

GLenum kiln_gl_target_of(unsigned storage)
{
    static const uint16_t targets[KILN_STORAGE_END] = {
        [KILN_STORAGE_IMAGE_BUFFER] = GL_TEXTURE_BUFFER_EXT,
        [KILN_STORAGE_IMAGE2D] = GL_TEXTURE_2D,
        [KILN_STORAGE_IMAGE2D_ARRAY] = GL_TEXTURE_2D_ARRAY,
        [KILN_STORAGE_IMAGE3D] = GL_TEXTURE_3D,
        [KILN_STORAGE_SINGLE_IMAGE2D] = GL_TEXTURE_2D};
    return targets[storage];
}
