#include "expr/tree.h"

static const expr *constant(const scope *in, bool real, int64_t value)
{
    const uint64_t parts[] = {KILN_OP_LONG << 1 | real, (uint64_t)value};
    expr *made = arena_raw(in->pool, sizeof *made);
    *made = (expr){.op = KILN_OP_LONG,
                   .real = real,
                   .boolean = !real && (value == 0 || value == 1),
                   .is_size = !real,
                   .low = value,
                   .high = value,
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

/* For an operation whose extremes are where its operands have theirs. */
static bool bound_by_corners(expr *made, const expr *a, const expr *b)
{
    for (int corner = 0; corner < 4; corner++) {
        int64_t result = 0;
        if (!kiln_code_apply(made->op, corner & 1 ? a->high : a->low, corner & 2 ? b->high : b->low,
                             &result))
            return false;
        if (!corner || result < made->low) made->low = result;
        if (!corner || result > made->high) made->high = result;
    }
    return true;
}

static bool bound(expr *made)
{
    const expr *a = made->operands[0], *b = made->operands[1], *c = made->operands[2];
    if (!a || !b || !a->is_size || !b->is_size || (c && !c->is_size)) return false;
    switch (made->op) {
    case KILN_OP_DIVIDE:
    case KILN_OP_CEIL_DIVIDE: return (b->low > 0 || b->high < 0) && bound_by_corners(made, a, b);
    case KILN_OP_ADD:
    case KILN_OP_SUBTRACT:
    case KILN_OP_MULTIPLY:
    case KILN_OP_MIN:
    case KILN_OP_MAX:
    case KILN_OP_LESS:
    case KILN_OP_LESS_EQUAL: return bound_by_corners(made, a, b);
    case KILN_OP_REMAINDER:
        if (b->low <= 0) return false;
        made->low = a->low < 0 ? 1 - b->high : 0;
        made->high = b->high - 1;
        return true;
    case KILN_OP_EQUAL:
        made->low = 0;
        made->high = a->low <= b->high && b->low <= a->high;
        return true;
    case KILN_OP_SELECT:
        made->low = c && c->low < b->low ? c->low : b->low;
        made->high = c && c->high > b->high ? c->high : b->high;
        return true;
    default: return false;
    }
}

const expr *tree_node(const scope *in, expr made)
{
    uint64_t parts[5] = {(uint64_t)made.op << 1 | made.real, (uint64_t)made.value};
    made.weight = made.depth = 1;
    for (int i = 0; i < 3 && made.operands[i]; i++) {
        parts[2 + i] = made.operands[i]->hash;
        made.dims |= made.operands[i]->dims;
        made.weight += made.operands[i]->weight;
        if (made.operands[i]->depth >= made.depth) made.depth = made.operands[i]->depth + 1;
    }
    made.hash = kiln_hash(0, parts, sizeof parts);
    for (size_t i = 0; i < in->facts.count; i++) {
        const fact *known = &in->facts.items[i];
        if (known->subject != made.hash) continue;
        if (in->used_fact && !made.real) *in->used_fact = true;
        if (known->stands_for) return known->stands_for;
        return constant(in, made.real, known->value);
    }
    if (made.dims && !made.is_size) made.is_size = bound(&made);
    if (made.is_size && made.low == made.high) return expr_integer(in, made.low);
    return arena_copy(in->pool, &made, sizeof made);
}

const expr *expr_within(const scope *in, const expr *size, int64_t low, int64_t high)
{
    expr made = *size;
    made.low = low;
    made.high = high;
    return low == high ? expr_integer(in, low) : arena_copy(in->pool, &made, sizeof made);
}

const expr *expr_dim(const scope *in, int number, int64_t low, int64_t high)
{
    return tree_node(in, (expr){.op = KILN_OP_DIM,
                                .dims = (uint8_t)(1 << number),
                                .is_size = true,
                                .low = low,
                                .high = high,
                                .value = number});
}
