/* Makes an instance's table: arguments, rules, requirements, and the layout of its args struct. */
#include "passes/build.h"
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

/* Puts each output after those that its rules read. */
static bool order_outputs(build *b, const kiln_arg *args, bool (*reads)[UINT8_MAX + 1])
{
    const size_t count = b->values.count;
    uint16_t *order = NEW(&b->g->pool, uint16_t, count);
    bool *waiting = NEW(&b->pool, bool, count);
    size_t placed = 0;
    for (size_t i = 0; i < count; i++) waiting[i] = args[i].rank || args[i].present;
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t i = 0; i < count; i++) {
            bool ready = waiting[i];
            for (size_t j = 0; ready && j < count; j++)
                ready = j == i || !reads[i][j] || !waiting[j];
            if (!ready) continue;
            order[placed++] = (uint16_t)i;
            waiting[i] = false;
            progress = true;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (waiting[i])
            return fault(&b->g->all, b->values.items[i].at, "the shape of '%s' depends on itself",
                         args[i].name);
    b->in->table.outputs = order;
    b->in->table.output_count = (uint16_t)placed;
    return true;
}

static bool describe(build *b)
{
    instance *in = b->in;
    requirement_list requirements = {0};
    kiln_arg *args = NEW(&b->g->pool, kiln_arg, in->args.count);
    bool(*reads)[UINT8_MAX + 1] = arena_alloc(&b->pool, in->args.count * sizeof *reads);
    bool ok = requirements_read(b, false, &requirements);
    for (size_t i = 0; i < in->args.count; i++) {
        const arg *a = &in->args.items[i];
        rules_plain_arg(b->g, a, &args[i]);
        if (arg_has_elements(a) && arg_is_made(a))
            ok &= rules_of_value(in, &b->root, (int)i, &args[i], reads[i]);
    }
    ok = ok && order_outputs(b, args, reads) && requirements_read(b, true, &requirements);
    in->described = args;
    in->table.requirements = requirements.items;
    in->table.requirement_count = (uint16_t)requirements.count;
    in->facts.count = in->facts.capacity = b->root.facts.count;
    in->facts.items = arena_copy(&b->g->pool, b->root.facts.items, in->facts.count * sizeof(fact));
    return ok;
}

bool instance_describe(gen *g, instance *in)
{
    build b;
    build_open(&b, g, in, NULL, NULL);
    const bool ok = describe(&b);
    build_close(&b);
    return ok;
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
    in->table.name = gen_intern_name(g, in->name);
    if (!in->is_node)
        in->table.args_size = (uint32_t)(size ? (size + widest - 1) / widest * widest : 1);
    in->table.arg_count = (uint16_t)in->args.count;
    in->table.args = in->described;
    in->table.code = (const uint8_t *)in->code.bytes;
}

bool instance_fixed_shape(const instance *in, size_t index, int *rank, int64_t shape[KILN_MAX_RANK])
{
    arena pool = {0};
    const scope known = {.pool = &pool, .values = &in->args, .facts = in->facts};
    const expr *count = expr_leaf(&known, KILN_OP_RANK, (int)index);
    bool fixed = expr_known(count);
    *rank = fixed ? (int)count->value : 0;
    for (int i = 0; fixed && i < *rank; i++) {
        const expr *size = expr_size(&known, (int)index, i - *rank);
        fixed = expr_known(size);
        shape[i] = size->value;
    }
    arena_free(&pool);
    return fixed;
}
