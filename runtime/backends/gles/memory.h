/* Buffers and textures. */
#ifndef KILN_GLES_MEMORY_H
#define KILN_GLES_MEMORY_H

#include "object.h"
#include "shader/contents.h"

/* A texture buffer has both names. */
typedef struct kiln_gl_memory {
    kiln_gl_object object;
    GLenum target; /* Of its texture. */
    kiln_contents contents;
    size_t origin, bytes;  /* In its buffer. */
    const char *read_only; /* NULL, or why no kernel can write it. */
    bool exposed;          /* The caller has its name. */
    bool shared, mapped;   /* The host maps its buffer itself; a mapping of it is open. */
    kiln_gl_history history;
} kiln_gl_memory;

static inline kiln_gl_memory *kiln_gl_memory_of(cl_mem mem)
{
    return kiln_untag(mem);
}

/* These two need the session entered. The host may map a buffer of any `usage` but GL_STATIC_COPY.
 * On failure *out is NULL. */
kiln_status kiln_gl_new_buffer(kiln_gl_session *s, size_t bytes, GLenum usage,
                               kiln_gl_memory **out);
/* Binds its texture on unit 0, and makes that the active one. */
void kiln_gl_edit_texture(const kiln_gl_session *s, const kiln_gl_memory *memory);

/* Leaves the session, and hands the memory over unless something has failed. */
kiln_status kiln_gl_deliver(kiln_gl_session *s, kiln_status status, const char *work,
                            kiln_gl_memory *memory, cl_mem *out);

#endif
