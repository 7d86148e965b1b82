/* Builds expression trees, folding constants, identities and known facts. */
#include "expr/expr.h"

static const expr *finish(const scope *in, expr made)
{
    uint64_t parts[5] = {(uint64_t)made.op << 1 | made.real, (uint64_t)made.value};
    made.weight = made.depth = 1;
    for (int i = 0; i < 3 && made.operands[i]; i++) {
        parts[2 + i] = made.operands[i]->hash;
        made.weight += made.operands[i]->weight;
        if (made.operands[i]->depth >= made.depth) made.depth = made.operands[i]->depth + 1;
    }
    made.hash = kiln_hash(0, parts, sizeof parts);
    for (size_t i = 0; i < in->facts.count; i++) {
        if (in->facts.items[i].subject != made.hash) continue;
        const int64_t value = in->facts.items[i].value;
        if (in->used_fact && !made.real) *in->used_fact = true;
        return made.real ? expr_real(in, kiln_code_real(value)) : expr_integer(in, value);
    }
    return arena_copy(in->pool, &made, sizeof made);
}

static const expr *constant(const scope *in, bool real, int64_t value)
{
    const uint64_t parts[] = {KILN_OP_LONG << 1 | real, (uint64_t)value};
    expr *made = arena_raw(in->pool, sizeof *made);
    *made = (expr){.op = KILN_OP_LONG,
                   .real = real,
                   .boolean = !real && (value == 0 || value == 1),
                   .value = value,
                   .hash = kiln_hash(0, parts, sizeof parts),
                   .weight = 1,
                   .depth = 1};
    return made;
}

const expr *expr_integer(const scope *in, int64_t value)
{
    return constant(in, false, value);
}

const expr *expr_real(const scope *in, double value)
{
    return constant(in, true, kiln_code_bits(value));
}

/* The product of the sizes from `axis` to the last, if each is known. */
static const expr *known_product(const scope *in, int value, int axis)
{
    const expr *product = expr_integer(in, 1);
    for (; axis < 0 && expr_known(product); axis++)
        product = expr_apply(in, KILN_OP_MULTIPLY, product, expr_size(in, value, axis));
    return expr_known(product) ? product : NULL;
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
        if (!in->formats || !expr_known(channels) ||
            !expr_is(expr_leaf(in, KILN_OP_CONTIGUOUS, value), 1) ||
            !expr_is(expr_leaf(in, KILN_OP_ALIGNMENT, value), KILN_MAX_ALIGNMENT))
            return NULL;
        const uint64_t size = (uint64_t)names_type_size((kiln_type)in->formats[value].type);
        const uint64_t bytes = ((uint64_t)channels->value * size) | KILN_MAX_ALIGNMENT;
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
    const expr *leaf = finish(in, made);
    const expr *known =
        op > KILN_OP_SCALAR && !expr_known(leaf) ? implied(in, op, immediate) : NULL;
    return known ? known : leaf;
}

const expr *expr_figure(const scope *in, kiln_figure figure)
{
    return finish(in, (expr){.op = KILN_OP_DEVICE, .value = figure});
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

    const expr *made = finish(in, (expr){.op = op, .value = value, .operands = {index}});
    if (op != KILN_OP_STRIDE || !from_last || expr_known(made)) return made;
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
    return same ? same : finish(in, made);
}

const expr *expr_with(const scope *in, kiln_opcode op, const expr *a, int64_t b)
{
    return expr_apply(in, op, a, expr_integer(in, b));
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
    return finish(in, (expr){.op = KILN_OP_SELECT,
                             .real = yes->real,
                             .boolean = yes->boolean && no->boolean,
                             .operands = {condition, yes, no}});
}

const expr *expr_loop(const scope *in, kiln_opcode op, int index, const expr *count,
                      const expr *body)
{
    if (!count || !body) return NULL;
    if (expr_is(body, op == KILN_OP_PRODUCT)) return body;
    return finish(in, (expr){.op = op,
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

const expr *expr_refold(const scope *in, const expr *e)
{
    if (!e || expr_known(e)) return e;
    const expr *whole = finish(in, *e);
    if (expr_known(whole)) return whole;
    expr made = *e;
    const expr **operands = made.operands;
    for (int i = 0; i < 3; i++) operands[i] = expr_refold(in, operands[i]);
    if (e->op == KILN_OP_SELECT) return expr_select(in, operands[0], operands[1], operands[2]);
    return e->op >= KILN_OP_TO_REAL ? expr_apply(in, e->op, operands[0], operands[1])
                                    : finish(in, made);
}
