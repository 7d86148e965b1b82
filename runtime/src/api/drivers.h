/* The back ends that this program has. */
#ifndef KILN_DRIVERS_H
#define KILN_DRIVERS_H

#include "device/backend.h"

/* The one that made a cl_mem, a cl_event or a cl_device_id. NULL if that is NULL, or can be none of
 * this program's. */
const kiln_driver *kiln_driver_of(const void *handle);

typedef kiln_status (*kiln_attempt)(const kiln_driver *driver, void *user);
/* Makes the attempt on that back end. For KILN_BACKEND_ANY it goes through them, up to the first
 * declared one that succeeds or with `all` to the end, and fails with every reason if none does. */
kiln_status kiln_try_drivers(kiln_backend backend, bool all, kiln_attempt attempt, void *user);

#endif
