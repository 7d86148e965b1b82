/* The arithmetic of views. Buffers and textures are seen as tensors too. */
#ifndef KILN_VIEW_H
#define KILN_VIEW_H

#include "kiln.h"

/* From `low` to below `high`, in the units of a view's offset. */
typedef struct kiln_span {
    int64_t low, high;
} kiln_span;

static inline bool kiln_storage_is_image(unsigned storage)
{
    return storage > KILN_STORAGE_BUFFER;
}

static inline int64_t kiln_ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

/* Copies a kiln_buffer, kiln_tensor or kiln_texture into a zeroed tensor. */
void kiln_view_load(kiln_tensor *view, unsigned kind, const void *from);
/* Of one that was just loaded: whether the caller gave it no shape. */
static inline bool kiln_view_is_unset(const kiln_tensor *view, unsigned kind)
{
    return kind == KILN_KIND_TENSOR ? !view->rank : !view->shape[kind == KILN_KIND_TEXTURE];
}
/* The reverse of loading, but only for the shape, the format and the valid region. Other kinds have
 * none. */
void kiln_view_describe(const kiln_tensor *view, unsigned kind, void *to);
/* Lays a dense tensor out inside its padding, unless it has strides. Leaves a view that is too
 * large, or is none, for kiln_view_settle to refuse. */
void kiln_view_lay_out(kiln_tensor *tensor);
kiln_status kiln_view_check_format(const kiln_tensor *view);
/* Refuses what is not a view or passes 31 bits, and fills in the strides. Call it once for each
 * shape. `lanes` is the number of elements in one unit. The rest need a settled view. */
kiln_status kiln_view_settle(kiln_tensor *view, unsigned lanes, bool written);

/* The size of axis -1, -2 and so on, or 1 before the first. */
int64_t kiln_view_size(const kiln_tensor *view, int axis);
/* The axis H of [H, W] or [..., H, W, C]. */
static inline int kiln_row_axis(const kiln_tensor *view)
{
    return view->rank < 3 ? 0 : view->rank - 3;
}
kiln_span kiln_view_span(const kiln_tensor *view, bool padded);
bool kiln_view_contiguous(const kiln_tensor *view);

#endif
