/* Tagged handles. On GLES and Vulkan a cl_mem, a cl_event and a cl_device_id point one byte into a
 * struct that starts with a kiln_handle. OpenCL's own are aligned, so the two are never confused.
 */
#ifndef KILN_HANDLE_H
#define KILN_HANDLE_H

#include "backend.h"

typedef struct kiln_handle {
    const kiln_driver *driver;
    const void *owner; /* The link's. NULL in a device's id. */
} kiln_handle;

static inline void *kiln_tag(kiln_handle *handle)
{
    return (char *)handle + 1;
}

/* The struct behind a tagged handle. NULL for one of OpenCL's, and for NULL. */
static inline void *kiln_untag(const void *tagged)
{
    return ((uintptr_t)tagged & 3) == 1 ? (char *)tagged - 1 : NULL;
}

/* Refuses a handle of another back end, and a tagged one of another context. `what` names it in the
 * message. The core does this before it gives a driver any of the caller's handles. */
KILN_API kiln_status kiln_check_handle(const kiln_link *link, const void *handle, const char *what);

#endif
