#include "passes/requirements.h"

#include "passes/expand.h"

typedef struct gatherer {
    build *b;
    bool after_outputs;
    requirement_list *out;
    term_list terms;
} gatherer;

static bool reads_output(const build *b, const expr *condition)
{
    bool reads[UINT8_MAX + 1] = {0};
    expr_mark_reads(condition, reads);
    for (size_t i = 0; i < b->values.count; i++)
        if (reads[i] && arg_is_made(&b->values.items[i])) return true;
    return false;
}

static void put_size(const expr *size, text *out)
{
    if (expr_known(size))
        text_format(out, "%lld", (long long)size->value);
    else if (size->is_size)
        text_format(out, "%lld..%lld", (long long)size->low, (long long)size->high);
    else
        text_put(out, "?");
}

static void describe_shape(const scope *in, int value, text *out)
{
    const bool list = in->values->items[value].kind == KILN_KIND_INTS;
    const expr *count = expr_leaf(in, list ? KILN_OP_COUNT : KILN_OP_RANK, value);
    text_put(out, expr_known(count) ? "(" : "not fixed");
    for (int64_t i = 0; expr_known(count) && i < count->value; i++) {
        const expr *item =
            expr_indexed(in, list ? KILN_OP_ITEM : KILN_OP_SIZE, value, expr_integer(in, i));
        text_put(out, i ? ", " : "");
        put_size(item, out);
    }
    text_put(out, expr_known(count) ? ")" : "");
}

static bool never_holds(const gatherer *r, const char *shown, origin at)
{
    text values = {.pool = &r->b->pool};
    for (const term *t = r->terms.items; t && t < r->terms.items + r->terms.count; t++) {
        if (t->value && !expr_known(t->value) && !t->value->is_size) continue;
        text_format(&values, "%s%s is ", values.size ? ", " : ": ", t->text);
        if (!t->value)
            describe_shape(&r->b->root, t->object, &values);
        else if (t->value->real)
            text_format(&values, "%g", kiln_code_real(t->value->value));
        else
            put_size(t->value, &values);
    }
    /* In a pipeline the mistake is the step's, and the op only states the rule. */
    sources *all = &r->b->g->all;
    return fault(all, all->note ? all->note_at : at, "%s: the requirement '%s' cannot hold%s",
                 r->b->in->name, shown, text_string(&values));
}

static bool add(gatherer *r, const expr *condition, const char *shown, origin at)
{
    build *b = r->b;
    condition = expr_truth(&b->root, condition);
    if (!condition) return false;
    if (expr_is(condition, 0)) return never_holds(r, shown, at);
    /* On the second round, those of the first fold away, or read no output. */
    if (!expr_known(condition) && reads_output(b, condition) == r->after_outputs) {
        kiln_term *terms = NEW(&b->g->pool, kiln_term, r->terms.count);
        for (size_t i = 0; i < r->terms.count; i++) {
            const term *t = &r->terms.items[i];
            terms[i].text = gen_intern_name(b->g, t->text);
            terms[i].kind = !t->value        ? KILN_TERM_SHAPE
                            : t->value->real ? KILN_TERM_REAL
                                             : KILN_TERM_INTEGER;
            terms[i].code = t->value ? instance_encode(b->in, t->value) : (kiln_code)t->object;
        }
        PUSH(&b->g->pool, *r->out,
             (kiln_requirement){gen_intern_name(b->g, shown), instance_encode(b->in, condition),
                                r->after_outputs, (uint16_t)r->terms.count,
                                GEN_INTERN(b->g, terms, r->terms.count)});
        scope_assume(&b->root, condition);
    }
    r->terms.count = 0;
    return true;
}

static void show_shape(gatherer *r, int value)
{
    const arg *a = &r->b->values.items[value];
    if (arg_has_elements(a))
        PUSH(&r->b->pool, r->terms,
             (term){arena_format(&r->b->pool, "%s.shape", a->name), NULL, value});
}

static bool add_for_input(gatherer *r, int value, const expr *condition, const char *shown,
                          origin at)
{
    const scope *in = &r->b->root;
    show_shape(r, value);
    return add(r, expr_or(in, expr_not(in, expr_leaf(in, KILN_OP_PRESENT, value)), condition),
               shown, at);
}

static bool add_size(gatherer *r, int value, const char *property, const expr *actual,
                     const node *written)
{
    scope in = r->b->root;
    in.terms = &r->terms;
    const expr *condition =
        expr_apply(&in, KILN_OP_EQUAL, actual, expr_parse_integer(&in, written));
    return add_for_input(r, value, condition,
                         arena_format(in.pool, "%s.%s == %s", in.values->items[value].name,
                                      property,
                                      written->kind == NODE_SCALAR ? written->value.text : ""),
                         written->at);
}

static bool add_multiple(gatherer *r, int value)
{
    const scope *in = &r->b->root;
    const arg *a = &in->values->items[value];
    if (!a->channel_multiple) return true;
    const expr *rest =
        expr_with(in, KILN_OP_REMAINDER, expr_size(in, value, -1), a->channel_multiple);
    return add_for_input(r, value, expr_not(in, rest),
                         arena_format(in->pool, "the last axis of %s, a %s, is a multiple of %lld",
                                      a->name, a->object, (long long)a->channel_multiple),
                         a->at);
}

/* NULL after a fault. */
static const char *expand_text(const scope *in, const node *written, const char *what)
{
    snippet out;
    const bool ok =
        node_expect(in->all, written, NODE_SCALAR, what) && expand_expression(in, written, &out);
    return ok ? out.text : NULL;
}

static bool check_encoding(const build *b, const arg *a)
{
    if (!a->holds.encoding) return true;
    sources *all = &b->g->all;
    const char *wanted = expand_text(&b->root, node_get(a->keys, "encoding"), "'encoding'");
    return wanted &&
           (!strcmp(wanted, a->holds.encoding) ||
            fault(all, all->note_at, "the weight '%s' is %s, but '%s' of %s reads %s here",
                  a->holds.weight, a->holds.encoding, a->name, b->in->name, wanted));
}

static bool add_declared(gatherer *r, int value)
{
    static const char *const properties[] = {"rank",   "length", "batch",   "depth",
                                             "height", "width",  "channels"};
    const scope *in = &r->b->root;
    const arg *a = &in->values->items[value];
    const node *shape = node_get(a->keys, "shape"), *like = node_get(a->keys, "like");
    if (!node_expect(in->all, shape, NODE_LIST, "an input's shape") || !add_multiple(r, value))
        return false;
    if (shape && shape->count > a->max_rank)
        return fault(in->all, shape->at, "'%s' has at most %d axes", a->name, a->max_rank);
    if (shape &&
        !add_size(r, value, "rank", expr_leaf(in, KILN_OP_RANK, value),
                  node_scalar(in->pool, arena_format(in->pool, "%zu", shape->count), shape->at)))
        return false;
    for (size_t i = 0; shape && i < shape->count; i++)
        if (!node_is_null(shape->items[i]) &&
            !add_size(r, value, arena_format(in->pool, "shape[%zu]", i),
                      expr_size(in, value, (int)i - (int)shape->count), shape->items[i]))
            return false;
    bool overridden = shape != NULL;
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        const node *written = node_get(a->keys, properties[i]);
        if (written && !add_size(r, value, properties[i],
                                 expr_property(in, value, properties[i], NULL), written))
            return false;
        overridden |= written != NULL;
    }
    if (!like || overridden) return true;
    const int model = scope_find(in, like->value.text);
    show_shape(r, model);
    return add_for_input(r, value, expr_same_shape(in, value, model),
                         arena_format(in->pool, "%s.shape == %s.shape", a->name, like->value.text),
                         like->at);
}

static bool add_broadcasts(gatherer *r)
{
    const scope *in = &r->b->root;
    const arg_list *args = &r->b->in->op->args;
    for (int a = 0; a < (int)args->count; a++) {
        for (int b = a + 1; args->items[a].broadcast && b < (int)args->count; b++) {
            if (!args->items[b].broadcast) continue;
            show_shape(r, a);
            show_shape(r, b);
            if (!add(r, expr_broadcasts(in, a, b),
                     arena_format(in->pool, "broadcasts(%s, %s)", args->items[a].name,
                                  args->items[b].name),
                     args->items[b].at))
                return false;
        }
    }
    return true;
}

static bool add_within(gatherer *r, const expr *number, const char *name, const int64_t range[2],
                       const char *shown, origin at)
{
    const scope *in = &r->b->root;
    PUSH(&r->b->pool, r->terms, (term){name, number, -1});
    return add(r,
               expr_and(in, expr_apply(in, KILN_OP_LESS_EQUAL, expr_integer(in, range[0]), number),
                        expr_with(in, KILN_OP_LESS_EQUAL, number, range[1])),
               shown, at);
}

/* A pipeline's whole number must fit the type that a step computes it for, or that of the tensor
 * that it stands for. */
static bool add_range(gatherer *r, int value)
{
    const scope *in = &r->b->root;
    const arg *a = &in->values->items[value];
    const kiln_type own = a->kind == KILN_KIND_INTS ? KILN_I32 : (kiln_type)a->types[0];
    const kiln_type from = a->computed ? KILN_I64 : own, to = a->computed ? own : a->used_as;
    if (type_is_real(to) || to == KILN_BOOL || from == KILN_BOOL) return true;
    const int from_bits = 8 * names_type_size(from) - type_is_signed(from);
    const int bits = 8 * names_type_size(to) - type_is_signed(to);
    if (from_bits <= bits && (type_is_signed(to) || !type_is_signed(from))) return true;

    const int64_t most = bits < 63 ? (INT64_C(1) << bits) - 1 : INT64_MAX;
    const int64_t range[] = {type_is_signed(from) && type_is_signed(to) ? -most - 1 : 0, most};
    const char *shown =
        arena_format(in->pool, "%s fits the type %s", a->name, names_types.names[to]);
    if (!arg_is_list(a))
        return add_within(r, expr_leaf(in, KILN_OP_SCALAR, value), a->name, range, shown, a->at);
    bool ok = true;
    for (int64_t i = 0; ok && i < expr_leaf(in, KILN_OP_COUNT, value)->value; i++)
        ok = add_within(r, expr_indexed(in, KILN_OP_ITEM, value, expr_integer(in, i)),
                        arena_format(in->pool, "%s[%d]", a->name, (int)i), range, shown, a->at);
    return ok;
}

/* The runtime checks the dims of a whole pipeline, but not those of one that is a step. */
static bool add_dim(gatherer *r, const dim_spec *dim)
{
    const scope *in = &r->b->root;
    const expr *size = expr_dim_source(in, dim);
    if (!add_within(r, size, dim->name, (const int64_t[]){dim->min, dim->max},
                    arena_format(in->pool, "%s is from %lld to %lld", dim->name,
                                 (long long)dim->min, (long long)dim->max),
                    dim->at))
        return false;
    PUSH(&r->b->pool, r->terms, (term){dim->name, size, -1});
    return add(
        r, expr_not(in, expr_with(in, KILN_OP_REMAINDER, size, dim->multiple)),
        arena_format(in->pool, "%s is a multiple of %lld", dim->name, (long long)dim->multiple),
        dim->at);
}

static bool add_written(gatherer *r, const node *item)
{
    scope in = r->b->root;
    in.terms = &r->terms;
    const node *check = item->kind == NODE_MAP ? node_get(item, "check") : item;
    if (!check)
        return fault(in.all, item->at,
                     "expected an expression, or {check: ..., message: ...}; "
                     "quote an expression that has ': ' in it");
    if (check != item && !node_check_keys(in.all, item, "check message note")) return false;
    const char *message = node_text(in.all, item, "message");
    const expr *condition = expr_parse(&in, check);
    if (!condition) return false;
    const char *shown = message ? message : check->value.text;
    size_t size = strlen(shown);
    while (size && shown[size - 1] == '\n') size--;
    shown = arena_copy(in.pool, shown, size);
    const node *note = node_get(item, "note");
    if (!note) return add(r, condition, shown, check->at);
    const char *noted = expand_text(&in, note, "'note'");
    return noted && add(r, condition, arena_format(in.pool, "%s (%s)", shown, noted), check->at);
}

/* An elementwise op whose output has a shape of its own reads its operands at each place of that.
 */
static bool add_coverage(gatherer *r)
{
    const scope *in = &r->b->root;
    const spec *op = r->b->in->op;
    for (int a = 0; a < (int)op->args.count; a++, r->terms.count = 0) {
        if (!op->args.items[a].broadcast || !r->b->values.items[a].object) continue;
        const expr *covers = expr_integer(in, 1);
        for (int axis = -1; axis >= -KILN_MAX_RANK; axis--) {
            const expr *own = expr_size(in, a, axis), *wanted = expr_size(in, op->output, axis);
            const expr *reach = axis < -1
                                    ? own
                                    : expr_with(in, KILN_OP_MULTIPLY,
                                                expr_with(in, KILN_OP_CEIL_DIVIDE, own, 4), 4);
            covers = expr_and(in, covers,
                              expr_or(in, expr_with(in, KILN_OP_EQUAL, own, 1),
                                      expr_apply(in, KILN_OP_LESS_EQUAL, wanted, reach)));
        }
        show_shape(r, a);
        show_shape(r, op->output);
        const char *shown = arena_format(in->pool, "%s has a value at each place and slice of dst",
                                         op->args.items[a].name);
        if (!add(r, covers, shown, op->args.items[op->output].at)) return false;
    }
    return true;
}

bool requirements_read(build *b, bool after_outputs, requirement_list *out)
{
    gatherer r = {b, after_outputs, out, {0}};
    const spec *op = b->in->op;
    for (size_t i = 0; !after_outputs && i < op->args.count; i++)
        if (!check_encoding(b, &b->values.items[i])) return false;
    bool ok = after_outputs ? !op->reshapes || add_coverage(&r) : add_broadcasts(&r);
    for (size_t i = 0; i < op->args.count; i++, r.terms.count = 0)
        if (arg_has_elements(&b->values.items[i]) && !arg_is_made(&b->values.items[i]))
            ok &= add_declared(&r, (int)i);
        else if ((b->values.items[i].used_as || b->values.items[i].computed) && !after_outputs)
            ok &= add_range(&r, (int)i);
    for (size_t i = 0; b->in->is_node && !after_outputs && i < op->dims.count; i++)
        ok &= add_dim(&r, &op->dims.items[i]);
    for (size_t i = 0; i < node_count(op->require); i++, r.terms.count = 0)
        ok &= add_written(&r, node_item(op->require, i));
    return ok;
}
