#include "passes/probe.h"

#include "passes/describe.h"
#include "passes/spread.h"

static bool fails_in_mixed(gen *g, const spec *op)
{
    instance *in = instance_create(g, op);
    in->wanted = gen_targets(g,
                             &(choices){g->request->classes, KILN_BIT(KILN_PRECISION_MIXED),
                                        KILN_BIT(KILN_STORAGE_DENSE), 0},
                             false);
    instance_narrow_types(in, KILN_BIT(TYPE_FLT));
    g->all.muted = true;
    const bool built = instance_describe(g, in) && instance_build_variants(g, in);
    g->all.muted = false;
    if (g->box.exceeded)
        fault(&g->all, op->at, "a variant of '%s' passes a limit of Lua's", op->name);
    return !built || in->mistakes || in->bare_halves;
}

bool probe_counts_on_halves(gen *g, const spec *op)
{
    if (op->standard) return false;
    bool *known = map_get(&g->probes, &op, sizeof op);
    if (!known) {
        known = NEW(&g->pool, bool, 1);
        *known = fails_in_mixed(g, op);
        map_put(&g->probes, &op, sizeof op, known);
    }
    return *known;
}
