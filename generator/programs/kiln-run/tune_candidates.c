#include "programs/kiln-run/tune_candidates.h"

enum { MAX_CANDIDATES = 10000 };

/* Whether the table holds the variant for this class, precision and storage, and it is wanted. */
static bool is_offered(const job *j, const variant_spec *written)
{
    const char *name = written->name, *wanted = j->request->variant;
    if (wanted && strcmp(wanted, name) != 0 && !spec_names_hold(written->replaces, wanted))
        return false;
    for (size_t i = 0; i < j->table->variant_count; i++) {
        const kiln_variant *variant = &j->table->variants[i];
        const uint64_t needs = kiln_variant_sets(j->table, variant).features;
        if (strcmp(variant->name, name) == 0 && !(needs & ~j->sets.features)) return true;
    }
    return false;
}

static bool add_combinations(sources *all, const node *plain, const node *choices, node_list *out)
{
    if (!node_expect(all, choices, NODE_MAP, "'tune'")) return false;
    size_t total = 1;
    for (size_t i = 0; i < choices->count; i++) {
        total *= node_count(choices->items[i]);
        if (out->count + total > MAX_CANDIDATES)
            return fault(all, choices->at, "more than the limit of %d candidates", MAX_CANDIDATES);
    }
    for (size_t number = 0; number < total; number++) {
        const node *params = NULL, *workgroup = NULL;
        for (size_t i = 0, rest = number; i < choices->count; i++) {
            const size_t count = node_count(choices->items[i]);
            const char *name = choices->keys[i]->value.text;
            const node *value = node_item(choices->items[i], rest % count);
            rest /= count;
            if (strcmp(name, "workgroup") == 0)
                workgroup = value;
            else
                params = node_with(all->pool, params, name, value);
        }
        const node *candidate = params ? node_with(all->pool, plain, "params", params) : plain;
        if (workgroup) candidate = node_with(all->pool, candidate, "workgroup", workgroup);
        PUSH(all->pool, *out, candidate);
    }
    return true;
}

bool tune_list_candidates(sources *all, const job *j, const spec *op, node_list *out)
{
    node_list tunes = {0};
    const char *previous = "";
    for (size_t i = 0; i < op->variants.count; i++) {
        const variant_spec *variant = &op->variants.items[i];
        if (variant->tuned || strcmp(variant->name, previous) == 0 || !is_offered(j, variant))
            continue;
        previous = variant->name;
        PUSH(all->pool, *out,
             node_with(all->pool, NULL, "variant", node_scalar(all->pool, variant->name, 0)));
        PUSH(all->pool, tunes, variant->tune);
    }
    if (!out->count && j->request->variant)
        return REPORT_FAILURE("%s has no variant '%s' for this device", op->name,
                              j->request->variant);
    for (size_t i = 0; i < tunes.count; i++)
        for (size_t k = 0; k < node_count(tunes.items[i]); k++)
            if (!add_combinations(all, out->items[i], node_item(tunes.items[i], k), out))
                return false;
    return true;
}

const node *tune_workgroup(arena *pool, const job *j, const kiln_op *op, size_t number)
{
    static const uint16_t sizes[TUNE_WORKGROUPS][3] = {
        {1, 1, 1},   {8, 1, 1},    {32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1},
        {512, 1, 1}, {1024, 1, 1}, {8, 4, 1},  {8, 8, 1},  {16, 8, 1},  {16, 16, 1},
        {32, 4, 1},  {32, 8, 1},   {1, 64, 1}, {4, 4, 4},  {8, 4, 4},   {16, 1, 8},
    };
    const kiln_device *device = kiln_context_get_info(j->context)->device;
    kiln_op_info info;
    kiln_dispatch_info last;
    if (j->sets.quirks & KILN_WIDE_BIT(KILN_QUIRK_NO_EXHAUSTIVE_TUNING) ||
        kiln_op_get_info(op, &info) != KILN_OK ||
        kiln_op_get_dispatch(op, info.dispatch_count - 1, &last) != KILN_OK ||
        !(last.dispatch->flags & KILN_DISPATCH_GUARDED))
        return NULL;

    node *list = NEW(pool, node, 1);
    *list = (node){.kind = NODE_LIST, .count = 3, .items = NEW(pool, const node *, 3)};
    int64_t items = 1;
    bool in_use = true;
    for (size_t i = 0; i < 3; i++) {
        const size_t size = sizes[number][i];
        if (size > device->max_items[i] || size >= 2 * last.global[i]) return NULL;
        items *= (int64_t)size;
        in_use = in_use && size == last.local[i];
        list->items[i] = node_scalar(pool, arena_format(pool, "%zu", size), 0);
    }
    /* Only a CPU gains from groups smaller than a wave. */
    const bool too_small = items < 32 && device->device_class != KILN_CLASS_CPU;
    return in_use || too_small || items > device->figures[KILN_FIGURE_MAX_WORKGROUP] ? NULL : list;
}
