/* The cl_mem that a view needs: making one, and checking the caller's. */
#ifndef KILN_FOOTPRINT_H
#define KILN_FOOTPRINT_H

#include "context.h"

/* Has no padding bytes, so it can be hashed and compared whole. */
typedef struct kiln_footprint {
    uint64_t size[3]; /* Pixels; for a buffer, bytes and two ones. */
    uint16_t storage; /* Dense for any buffer. */
    uint16_t type;    /* Of an image. */
    uint32_t channels;
} kiln_footprint;

/* Where a cl_mem lies. What is made from one buffer has the same root, and so has all memory that
 * lies in the host's. */
typedef struct kiln_place {
    const void *root;
    size_t origin, size;
    size_t pixel_bytes, row_bytes; /* Of an image. */
    /* The lowest bit of its address, where that is below KILN_MAX_ALIGNMENT. */
    unsigned skew;
    unsigned forbidden; /* To kernels, by its flags: KILN_ARG_READ or KILN_ARG_WRITE. */
} kiln_place;

/* `view` is settled, and `lanes` is the number of elements in one unit of it. */
void kiln_footprint_of(const kiln_tensor *view, unsigned lanes, kiln_footprint *out);
uint64_t kiln_footprint_bytes(const kiln_footprint *footprint);
/* Names the device's limit that it passes. */
kiln_status kiln_footprint_check(const kiln_device *device, const kiln_footprint *footprint);

/* In a pixel of the image that Kiln makes for it: 1, 2 or 4. */
unsigned kiln_image_channels(const kiln_device *device, const kiln_footprint *footprint);

kiln_status kiln_memory_create(const kiln_context *context, const kiln_footprint *footprint,
                               cl_mem *out);
/* A new cl_mem with what `from` holds, from byte `start` on if it is a buffer. The copy is only
 * enqueued. The caller releases *out, even on failure. */
kiln_status kiln_memory_clone(const kiln_context *context, const kiln_footprint *footprint,
                              cl_mem from, size_t start, cl_mem *out);
/* Enqueues a copy of that much. The starts count bytes, and are only for buffers. */
kiln_status kiln_memory_copy(const kiln_context *context, const kiln_footprint *footprint,
                             cl_mem from, size_t from_start, cl_mem to, size_t to_start);
/* Refuses memory of the wrong context, kind, size or format. A texture may have fewer channels,
 * and normalised integers for floats. */
kiln_status kiln_memory_check(const kiln_context *context, const kiln_footprint *footprint,
                              bool texture, cl_mem mem, kiln_place *out);
/* Accepts a NULL *mem, and clears it. */
void kiln_memory_release(cl_mem *mem);

#endif
