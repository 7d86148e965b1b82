#include "passes/instance.h"

#include "passes/host.h"

instance *instance_create(gen *g, const spec *op)
{
    instance *in = NEW(&g->pool, instance, 1);
    *in = (instance){.op = op, .name = op->name, .linked = -1, .produced_store = -1};
    in->code.pool = in->encoded.pool = &g->pool;
    for (size_t i = 0; i < op->args.count; i++) PUSH(&g->pool, in->args, op->args.items[i]);
    if (!op->elementwise) return in;

    int *values = NEW(&g->pool, int, op->args.count), *chain = NEW(&g->pool, int, op->args.count);
    for (size_t i = 0; i < op->args.count; i++) {
        values[i] = (int)i;
        chain[i] = NO_CHAIN;
    }
    in->linked = op->output;
    PUSH(&g->pool, in->links, (op_link){op, values, chain, NULL, -1});
    return in;
}

const instance *instance_find(const gen *g, const kiln_op_table *table)
{
    const void *key = table;
    return map_get(&g->instances, &key, sizeof key);
}

void instance_narrow_types(instance *in, uint32_t types)
{
    for (size_t i = 0; types && i < in->args.count; i++) {
        arg *a = &in->args.items[i];
        size_t kept = 0;
        for (size_t j = 0; j < a->type_count; j++)
            if (types & KILN_BIT(a->types[j])) a->types[kept++] = a->types[j];
        if (a->type_count) a->type_count = kept ? kept : 1;
    }
}

kiln_code instance_encode(instance *in, const expr *e)
{
    expr_mark_reads(e, in->shaping);
    return expr_encode(&in->code, &in->encoded, e);
}

kiln_code instance_label(instance *in, kiln_code code, const char *written)
{
    in->labels.pool = in->code.pool;
    if (written && !strstr(written, "${") && !map_get(&in->labels, &code, sizeof code))
        map_put(&in->labels, &code, sizeof code,
                arena_copy(in->code.pool, written, strlen(written)));
    return code;
}

void instance_finish(gen *g, instance *in)
{
    size_t size = 0, widest = 1;
    for (size_t i = 0; i < in->args.count; i++) {
        kiln_arg *a = &in->described[i];
        if (!in->args.items[i].object && in->shaping[i]) a->flags |= KILN_ARG_SHAPING;
        if (in->is_node || a->flags & KILN_ARG_OWNED) continue;
        const host_field field = host_field_of(a);
        size = (size + field.alignment - 1) / field.alignment * field.alignment;
        a->offset = (uint32_t)size;
        size += field.size;
        if (field.alignment > widest) widest = field.alignment;
    }
    in->table.version = KILN_TABLE_VERSION;
    in->table.backend = (uint8_t)g->backend;
    in->table.name = gen_intern_name(g, in->name);
    if (!in->is_node)
        in->table.args_size = (uint32_t)(size ? (size + widest - 1) / widest * widest : 1);
    in->table.arg_count = (uint16_t)in->args.count;
    in->table.args = in->described;
    in->table.code = (const uint8_t *)in->code.bytes;
    const void *table = &in->table;
    map_put(&g->instances, &table, sizeof table, in);
}

bool instance_fixed_shape(const instance *in, size_t index, int *rank, int64_t shape[KILN_MAX_RANK])
{
    arena pool = {0};
    const scope known = {.pool = &pool, .values = &in->args, .facts = in->facts};
    const expr *count = expr_leaf(&known, KILN_OP_RANK, (int)index);
    bool fixed = expr_known(count);
    *rank = fixed ? (int)count->value : 0;
    for (int i = 0; i < *rank; i++) {
        const expr *size = expr_size(&known, (int)index, i - *rank);
        fixed &= expr_known(size);
        shape[i] = expr_known(size) ? size->value : 0;
    }
    arena_free(&pool);
    return fixed;
}

bool instance_is_standard(const instance *in)
{
    bool standard = in->op->standard;
    for (size_t i = 0; i < in->links.count; i++) standard &= in->links.items[i].op->standard;
    return standard;
}
