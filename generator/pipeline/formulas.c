/* Works out the expressions in a step's `with`, as far as the shapes in a plan allow. */
#include "pipeline/plan.h"

#include <math.h>

static bool refuse_lua(const scope *in, const node *written, snippet *out)
{
    (void)out;
    return fault(in->all, written->at, "'with' takes plain expressions, with no '${...}'");
}

static void teach_items(const expr_list *items, scope *in, int index)
{
    if (!arg_is_list(&in->values->items[index])) {
        scope_equate(in, expr_leaf(in, KILN_OP_SCALAR, index), *items->items);
        return;
    }
    scope_know(in, expr_leaf(in, KILN_OP_COUNT, index), (int64_t)items->count);
    for (size_t i = 0; i < items->count; i++)
        scope_equate(in, expr_indexed(in, KILN_OP_ITEM, index, expr_integer(in, (int64_t)i)),
                     items->items[i]);
}

void formula_teach(const computed *given, const int *numbers, scope *in, int index)
{
    expr_list items = {0};
    for (size_t i = 0; i < given->items.count; i++)
        PUSH(in->pool, items, expr_copy(in, given->items.items[i], numbers));
    teach_items(&items, in, index);
}

/* NOLINTBEGIN(misc-no-recursion): once for each level of pipelines, or of an expression. */
static computed *evaluate(plan *p, const graph_formula *formula, const arg *wanted);

static bool teach_value(plan *p, scope *in, int number)
{
    const graph_value *value = &p->source->values.items[number];
    if (value->size) {
        scope_equate(in, expr_leaf(in, KILN_OP_SCALAR, number), value->size);
    } else if (value->formula) {
        if (!p->numbers[number]) p->numbers[number] = evaluate(p, value->formula, &value->declared);
        if (!p->numbers[number]) return false;
        teach_items(&p->numbers[number]->items, in, number);
    } else if (value->is_absent) {
        scope_know(in, expr_leaf(in, KILN_OP_PRESENT, number), 0);
        scope_know(in, expr_leaf(in, KILN_OP_RANK, number), 0);
        scope_know(in, expr_leaf(in, KILN_OP_COUNT, number), 0);
    } else if (arg_has_elements(&value->declared)) {
        const known_shape shape = value->is_data ? known_shape_of_data(&p->pool, &value->declared)
                                                 : p->values.items[p->placed[number]].shape;
        known_shape_teach(&shape, in, number);
    }
    return true;
}

/* Notes the values that validate must read for it. False after a fault. */
static bool note_reads(plan *p, const expr *e, origin at, computed *out)
{
    for (int i = 0; i < 3 && e->operands[i]; i++)
        if (!note_reads(p, e->operands[i], at, out)) return false;
    if (!expr_reads_value(e)) return true;
    sources *all = &p->source->g->all;
    const char *name = p->source->values.items[e->value].name;
    const int value = p->placed[e->value];
    if (e->op > KILN_OP_COUNT && e->op != KILN_OP_ITEM && e->op != KILN_OP_SIZE)
        return fault(all, at, "this may read the shape of '%s', but not how it lies in memory",
                     name);
    if (value == NONE)
        return fault(all, at, "an index into '%s' must be in range, and known at build time", name);
    for (size_t i = 0; i < out->reads.count; i++)
        if (out->reads.items[i] == (int)e->value) return true;
    PUSH(&p->pool, out->reads, (int)e->value);
    return true;
}

/* A name that exists is never parsed. */
static const expr *read_item(const scope *in, const node *item)
{
    double real = 0;
    int64_t whole = 0;
    bool truth = false;
    if (node_as_integer(item, &whole)) return expr_integer(in, whole);
    if (node_as_real(item, &real)) return expr_real(in, real);
    if (node_as_boolean(item, &truth)) return expr_integer(in, truth);
    const int value = item->kind == NODE_SCALAR ? scope_find(in, item->value.text) : -1;
    if (value < 0) return expr_parse(in, item);
    const arg *a = &in->values->items[value];
    if (a->kind == KILN_KIND_SCALAR && a->lanes == 1) return expr_leaf(in, KILN_OP_SCALAR, value);
    fault(in->all, item->at, "'%s' has the type %s, but a number goes here", item->value.text,
          arg_type_name(in->pool, a));
    return NULL;
}

static bool add_item(plan *p, const scope *in, const expr *e, const arg *wanted, origin at,
                     computed *out)
{
    if (!e) return false;
    const int type = wanted->kind == KILN_KIND_INTS ? KILN_I32 : wanted->types[0];
    if (type_is_real(type)) e = expr_apply(in, KILN_OP_TO_REAL, e, NULL);
    if (type == KILN_BOOL) e = expr_truth(in, e);
    if (e->real && !type_is_real(type))
        return fault(in->all, at, "expected a whole number here; use floor() or ceil()");
    PUSH(&p->pool, out->items, e);
    return note_reads(p, e, at, out);
}

/* NULL after a fault. */
static computed *evaluate(plan *p, const graph_formula *formula, const arg *wanted)
{
    const node *written = formula->written;
    scope in = {.all = &p->source->g->all,
                .pool = &p->pool,
                .values = &p->source->declarations,
                .own = &formula->names,
                .own_values = formula->values.items,
                .gives_real = wanted->kind != KILN_KIND_INTS && type_is_real(wanted->types[0]),
                .expand = refuse_lua};
    bool ok = true;
    for (size_t i = 0; ok && i < formula->values.count; i++)
        ok = teach_value(p, &in, formula->values.items[i]);
    const int named = written->kind == NODE_SCALAR ? scope_find(&in, written->value.text) : -1;
    const computed *list = ok && named >= 0 ? p->numbers[named] : NULL;
    const size_t count = list ? list->items.count : node_count(written);
    if (wanted->kind == KILN_KIND_INTS ? count > KILN_MAX_INTS : count != wanted->lanes)
        ok = wanted->kind == KILN_KIND_INTS
                 ? fault(in.all, written->at, "a list has at most %d items", KILN_MAX_INTS)
             : wanted->lanes > 1
                 ? fault(in.all, written->at, "expected a list of %d numbers", wanted->lanes)
                 : fault(in.all, written->at, "expected one number");
    computed *out = NEW(&p->pool, computed, 1);
    for (size_t i = 0; ok && i < count; i++) {
        const node *item = list ? written : node_item(written, i);
        ok = add_item(p, &in, list ? list->items.items[i] : read_item(&in, item), wanted, item->at,
                      out);
    }
    return ok ? out : NULL;
}
/* NOLINTEND(misc-no-recursion) */

static const char *spelling_of(arena *pool, const expr *number)
{
    const double real = kiln_code_real(number->value);
    if (!number->real) return arena_format(pool, "%lld", (long long)number->value);
    if (isfinite(real)) return arena_format(pool, "%.17g", real);
    return isnan(real) ? ".nan" : real < 0 ? "-.inf" : ".inf";
}

/* The constants as a spec would write them, so that they meet the same checks. Or NULL. */
static const node *as_literal(arena *pool, const computed *given, const arg *wanted, origin at)
{
    node *list = NEW(pool, node, 1);
    *list = (node){.kind = NODE_LIST, .at = at, .count = given->items.count};
    list->items = NEW(pool, const node *, list->count);
    for (size_t i = 0; i < list->count; i++) {
        if (!expr_known(given->items.items[i])) return NULL;
        list->items[i] = node_scalar(pool, spelling_of(pool, given->items.items[i]), at);
    }
    return arg_is_list(wanted) ? list : *list->items;
}

bool formula_bind(plan *p, const graph_use *use, const arg *wanted, plan_step *step, size_t index)
{
    arg number = *wanted;
    const computed *given = use->formula ? evaluate(p, use->formula, wanted) : NULL;
    if (use->formula && !given) return false;
    const node *literal = given ? as_literal(&p->pool, given, wanted, use->at) : use->number;
    if (literal && !spec_load_data(&p->source->g->all, literal, &number)) return false;
    step->literals[index] = number.data;
    step->formulas[index] = literal ? NULL : given;
    return true;
}
