/* Moves a part of a texture to and from packed texels. The session must be entered. */
#ifndef KILN_GLES_TEXELS_H
#define KILN_GLES_TEXELS_H

#include "memory.h"

/* Leaves it in the buffer, as texels of `format`. */
kiln_status kiln_gl_pack(kiln_gl_session *s, kiln_gl_memory *from, const kiln_footprint *part,
                         uint32_t format, kiln_gl_memory *staging);
/* From the host's `texels` or from the buffer. The other is NULL. */
kiln_status kiln_gl_unpack(kiln_gl_session *s, kiln_gl_memory *to, const kiln_footprint *part,
                           const void *texels, kiln_gl_memory *staging);

#endif
