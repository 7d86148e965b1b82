/* Describes a device by asking its driver. */
#ifndef KILN_OPENCL_QUERY_H
#define KILN_OPENCL_QUERY_H

#include "device/backend.h"

/* As kiln_device_describe, but takes image formats from `context` and does not make one, which is
 * slow on some drivers. With a NULL context `image_channels` stays zero. */
kiln_status kiln_cl_query(cl_device_id id, cl_context context, kiln_device *out, kiln_sets *sets);
/* Sets the `limits` of a link that is otherwise open. */
kiln_status kiln_cl_query_limits(kiln_link *link);

#endif
