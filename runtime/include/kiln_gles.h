/* Kiln in the caller's OpenGL ES context. Needs no GL header. Link Kiln::gles.
 *
 * docs/gles.md gives the rule for threads, and lists the GL state that Kiln changes. */
#ifndef KILN_GLES_H
#define KILN_GLES_H

#include "kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the back end known to the runtime. A program that links Kiln::gles by CMake need not. */
KILN_API void kiln_gles_register(void);

/* As kiln_context_create, in the EGL context that is current, which must be ES 3.1 or later. That
 * must be current in each later call, and outlive *out. `desc` may be NULL, and picks no device. */
KILN_API kiln_status kiln_gles_adopt(const kiln_context_desc *desc, kiln_context **out);

/* Each gives a `mem` for an object of an adopted context, with no copy. Release it with
 * kiln_gles_release, or as a view's with its free. The object stays the caller's, who must neither
 * delete it nor give it new storage while ops use it. On failure *out is NULL. */
KILN_API kiln_status kiln_gles_wrap_buffer(kiln_context *context, unsigned buffer, cl_mem *out);
/* Level 0 of a GL_TEXTURE_2D, _2D_ARRAY, _3D or _BUFFER. Kernels can write it only if glTexStorage
 * made it, or it is a texture buffer, and its format is one for images. */
KILN_API kiln_status kiln_gles_wrap_texture(kiln_context *context, unsigned target,
                                            unsigned texture, cl_mem *out);
/* Accepts NULL. */
KILN_API void kiln_gles_release(cl_mem mem);

/* Zero for what it does not have. An image buffer has all three. */
typedef struct kiln_gles_names {
    unsigned buffer, texture, target;
} kiln_gles_names;

/* The objects behind memory of an adopted context, valid until that is released. From here on, the
 * caller's commands see what earlier runs wrote to it. A buffer of Kiln's may not allow mapping. */
KILN_API kiln_status kiln_gles_get_names(kiln_context *context, cl_mem mem, kiln_gles_names *out);

#ifdef __cplusplus
}
#endif

#endif
