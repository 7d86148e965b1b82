#include "dims.h"

#include "base/error.h"
#include "base/number.h"
#include "view.h"

/* An input that lacks the axis is left for its requirements to refuse. */
static int64_t size_of(const kiln_dim *dim, const kiln_arg *arg, const void *from)
{
    if (arg->kind == KILN_KIND_SCALAR) return kiln_number_load(arg->type, from);
    kiln_tensor view = {0};
    kiln_view_load(&view, arg->kind, from);
    const int rank = view.rank < 0 || view.rank > KILN_MAX_RANK ? 0 : view.rank;
    const int axis = dim->axis < 0 ? rank + dim->axis : dim->axis;
    return axis >= 0 && axis < rank ? view.shape[axis] : dim->min;
}

kiln_status kiln_read_dims(const kiln_op_table *table, const void *args, int64_t *out)
{
    for (unsigned i = 0; i < kiln_dim_count(table); i++) {
        const kiln_dim *dim = &table->dims[i];
        const kiln_arg *arg = &table->args[dim->value];
        const int64_t size = out[i] = size_of(dim, arg, (const char *)args + arg->offset);
        if (size >= dim->min && size <= dim->max && !(dim->multiple && size % dim->multiple))
            continue;
        (void)kiln_fail(KILN_ERR_ARGUMENT, "%s: %s is %lld, but must be from %lld to %lld",
                        arg->name, dim->name, (long long)size, (long long)dim->min,
                        (long long)dim->max);
        if (dim->multiple > 1)
            kiln_error_append(", and a multiple of %lld", (long long)dim->multiple);
        return KILN_ERR_ARGUMENT;
    }
    return KILN_OK;
}
