#include "passes/describe.h"

#include "passes/expand.h"
#include "passes/parts.h"
#include "passes/requirements.h"
#include "passes/rules.h"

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

/* For those who ask the runtime. Index 0 counts a list's items. */
static const expr *computed_number(const scope *in, int value)
{
    return arg_is_list(&in->values->items[value])
               ? expr_indexed(in, KILN_OP_ITEM, value, expr_leaf(in, KILN_OP_INDEX, 0))
               : expr_leaf(in, KILN_OP_SCALAR, value);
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
        else if (arg_has_elements(a) && ok && in->table.dim_count)
            ok = rules_of_input(in, &b->root, (int)i, &args[i]);
        else if (a->computed)
            args[i].shape = instance_encode(in, computed_number(&b->root, (int)i));
    }
    ok = ok && order_outputs(b, args, reads) && requirements_read(b, true, &requirements);
    ok = ok && (in->is_node || parts_check_rules(&b->root, in->op));
    in->described = args;
    in->table.requirements = requirements.items;
    in->table.requirement_count = (uint16_t)requirements.count;
    in->facts.count = in->facts.capacity = b->root.facts.count;
    in->facts.items = arena_copy(&b->g->pool, b->root.facts.items, in->facts.count * sizeof(fact));
    for (size_t i = 0; i < in->facts.count; i++)
        in->facts.items[i].stands_for =
            expr_copy(&(scope){.pool = &b->g->pool}, in->facts.items[i].stands_for, NULL);
    return ok;
}

bool instance_describe(gen *g, instance *in)
{
    build b;
    build_open(&b, g, in, NULL, NULL, expand_expression);
    const bool ok = describe(&b);
    build_close(&b);
    return ok;
}
