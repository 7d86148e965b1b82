/* The most memory that the host and the device hold together, on Linux. */
#ifndef KILN_BENCH_PEAK_H
#define KILN_BENCH_PEAK_H

#include "kiln.h"

/* Counts from now. False if it cannot: only OpenCL's buffers are seen in a GPU's own memory. */
bool peak_start(const kiln_device *device);
double peak_bytes(void);

#endif
