/* Views of frames, as their pitch or their size changes. Needs no device. */
#include "base/error.h"
#include "base/number.h"
#include "table/value.h"
#include "table/view.h"

#include <stdlib.h>

kiln_status kiln_tensor_set_pitch(kiln_tensor *tensor, size_t row_bytes)
{
    if (!tensor) return kiln_null_argument();
    KILN_TRY(kiln_view_check_format(tensor));
    if (tensor->rank < 2 || !tensor->type || tensor->storage > KILN_STORAGE_DENSE ||
        kiln_type_is_normalised(tensor->type))
        return kiln_fail(KILN_ERR_ARGUMENT, "a pitch needs a dense tensor with its type set, and "
                                            "at least two axes; an image has none");
    kiln_tensor view = *tensor;
    memset(view.strides, 0, sizeof view.strides);
    view.padding = (kiln_margins){0};
    KILN_TRY(kiln_view_settle(&view, 1, false));

    const int rows = kiln_row_axis(&view);
    const size_t element = kiln_type_size(view.type), pitch = row_bytes / element;
    if (row_bytes % element || pitch < (uint64_t)view.strides[rows] || pitch > INT32_MAX)
        return kiln_fail(
            KILN_ERR_ARGUMENT,
            "a pitch of %zu bytes must hold a row of %llu, in under 2^31 whole elements of %zu",
            row_bytes, (unsigned long long)view.strides[rows] * element, element);
    /* Settling has bounded the product of the sizes, so these fit. */
    view.strides[rows] = (int64_t)pitch;
    for (int i = rows; i > 0; i--) view.strides[i - 1] = view.strides[i] * view.shape[i];
    memcpy(tensor->strides, view.strides, sizeof view.strides);
    return KILN_OK;
}

/* An op's output with no rule keeps the caller's shape. A pipeline's have theirs from its steps. */
static bool is_derived(const kiln_op_table *table, const kiln_arg *arg)
{
    const unsigned use = arg->flags & (KILN_ARG_READ | KILN_ARG_WRITE | KILN_ARG_OWNED);
    return use == KILN_ARG_WRITE && kiln_kind_has_elements(arg->kind) &&
           (arg->rank || (table->variant_count && table->variants->node_count));
}

static void forget_shape(unsigned kind, void *object)
{
    kiln_tensor view = {0};
    kiln_view_load(&view, kind, object);
    if (kind == KILN_KIND_TENSOR) {
        *(kiln_tensor *)object =
            (kiln_tensor){.mem = view.mem, .type = view.type, .storage = view.storage};
    } else {
        memset(view.shape, 0, sizeof view.shape);
        kiln_view_describe(&view, kind, object);
    }
}

/* Strides serve only the shape that they were for, as does an offset that comes of padding. */
static void restore_layout(kiln_tensor *now, const kiln_tensor *before)
{
    const bool same = now->rank == before->rank &&
                      !memcmp(now->shape, before->shape, (size_t)now->rank * sizeof *now->shape);
    now->padding = before->padding;
    if (same) memcpy(now->strides, before->strides, sizeof now->strides);
    if (same || !memcmp(&now->padding, &(kiln_margins){0}, sizeof now->padding))
        now->offset = before->offset;
}

kiln_status kiln_revalidate(const kiln_op_table *table, void *args)
{
    if (!table || !args) return kiln_null_argument();
    KILN_TRY(kiln_table_check(table));
    char *before = malloc(table->args_size + 1), *now = args;
    if (!before) return kiln_out_of_memory();
    memcpy(before, args, table->args_size);
    const kiln_arg *end = table->args + table->arg_count;
    for (const kiln_arg *arg = table->args; arg < end; arg++)
        if (is_derived(table, arg)) forget_shape(arg->kind, now + arg->offset);
    const kiln_status status = kiln_validate(table, args);
    for (const kiln_arg *arg = table->args; arg < end; arg++)
        if (is_derived(table, arg) && arg->kind == KILN_KIND_TENSOR)
            restore_layout((void *)(now + arg->offset), (void *)(before + arg->offset));
    if (status != KILN_OK) memcpy(args, before, table->args_size);
    free(before);
    return status;
}
