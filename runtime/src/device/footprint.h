/* The device memory that a view needs. */
#ifndef KILN_FOOTPRINT_H
#define KILN_FOOTPRINT_H

#include "kiln.h"

/* Has no padding bytes, so it can be hashed and compared whole. */
typedef struct kiln_footprint {
    uint64_t size[3]; /* Pixels; for a buffer, bytes and two ones. */
    uint16_t storage; /* Dense for any buffer. */
    uint16_t type;    /* Of an image. */
    uint16_t channels;
    uint16_t shared; /* A buffer of the caller's, on a device that shares the host's memory. */
} kiln_footprint;

/* `view` is settled, and `lanes` is the number of elements in one unit of it. */
void kiln_footprint_of(const kiln_tensor *view, unsigned lanes, kiln_footprint *out);
KILN_API uint64_t kiln_footprint_bytes(const kiln_footprint *footprint);
/* Names the device's limit that it passes. */
KILN_API kiln_status kiln_footprint_check(const kiln_device *device,
                                          const kiln_footprint *footprint);

/* In a pixel of the image that Kiln makes for it: 1, 2 or 4. */
KILN_API unsigned kiln_image_channels(const kiln_device *device, const kiln_footprint *footprint);

#endif
