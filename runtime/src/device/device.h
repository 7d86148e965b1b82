/* What the rest of the runtime asks about devices. */
#ifndef KILN_SRC_DEVICE_H
#define KILN_SRC_DEVICE_H

#include "kiln.h"

/* `wanted` is a number in kiln_device_list, or part of a device's name, vendor, platform or class.
 * NULL or "" is any device. Of several that match it takes the best, and the same one each time. */
kiln_status kiln_device_pick(const char *wanted, cl_device_id *out);

/* As kiln_device_describe, but takes image formats from `context` and does not make one, which is
 * slow on some drivers. With a NULL context `image_channels` stays zero. */
kiln_status kiln_device_query(cl_device_id id, cl_context context, kiln_device *out);

/* The default storage and precision for running the code of `device_class` on this device. */
kiln_storage kiln_device_storage(const kiln_device *device, kiln_class device_class);
kiln_precision kiln_device_precision(const kiln_device *device, kiln_class device_class);

/* The compiler options that go before a source's own, each followed by a space. `needs` is the
 * variant's, plus KILN_FEATURE_NON_UNIFORM_GROUPS if it will be enqueued with a ragged group. */
#define KILN_OPTIONS_SIZE 160
void kiln_device_options(const kiln_device *device, uint32_t needs, bool fast_math,
                         char out[KILN_OPTIONS_SIZE]);

#endif
