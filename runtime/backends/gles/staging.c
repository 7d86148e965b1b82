#include "staging.h"

#include "binding.h"

#define KEPT_BYTES ((size_t)48 << 20) /* More than a 4K frame. A larger one serves only once. */

kiln_status kiln_gl_take_staging(kiln_gl_session *s, size_t bytes, bool upward,
                                 kiln_gl_memory **out)
{
    *out = s->stagings[upward];
    s->stagings[upward] = NULL;
    if (*out && (*out)->bytes >= bytes) return KILN_OK;
    kiln_gl_release(*out);
    return kiln_gl_new_buffer(s, bytes, upward ? GL_STREAM_DRAW : GL_STREAM_READ, out);
}

void kiln_gl_give_staging(kiln_gl_session *s, kiln_gl_memory *staging, bool upward)
{
    kiln_gl_memory *kept = s->stagings[upward];
    const bool better =
        staging && staging->bytes <= KEPT_BYTES && (!kept || kept->bytes < staging->bytes);
    if (better) s->stagings[upward] = staging;
    kiln_gl_release(better ? kept : staging);
}

kiln_status kiln_gl_map_buffer(kiln_gl_session *s, kiln_gl_memory *buffer, size_t start,
                               size_t bytes, unsigned access, void **out)
{
    const bool writing = access & KILN_MAP_WRITE;
    const GLenum target = writing ? GL_COPY_WRITE_BUFFER : GL_COPY_READ_BUFFER;
    GLbitfield bits = writing ? GL_MAP_WRITE_BIT : 0;
    /* The driver need not wait for the last upload from a staging buffer: it can take new storage.
     */
    if (access & KILN_MAP_READ)
        bits |= GL_MAP_READ_BIT;
    else if (!buffer->shared)
        bits |= GL_MAP_INVALIDATE_BUFFER_BIT;
    kiln_gl_bind_for_update(s, buffer, target);
    KILN_TRY(kiln_gl_check(s, "moving memory"));
    *out = s->call.glMapBufferRange(target, (GLintptr)start, (GLsizeiptr)bytes, bits);
    if (*out) return KILN_OK;
    KILN_TRY(kiln_gl_check(s, "mapping a buffer"));
    (void)kiln_fail(KILN_ERR_DRIVER, "the driver would not map a buffer");
    return KILN_ERR_DRIVER;
}

kiln_status kiln_gl_unmap_buffer(kiln_gl_session *s, const kiln_gl_memory *buffer)
{
    s->call.glBindBuffer(GL_COPY_READ_BUFFER, buffer->object.buffer);
    if (s->call.glUnmapBuffer(GL_COPY_READ_BUFFER)) return KILN_OK;
    const kiln_status status = kiln_gl_check(s, "unmapping a buffer");
    if (status != KILN_OK) {
        (void)s->call.glUnmapBuffer(GL_COPY_READ_BUFFER); /* While it is mapped, it is of no use. */
        return status;
    }
    return kiln_fail(KILN_ERR_DRIVER, "a buffer lost its contents while it was mapped");
}

kiln_status kiln_gl_exchange(kiln_gl_session *s, kiln_gl_memory *staging, void *host, size_t bytes,
                             unsigned access)
{
    void *mapped;
    KILN_TRY(kiln_gl_map_buffer(s, staging, 0, bytes, access, &mapped));
    const bool writing = access == KILN_MAP_WRITE;
    memcpy(writing ? mapped : host, writing ? host : mapped, bytes);
    return kiln_gl_unmap_buffer(s, staging);
}
