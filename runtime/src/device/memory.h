/* Device memory that the runtime owns. */
#ifndef KILN_MEMORY_H
#define KILN_MEMORY_H

#include "backend.h"

/* Refuses what passes the device's limits. An image has the format of any `like`. */
kiln_status kiln_memory_create(const kiln_link *link, const kiln_footprint *footprint, cl_mem like,
                               cl_mem *out);
/* Accepts a NULL *mem, and clears it. */
void kiln_memory_release(const kiln_driver *backend, cl_mem *mem);

#endif
