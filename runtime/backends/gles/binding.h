/* Binds memory for the next command, and puts before that only the barrier that it needs. GL orders
 * all other commands itself, so only what shaders do is tracked. The session must be entered. */
#ifndef KILN_GLES_BINDING_H
#define KILN_GLES_BINDING_H

#include "memory.h"

/* Notes that the next command reaches the memory in that way, and whether it writes. */
void kiln_gl_expect(kiln_gl_session *s, kiln_gl_memory *memory, kiln_gl_way way, bool storing);
/* Issues what those have asked for, if anything. */
void kiln_gl_barrier(kiln_gl_session *s);
/* Binds its buffer there, after the barrier for a command that copies or maps it. */
void kiln_gl_bind_for_update(kiln_gl_session *s, kiln_gl_memory *memory, GLenum target);
/* Waits for all commands. */
void kiln_gl_drain(kiln_gl_session *s);
/* Whether shaders may still use it. */
bool kiln_gl_is_busy(kiln_gl_session *s, kiln_gl_memory *memory);
/* Waits for the shaders that may still use it. NVIDIA's driver lets an upload overtake those that
 * read, whatever the barrier. */
void kiln_gl_await(kiln_gl_session *s, kiln_gl_memory *memory);

/* Binds it for the next dispatch, and expects that. `access` is a slot's. */
void kiln_gl_bind(kiln_gl_session *s, kiln_gl_memory *memory, kiln_resource resource,
                  unsigned access);
/* Notes what a dispatch does to it, after its barrier. */
void kiln_gl_touch(kiln_gl_session *s, kiln_gl_memory *memory, unsigned access);
/* What the caller's own commands need, to see a shader's writes to it. */
GLbitfield kiln_gl_public_barrier(const kiln_gl_session *s, const kiln_gl_memory *memory);

#endif
