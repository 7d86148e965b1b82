/* Events: a fence, and with profiling two timestamps. These need the session entered. */
#ifndef KILN_GLES_EVENT_H
#define KILN_GLES_EVENT_H

#include "memory.h"

typedef struct kiln_gl_event {
    kiln_gl_object object;
    uint64_t clock; /* The session's, at the fence. */
    /* Of a read, until a wait has copied those bytes from there to `host`. */
    kiln_gl_memory *staging;
    void *host;
    size_t bytes;
} kiln_gl_event;

/* Goes before a command. *out stays NULL unless `wanted`. */
kiln_status kiln_gl_begin_event(kiln_gl_session *s, bool wanted, kiln_gl_event **out);
/* Goes after it. Accepts NULL. */
void kiln_gl_end_event(kiln_gl_session *s, kiln_gl_event *event);
/* Does that, leaves the session, and hands any event over unless something has failed. */
kiln_status kiln_gl_deliver_event(kiln_gl_session *s, kiln_status status, const char *work,
                                  kiln_gl_event *event, cl_event *out);

#endif
