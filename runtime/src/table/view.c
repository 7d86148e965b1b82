#include "view.h"

#include "base/names.h"
#include "base/number.h"

#include <stdlib.h>

#define LIMIT INT32_MAX

void kiln_view_load(kiln_tensor *view, unsigned kind, const void *from)
{
    if (kind == KILN_KIND_TENSOR) {
        *view = *(const kiln_tensor *)from;
        if (!view->storage && kiln_type_is_normalised(view->type))
            view->storage = KILN_STORAGE_SINGLE_IMAGE2D;
    } else if (kind == KILN_KIND_BUFFER) {
        const kiln_buffer *buffer = from;
        view->mem = buffer->mem;
        view->rank = 1;
        view->shape[0] = (int64_t)buffer->length;
        view->offset = (int64_t)buffer->offset;
        view->type = buffer->type;
    } else {
        const kiln_texture *texture = from;
        view->mem = texture->mem;
        view->rank = 3;
        view->shape[0] = texture->height ? (int64_t)texture->height : 1;
        view->shape[1] = (int64_t)texture->width;
        view->shape[2] = texture->depth > LIMIT ? INT64_MAX : 4 * (int64_t)texture->depth;
        if (!texture->depth) view->shape[2] = 4;
        view->type = texture->type;
    }
}

void kiln_view_describe(const kiln_tensor *view, unsigned kind, void *to)
{
    if (kind == KILN_KIND_TENSOR) {
        kiln_tensor *tensor = to;
        tensor->rank = view->rank;
        memcpy(tensor->shape, view->shape, sizeof view->shape);
        tensor->type = view->type;
        tensor->storage = view->storage;
        tensor->invalid = view->invalid;
    } else if (kind == KILN_KIND_BUFFER) {
        kiln_buffer *buffer = to;
        buffer->length = (size_t)kiln_tensor_count(view);
        buffer->type = view->type;
    } else if (kind == KILN_KIND_TEXTURE) {
        kiln_texture *texture = to;
        texture->height = (size_t)view->shape[0];
        texture->width = (size_t)view->shape[1];
        texture->depth = (size_t)view->shape[2] / 4;
        texture->type = view->type;
    }
}

int64_t kiln_tensor_count(const kiln_tensor *tensor)
{
    if (!tensor || tensor->rank < 0 || tensor->rank > KILN_MAX_RANK) return -1;
    int64_t count = 1;
    for (int i = 0; i < tensor->rank; i++)
        if (tensor->shape[i] < 0 || !kiln_code_multiply(count, tensor->shape[i], &count)) return -1;
    return count;
}

int64_t kiln_view_size(const kiln_tensor *view, int axis)
{
    return view->rank + axis < 0 ? 1 : view->shape[view->rank + axis];
}

/* Saturates well past the limit, so that sums of these cannot overflow. */
static int64_t reach(int64_t steps, int64_t stride)
{
    int64_t product;
    const int64_t far = (int64_t)1 << 40;
    return kiln_code_multiply(steps, stride, &product) && llabs(product) < far ? product : far;
}

kiln_span kiln_view_span(const kiln_tensor *view, bool padded)
{
    kiln_span span = {view->offset, view->offset};
    const int64_t count = kiln_tensor_count(view), channels = kiln_view_size(view, -1);
    if (!count) return span;
    if (view->storage > KILN_STORAGE_DENSE) {
        span.high += count / channels * ((channels + 3) & ~3);
        return span;
    }
    span.high++;
    for (int i = 0; i < view->rank; i++) {
        const int64_t before = padded ? view->padding.before[i] : 0;
        const int64_t after = padded ? view->padding.after[i] : 0;
        const int64_t first = reach(-before, view->strides[i]);
        const int64_t last = reach(view->shape[i] - 1 + after, view->strides[i]);
        span.low += first < last ? first : last;
        span.high += first < last ? last : first;
    }
    return span;
}

bool kiln_view_contiguous(const kiln_tensor *view)
{
    int64_t stride = 1;
    for (int i = view->rank - 1; i >= 0 && stride; i--) {
        if (view->shape[i] > 1 && view->strides[i] != stride) return false;
        stride *= view->shape[i];
    }
    return view->storage <= KILN_STORAGE_DENSE;
}

/* Each axis must step over all that the axes of smaller stride reach. */
static bool overlaps_itself(const kiln_tensor *view)
{
    for (int i = 0; i < view->rank; i++) {
        const int64_t stride = llabs(view->strides[i]);
        int64_t inner = 0;
        for (int j = 0; j < view->rank; j++)
            if (j != i && llabs(view->strides[j]) <= stride)
                inner += (view->shape[j] - 1) * llabs(view->strides[j]);
        if (view->shape[i] > 1 && inner >= stride) return true;
    }
    return false;
}

void kiln_view_lay_out(kiln_tensor *tensor)
{
    if (tensor->storage > KILN_STORAGE_DENSE || kiln_tensor_count(tensor) < 0) return;
    bool padded = false;
    for (int i = 0; i < tensor->rank; i++) {
        if (tensor->strides[i] || tensor->shape[i] > INT32_MAX) return;
        padded |= tensor->padding.before[i] || tensor->padding.after[i];
    }
    if (!padded || tensor->offset < 0 || tensor->offset > INT32_MAX) return;
    int64_t stride = 1;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        tensor->strides[i] = stride;
        if (stride > INT32_MAX || stride < 0) return;
        tensor->offset += stride * tensor->padding.before[i];
        const int64_t size =
            tensor->shape[i] + tensor->padding.before[i] + tensor->padding.after[i];
        if (!kiln_code_multiply(stride, size, &stride)) stride = INT64_MAX;
    }
}

static kiln_status refuse(const kiln_tensor *view, const char *why)
{
    (void)kiln_fail(KILN_ERR_ARGUMENT, "the view of shape ");
    kiln_append_shape(view->rank, view->shape);
    kiln_error_append(" %s", why);
    return KILN_ERR_ARGUMENT;
}

kiln_status kiln_view_check_format(const kiln_tensor *view)
{
    if (!view->rank && view->shape[0])
        return kiln_fail(KILN_ERR_ARGUMENT, "the view has a shape but rank 0; set its rank");
    const bool known = (unsigned)view->type < KILN_TYPE_END || kiln_type_is_normalised(view->type);
    if (known && (unsigned)view->storage < KILN_STORAGE_END) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT, "unknown type or storage");
}

kiln_status kiln_view_settle(kiln_tensor *view, unsigned lanes, bool written)
{
    static const char too_large[] = "is too large: elements are indexed with 31 bits";
    if (view->rank < 0 || view->rank > KILN_MAX_RANK)
        return kiln_fail(KILN_ERR_ARGUMENT, "rank %d is not from 0 to 5", view->rank);
    KILN_TRY(kiln_view_check_format(view));
    if (kiln_type_is_normalised(view->type) &&
        (!kiln_storage_is_image(view->storage) ||
         (view->storage == KILN_STORAGE_SINGLE_IMAGE2D && kiln_view_size(view, -1) > 4)))
        return refuse(view, "is normalised, so it must be an image, such as [H, W, 1 to 4]");

    bool strided = false;
    for (int i = 0; i < view->rank; i++) strided |= view->strides[i] != 0;
    if (view->storage > KILN_STORAGE_DENSE && strided)
        return refuse(view, "has strides, which only dense storage allows");
    if (view->storage == KILN_STORAGE_BUFFER ? view->offset % 4 != 0
                                             : kiln_storage_is_image(view->storage) && view->offset)
        return refuse(view, "has an offset that its storage does not allow");

    int64_t row_major = 1;
    for (int i = view->rank - 1; i >= 0; i--) {
        const int64_t size = view->shape[i];
        const int32_t padding = view->padding.before[i] | view->padding.after[i];
        if (size < 0 || padding < 0) return refuse(view, "has a negative size or padding");
        if (!strided || (size <= 1 && !padding)) view->strides[i] = row_major;
        row_major = reach(size ? size : 1, row_major);
        if (row_major > LIMIT || view->strides[i] > LIMIT || view->strides[i] < -LIMIT)
            return refuse(view, too_large);
    }
    if (view->offset > LIMIT) return refuse(view, too_large);
    if (view->offset < 0) return refuse(view, "has a negative offset");
    const kiln_span span = kiln_view_span(view, true);
    if (span.high * lanes > LIMIT) return refuse(view, too_large);
    if (span.low < 0) return refuse(view, "reaches before the start of its memory");
    if (span.low == span.high)
        view->offset = 0;
    else if (written && overlaps_itself(view))
        return refuse(view, "is written, but its strides make elements overlap");
    return KILN_OK;
}
