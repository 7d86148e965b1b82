/* Moves and maps what buffers and textures hold. */
#include "binding.h"
#include "entries.h"
#include "event.h"
#include "staging.h"
#include "texels.h"

#define PIECE_BYTES ((size_t)16 << 20) /* Of a buffer, that a read stages at once. */

static size_t bytes_of(const kiln_move *move)
{
    return kiln_part_bytes(&move->part, kiln_gl_memory_of(move->mem)->contents.format);
}

static void copy_buffer(kiln_gl_session *s, kiln_gl_memory *from, size_t from_start,
                        kiln_gl_memory *to, size_t to_start, size_t bytes)
{
    kiln_gl_bind_for_update(s, from, GL_COPY_READ_BUFFER);
    kiln_gl_bind_for_update(s, to, GL_COPY_WRITE_BUFFER);
    s->call.glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
                                (GLintptr)(from->origin + from_start),
                                (GLintptr)(to->origin + to_start), (GLsizeiptr)bytes);
}

static kiln_status copy(kiln_gl_session *s, const kiln_footprint *part, kiln_gl_memory *from,
                        size_t from_start, kiln_gl_memory *to, size_t to_start)
{
    const size_t bytes = kiln_part_bytes(part, to->contents.format);
    if (to->object.buffer) {
        if (to->target) from_start = to_start = 0;
        copy_buffer(s, from, from_start, to, to_start, bytes);
        return KILN_OK;
    }
    kiln_gl_memory *staging;
    KILN_TRY(kiln_gl_take_staging(s, bytes, false, &staging));
    kiln_status status = kiln_gl_pack(s, from, part, to->contents.format, staging);
    if (status == KILN_OK) status = kiln_gl_unpack(s, to, part, NULL, staging);
    kiln_gl_give_staging(s, staging, false);
    return status;
}

kiln_status kiln_gl_copy_memory(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                                size_t from_start, cl_mem to, size_t to_start)
{
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    return kiln_gl_leave(
        s, copy(s, part, kiln_gl_memory_of(from), from_start, kiln_gl_memory_of(to), to_start),
        "a copy");
}

/* Gives the move a staging buffer, and has the device fill it if the part is to be read. */
static kiln_status stage(kiln_gl_session *s, kiln_move *move)
{
    kiln_gl_memory *memory = kiln_gl_memory_of(move->mem), *staging;
    const bool upward = move->access == KILN_MAP_WRITE;
    KILN_TRY(kiln_gl_take_staging(s, bytes_of(move), upward, &staging));
    move->staging = staging;
    if (upward) return KILN_OK;
    if (!memory->object.buffer)
        return kiln_gl_pack(s, memory, &move->part, memory->contents.format, staging);
    copy_buffer(s, memory, move->start, staging, 0, bytes_of(move));
    return KILN_OK;
}

static kiln_status upload(kiln_gl_session *s, const kiln_move *move)
{
    kiln_gl_memory *memory = kiln_gl_memory_of(move->mem);
    if (!memory->object.buffer) return kiln_gl_unpack(s, memory, &move->part, NULL, move->staging);
    copy_buffer(s, move->staging, 0, memory, move->start, bytes_of(move));
    return KILN_OK;
}

/* After a failure the buffer may still be mapped, so it is not kept. */
static kiln_status unstage(kiln_gl_session *s, const kiln_move *move, kiln_status status)
{
    if (status == KILN_OK)
        kiln_gl_give_staging(s, move->staging, move->access == KILN_MAP_WRITE);
    else
        kiln_gl_release(move->staging);
    return status;
}

static kiln_status map(kiln_gl_session *s, kiln_move *move)
{
    kiln_gl_memory *memory = kiln_gl_memory_of(move->mem);
    kiln_status status = memory->shared ? KILN_OK : stage(s, move);
    /* Mapping would wait as long, but the next write could not know that it had. */
    if (move->access & KILN_MAP_READ && s->drained < s->clock) kiln_gl_drain(s);
    if (memory->shared) kiln_gl_await(s, memory);
    if (status == KILN_OK)
        status = kiln_gl_map_buffer(s, memory->shared ? memory : move->staging,
                                    memory->shared ? move->start : 0, bytes_of(move), move->access,
                                    &move->host);
    memory->mapped = status == KILN_OK;
    return memory->mapped ? KILN_OK : unstage(s, move, status);
}

static kiln_status unmap(kiln_gl_session *s, const kiln_move *move)
{
    kiln_gl_memory *memory = kiln_gl_memory_of(move->mem);
    memory->mapped = false;
    if (memory->shared) return kiln_gl_unmap_buffer(s, memory);
    kiln_status status = kiln_gl_unmap_buffer(s, move->staging);
    if (status == KILN_OK && move->access & KILN_MAP_WRITE) status = upload(s, move);
    return unstage(s, move, status);
}

static kiln_status read_now(kiln_gl_session *s, const kiln_move *move)
{
    const size_t bytes = bytes_of(move);
    for (size_t at = 0, size; at < bytes; at += size) {
        kiln_move piece = kiln_move_piece(move, at, PIECE_BYTES);
        size = bytes_of(&piece);
        KILN_TRY(map(s, &piece));
        memcpy((char *)move->host + at, piece.host, size);
        KILN_TRY(unmap(s, &piece));
    }
    return KILN_OK;
}

static kiln_status write_now(kiln_gl_session *s, const kiln_move *move)
{
    kiln_gl_memory *memory = kiln_gl_memory_of(move->mem);
    kiln_gl_await(s, memory);
    if (!memory->object.buffer) return kiln_gl_unpack(s, memory, &move->part, move->host, NULL);
    kiln_gl_bind_for_update(s, memory, GL_COPY_WRITE_BUFFER);
    s->call.glBufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)(memory->origin + move->start),
                            (GLsizeiptr)bytes_of(move), move->host);
    return KILN_OK;
}

static kiln_status write_later(kiln_gl_session *s, kiln_move move)
{
    if (!kiln_gl_is_busy(s, kiln_gl_memory_of(move.mem))) return write_now(s, &move);
    KILN_TRY(stage(s, &move));
    kiln_status status = kiln_gl_exchange(s, move.staging, move.host, bytes_of(&move), move.access);
    if (status == KILN_OK) status = upload(s, &move);
    return unstage(s, &move, status);
}

static kiln_status read_later(kiln_gl_session *s, kiln_move move, kiln_gl_event *event)
{
    const kiln_status status = stage(s, &move);
    event->staging = move.staging;
    event->host = move.host;
    event->bytes = bytes_of(&move);
    return status;
}

static kiln_status enter(const kiln_move *move)
{
    if (kiln_gl_memory_of(move->mem)->mapped)
        return kiln_fail(KILN_ERR_STATE, "its mem is mapped; call kiln_unmap first");
    return kiln_gl_enter(kiln_gl_session_of(move->link));
}

kiln_status kiln_gl_transfer(const kiln_move *move)
{
    kiln_gl_session *s = kiln_gl_session_of(move->link);
    KILN_TRY(enter(move));
    const bool writing = move->access == KILN_MAP_WRITE;
    kiln_gl_event *event = NULL;
    kiln_status status = kiln_gl_begin_event(s, move->event, &event);
    if (status == KILN_OK && move->later)
        status = writing ? write_later(s, *move) : read_later(s, *move, event);
    else if (status == KILN_OK)
        status = writing ? write_now(s, move) : read_now(s, move);
    return kiln_gl_deliver_event(s, status, "a transfer", event, move->event);
}

kiln_status kiln_gl_map(kiln_move *move)
{
    kiln_gl_session *s = kiln_gl_session_of(move->link);
    KILN_TRY(enter(move));
    const kiln_status mapped = map(s, move), status = kiln_gl_leave(s, mapped, "mapping memory");
    if (mapped == KILN_OK && status != KILN_OK && kiln_gl_enter_quietly(s)) {
        move->access &= ~(unsigned)KILN_MAP_WRITE;
        (void)unmap(s, move);
        kiln_gl_leave_quietly(s);
    }
    return status;
}

kiln_status kiln_gl_unmap(const kiln_move *move)
{
    kiln_gl_session *s = kiln_gl_session_of(move->link);
    const kiln_status status = kiln_gl_enter(s);
    if (status != KILN_OK) return unstage(s, move, status);
    return kiln_gl_leave(s, unmap(s, move), "unmapping memory");
}
