/* What holds GL's names: memory, programs and events. Any thread may release one, even after its
 * context is gone, but only the context's thread can delete the names. */
#ifndef KILN_GLES_OBJECT_H
#define KILN_GLES_OBJECT_H

#include "device/handle.h"
#include "session.h"

typedef struct kiln_gl_object {
    kiln_handle handle;
    struct kiln_gl_object *next, **place; /* In a list of the session's. */
    unsigned references;
    bool borrowed; /* Its names are the caller's. */
    GLuint buffer, texture, program, queries[2];
    GLsync fence;
} kiln_gl_object;

static inline kiln_gl_session *kiln_gl_owner_of(const kiln_gl_object *object)
{
    return (kiln_gl_session *)object->handle.owner;
}

/* Loads the libraries. End *out with kiln_gl_end_session, also after a failure. */
kiln_status kiln_gl_begin_session(const kiln_driver *driver, kiln_gl_session **out);
/* Deletes every name of Kiln's, and its own context. Accepts NULL. */
void kiln_gl_end_session(kiln_gl_session *s);

/* A zeroed struct that starts with an object, which has one reference. NULL sets the message. */
void *kiln_gl_new_object(kiln_gl_session *s, size_t size);
void kiln_gl_retain(kiln_gl_object *object);
/* Takes such a struct, or NULL. Leaves the thread's message as it is. */
void kiln_gl_release(void *held);
/* Deletes what was released where the context was not at hand. It must be entered. */
void kiln_gl_sweep(kiln_gl_session *s);

#endif
