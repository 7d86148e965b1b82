#include "event.h"

#include "entries.h"
#include "staging.h"

#define PATIENCE 1000000000 /* Nanoseconds of one wait. Some drivers mistake a longer one. */

kiln_status kiln_gl_begin_event(kiln_gl_session *s, bool wanted, kiln_gl_event **out)
{
    if (!wanted) return KILN_OK;
    kiln_gl_event *event = *out = kiln_gl_new_object(s, sizeof **out);
    if (!event) return KILN_ERR_MEMORY;
    if (!s->profiling) return KILN_OK;
    s->call.glGenQueriesEXT(2, event->object.queries);
    s->call.glQueryCounterEXT(event->object.queries[0], GL_TIMESTAMP_EXT);
    return KILN_OK;
}

void kiln_gl_end_event(kiln_gl_session *s, kiln_gl_event *event)
{
    if (!event) return;
    if (s->profiling) s->call.glQueryCounterEXT(event->object.queries[1], GL_TIMESTAMP_EXT);
    kiln_gl_publish(s); /* The caller may read a mapped buffer as soon as the fence is passed. */
    event->clock = s->clock;
    event->object.fence = s->call.glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    s->visit.must_flush = true;
}

kiln_status kiln_gl_deliver_event(kiln_gl_session *s, kiln_status status, const char *work,
                                  kiln_gl_event *event, cl_event *out)
{
    kiln_gl_end_event(s, event);
    status = kiln_gl_leave(s, status, work);
    if (event && status == KILN_OK)
        *out = kiln_tag(&event->object.handle);
    else if (event)
        kiln_gl_release_event(kiln_tag(&event->object.handle));
    return status;
}

/* The core takes only this context's events, and GL runs its commands in order. */
kiln_status kiln_gl_mark(const kiln_link *link, unsigned wait_count, const cl_event *wait_list,
                         cl_event *event)
{
    (void)wait_count;
    (void)wait_list;
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    kiln_gl_event *made = NULL;
    const kiln_status status = kiln_gl_begin_event(s, event, &made);
    return kiln_gl_deliver_event(s, status, "making an event", made, event);
}

static bool passes(const kiln_gl_session *s, const kiln_gl_event *event, GLuint64 nanoseconds)
{
    return s->call.glClientWaitSync(event->object.fence, GL_SYNC_FLUSH_COMMANDS_BIT, nanoseconds) !=
           GL_TIMEOUT_EXPIRED;
}

static kiln_status deliver_read(kiln_gl_session *s, kiln_gl_event *event)
{
    KILN_TRY(kiln_gl_exchange(s, event->staging, event->host, event->bytes, KILN_MAP_READ));
    kiln_gl_give_staging(s, event->staging, false);
    event->staging = NULL;
    return KILN_OK;
}

kiln_status kiln_gl_wait(cl_event event)
{
    kiln_gl_event *self = kiln_untag(event);
    kiln_gl_session *s = kiln_gl_owner_of(&self->object);
    if (s->closed)
        return self->staging ? kiln_fail(KILN_ERR_STATE, "the read's context is destroyed")
                             : KILN_OK;
    KILN_TRY(kiln_gl_enter(s));
    while (!passes(s, self, PATIENCE)) continue;
    if (s->drained < self->clock) s->drained = self->clock;
    return kiln_gl_leave(s, self->staging ? deliver_read(s, self) : KILN_OK,
                         "waiting for an event");
}

kiln_status kiln_gl_poll(cl_event event, bool *done)
{
    const kiln_gl_event *self = kiln_untag(event);
    kiln_gl_session *s = kiln_gl_owner_of(&self->object);
    *done = s->closed;
    if (*done) return KILN_OK;
    KILN_TRY(kiln_gl_enter(s));
    *done = passes(s, self, 0);
    return kiln_gl_leave(s, KILN_OK, "polling an event");
}

kiln_status kiln_gl_event_times(cl_event event, uint64_t *start, uint64_t *end)
{
    const kiln_gl_object *object = kiln_untag(event);
    kiln_gl_session *s = kiln_gl_owner_of(object);
    if (!object->queries[0])
        return kiln_fail(KILN_ERR_UNSUPPORTED, "an event has times only with `profiling`, and on a "
                                               "driver with GL_EXT_disjoint_timer_query");
    if (s->closed) return kiln_fail(KILN_ERR_STATE, "the event's context is destroyed");
    KILN_TRY(kiln_gl_enter(s));
    s->call.glGetQueryObjectui64vEXT(object->queries[0], GL_QUERY_RESULT_EXT, start);
    s->call.glGetQueryObjectui64vEXT(object->queries[1], GL_QUERY_RESULT_EXT, end);
    const kiln_status status =
        kiln_gl_integer(s, GL_GPU_DISJOINT_EXT)
            ? kiln_fail(KILN_ERR_UNSUPPORTED, "the GPU's clock was disturbed; time the run again")
            : KILN_OK;
    return kiln_gl_leave(s, status, "reading an event's times");
}

kiln_status kiln_gl_retain_event(cl_event event)
{
    kiln_gl_retain(kiln_untag(event));
    return KILN_OK;
}

/* A read's event has only one holder. */
void kiln_gl_release_event(cl_event event)
{
    kiln_gl_event *self = kiln_untag(event);
    kiln_gl_release(self->staging);
    kiln_gl_release(self);
}
