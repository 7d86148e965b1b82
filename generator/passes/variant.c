#include "passes/variant.h"

#include "passes/expand.h"
#include "passes/kernel.h"
#include "passes/rules.h"
#include "passes/script.h"
#include "passes/translate.h"

/* NULL after a fault. Each term is read knowing those before it, and none after one that fails. */
static const expr *read_condition(build *b)
{
    const expr *all = expr_integer(&b->root, 1);
    for (size_t i = 0; i < b->variant->when.count && !expr_is(all, 0); i++) {
        const expr *term = expr_truth(&b->root, expr_parse(&b->root, b->variant->when.items[i]));
        if (!term) return NULL;
        all = expr_and(&b->root, all, term);
        scope_assume(&b->root, term);
    }
    return all;
}

static const expr *parse_cost(const build *b)
{
    return expr_apply(&b->root, KILN_OP_TO_REAL, expr_parse(&b->root, b->variant->cost), NULL);
}

static bool read_cost(build *b, kiln_code *out)
{
    const node *written = b->variant->cost;
    if (!written) return true;
    const expr *cost = parse_cost(b);
    if (!cost) return false;
    /* What Lua writes is too long to read. */
    const char *label = strstr(written->value.text, "${") ? "a formula" : written->value.text;
    *out = instance_label(b->in, instance_encode(b->in, cost), label);
    return true;
}

static bool read_paddings(build *b, kiln_variant *out)
{
    sources *all = &b->g->all;
    const node *written = b->variant->padding;
    LIST(kiln_padding_rule) rules = {0};
    for (size_t i = 0; written && i < written->count; i++) {
        const node *name = written->keys[i], *axes = written->items[i];
        const int value = arg_find(&b->in->args, name->value.text);
        if (value < 0 || b->values.items[value].kind != KILN_KIND_TENSOR)
            return fault(all, name->at, "'%s' is not a tensor argument%s", name->value.text,
                         value < 0 ? arg_hint(&b->pool, &b->in->args, name->value.text) : "");
        if (!node_expect(all, axes, NODE_MAP, "a tensor's padding") ||
            !node_check_keys(all, axes, "batch depth height width channels"))
            return false;
        /* Only a dense view can have padding, and only a caller's: a pipeline makes none. */
        b->skipped |= b->goal.formats[value].storage != KILN_STORAGE_DENSE;
        for (size_t j = 0; j < axes->count; j++) {
            const expr *amounts[2];
            if (!rules_margins(&b->root, axes->items[j], amounts)) return false;
            kiln_padding_rule *rule = NEW(&b->pool, kiln_padding_rule, 1);
            rule->value = (uint16_t)value;
            rule->axis = (int8_t)arg_named_axis(&b->values.items[value], axes->keys[j]->value.text);
            rule->before = instance_encode(b->in, amounts[0]);
            rule->after = instance_encode(b->in, amounts[1]);
            PUSH(&b->pool, rules, *rule);
        }
    }
    out->padding_count = (uint16_t)rules.count;
    out->paddings = GEN_INTERN(b->g, rules.items, rules.count);
    return !b->skipped;
}

static bool read_scratch(build *b, kiln_arg *scratch)
{
    for (size_t i = 0; i < b->variant->scratch.count; i++) {
        const int value = (int)(b->in->args.count + i);
        rules_plain_arg(b->g, &b->values.items[value], &scratch[i]);
        if (!rules_of_value(b->in, &b->root, value, &scratch[i], NULL)) return false;
        if (!scratch[i].rank)
            return fault(&b->g->all, b->values.items[value].at,
                         "the scratch '%s' needs a size: give it 'like', 'shape' or 'length'",
                         scratch[i].name);
    }
    return true;
}

/* Whether the step reads and writes only what stays the same from run to run. */
static bool runs_once(const kiln_dispatch *step, const bool *constant)
{
    bool writes = false;
    for (const kiln_slot *slot = step->slots; slot && slot < step->slots + step->slot_count;
         slot++) {
        if (slot->value == KILN_NO_VALUE) continue;
        if (!constant[slot->value]) return false;
        writes |= (slot->access & KILN_ARG_WRITE) != 0;
    }
    return writes;
}

/* Scratch counts as constant until some step that runs each time turns out to write it. */
static void mark_once(build *b, kiln_dispatch *steps, size_t count)
{
    bool *constant = NEW(&b->pool, bool, b->values.count);
    for (size_t i = 0; i < b->values.count; i++)
        constant[i] =
            i >= b->in->args.count || b->values.items[i].flags & (KILN_ARG_CONST | KILN_ARG_LOCAL);
    for (size_t round = 0; round < count; round++) {
        for (size_t i = 0; i < count; i++) {
            if (runs_once(&steps[i], constant)) continue;
            for (size_t j = 0; j < steps[i].slot_count; j++) {
                const kiln_slot *slot = &steps[i].slots[j];
                if (slot->access & KILN_ARG_WRITE &&
                    !(b->values.items[slot->value].flags & KILN_ARG_LOCAL))
                    constant[slot->value] = false;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        if (runs_once(&steps[i], constant)) steps[i].flags |= KILN_DISPATCH_ONCE;
}

static const char *describe_params(build *b)
{
    const node *params = node_merge(&b->pool, b->variant->params, b->variant->tuned_params);
    text out = {.pool = &b->pool};
    for (size_t i = 0; params && i < params->count; i++)
        if (params->items[i]->kind == NODE_SCALAR &&
            strncmp(params->keys[i]->value.text, "kiln_", 5) != 0)
            text_format(&out, "%s%s=%s", out.size ? " " : "", params->keys[i]->value.text,
                        params->items[i]->value.text);
    return gen_intern_name(b->g, text_string(&out));
}

static const char *describe_condition(build *b)
{
    text out = {.pool = &b->pool};
    const node_list *terms = &b->variant->when;
    for (size_t i = 0; i < terms->count; i++) {
        const char *written = terms->items[i]->value.text;
        const bool loose = terms->count > 1 && (strpbrk(written, "|?") || strstr(written, " or "));
        text_format(&out, loose ? "%s(%s)" : "%s%s", i ? " && " : "", written);
    }
    return out.bytes;
}

static void check_outputs(const build *b)
{
    const spec *op = b->in->op;
    const bool alone = op->variants.count == 1;
    for (size_t i = 0; i < op->args.count && !b->in->is_node && gen_warns(b->g); i++) {
        const arg *a = &op->args.items[i];
        /* An output with a `when` may be another variant's work. */
        if (b->stored[i] || a->flags & KILN_ARG_READ || !(a->flags & KILN_ARG_WRITE) ||
            (!alone && node_get(a->keys, "when")))
            continue;
        warning(&b->g->all, a->at, "nothing writes the output '%s'%s", a->name,
                alone ? "" : arena_format(b->root.pool, " in the variant '%s'", b->variant->name));
    }
}

static bool build_all(build *b, built_variant *result)
{
    const variant_spec *written = b->variant;
    kiln_variant *out = &result->variant;
    if (!translate_allows(b)) return false;
    const expr *when = read_condition(b);
    b->skipped |= expr_is(when, 0);
    out->name = gen_intern_name(b->g, written->name);
    if (b->in->conditions_only) return when && !b->skipped;
    kiln_arg *scratch = NEW(&b->pool, kiln_arg, written->scratch.count);
    if (!when || b->skipped || !read_paddings(b, out) || !read_scratch(b, scratch) ||
        !read_cost(b, &result->cost))
        return false;

    kiln_dispatch *steps = NEW(&b->pool, kiln_dispatch, written->steps.count);
    result->certain = expr_known(when) && !written->needs && !written->family && !written->model &&
                      !out->padding_count && !b->goal.quirks && !written->tuned;
    for (size_t i = 0; i < written->steps.count; i++) {
        if (!kernel_build(b, &written->steps.items[i], &steps[i])) return false;
        for (size_t j = 0; j < steps[i].slot_count; j++)
            if (steps[i].slots[j].access & KILN_ARG_WRITE)
                b->filled[steps[i].slots[j].value] = true;
        result->certain &= written->steps.items[i].guard;
    }
    check_outputs(b);
    mark_once(b, steps, written->steps.count);
    /* An image or constant memory may be more than a device has. */
    for (size_t i = b->in->args.count; i < b->values.count; i++)
        result->certain &= b->goal.formats[i].storage == KILN_STORAGE_DENSE &&
                           !(b->values.items[i].flags & (KILN_ARG_CONSTANT_SPACE | KILN_ARG_LOCAL));

    out->params = describe_params(b);
    result->sets = (kiln_sets){b->needs, b->goal.quirks};
    out->needs = (uint32_t)b->needs;
    out->quirks = (uint32_t)b->goal.quirks;
    out->family = gen_intern_name(b->g, written->family);
    out->model = gen_intern_name(b->g, written->model);
    out->storage = (uint8_t)(b->goal.storage ? b->goal.storage : KILN_STORAGE_DENSE);
    if (!expr_known(when))
        out->when = instance_label(b->in, instance_encode(b->in, when), describe_condition(b));
    out->formats = GEN_INTERN(b->g, b->goal.formats, b->values.count);
    out->scratch_count = (uint16_t)written->scratch.count;
    out->scratch = GEN_INTERN(b->g, scratch, written->scratch.count);
    out->dispatch_count = (uint16_t)written->steps.count;
    out->dispatches = GEN_INTERN(b->g, steps, written->steps.count);
    return true;
}

bool variant_build(gen *g, instance *in, const variant_spec *variant, const target *goal,
                   built_variant *out)
{
    build b = {0};
    do {
        const lessons known = b.lessons;
        if (b.learned) build_close(&b);
        memset(out, 0, sizeof *out); /* Padding too, since variants are compared as bytes. */
        build_open(&b, g, in, variant, goal, expand_expression);
        b.lessons = known;
        out->exists = build_all(&b, out);
    } while (b.learned);
    out->mistakes = b.mistakes;
    out->refusal = b.refusal;
    out->asked_quirks = b.asked_quirks;
    out->policy_reads = LUA_NOREF;
    if (b.begun) {
        lua_State *lua = script_push(g, "policy_reads");
        if (sandbox_call(&g->box, 0, 1, variant->at))
            out->policy_reads = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    const bool ok = out->exists || b.skipped;
    build_close(&b);
    return ok;
}

bool variant_weigh(gen *g, instance *in, const target *goal, arena *pool, rival *out)
{
    build b;
    build_open(&b, g, in, out->variant, goal, expand_expression);
    b.root.pool = pool;
    out->when = translate_allows(&b) ? read_condition(&b) : NULL;
    b.skipped |= expr_is(out->when, 0);
    out->cost = out->when && !b.skipped ? parse_cost(&b) : NULL;
    const bool ok = out->cost || b.skipped;
    build_close(&b);
    return ok;
}
