/* Names, facts and the properties of values. */
#include "expr/expr.h"

void scope_know(scope *in, const expr *subject, int64_t value)
{
    if (expr_known(subject)) return;
    fact *items = NEW(in->pool, fact, in->facts.count + 1);
    if (in->facts.count) memcpy(items, in->facts.items, in->facts.count * sizeof *items);
    items[in->facts.count++] = (fact){subject->hash, value};
    in->facts.items = items;
    in->facts.capacity = in->facts.count;
}

void scope_assume(scope *in, const expr *condition)
{
    const expr *const *operands = condition->operands;
    if (condition->op == KILN_OP_SELECT && expr_is(operands[2], 0)) {
        scope_assume(in, operands[0]);
        scope_assume(in, operands[1]);
    } else if (condition->op == KILN_OP_EQUAL && expr_known(operands[1])) {
        scope_know(in, operands[0], operands[1]->value);
    } else if (condition->op == KILN_OP_EQUAL && expr_known(operands[0])) {
        scope_know(in, operands[1], operands[0]->value);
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
    const node *const named[] = {in->let, in->params};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        for (size_t j = 0; named[i] && j < named[i]->count; j++)
            hint_offer(&meant, named[i]->keys[j]->value.text);
    return hint_text(&meant);
}

int expr_named_axis(const arg *a, const char *name)
{
    enum { LACKED = -KILN_MAX_RANK - 1 };
    if (a->kind == KILN_KIND_BUFFER) return strcmp(name, "length") ? 0 : -1;
    if (!strcmp(name, "width")) return -2;
    if (!strcmp(name, "height")) return -3;
    if (a->kind == KILN_KIND_TEXTURE) return strcmp(name, "depth") ? 0 : -1;
    if (!strcmp(name, "channels")) return -1;
    if (!strcmp(name, "depth")) return a->axes == AXES_BDHWC ? -4 : LACKED;
    if (strcmp(name, "batch") != 0) return 0;
    return a->axes == AXES_BDHWC ? -5 : a->axes == AXES_BHWC ? -4 : LACKED;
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
    if (a->kind == KILN_KIND_INTS) {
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
    const int axis = expr_named_axis(a, name);
    if (a->kind == KILN_KIND_TEXTURE && axis == -1)
        return expr_with(in, KILN_OP_DIVIDE, expr_size(in, value, -1), 4);
    return axis ? expr_size(in, value, axis) : NULL;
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
