#include "transfer.h"

#include "base/error.h"
#include "base/number.h"
#include "handle.h"
#include "table/view.h"

#include <stdlib.h>

typedef struct transfer {
    const kiln_tensor *view;
    char *packed;
    unsigned packed_type;
    bool writing;
    unsigned channels; /* In a pixel of the device's memory. */
    kiln_span span;
} transfer;

kiln_status kiln_aim_move(const kiln_link *link, const kiln_tensor *view, kiln_move *move)
{
    kiln_place place;
    kiln_footprint_of(view, 1, &move->part);
    KILN_TRY(kiln_check_handle(link, view->mem, "its mem"));
    KILN_TRY(link->backend->check_memory(link, &move->part, false, view->mem, &place));
    const kiln_span span = kiln_view_span(view, false);
    const size_t element = kiln_type_size(view->type);
    if (!kiln_storage_is_image(view->storage))
        move->part.size[0] = (uint64_t)(span.high - span.low) * element;
    move->link = link;
    move->mem = view->mem;
    move->start = (size_t)span.low * element;
    move->pixel_bytes = place.pixel_bytes;
    move->row_bytes = place.pixel_bytes * (size_t)move->part.size[0];
    return KILN_OK;
}

/* The steps in elements along the five axes, with a lane for the last, and then along slices. */
static void device_steps(const transfer *t, const int64_t *size, int64_t steps[6])
{
    const kiln_tensor *view = t->view;
    if (view->storage <= KILN_STORAGE_DENSE) {
        for (int i = 0; i < view->rank; i++) steps[5 - view->rank + i] = view->strides[i];
        steps[5] = 4 * steps[4];
        return;
    }
    /* Which of n0, n1, y, x and the slice vary fastest, as kiln_types.h lays them out. */
    const char *order = view->storage <= KILN_STORAGE_IMAGE_BUFFER ? "\3\2\5\1\0"
                        : view->storage == KILN_STORAGE_IMAGE2D    ? "\1\0\3\5\2"
                                                                   : "\1\0\3\2\5";
    int64_t step = t->channels;
    for (int i = 0; i < 5; i++) {
        const int axis = (unsigned char)order[i];
        steps[axis] = step;
        step *= axis == 5 ? (size[4] + 3) / 4 : size[axis];
    }
    steps[4] = 1;
}

static void rearrange(const transfer *t, char *staged)
{
    int64_t size[5], steps[6] = {0}, at[4] = {0};
    for (int i = 0; i < 5; i++) size[i] = kiln_view_size(t->view, i - 5);
    device_steps(t, size, steps);
    const unsigned type = t->view->type, packed_type = t->packed_type;
    const size_t element = kiln_type_size(type), packed_element = kiln_type_size(packed_type);
    /* A dense row that has no gaps goes as one item. */
    size_t run = 1;
    const bool whole = type == packed_type && t->view->storage <= KILN_STORAGE_DENSE;
    for (int i = 4; whole && i > 0 && (size[i] == 1 || steps[i] == (int64_t)run); i--) {
        run *= (size_t)size[i];
        size[i] = 1;
    }
    char *packed = t->packed;
    while (at[0] < size[0]) {
        int64_t row = t->view->offset - t->span.low;
        for (int i = 0; i < 4; i++) row += at[i] * steps[i];
        for (int64_t c = 0; c < size[4]; c++, packed += run * packed_element) {
            char *item =
                staged + (size_t)(row + (c >> 2) * steps[5] + (c & 3) * steps[4]) * element;
            if (!t->writing)
                memcpy(packed, item, run * element);
            else if (type == packed_type)
                memcpy(item, packed, run * element);
            else
                kiln_number_store(
                    type, item,
                    kiln_number_convert(kiln_number_load(packed_type, packed), packed_type, type));
        }
        for (int i = 3; ++at[i] == size[i] && i; i--) at[i] = 0;
    }
}

/* Whether the device has the elements as the host does. One picture of whole pixels is such. */
static bool is_packed(const transfer *t)
{
    const kiln_tensor *view = t->view;
    if (t->packed_type != view->type) return false;
    if (view->storage <= KILN_STORAGE_DENSE) return kiln_view_contiguous(view);
    return kiln_view_size(view, -1) == t->channels &&
           kiln_view_size(view, -4) * kiln_view_size(view, -5) == 1;
}

static kiln_status move_rearranged(const transfer *t, kiln_move *move)
{
    const kiln_driver *backend = move->link->backend;
    char *staged = calloc((size_t)(t->span.high - t->span.low), kiln_type_size(t->view->type));
    if (!staged) return kiln_out_of_memory();
    move->host = staged;
    move->later = false;
    move->event = NULL;
    /* What lies between the elements of a strided view is not ours to change. */
    const bool gaps = t->view->storage <= KILN_STORAGE_DENSE && !kiln_view_contiguous(t->view);
    move->access = KILN_MAP_READ;
    kiln_status status = !t->writing || gaps ? backend->transfer(move) : KILN_OK;
    if (status == KILN_OK) rearrange(t, staged);
    move->access = KILN_MAP_WRITE;
    if (status == KILN_OK && t->writing) status = backend->transfer(move);
    free(staged);
    return status;
}

kiln_status kiln_transfer_as(const kiln_link *link, const kiln_tensor *view, unsigned data_type,
                             const kiln_move *wish)
{
    transfer t = {view,      wish->host,
                  data_type, wish->access == KILN_MAP_WRITE,
                  4,         kiln_view_span(view, false)};
    if (t.span.low < t.span.high) {
        kiln_move move = *wish;
        KILN_TRY(kiln_aim_move(link, view, &move));
        if (move.pixel_bytes) t.channels = (unsigned)move.pixel_bytes / kiln_type_size(view->type);
        if (is_packed(&t)) return link->backend->transfer(&move);
        KILN_TRY(move_rearranged(&t, &move));
    }
    return wish->event ? link->backend->mark(link, 0, NULL, wish->event) : KILN_OK;
}

kiln_status kiln_transfer(const kiln_link *link, const kiln_tensor *view, unsigned lanes,
                          void *data, unsigned data_type, bool writing)
{
    kiln_tensor elements = *view;
    if (lanes > 1) elements.shape[0] *= lanes;
    const kiln_move wish = {.access = writing ? KILN_MAP_WRITE : KILN_MAP_READ, .host = data};
    return kiln_transfer_as(link, &elements, data_type, &wish);
}
