/* Builds expression trees, folding constants, identities and known facts. */
#include "expr/sizes.h"
#include "expr/tree.h"

/* NOLINTBEGIN(misc-no-recursion): the parser bounds the depth of an expression. */

/* A node that reads a value. What a fact says it stands for may be older than other facts. */
static const expr *property(const scope *in, expr made)
{
    const expr *found = tree_node(in, made);
    return found->op == made.op && found->value == made.value ? found : expr_refold(in, found);
}

/* The product of the sizes from `axis` to the last, if each is fixed or follows from the dims. */
static const expr *known_product(const scope *in, int value, int axis)
{
    const expr *product = expr_integer(in, 1);
    for (; axis < 0 && product->is_size; axis++)
        product = expr_apply(in, KILN_OP_MULTIPLY, product, expr_size(in, value, axis));
    return product->is_size ? product : NULL;
}

static bool is_dense(const scope *in, int value)
{
    return !in->formats || in->formats[value].storage == KILN_STORAGE_DENSE;
}

/* What follows for a property from the argument's declaration or from other facts, or NULL. */
static const expr *implied(const scope *in, kiln_opcode op, int value)
{
    const arg *a = &in->values->items[value];
    const bool shaped = arg_has_elements(a);
    switch (op) {
    case KILN_OP_PRESENT:
        return a->flags & KILN_ARG_OPTIONAL || node_get(a->keys, "when") ? NULL
                                                                         : expr_integer(in, 1);
    case KILN_OP_RANK:
        return a->kind == KILN_KIND_TENSOR ? NULL : expr_integer(in, shaped ? a->max_rank : 0);
    case KILN_OP_COUNT:
        if (arg_is_vector(a)) return expr_integer(in, a->lanes);
        if (a->kind == KILN_KIND_INTS || !expr_is(expr_leaf(in, KILN_OP_PRESENT, value), 1))
            return NULL;
        return known_product(in, value, -KILN_MAX_RANK);
    case KILN_OP_CONTIGUOUS:
        if (!is_dense(in, value)) return expr_integer(in, 0);
        return a->kind == KILN_KIND_BUFFER && in->formats ? expr_integer(in, 1) : NULL;
    case KILN_OP_ALIGNED:
    case KILN_OP_ROW_ALIGNMENT: {
        const bool flag = op == KILN_OP_ALIGNED;
        const expr *channels = expr_size(in, value, -1);
        if (flag && (!is_dense(in, value) || (expr_known(channels) && channels->value % 4)))
            return expr_integer(in, 0);
        const int64_t factor = channels->is_size ? sizes_power_of_two(channels) : 1;
        if (!in->formats || !(expr_known(channels) || factor >= (flag ? 4 : KILN_MAX_ALIGNMENT)) ||
            !expr_is(expr_leaf(in, KILN_OP_CONTIGUOUS, value), 1) ||
            !expr_is(expr_leaf(in, KILN_OP_ALIGNMENT, value), KILN_MAX_ALIGNMENT))
            return NULL;
        const uint64_t size = (uint64_t)names_type_size((kiln_type)in->formats[value].type);
        const uint64_t bytes = ((uint64_t)factor * size) | KILN_MAX_ALIGNMENT;
        return expr_integer(in, flag ? 1 : (int64_t)(bytes & (0 - bytes)));
    }
    default: return NULL;
    }
}

const expr *expr_leaf(const scope *in, kiln_opcode op, int immediate)
{
    expr made = {.op = op, .value = immediate};
    made.boolean = op == KILN_OP_PRESENT || op == KILN_OP_CONTIGUOUS || op == KILN_OP_ALIGNED;
    if (op == KILN_OP_SCALAR) {
        made.real = type_is_real(in->values->items[immediate].types[0]);
        made.boolean = in->values->items[immediate].types[0] == KILN_BOOL;
    }
    const expr *leaf = expr_reads_value(&made) ? property(in, made) : tree_node(in, made);
    const expr *known = op > KILN_OP_SCALAR && !leaf->is_size ? implied(in, op, immediate) : NULL;
    return known ? known : leaf;
}

const expr *expr_figure(const scope *in, kiln_figure figure)
{
    return tree_node(in, (expr){.op = KILN_OP_DEVICE, .value = figure});
}

/* The runtime has no items for a computed list. `beyond` fails there as any list would. */
static const expr *computed_item(const scope *in, int value, const expr *count, const expr *beyond)
{
    const expr *index = beyond->operands[0], *item = beyond;
    index = expr_select(in, expr_with(in, KILN_OP_LESS, index, 0),
                        expr_apply(in, KILN_OP_ADD, index, count), index);
    for (int64_t i = count->value; i--;)
        item = expr_select(in, expr_with(in, KILN_OP_EQUAL, index, i),
                           expr_indexed(in, KILN_OP_ITEM, value, expr_integer(in, i)), item);
    return item;
}

const expr *expr_indexed(const scope *in, kiln_opcode op, int value, const expr *index)
{
    if (!index) return NULL;
    const arg *a = &in->values->items[value];
    const expr *count = expr_leaf(in, op == KILN_OP_ITEM ? KILN_OP_COUNT : KILN_OP_RANK, value);
    if (expr_known(index) && expr_known(count) && index->value >= 0 && index->value < count->value)
        index = expr_integer(in, index->value - count->value);
    const bool from_last = op != KILN_OP_ITEM && expr_known(index) && index->value < 0;
    const bool missing =
        from_last && index->value < -(expr_known(count) ? count->value : a->max_rank);
    if (missing || (op != KILN_OP_ITEM && !arg_has_elements(a)))
        return expr_integer(in, op == KILN_OP_SIZE);

    const bool real = op == KILN_OP_ITEM && arg_is_vector(a) && type_is_real(a->types[0]);
    const expr *made =
        property(in, (expr){.op = op, .real = real, .value = value, .operands = {index}});
    if (op == KILN_OP_ITEM && a->computed && !expr_known(index))
        return computed_item(in, value, count, made);
    if (op != KILN_OP_STRIDE || !from_last || made->is_size) return made;
    if (index->value == -1 && expr_is(expr_leaf(in, KILN_OP_ALIGNED, value), 1))
        return expr_integer(in, 1);
    if (!expr_is(expr_leaf(in, KILN_OP_CONTIGUOUS, value), 1)) return made;
    const expr *stride = expr_known(count) || index->value == -1
                             ? known_product(in, value, (int)index->value + 1)
                             : NULL;
    return stride ? stride : made;
}

const expr *expr_size(const scope *in, int value, int axis)
{
    return expr_indexed(in, KILN_OP_SIZE, value, expr_integer(in, axis));
}

static const expr *to_real(const scope *in, const expr *a)
{
    return a->real ? a : expr_apply(in, KILN_OP_TO_REAL, a, NULL);
}

static const expr *identity(const scope *in, kiln_opcode op, const expr *a, const expr *b)
{
    switch (op) {
    case KILN_OP_ADD: return expr_is(a, 0) ? b : expr_is(b, 0) ? a : NULL;
    case KILN_OP_SUBTRACT:
    case KILN_OP_SHIFT_RIGHT: return expr_is(b, 0) ? a : NULL;
    case KILN_OP_MULTIPLY:
        if (expr_is(a, 0) || expr_is(b, 1)) return a;
        return expr_is(b, 0) || expr_is(a, 1) ? b : NULL;
    case KILN_OP_DIVIDE:
    case KILN_OP_CEIL_DIVIDE: return expr_is(b, 1) ? a : NULL;
    case KILN_OP_REMAINDER: return expr_is(b, 1) ? expr_integer(in, 0) : NULL;
    case KILN_OP_MIN:
    case KILN_OP_MAX: return a->hash == b->hash ? a : NULL;
    case KILN_OP_EQUAL:
        if (a->boolean && expr_is(b, 1)) return a;
        if (expr_is(b, 0) && a->op == KILN_OP_EQUAL && expr_is(a->operands[1], 0) &&
            a->operands[0]->boolean)
            return a->operands[0];
        return a->hash == b->hash ? expr_integer(in, 1) : NULL;
    default: return NULL;
    }
}

static const expr *apply_real(const scope *in, kiln_opcode op, const expr *a, const expr *b)
{
    static const kiln_opcode real_of[KILN_OP_END] = {
        [KILN_OP_ADD] = KILN_OP_REAL_ADD,
        [KILN_OP_SUBTRACT] = KILN_OP_REAL_SUBTRACT,
        [KILN_OP_MULTIPLY] = KILN_OP_REAL_MULTIPLY,
        [KILN_OP_DIVIDE] = KILN_OP_REAL_DIVIDE,
        [KILN_OP_EQUAL] = KILN_OP_REAL_EQUAL,
        [KILN_OP_LESS] = KILN_OP_REAL_LESS,
        [KILN_OP_LESS_EQUAL] = KILN_OP_REAL_LESS_EQUAL,
        [KILN_OP_LOG2] = KILN_OP_REAL_LOG2,
        [KILN_OP_POW] = KILN_OP_REAL_POW,
    };
    if (op == KILN_OP_MIN) return expr_select(in, expr_apply(in, KILN_OP_LESS, a, b), a, b);
    if (op == KILN_OP_MAX) return expr_select(in, expr_apply(in, KILN_OP_LESS, a, b), b, a);
    return real_of[op] ? expr_apply(in, real_of[op], a, b) : NULL;
}

static bool compares(kiln_opcode op)
{
    return (op >= KILN_OP_EQUAL && op <= KILN_OP_LESS_EQUAL) ||
           (op >= KILN_OP_REAL_EQUAL && op <= KILN_OP_REAL_LESS_EQUAL);
}

#define OPERANDS(op, bytes, operands) [op] = (operands),

const expr *expr_apply(const scope *in, kiln_opcode op, const expr *a, const expr *b)
{
    static const int operands[KILN_OP_END] = {KILN_OPCODES(OPERANDS)};
    const bool unary = operands[op] == 1;
    if (!a || (!b && !unary)) return NULL;
    if (op == (a->real ? KILN_OP_TO_REAL : KILN_OP_FLOOR)) return a;
    if (expr_takes_reals(op)) {
        a = to_real(in, a);
        b = unary ? NULL : to_real(in, b);
    } else if (a->real || (!unary && b->real)) {
        return apply_real(in, op, a, b);
    }

    expr made = {.op = op, .operands = {a, b}};
    made.real = op == KILN_OP_TO_REAL || (a->real && op != KILN_OP_FLOOR && !compares(op));
    made.boolean = compares(op) || (op == KILN_OP_BIT_AND && (a->boolean || b->boolean));
    /* What overflows is left for the runtime to report, since it may be on a side not taken. */
    int64_t result = 0;
    if (expr_known(a) && (unary || expr_known(b)) &&
        kiln_code_apply(op, a->value, unary ? 0 : b->value, &result))
        return made.real ? expr_real(in, kiln_code_real(result)) : expr_integer(in, result);
    const expr *same = unary ? NULL : identity(in, op, a, b);
    if (!same && !unary && a->dims | b->dims && a->is_size && b->is_size)
        same = sizes_apply(in, op, a, b);
    return same ? same : tree_node(in, made);
}

const expr *expr_with(const scope *in, kiln_opcode op, const expr *a, int64_t b)
{
    return expr_apply(in, op, a, expr_integer(in, b));
}

/* As in `n == 1 ? 1 : n`, which is what broadcasting a size that varies comes to. */
static bool agree_where(const scope *in, const expr *condition, const expr *yes, const expr *no)
{
    enum { LARGEST = 32 };
    if (condition->op != KILN_OP_EQUAL || !condition->is_size || !yes->is_size || !no->is_size ||
        yes->weight + no->weight > LARGEST || !expr_known(condition->operands[1]))
        return false;
    fact equal = {.subject = condition->operands[0]->hash, .value = condition->operands[1]->value};
    const scope there = {.pool = in->pool, .facts = {&equal, 1, 1}};
    return expr_refold(&there, yes)->hash == expr_refold(&there, no)->hash;
}

const expr *expr_select(const scope *in, const expr *condition, const expr *yes, const expr *no)
{
    if (!condition || !yes || !no) return NULL;
    if (condition->real) condition = expr_truth(in, condition);
    if (yes->real || no->real) {
        yes = to_real(in, yes);
        no = to_real(in, no);
    }
    if (expr_known(condition)) return condition->value ? yes : no;
    if (yes->hash == no->hash) return yes;
    if (condition->boolean && expr_is(yes, 1) && expr_is(no, 0)) return condition;
    if (condition->is_size && (condition->low > 0 || condition->high < 0)) return yes;
    if (agree_where(in, condition, yes, no)) return no;
    return tree_node(in, (expr){.op = KILN_OP_SELECT,
                                .real = yes->real,
                                .boolean = yes->boolean && no->boolean,
                                .operands = {condition, yes, no}});
}

const expr *expr_loop(const scope *in, kiln_opcode op, int index, const expr *count,
                      const expr *body)
{
    if (!count || !body) return NULL;
    if (expr_is(body, op == KILN_OP_PRODUCT)) return body;
    return tree_node(in, (expr){.op = op,
                                .boolean = op == KILN_OP_PRODUCT && body->boolean,
                                .value = index,
                                .operands = {count, body}});
}

const expr *expr_not(const scope *in, const expr *a)
{
    return expr_with(in, KILN_OP_EQUAL, a, 0);
}

const expr *expr_truth(const scope *in, const expr *a)
{
    return a && a->boolean ? a : expr_not(in, expr_not(in, a));
}

const expr *expr_and(const scope *in, const expr *a, const expr *b)
{
    return expr_select(in, a, expr_truth(in, b), expr_integer(in, 0));
}

const expr *expr_or(const scope *in, const expr *a, const expr *b)
{
    return expr_select(in, a, expr_integer(in, 1), expr_truth(in, b));
}

static const expr *rebuild(const scope *in, const expr *e, const int *numbers, bool copying)
{
    if (!e || expr_known(e)) return e && copying ? arena_copy(in->pool, e, sizeof *e) : e;
    expr made = *e;
    if (numbers && expr_reads_value(e)) made.value = numbers[e->value];
    const expr *whole = tree_node(in, made);
    if (!e->operands[0] || expr_known(whole)) return whole;
    const expr **operands = made.operands;
    for (int i = 0; i < 3; i++) operands[i] = rebuild(in, operands[i], numbers, copying);
    if (e->op == KILN_OP_SELECT) return expr_select(in, operands[0], operands[1], operands[2]);
    return e->op >= KILN_OP_TO_REAL ? expr_apply(in, e->op, operands[0], operands[1])
                                    : tree_node(in, made);
}

const expr *expr_refold(const scope *in, const expr *e)
{
    return rebuild(in, e, NULL, false);
}

const expr *expr_copy(const scope *in, const expr *e, const int *numbers)
{
    return rebuild(&(scope){.pool = in->pool}, e, numbers, true);
}
/* NOLINTEND(misc-no-recursion) */
