/* Shows a device's description to people. */
#ifndef KILN_PROGRAMS_COMMON_DESCRIBE_H
#define KILN_PROGRAMS_COMMON_DESCRIBE_H

#include "base/names.h"
#include "kiln.h"

#include <stdio.h>

extern const name_set names_device_types;

/* Prints indented "name: value" lines. `extensions` is NULL for a device that was described from
 * its strings, whose limits and features are then marked as assumed. */
void describe_device(FILE *out, const kiln_device *device, const char *extensions);

#endif
