/* Views of memory, as args structs hold them. None owns its `mem`. Needs no OpenCL header. */
#ifndef KILN_VIEWS_H
#define KILN_VIEWS_H

#include "kiln_types.h"

/* As OpenCL declares it. */
typedef struct _cl_mem *cl_mem; /* NOLINT(bugprone-reserved-identifier) */

/* `length` and `offset` count elements, or vectors if the spec gives a vector type. */
typedef struct kiln_buffer {
    cl_mem mem;
    size_t length;
    size_t offset;
    kiln_type type; /* Zero: the one type that the spec allows, or else f32. */
} kiln_buffer;

/* Elements at each end of each axis, in the order of the shape. */
typedef struct kiln_margins {
    int32_t before[KILN_MAX_RANK], after[KILN_MAX_RANK];
} kiln_margins;

/* In an output, rank 0 and type 0 mean "whatever the op gives", and validate fills them in. */
typedef struct kiln_tensor {
    cl_mem mem;
    int rank;
    int64_t shape[KILN_MAX_RANK];
    kiln_type type;                 /* Zero: the one type that the spec allows, or else f32. */
    kiln_storage storage;           /* Zero: dense, but single_image2d for a KILN_UNORM type. */
    int64_t offset;                 /* In elements. Only for dense and buffer storage. */
    int64_t strides[KILN_MAX_RANK]; /* In elements. Only for dense. All zero: contiguous. */
    kiln_margins padding;           /* Memory around the view that kernels may touch. */
    kiln_margins invalid;           /* What lies outside the valid region. */
} kiln_tensor;

/* An image of four-channel pixels. Left at zero, `height` and `depth` are 1. */
typedef struct kiln_texture {
    cl_mem mem;
    size_t width, height, depth;
    kiln_type type; /* Zero: the one type that the spec allows, or else f32. */
} kiln_texture;

/* A pipeline's weights file, whole. Prepare reads it. An update reads it only if it has changed, or
 * if new shapes need it in another form. Once it is freed, give updates a NULL `data`. */
typedef struct kiln_weights {
    const void *data;
    size_t size;
} kiln_weights;

#endif
