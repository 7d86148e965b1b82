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

/* What the parameters of one kernel may come to. */
typedef enum kiln_limit {
    KILN_LIMIT_BYTES,
    KILN_LIMIT_CONSTANTS,
    KILN_LIMIT_READ_IMAGES,
    KILN_LIMIT_WRITE_IMAGES,
    KILN_LIMIT_READ_WRITE_IMAGES, /* Counts the images that are only written, too. */
    KILN_LIMIT_END
} kiln_limit;

typedef struct kiln_kernel_limits {
    size_t most[KILN_LIMIT_END];     /* Zero where the driver does not tell. */
    uint8_t read_write_channels[16]; /* As `image_channels`, for an image that is both. */
} kiln_kernel_limits;

/* `out` starts at zero. */
kiln_status kiln_device_kernel_limits(const kiln_device *device, cl_context context,
                                      kiln_kernel_limits *out);

/* The default storage and precision for running the code of `device_class` on this device. */
kiln_storage kiln_device_storage(const kiln_device *device, kiln_class device_class);
kiln_precision kiln_device_precision(const kiln_device *device, kiln_class device_class);

/* The compiler options that go before a source's own, each followed by a space. `needs` is the
 * variant's. */
#define KILN_OPTIONS_SIZE 160
void kiln_device_options(const kiln_device *device, uint32_t needs, bool fast_math,
                         char out[KILN_OPTIONS_SIZE]);

#endif
