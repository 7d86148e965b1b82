#include "passes/losses.h"

#include "passes/verify.h"

void losses_note(losses *lost, arena *pool, instance *in, const built_variant *built,
                 const target *goal)
{
    const kiln_precision precision = goal->precision;
    if (built->exists) lost->right |= KILN_BIT(precision);
    if (!built->mistakes || lost->mistakes[precision]) return;
    if (!in->mistakes) in->mistakes = built->mistakes;
    lost->wrong |= KILN_BIT(precision);
    lost->mistakes[precision] = built->mistakes;

    text shown = {.pool = pool};
    text_format(&shown, "for %s in %s", names_classes.names[goal->device_class],
                names_precisions.names[precision]);
    if (goal->storage) text_format(&shown, " and %s", names_storages.names[goal->storage]);
    for (size_t i = 0; i < in->op->args.count; i++) {
        const arg *a = &in->op->args.items[i];
        if (a->type_count > 1 && a->same_type_as < 0)
            text_format(&shown, ", with %s of %s", a->name, names_elements.names[goal->types[i]]);
    }
    text_put(&shown, ": ");
    lost->targets[precision] = shown.bytes;
}

static int first_of(uint32_t precisions)
{
    int first = 1;
    while (!(precisions & KILN_BIT(first))) first++;
    return first;
}

bool losses_report(const losses *lost, gen *g, const spec *op, const variant_spec *variant)
{
    if (!lost->wrong) return true;
    const uint32_t wholly = lost->wrong & ~lost->right, partly = lost->wrong & lost->right;
    const bool is_error = !lost->right || (wholly && g->request->precisions);
    const char *outcome =
        op->elementwise || op->variants.count == 1
            ? arena_format(&g->pool, "'%s' is left out there", op->name)
            : arena_format(&g->pool, "the variant '%s' is left out there", variant->name);
    const char *where =
        arena_format(&g->pool, "in %s: ", names_join(&g->pool, &names_precisions, wholly, " and "));
    if (wholly)
        verify_report(g, lost->mistakes[first_of(wholly)], is_error, lost->right ? where : "",
                      outcome);
    if (partly && !is_error)
        verify_report(g, lost->mistakes[first_of(partly)], false, lost->targets[first_of(partly)],
                      outcome);
    return !is_error;
}
