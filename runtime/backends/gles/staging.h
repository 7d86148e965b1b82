/* Buffers that carry bytes to and from the host. A driver may move a buffer that is mapped out of
 * video memory, for good, so others are mapped only if they are `shared`. The session must be
 * entered. */
#ifndef KILN_GLES_STAGING_H
#define KILN_GLES_STAGING_H

#include "memory.h"

/* One of at least that size, for the host to write if `upward`. On failure *out is NULL. */
kiln_status kiln_gl_take_staging(kiln_gl_session *s, size_t bytes, bool upward,
                                 kiln_gl_memory **out);
/* Keeps it for the next transfer, or releases it. Accepts NULL. */
void kiln_gl_give_staging(kiln_gl_session *s, kiln_gl_memory *staging, bool upward);

/* `access` is as in a kiln_move. */
kiln_status kiln_gl_map_buffer(kiln_gl_session *s, kiln_gl_memory *buffer, size_t start,
                               size_t bytes, unsigned access, void **out);
kiln_status kiln_gl_unmap_buffer(kiln_gl_session *s, const kiln_gl_memory *buffer);
/* Copies its first bytes to the host, or from there. */
kiln_status kiln_gl_exchange(kiln_gl_session *s, kiln_gl_memory *staging, void *host, size_t bytes,
                             unsigned access);

#endif
