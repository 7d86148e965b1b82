/* Names, facts and the properties of values. */
#include "expr/expr.h"

static void add_fact(scope *in, fact added)
{
    fact *items = NEW(in->pool, fact, in->facts.count + 1);
    if (in->facts.count) memcpy(items, in->facts.items, in->facts.count * sizeof *items);
    items[in->facts.count++] = added;
    in->facts.items = items;
    in->facts.capacity = in->facts.count;
}

void scope_know(scope *in, const expr *subject, int64_t value)
{
    if (!expr_known(subject)) add_fact(in, (fact){subject->hash, value, NULL});
}

void scope_equate(scope *in, const expr *subject, const expr *same)
{
    if (expr_known(same))
        scope_know(in, subject, same->value);
    else if (same && expr_reads_value(subject))
        add_fact(in, (fact){subject->hash, (int64_t)same->hash, same});
}

void scope_narrow(scope *in, const expr *count, int64_t low, int64_t high)
{
    const expr *dim = count->op == KILN_OP_DIM ? count : count->operands[0];
    const int64_t multiple = dim == count ? 1 : count->operands[1]->value;
    const expr *narrow = expr_within(in, dim, low * multiple, high * multiple);
    add_fact(in, low == high ? (fact){dim->hash, narrow->value, NULL}
                             : (fact){dim->hash, (int64_t)narrow->hash, narrow});
}

/* Whether the first is a property that is better known as the second. */
static bool is_given_by(const expr *subject, const expr *size)
{
    return expr_known(size) || (size->is_size && expr_reads_value(subject));
}

void scope_assume(scope *in, const expr *condition)
{
    const expr *const *operands = condition->operands;
    if (condition->op == KILN_OP_SELECT && expr_is(operands[2], 0)) {
        scope_assume(in, operands[0]);
        scope_assume(in, operands[1]);
    } else if (condition->op == KILN_OP_EQUAL && is_given_by(operands[0], operands[1])) {
        scope_equate(in, operands[0], operands[1]);
    } else if (condition->op == KILN_OP_EQUAL && is_given_by(operands[1], operands[0])) {
        scope_equate(in, operands[1], operands[0]);
    } else if (condition->boolean) {
        scope_know(in, condition, 1);
    }
}

int scope_find(const scope *in, const char *name)
{
    const int index = arg_find(in->own ? in->own : in->values, name);
    return in->own && index >= 0 ? in->own_values[index] : index;
}

const char *scope_hint(const scope *in, const char *wrong)
{
    hint meant = {.pool = in->pool, .wrong = wrong};
    const arg_list *args = in->own ? in->own : in->values;
    for (size_t i = 0; i < args->count; i++) hint_offer(&meant, args->items[i].name);
    for (size_t i = 0; in->dims && i < in->dims->count; i++)
        hint_offer(&meant, in->dims->items[i].name);
    const node *const named[] = {in->let, in->params};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        for (size_t j = 0; named[i] && j < named[i]->count; j++)
            hint_offer(&meant, named[i]->keys[j]->value.text);
    return hint_text(&meant);
}

static const struct {
    const char *name;
    kiln_opcode op;
    bool indexed;
} direct[] = {{"rank", KILN_OP_RANK, false},
              {"count", KILN_OP_COUNT, false},
              {"offset", KILN_OP_OFFSET, false},
              {"present", KILN_OP_PRESENT, false},
              {"contiguous", KILN_OP_CONTIGUOUS, false},
              {"alignment", KILN_OP_ALIGNMENT, false},
              {"row_alignment", KILN_OP_ROW_ALIGNMENT, false},
              {"aligned", KILN_OP_ALIGNED, false},
              {"shape", KILN_OP_SIZE, true},
              {"strides", KILN_OP_STRIDE, true}};

const expr *expr_property(const scope *in, int value, const char *name, const expr *index)
{
    const arg *a = &in->values->items[value];
    if (arg_is_list(a)) {
        const bool length = !index && (!strcmp(name, "length") || !strcmp(name, "count"));
        return length ? expr_leaf(in, KILN_OP_COUNT, value) : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(direct); i++) {
        if (!names_equal(direct[i].name, name) || direct[i].indexed != (index != NULL)) continue;
        return index ? expr_indexed(in, direct[i].op, value, index)
                     : expr_leaf(in, direct[i].op, value);
    }
    if (index && !strcmp(name, "broadcast_strides")) {
        const expr *size = expr_indexed(in, KILN_OP_SIZE, value, index);
        return expr_select(in, expr_with(in, KILN_OP_EQUAL, size, 1), expr_integer(in, 0),
                           expr_indexed(in, KILN_OP_STRIDE, value, index));
    }
    if (index) return NULL;
    if (!strcmp(name, "slices"))
        return expr_with(in, KILN_OP_CEIL_DIVIDE, expr_size(in, value, -1), 4);
    if (!strcmp(name, "element_size") && in->formats)
        return expr_integer(in, names_type_size((kiln_type)in->formats[value].type));
    const int axis = arg_named_axis(a, name);
    if (a->kind == KILN_KIND_TEXTURE && axis == -1)
        return expr_with(in, KILN_OP_DIVIDE, expr_size(in, value, -1), 4);
    return axis ? expr_size(in, value, axis) : NULL;
}

const expr *expr_dim_source(const scope *in, const dim_spec *dim)
{
    const int value = scope_find(in, dim->input);
    return dim->axis ? expr_size(in, value, dim->axis) : expr_leaf(in, KILN_OP_SCALAR, value);
}

const char *expr_property_hint(arena *pool, const char *wrong)
{
    static const char *const others[] = {"length", "batch",        "depth",
                                         "height", "width",        "channels",
                                         "slices", "element_size", "broadcast_strides"};
    hint meant = {.pool = pool, .wrong = wrong};
    for (size_t i = 0; i < COUNT_OF(others); i++) hint_offer(&meant, others[i]);
    for (size_t i = 0; i < COUNT_OF(direct); i++) hint_offer(&meant, direct[i].name);
    if (strcmp(meant.nearest, wrong) != 0) return hint_text(&meant);
    return "; a buffer has a length, a tensor has sizes by axis, shape and strides take [i], and "
           "element_size is known only in a variant";
}

const expr *expr_same_shape(const scope *in, int a, int b)
{
    const expr *same = expr_apply(in, KILN_OP_EQUAL, expr_leaf(in, KILN_OP_RANK, a),
                                  expr_leaf(in, KILN_OP_RANK, b));
    for (int axis = -1; axis >= -KILN_MAX_RANK; axis--)
        same =
            expr_and(in, same,
                     expr_apply(in, KILN_OP_EQUAL, expr_size(in, a, axis), expr_size(in, b, axis)));
    return same;
}

const expr *expr_broadcasts(const scope *in, int a, int b)
{
    const expr *all = expr_integer(in, 1);
    for (int axis = -1; axis >= -KILN_MAX_RANK; axis--) {
        const expr *x = expr_size(in, a, axis), *y = expr_size(in, b, axis);
        const expr *one =
            expr_or(in, expr_with(in, KILN_OP_EQUAL, x, 1), expr_with(in, KILN_OP_EQUAL, y, 1));
        all = expr_and(in, all, expr_or(in, expr_apply(in, KILN_OP_EQUAL, x, y), one));
    }
    return all;
}
