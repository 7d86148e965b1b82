/* GL's names for Kiln's pixel formats and storages. A "format" is a kiln_pixel_format. */
#ifndef KILN_GLES_FORMAT_H
#define KILN_GLES_FORMAT_H

#include "session.h"

/* Stands for all that shaders sample as floats, but that have no number, such as GL_RGB8. */
#define KILN_GL_OTHER_FORMAT kiln_pixel_format(KILN_F32, 4, true)

#define KILN_GL_UNWRITABLE "has a format that shaders cannot write; use one such as GL_RGBA8"

static inline unsigned kiln_gl_format_type(uint32_t format)
{
    return format & 0xff;
}

static inline unsigned kiln_gl_format_channels(uint32_t format)
{
    return format >> 8 & 0xff;
}

static inline bool kiln_gl_format_is_normalised(uint32_t format)
{
    return format >> 16;
}

/* Zero if GL has none. */
GLenum kiln_gl_internal_format(uint32_t format);
/* Zero for one that Kiln has no number for. */
uint32_t kiln_gl_format_of(GLenum internal_format);
/* Whether shaders can write it with no extension, or else with those of this session. */
bool kiln_gl_format_is_core(uint32_t format);
bool kiln_gl_format_is_writable(const kiln_gl_session *s, uint32_t format);
/* Its layout qualifier, such as "rgba8". */
void kiln_gl_format_name(uint32_t format, char out[16]);
/* The `format` and `type` of its texels in host memory. */
GLenum kiln_gl_texel_format(uint32_t format);
GLenum kiln_gl_texel_type(uint32_t format);
/* 0, 1 or 2, as a shader reads it as float, int or uint. */
unsigned kiln_gl_sampled_as(uint32_t format);

/* The texture target, or zero for a buffer. */
GLenum kiln_gl_target_of(unsigned storage);

#endif
