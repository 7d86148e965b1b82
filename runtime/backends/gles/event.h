/* Events: a fence, and with profiling two timestamps. These need the session entered. */
#ifndef KILN_GLES_EVENT_H
#define KILN_GLES_EVENT_H

#include "object.h"

/* Goes before a command. *out stays NULL unless `wanted`. */
kiln_status kiln_gl_begin_event(kiln_gl_session *s, bool wanted, kiln_gl_object **out);
/* Goes after it. Accepts NULL. */
void kiln_gl_end_event(kiln_gl_session *s, kiln_gl_object *event);

#endif
