#include "pipeline/graph.h"

uint32_t graph_storages(const spec *op, const arg *a)
{
    if (a->storage) return KILN_BIT(a->storage);
    if (op->view) return KILN_BIT(KILN_STORAGE_DENSE);
    return op->storages ? op->storages : KILN_BIT(KILN_STORAGE_END) - KILN_BIT(KILN_STORAGE_DENSE);
}

bool graph_uses_selectors(arena *pool, const spec *op, const arg *a)
{
    const char *use = arena_format(pool, "args.%s.", a->name);
    const node *const parts[] = {op->elementwise, node_get(op->keys, "prelude")};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *at = parts[i] ? parts[i]->value.text : ""; (at = strstr(at, use)); at++)
            if (at[strlen(use)] >= 'A' && at[strlen(use)] <= 'Z') return true;
    return false;
}

const expr *graph_dim_size(const graph *in, const scope *where, size_t index)
{
    return expr_with(where, KILN_OP_MULTIPLY, in->dims.items[index],
                     in->pipeline->dims.items[index].multiple);
}
