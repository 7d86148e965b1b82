/* OpenCL's error codes, as statuses and messages. */
#ifndef KILN_OPENCL_STATUS_H
#define KILN_OPENCL_STATUS_H

#include "base/error.h"

/* KILN_OK for CL_SUCCESS. Else fails with "CALL failed: CL_NAME (number)". */
kiln_status kiln_check_cl(cl_int error, const char *call);

#endif
