/* The events of any back end. */
#include "base/error.h"
#include "drivers.h"
#include "handles.h"

kiln_status kiln_context_fence(kiln_context *context, cl_event *out)
{
    if (out) *out = NULL;
    if (!context || !out) return kiln_null_argument();
    const kiln_link *link = &context->link;
    cl_event event = NULL;
    kiln_status status = link->backend->mark(link, 0, NULL, &event);
    if (status == KILN_OK && link->backend->flush) status = link->backend->flush(link);
    if (status == KILN_OK)
        *out = event;
    else
        kiln_event_release(event);
    return status;
}

kiln_status kiln_event_wait(cl_event event)
{
    const kiln_driver *driver = kiln_driver_of(event);
    return driver ? driver->wait(event) : kiln_fail(KILN_ERR_ARGUMENT, "that is not an event");
}

kiln_status kiln_event_poll(cl_event event, bool *done)
{
    if (!done) return kiln_null_argument();
    *done = false;
    const kiln_driver *driver = kiln_driver_of(event);
    if (driver) KILN_TRY(driver->poll(event, done));
    /* The wait delivers what was read, and tells of any failure. */
    return driver && !*done ? KILN_OK : kiln_event_wait(event);
}

kiln_status kiln_event_times(cl_event event, uint64_t *start, uint64_t *end)
{
    if (!start || !end) return kiln_null_argument();
    KILN_TRY(kiln_event_wait(event));
    return kiln_driver_of(event)->event_times(event, start, end);
}

void kiln_event_release(cl_event event)
{
    const kiln_driver *driver = kiln_driver_of(event);
    if (driver) driver->release_event(event);
}
