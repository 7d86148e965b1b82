/* The events of any back end. */
#include "base/error.h"
#include "drivers.h"

kiln_status kiln_event_wait(cl_event event)
{
    const kiln_driver *driver = kiln_driver_of(event);
    return driver ? driver->wait(event) : kiln_fail(KILN_ERR_ARGUMENT, "that is not an event");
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
