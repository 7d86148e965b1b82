/* Loads an op's `views`. */
#include "spec/spec.h"

/* -1 after a fault. */
static int find_tensor(sources *all, const spec *op, const node *name)
{
    if (!node_expect(all, name, NODE_SCALAR, "an argument's name")) return -1;
    const int index = arg_find(&op->args, name->value.text);
    const arg *a = index < 0 ? NULL : &op->args.items[index];
    if (a && a->kind == KILN_KIND_TENSOR && !(a->flags & KILN_ARG_OWNED)) return index;
    fault(all, name->at, "'%s' is not a tensor argument%s", name->value.text,
          a ? "" : arg_hint(all->pool, &op->args, name->value.text));
    return -1;
}

static bool load_rule(sources *all, spec *op, const node *name, const node *keys)
{
    if (!node_expect(all, keys, NODE_MAP, "a view") ||
        !node_check_keys(all, keys, "in offset strides when"))
        return false;
    if (!node_get(keys, "in") || !node_get(keys, "strides"))
        return fault(all, name->at, "a view needs 'in' and 'strides'");
    const view_rule rule = {find_tensor(all, op, name), find_tensor(all, op, node_get(keys, "in")),
                            node_get(keys, "when"), node_get(keys, "offset"),
                            node_get(keys, "strides")};
    if (rule.part < 0 || rule.whole < 0) return false;
    if (arg_is_made(&op->args.items[rule.part]) == arg_is_made(&op->args.items[rule.whole]))
        return fault(all, name->at, "an output lies in an input, or an input in the output");
    PUSH(all->pool, op->views, rule);
    return true;
}

/* A pipeline leaves the dispatch out, so the views must account for all that it writes. */
static bool covers_outputs(sources *all, const spec *op, origin at)
{
    size_t written = 0, outputs = 0;
    for (size_t i = 0; i < op->args.count; i++) {
        const arg *a = &op->args.items[i];
        if (a->flags & KILN_ARG_WRITE && !arg_is_made(a))
            return fault(all, at, "an op with views cannot update '%s' in place", a->name);
        written += a->flags & KILN_ARG_WRITE && !(a->flags & KILN_ARG_OWNED);
    }
    for (size_t i = 0; i < op->views.count; i++)
        outputs += arg_is_made(&op->args.items[op->views.items[i].part]);
    if (outputs && outputs < written) return fault(all, at, "if one output is a view, all must be");
    return outputs == op->views.count || written == 1 ||
           fault(all, at, "an input can lie only in an op's one output");
}

void spec_load_views(sources *all, spec *out)
{
    const node *written = node_get(out->keys, "views");
    if (!written || !node_expect(all, written, NODE_MAP, "'views'")) return;
    bool ok = true;
    for (size_t i = 0; i < written->count; i++)
        ok &= load_rule(all, out, written->keys[i], written->items[i]);
    if (ok) covers_outputs(all, out, node_key_at(out->keys, "views"));
}
