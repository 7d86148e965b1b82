/* What the rest of the runtime asks about devices. */
#ifndef KILN_SRC_DEVICE_H
#define KILN_SRC_DEVICE_H

#include "kiln.h"

typedef struct kiln_devices {
    kiln_device *items;
    size_t count;
} kiln_devices;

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

/* The default storage and precision for running the code of `device_class` on this device. */
kiln_storage kiln_device_storage(const kiln_device *device, kiln_class device_class);
kiln_precision kiln_device_precision(const kiln_device *device, uint64_t features,
                                     kiln_class device_class);

#endif
