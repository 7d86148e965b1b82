/* Finds the system's OpenCL library. Not for several threads at once. */
#ifndef KILN_LOADER_LIBRARY_H
#define KILN_LOADER_LIBRARY_H

#include "base/dynamic.h"

/* Loads, for good, the first library that has a platform. False if none has. */
bool kiln_driver_open(void);
/* After that has succeeded: one of its functions, or NULL. */
kiln_function kiln_driver_function(const char *name);

#endif
