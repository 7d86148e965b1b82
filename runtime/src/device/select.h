/* Picks one of a back end's devices. */
#ifndef KILN_SELECT_H
#define KILN_SELECT_H

#include "backend.h"

/* `wanted` is a number in its list, or part of a device's name, vendor, platform or class. NULL or
 * "" is any device. Of several that match it takes the best, and the same one each time. */
kiln_status kiln_device_pick(const kiln_driver *backend, const char *wanted, cl_device_id *out);

#endif
