#include "transfer.h"

#include "base/error.h"
#include "base/number.h"
#include "handle.h"
#include "table/view.h"

#include <stdlib.h>

typedef struct transfer {
    const kiln_link *link;
    char *packed;
    unsigned packed_type;
    bool writing;
    unsigned channels; /* In a pixel of the device's memory. */
    kiln_span span;
    kiln_footprint footprint;
    kiln_tensor view;
} transfer;

/* Moves the view's whole span, laid out as on the device. */
static kiln_status move(const transfer *t, void *host, bool writing)
{
    const size_t element = kiln_type_size(t->view.type);
    kiln_footprint part = t->footprint;
    if (!kiln_storage_is_image(part.storage))
        part.size[0] = (uint64_t)(t->span.high - t->span.low) * element;
    return t->link->backend->transfer(t->link, &part, t->view.mem, (size_t)t->span.low * element,
                                      host, writing);
}

/* The steps in elements along the five axes, with a lane for the last, and then along slices. */
static void device_steps(const transfer *t, const int64_t *size, int64_t steps[6])
{
    const kiln_tensor *view = &t->view;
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
    for (int i = 0; i < 5; i++) size[i] = kiln_view_size(&t->view, i - 5);
    device_steps(t, size, steps);
    const unsigned type = t->view.type, packed_type = t->packed_type;
    const size_t element = kiln_type_size(type), packed_element = kiln_type_size(packed_type);
    char *packed = t->packed;
    while (at[0] < size[0]) {
        int64_t row = t->view.offset - t->span.low;
        for (int i = 0; i < 4; i++) row += at[i] * steps[i];
        for (int64_t c = 0; c < size[4]; c++, packed += packed_element) {
            char *item =
                staged + (size_t)(row + (c >> 2) * steps[5] + (c & 3) * steps[4]) * element;
            if (!t->writing)
                memcpy(packed, item, element);
            else if (type == packed_type)
                memcpy(item, packed, element);
            else
                kiln_number_store(
                    type, item,
                    kiln_number_convert(kiln_number_load(packed_type, packed), packed_type, type));
        }
        for (int i = 3; ++at[i] == size[i] && i; i--) at[i] = 0;
    }
}

static kiln_status run(transfer *t)
{
    t->span = kiln_view_span(&t->view, false);
    if (t->span.low == t->span.high) return KILN_OK;
    kiln_place place;
    kiln_footprint_of(&t->view, 1, &t->footprint);
    KILN_TRY(kiln_check_handle(t->link, t->view.mem, "its mem"));
    KILN_TRY(t->link->backend->check_memory(t->link, &t->footprint, false, t->view.mem, &place));
    const bool contiguous = kiln_view_contiguous(&t->view);
    if (contiguous && t->packed_type == t->view.type) return move(t, t->packed, t->writing);

    const size_t element = kiln_type_size(t->view.type);
    t->channels = place.pixel_bytes ? (unsigned)(place.pixel_bytes / element) : 4;
    char *staged = calloc((size_t)(t->span.high - t->span.low), element);
    if (!staged) return kiln_out_of_memory();
    /* What lies between the elements of a strided view is not ours to change. */
    const bool gaps = !contiguous && t->view.storage <= KILN_STORAGE_DENSE;
    kiln_status status = !t->writing || gaps ? move(t, staged, false) : KILN_OK;
    if (status == KILN_OK) rearrange(t, staged);
    if (status == KILN_OK && t->writing) status = move(t, staged, true);
    free(staged);
    return status;
}

kiln_status kiln_transfer(const kiln_link *link, const kiln_tensor *view, unsigned lanes,
                          void *data, unsigned data_type, bool writing)
{
    transfer t = {
        .link = link, .view = *view, .packed = data, .packed_type = data_type, .writing = writing};
    if (lanes > 1) t.view.shape[0] *= lanes;
    return run(&t);
}
