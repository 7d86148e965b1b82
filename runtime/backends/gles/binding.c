#include "binding.h"

#include "format.h"

static const uint16_t bits[KILN_GL_WAY_END] = {
    [KILN_GL_STORAGE] = GL_SHADER_STORAGE_BARRIER_BIT,
    [KILN_GL_FETCH] = GL_TEXTURE_FETCH_BARRIER_BIT,
    [KILN_GL_IMAGE] = GL_SHADER_IMAGE_ACCESS_BARRIER_BIT,
    [KILN_GL_BUFFER_UPDATE] = GL_BUFFER_UPDATE_BARRIER_BIT,
    [KILN_GL_TEXTURE_UPDATE] = GL_TEXTURE_UPDATE_BARRIER_BIT,
    [KILN_GL_PIXEL_BUFFER] = GL_PIXEL_BUFFER_BARRIER_BIT};

static kiln_gl_history *history_of(kiln_gl_session *s, kiln_gl_memory *memory)
{
    return memory->exposed ? &s->exposed : &memory->history;
}

/* A store waits for earlier loads too, as when an intermediate takes over another's memory. */
void kiln_gl_expect(kiln_gl_session *s, kiln_gl_memory *memory, kiln_gl_way way, bool storing)
{
    const kiln_gl_history *history = history_of(s, memory);
    if (history->written <= s->barriers[way] && (!storing || history->read <= s->barriers[way]))
        return;
    s->visit.due |= bits[way];
}

void kiln_gl_barrier(kiln_gl_session *s)
{
    if (!s->visit.due) return;
    s->call.glMemoryBarrier(s->visit.due);
    for (int way = 0; way < KILN_GL_WAY_END; way++)
        if (s->visit.due & bits[way]) s->barriers[way] = s->clock;
    s->visit.due = 0;
}

void kiln_gl_bind_for_update(kiln_gl_session *s, kiln_gl_memory *memory, GLenum target)
{
    kiln_gl_expect(s, memory, KILN_GL_BUFFER_UPDATE, target == GL_COPY_WRITE_BUFFER);
    kiln_gl_barrier(s);
    s->call.glBindBuffer(target, memory->object.buffer);
}

void kiln_gl_drain(kiln_gl_session *s)
{
    s->call.glFinish();
    s->drained = s->clock;
}

bool kiln_gl_is_busy(kiln_gl_session *s, kiln_gl_memory *memory)
{
    return history_of(s, memory)->read > s->drained;
}

void kiln_gl_await(kiln_gl_session *s, kiln_gl_memory *memory)
{
    if (kiln_gl_is_busy(s, memory)) kiln_gl_drain(s);
}

/* Intermediates lie in one buffer, so most of a pipeline's bindings are there already. */
static void bind_buffer(kiln_gl_session *s, const kiln_gl_memory *memory, unsigned binding)
{
    if (binding < KILN_GL_KNOWN_BINDINGS) {
        if (s->visit.buffers[binding] == memory) return;
        s->visit.buffers[binding] = memory;
    }
    const size_t bytes = memory->bytes < s->max_bound_size ? memory->bytes : s->max_bound_size;
    s->call.glBindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, memory->object.buffer, 0,
                              (GLsizeiptr)bytes);
}

/* Kiln's sampler makes a texture complete, whatever its own filters and the caller's sampler. */
static void bind_texture(kiln_gl_session *s, const kiln_gl_memory *memory, unsigned unit)
{
    s->call.glActiveTexture(GL_TEXTURE0 + unit);
    s->call.glBindTexture(memory->target, memory->object.texture);
    while (s->visit.sampler_count <= unit)
        s->call.glBindSampler(s->visit.sampler_count++, s->sampler);
}

void kiln_gl_bind(kiln_gl_session *s, kiln_gl_memory *memory, kiln_resource resource,
                  unsigned access)
{
    kiln_gl_way way = KILN_GL_IMAGE;
    switch (resource.kind) {
    case KILN_RESOURCE_BUFFER:
        way = KILN_GL_STORAGE;
        bind_buffer(s, memory, resource.binding);
        break;
    case KILN_RESOURCE_TEXTURE:
    case KILN_RESOURCE_TEXTURE_BUFFER:
        way = KILN_GL_FETCH;
        bind_texture(s, memory, resource.binding);
        break;
    default:
        s->call.glBindImageTexture(resource.binding, memory->object.texture, 0, GL_TRUE, 0,
                                   access & KILN_ARG_READ ? GL_READ_WRITE : GL_WRITE_ONLY,
                                   kiln_gl_internal_format(memory->contents.format));
    }
    kiln_gl_expect(s, memory, way, access & KILN_ARG_WRITE);
}

void kiln_gl_touch(kiln_gl_session *s, kiln_gl_memory *memory, unsigned access)
{
    kiln_gl_history *history = history_of(s, memory);
    history->read = ++s->clock;
    if (!(access & KILN_ARG_WRITE)) return;
    history->written = s->clock;
    if (memory->exposed) s->visit.owed |= kiln_gl_public_barrier(s, memory);
}

GLbitfield kiln_gl_public_barrier(const kiln_gl_session *s, const kiln_gl_memory *memory)
{
    const GLbitfield texels = GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT;
    if (!memory->object.buffer)
        return texels | GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT;
    return texels | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_ELEMENT_ARRAY_BARRIER_BIT |
           GL_UNIFORM_BARRIER_BIT | GL_COMMAND_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT |
           GL_BUFFER_UPDATE_BARRIER_BIT | GL_TRANSFORM_FEEDBACK_BARRIER_BIT |
           GL_ATOMIC_COUNTER_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
           (s->has_buffer_storage ? GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT_EXT : 0);
}
