/* What is known of values' shapes, on its way from step to step. */
#include "pipeline/plan.h"

known_shape known_shape_of(arena *pool, const instance *in, int value)
{
    const scope known = {.pool = pool, .values = &in->args, .facts = in->facts};
    const expr *rank = expr_leaf(&known, KILN_OP_RANK, value);
    known_shape shape = {.rank = expr_known(rank) ? rank->value : UNKNOWN};
    for (int i = 0; i < KILN_MAX_RANK; i++) {
        const expr *size = expr_size(&known, value, -1 - i);
        if (size->is_size) shape.sizes[i] = size;
    }
    return shape;
}

known_shape known_shape_of_data(arena *pool, const arg *data)
{
    known_shape shape = {.rank = data->data_rank};
    for (int i = 0; i < KILN_MAX_RANK; i++)
        shape.sizes[i] = expr_integer(&(scope){.pool = pool},
                                      i < shape.rank ? data->data_shape[shape.rank - 1 - i] : 1);
    return shape;
}

void known_shape_teach(const known_shape *shape, scope *in, int index)
{
    if (shape->rank != UNKNOWN) scope_know(in, expr_leaf(in, KILN_OP_RANK, index), shape->rank);
    for (int i = 0; i < KILN_MAX_RANK; i++)
        scope_equate(in, expr_size(in, index, -1 - i), shape->sizes[i]);
}
