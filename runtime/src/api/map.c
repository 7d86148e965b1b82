/* The caller's buffers and tensors, where the host can reach them. */
#include "base/error.h"
#include "base/names.h"
#include "device/transfer.h"
#include "handles.h"
#include "table/view.h"
#include "views.h"

#include <stdlib.h>

#define BOTH (KILN_MAP_READ | KILN_MAP_WRITE)

static kiln_status check_wish(const kiln_tensor *view, unsigned access)
{
    if (!access || access & ~(unsigned)BOTH)
        return kiln_fail(KILN_ERR_ARGUMENT, "`access` is KILN_MAP_READ, KILN_MAP_WRITE or both");
    if (view->storage <= KILN_STORAGE_BUFFER || view->storage == KILN_STORAGE_IMAGE2D ||
        view->storage == KILN_STORAGE_SINGLE_IMAGE2D)
        return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED, "storage %s can be read and written, but not mapped",
                     kiln_nth_name(kiln_storage_names, view->storage));
}

/* The host writes only the view's elements. What lies between them must be kept. */
static bool has_gaps(const kiln_tensor *view, const kiln_move *move)
{
    return (uint64_t)kiln_tensor_count(view) * kiln_type_size(view->type) !=
           (move->row_bytes ? move->row_bytes * move->part.size[1] : move->part.size[0]);
}

static kiln_status hold(const kiln_link *link, const kiln_tensor *view, kiln_move *move)
{
    KILN_TRY(kiln_aim_move(link, view, move));
    if (has_gaps(view, move)) move->access |= KILN_MAP_READ;
    KILN_TRY(link->backend->retain_memory(move->mem));
    const kiln_status status = link->backend->map(move);
    if (status != KILN_OK) link->backend->release_memory(move->mem);
    return status;
}

static kiln_mapping describe(const kiln_tensor *view, kiln_move *move)
{
    const int64_t element = kiln_type_size(view->type);
    kiln_mapping mapping = {(char *)move->host + (view->offset * element - (int64_t)move->start),
                            (ptrdiff_t)move->row_bytes, (ptrdiff_t)move->pixel_bytes, move};
    if (view->storage <= KILN_STORAGE_DENSE && view->rank > 1) {
        mapping.row_bytes = (ptrdiff_t)(view->strides[kiln_row_axis(view)] * element);
        mapping.pixel_bytes = (ptrdiff_t)(view->strides[kiln_row_axis(view) + 1] * element);
    }
    return mapping;
}

static kiln_status map(const kiln_context *context, unsigned kind, const void *from,
                       unsigned access, kiln_mapping *out)
{
    if (out) *out = (kiln_mapping){0};
    if (!context || !from || !out) return kiln_null_argument();
    kiln_tensor view;
    KILN_TRY(kiln_view_take(&view, kind, from, access & KILN_MAP_WRITE));
    KILN_TRY(check_wish(&view, access));
    if (!kiln_tensor_count(&view)) return KILN_OK;
    kiln_move *move = calloc(1, sizeof *move);
    if (!move) return kiln_out_of_memory();
    move->access = access;
    const kiln_status status = hold(&context->link, &view, move);
    if (status == KILN_OK)
        *out = describe(&view, move);
    else
        free(move);
    return status;
}

kiln_status kiln_buffer_map(kiln_context *context, const kiln_buffer *buffer, unsigned access,
                            kiln_mapping *out)
{
    return kiln_error_in(map(context, KILN_KIND_BUFFER, buffer, access, out), "mapping a view");
}

kiln_status kiln_tensor_map(kiln_context *context, const kiln_tensor *tensor, unsigned access,
                            kiln_mapping *out)
{
    return kiln_error_in(map(context, KILN_KIND_TENSOR, tensor, access, out), "mapping a view");
}

kiln_status kiln_unmap(kiln_mapping *mapping)
{
    if (!mapping) return kiln_null_argument();
    kiln_move *move = mapping->held;
    *mapping = (kiln_mapping){0};
    if (!move) return KILN_OK;
    const kiln_status status = move->link->backend->unmap(move);
    move->link->backend->release_memory(move->mem);
    free(move);
    return kiln_error_in(status, "unmapping a view");
}
