/* Work-group sizes. `limit` is the most items that the device and the kernel allow in a group. */
#ifndef KILN_WORKGROUP_H
#define KILN_WORKGROUP_H

#include "kiln.h"

/* A good size for a range of `items`. */
void kiln_pick_workgroup(const kiln_device *device, const size_t items[3], size_t limit,
                         size_t local[3]);
/* Makes `local` fit the limits. False if it already did. */
bool kiln_shrink_workgroup(const kiln_device *device, size_t limit, size_t local[3]);

#endif
