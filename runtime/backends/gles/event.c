#include "event.h"

#include "entries.h"

#define PATIENCE 1000000000 /* Nanoseconds of one wait. Some drivers mistake a longer one. */

kiln_status kiln_gl_begin_event(kiln_gl_session *s, bool wanted, kiln_gl_object **out)
{
    if (!wanted) return KILN_OK;
    kiln_gl_object *event = *out = kiln_gl_new_object(s, sizeof **out);
    if (!event) return KILN_ERR_MEMORY;
    if (!s->profiling) return KILN_OK;
    s->call.glGenQueriesEXT(2, event->queries);
    s->call.glQueryCounterEXT(event->queries[0], GL_TIMESTAMP_EXT);
    return KILN_OK;
}

void kiln_gl_end_event(kiln_gl_session *s, kiln_gl_object *event)
{
    if (!event) return;
    if (s->profiling) s->call.glQueryCounterEXT(event->queries[1], GL_TIMESTAMP_EXT);
    kiln_gl_publish(s); /* The caller may read a mapped buffer as soon as the fence is passed. */
    event->fence = s->call.glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    s->visit.must_flush = true;
}

/* The core takes only this context's events, and GL runs its commands in order. */
kiln_status kiln_gl_mark(const kiln_link *link, unsigned wait_count, const cl_event *wait_list,
                         cl_event *event)
{
    (void)wait_count;
    (void)wait_list;
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    kiln_gl_object *made = NULL;
    kiln_status status = kiln_gl_begin_event(s, event, &made);
    kiln_gl_end_event(s, made);
    status = kiln_gl_leave(s, status, "making an event");
    if (status != KILN_OK)
        kiln_gl_release(made);
    else if (made)
        *event = kiln_tag(&made->handle);
    return status;
}

kiln_status kiln_gl_wait(cl_event event)
{
    const kiln_gl_object *object = kiln_untag(event);
    kiln_gl_session *s = kiln_gl_owner_of(object);
    if (s->closed) return KILN_OK;
    KILN_TRY(kiln_gl_enter(s));
    while (s->call.glClientWaitSync(object->fence, GL_SYNC_FLUSH_COMMANDS_BIT, PATIENCE) ==
           GL_TIMEOUT_EXPIRED)
        continue;
    return kiln_gl_leave(s, KILN_OK, "waiting for an event");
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

void kiln_gl_release_event(cl_event event)
{
    kiln_gl_release(kiln_untag(event));
}
