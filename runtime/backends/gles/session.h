/* A GL context, Kiln's own or the caller's, and what Kiln knows of its state. */
#ifndef KILN_GLES_SESSION_H
#define KILN_GLES_SESSION_H

#include "device/backend.h"
#include "functions.h"

/* What is current on a thread. */
typedef struct kiln_egl_binding {
    EGLDisplay display;
    EGLSurface draw, read;
    EGLContext context;
} kiln_egl_binding;

/* When shaders last touched some memory, by the session's clock. */
typedef struct kiln_gl_history {
    uint64_t read, written;
} kiln_gl_history;

/* The ways to reach memory that each have a bit of glMemoryBarrier. */
typedef enum kiln_gl_way {
    KILN_GL_STORAGE,
    KILN_GL_FETCH,
    KILN_GL_IMAGE,
    KILN_GL_BUFFER_UPDATE,
    KILN_GL_TEXTURE_UPDATE,
    KILN_GL_PIXEL_BUFFER,
    KILN_GL_WAY_END
} kiln_gl_way;

#define KILN_GL_KNOWN_BINDINGS 16

/* It outlives its link for as long as the caller holds memory or events. */
typedef struct kiln_gl_session {
    kiln_gl_functions call;
    const kiln_driver *driver;
    kiln_egl_binding egl, displaced;
    const void *thread; /* That made Kiln's own context. NULL for the caller's. */
    bool has_buffer_storage, has_more_formats, has_norm16, has_timestamps, profiling;
    size_t max_bound_size;

    kiln_lock lock; /* Guards these three, and the objects' counts. Any thread may release. */
    struct kiln_gl_object *live, *dead;
    bool closed;

    uint64_t clock;                     /* Counts accesses by shaders. */
    uint64_t barriers[KILN_GL_WAY_END]; /* The time of each way's last barrier. */
    uint64_t drained;                   /* That of the last wait for all shaders. */
    kiln_gl_history exposed; /* Of all memory that the caller has names for, which may alias. */

    /* From kiln_gl_enter to kiln_gl_leave. */
    struct kiln_gl_visit {
        GLuint program;
        const void *buffers[KILN_GL_KNOWN_BINDINGS];
        unsigned sampler_count; /* The units that have Kiln's sampler. */
        GLbitfield due;         /* The barrier that the next command needs. */
        GLbitfield owed;        /* The barrier that the caller's commands will need. */
        unsigned dispatch_count;
        bool must_flush;
    } visit;

    GLuint sampler;
    struct kiln_gl_memory *dummy, *stagings[2]; /* Kept for the next read, and the next write. */
    struct kiln_gl_program *packers[9];
} kiln_gl_session;

static inline kiln_gl_session *kiln_gl_session_of(const kiln_link *link)
{
    return (kiln_gl_session *)link->owner;
}

/* Makes a context on that display. kiln_gl_detach undoes this, also after a failure. */
kiln_status kiln_gl_attach(kiln_gl_session *s, EGLDisplay display);
/* Takes the thread's current context. */
kiln_status kiln_gl_attach_current(kiln_gl_session *s);
void kiln_gl_detach(kiln_gl_session *s);

/* Whether this thread may enter. Sets no message. */
bool kiln_gl_is_at_hand(const kiln_gl_session *s);
bool kiln_gl_is_entered(const kiln_gl_session *s);
/* Makes the context current, with no error pending. Costs nothing if it is entered already, so the
 * dispatches of a run share one visit. */
kiln_status kiln_gl_enter(kiln_gl_session *s);
/* Gives the thread back. Returns `status`, or if that is KILN_OK the first error of the visit,
 * which it blames on `work`. */
kiln_status kiln_gl_leave(kiln_gl_session *s, kiln_status status, const char *work);
/* The same, for where no failure can be told: the thread's message stays as it is. */
bool kiln_gl_enter_quietly(kiln_gl_session *s);
void kiln_gl_leave_quietly(kiln_gl_session *s);

/* Issues the barrier that is owed to the caller, ahead of kiln_gl_leave. */
void kiln_gl_publish(kiln_gl_session *s);

/* Takes GL's pending errors, and fails if there was one. */
kiln_status kiln_gl_check(kiln_gl_session *s, const char *work);
/* Takes them, and returns the gravest. */
GLenum kiln_gl_take_error(const kiln_gl_session *s);
/* Zero if the driver does not know the name. */
int64_t kiln_gl_integer(const kiln_gl_session *s, GLenum name);

#endif
