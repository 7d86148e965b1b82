/* The OpenCL back end. */
#ifndef KILN_OPENCL_H
#define KILN_OPENCL_H

#include "device/backend.h"

extern const kiln_driver kiln_opencl_driver;

#endif
