#include "expr/sizes.h"

#include "expr/tree.h"

/* Past these, a size is left as it was written. */
enum { MOST_FACTORS = 6, MOST_TERMS = 12, MOST_VARIABLES = 8 };

typedef struct product {
    int64_t coefficient;
    int count;
    const expr *factors[MOST_FACTORS]; /* By their hashes. */
} product;

typedef struct polynomial {
    int count;
    bool failed;
    product terms[MOST_TERMS]; /* In the order of `compare`. */
} polynomial;

/* More factors come first, and so the constant last. */
static int compare(const product *a, const product *b)
{
    if (a->count != b->count) return b->count - a->count;
    for (int i = 0; i < a->count; i++)
        if (a->factors[i]->hash != b->factors[i]->hash)
            return a->factors[i]->hash < b->factors[i]->hash ? -1 : 1;
    return 0;
}

static void add_term(polynomial *sum, const product *added)
{
    int at = 0;
    while (at < sum->count && compare(&sum->terms[at], added) < 0) at++;
    product *place = &sum->terms[at];
    if (at < sum->count && !compare(place, added)) {
        sum->failed |= !kiln_code_apply(KILN_OP_ADD, place->coefficient, added->coefficient,
                                        &place->coefficient);
        if (!place->coefficient)
            memmove(place, place + 1, (size_t)(--sum->count - at) * sizeof *place);
    } else if (sum->count == MOST_TERMS) {
        sum->failed = true;
    } else if (added->coefficient) {
        memmove(place + 1, place, (size_t)(sum->count++ - at) * sizeof *place);
        *place = *added;
    }
}

static bool multiply(product *a, const product *b)
{
    if (a->count + b->count > MOST_FACTORS) return false;
    for (int i = 0; i < b->count; i++) {
        int at = a->count++;
        for (; at && a->factors[at - 1]->hash > b->factors[i]->hash; at--)
            a->factors[at] = a->factors[at - 1];
        a->factors[at] = b->factors[i];
    }
    return kiln_code_multiply(a->coefficient, b->coefficient, &a->coefficient);
}

/* False unless it leaves no remainder. */
static bool divide(product *a, const product *b)
{
    int kept = 0, matched = 0;
    for (int i = 0; i < a->count; i++)
        if (matched < b->count && a->factors[i]->hash == b->factors[matched]->hash)
            matched++;
        else
            a->factors[kept++] = a->factors[i];
    a->count = kept;
    int64_t left = 0;
    return matched == b->count &&
           kiln_code_apply(KILN_OP_REMAINDER, a->coefficient, b->coefficient, &left) && !left &&
           kiln_code_apply(KILN_OP_DIVIDE, a->coefficient, b->coefficient, &a->coefficient);
}

/* NOLINTBEGIN(misc-no-recursion): the parser bounds the depth of an expression. */
static polynomial expanded(const expr *e);

/* Adds e times `scale`. */
static void add_size(polynomial *sum, const expr *e, product scale)
{
    if (e->op == KILN_OP_ADD) {
        add_size(sum, e->operands[0], scale);
        add_size(sum, e->operands[1], scale);
    } else if (e->op == KILN_OP_MULTIPLY) {
        polynomial right = expanded(e->operands[1]);
        sum->failed |= right.failed;
        for (int i = 0; i < right.count && !sum->failed; i++) {
            sum->failed = !multiply(&right.terms[i], &scale);
            if (!sum->failed) add_size(sum, e->operands[0], right.terms[i]);
        }
    } else {
        const product own = {expr_known(e) ? e->value : 1, !expr_known(e), {e}};
        sum->failed |= !multiply(&scale, &own);
        add_term(sum, &scale);
    }
}

static polynomial expanded(const expr *e)
{
    polynomial sum = {0};
    add_size(&sum, e, (product){.coefficient = 1});
    return sum;
}
/* NOLINTEND(misc-no-recursion) */

static polynomial difference(const expr *a, const expr *b)
{
    polynomial sum = expanded(a);
    add_size(&sum, b, (product){.coefficient = -1});
    return sum;
}

/* The second power of a factor counts as a variable of its own. Then the sum is linear in each. */
typedef struct variables {
    int count;
    const expr *factors[MOST_VARIABLES];
    unsigned of_term[MOST_TERMS]; /* A bit for each. */
} variables;

static bool find_variables(const polynomial *sum, variables *out)
{
    for (int i = 0; i < sum->count; i++) {
        for (int j = 0; j < sum->terms[i].count; j++) {
            const expr *factor = sum->terms[i].factors[j];
            int at = 0;
            while (at < out->count &&
                   (out->factors[at]->hash != factor->hash || out->of_term[i] >> at & 1))
                at++;
            if (at == MOST_VARIABLES) return false;
            if (at == out->count) out->factors[out->count++] = factor;
            out->of_term[i] |= 1U << at;
        }
    }
    return true;
}

/* What is linear in each variable has its extremes where they all have theirs. */
static bool find_range(const polynomial *sum, int64_t *low, int64_t *high)
{
    variables all = {0};
    bool ok = !sum->failed && find_variables(sum, &all);
    for (unsigned corner = 0; ok && corner < 1U << all.count; corner++) {
        int64_t total = 0;
        for (int i = 0; ok && i < sum->count; i++) {
            int64_t value = sum->terms[i].coefficient;
            for (int j = 0; ok && j < all.count; j++)
                ok = !(all.of_term[i] >> j & 1) ||
                     kiln_code_multiply(
                         value, corner >> j & 1 ? all.factors[j]->high : all.factors[j]->low,
                         &value);
            ok = ok && kiln_code_apply(KILN_OP_ADD, total, value, &total);
        }
        if (!corner || total < *low) *low = total;
        if (!corner || total > *high) *high = total;
    }
    return ok;
}

static const expr *joined(const scope *in, kiln_opcode op, const expr *a, const expr *b)
{
    return a ? tree_node(in, (expr){.op = op, .operands = {a, b}}) : b;
}

/* NULL if some part of it might overflow. */
static const expr *written_out(const scope *in, const polynomial *sum)
{
    int64_t low = 0, high = 0;
    if (!find_range(sum, &low, &high)) return NULL;
    const expr *all = NULL;
    for (const product *each = sum->terms; each < sum->terms + sum->count; each++) {
        const expr *made = NULL;
        for (int i = 0; i < each->count; i++)
            made = joined(in, KILN_OP_MULTIPLY, made, each->factors[i]);
        if (!made || each->coefficient != 1)
            made = joined(in, KILN_OP_MULTIPLY, made, expr_integer(in, each->coefficient));
        all = joined(in, KILN_OP_ADD, all, made);
    }
    if (!all || expr_known(all)) return all ? all : expr_integer(in, 0);
    return all->is_size ? expr_within(in, all, low, high) : NULL;
}

static const expr *apply_ordering(const scope *in, kiln_opcode op, const expr *a, const expr *b)
{
    const polynomial excess = difference(a, b);
    int64_t low = 0, high = 0;
    if (!find_range(&excess, &low, &high)) return NULL;
    switch (op) {
    case KILN_OP_MIN: return high <= 0 ? a : low >= 0 ? b : NULL;
    case KILN_OP_MAX: return high <= 0 ? b : low >= 0 ? a : NULL;
    case KILN_OP_LESS: return high < 0 || low >= 0 ? expr_integer(in, high < 0) : NULL;
    case KILN_OP_LESS_EQUAL: return high <= 0 || low > 0 ? expr_integer(in, high <= 0) : NULL;
    default: return high < 0 || low > 0 || low == high ? expr_integer(in, !low && !high) : NULL;
    }
}

/* Takes multiples of the divisor out of `rest`, for as long as its first term divides one. */
static polynomial take_quotient(polynomial *rest, const expr *divisor)
{
    const product first = expanded(divisor).terms[0];
    polynomial quotient = {0};
    for (int i = 0, rounds = 0; i < rest->count && rounds < MOST_TERMS && !rest->failed; i++) {
        product times = rest->terms[i];
        if (!divide(&times, &first)) continue;
        add_term(&quotient, &times);
        rest->failed |= !kiln_code_multiply(times.coefficient, -1, &times.coefficient);
        add_size(rest, divisor, times);
        rounds++;
        i = -1;
    }
    return quotient;
}

/* Moves multiples of the divisor until the constant term of `rest` is from 0 to below it. */
static void carry_constant(polynomial *rest, int64_t divisor, polynomial *quotient)
{
    const product *last = rest->count ? &rest->terms[rest->count - 1] : NULL;
    if (!last || last->count) return;
    const int64_t times = last->coefficient / divisor - (last->coefficient % divisor < 0);
    product taken = {0};
    rest->failed |= !kiln_code_multiply(times, -divisor, &taken.coefficient);
    add_term(quotient, &(product){.coefficient = times});
    add_term(rest, &taken);
}

/* a + b * c, or NULL. */
static const expr *with_multiple(const scope *in, const expr *a, const expr *b, int64_t c)
{
    polynomial sum = expanded(a);
    add_size(&sum, b, (product){.coefficient = c});
    return written_out(in, &sum);
}

/* NOLINTBEGIN(misc-no-recursion): once for each division inside another. */
static const expr *apply_division(const scope *in, kiln_opcode op, const expr *a, const expr *b);

/* (x / c + k) / d is (x + k c) / (c d), as a stride after a stride gives. NULL for other forms. */
static const expr *merged_division(const scope *in, const expr *a, const expr *d)
{
    const bool has_constant = a->op == KILN_OP_ADD && expr_known(a->operands[1]);
    const expr *inner = has_constant ? a->operands[0] : a;
    if (inner->op != KILN_OP_DIVIDE || !expr_known(d)) return NULL;
    const expr *x = inner->operands[0], *c = inner->operands[1];
    int64_t both = 0;
    if (x->low < 0 || !expr_known(c) || c->value <= 0 ||
        !kiln_code_multiply(c->value, d->value, &both))
        return NULL;
    x = with_multiple(in, x, c, has_constant ? a->operands[1]->value : 0);
    return x ? apply_division(in, KILN_OP_DIVIDE, x, expr_integer(in, both)) : NULL;
}

/* For an `a` that has no multiple of `b` to take out. */
static const expr *divided(const scope *in, kiln_opcode op, const expr *a, const expr *b)
{
    if (expr_is(a, 0) || (op != KILN_OP_CEIL_DIVIDE && a->low >= 0 &&
                          expr_is(apply_ordering(in, KILN_OP_LESS, a, b), 1)))
        return op == KILN_OP_REMAINDER ? a : expr_integer(in, 0);
    const expr *merged = op == KILN_OP_DIVIDE && a->low >= 0 ? merged_division(in, a, b) : NULL;
    return merged ? merged : joined(in, op, a, b);
}

/* With a = q b + r, only r needs dividing. Rounding toward zero allows that if none is negative. */
static const expr *apply_division(const scope *in, kiln_opcode op, const expr *a, const expr *b)
{
    if (b->low <= 0 || expanded(b).failed) return NULL;
    if (op == KILN_OP_CEIL_DIVIDE && expr_known(b) && a->low >= 0) {
        a = with_multiple(in, a, expr_integer(in, 1), b->value - 1);
        return a ? apply_division(in, KILN_OP_DIVIDE, a, b) : NULL;
    }
    polynomial rest = expanded(a), result = take_quotient(&rest, b);
    if (expr_known(b)) carry_constant(&rest, b->value, &result);
    const expr *left = written_out(in, &rest);
    const bool splits =
        left && (op == KILN_OP_CEIL_DIVIDE || expr_is(left, 0) || (a->low >= 0 && left->low >= 0));
    left = divided(in, op, splits ? left : a, b);
    if (!left->is_size || !splits || op == KILN_OP_REMAINDER) return left->is_size ? left : NULL;
    add_size(&result, left, (product){.coefficient = 1});
    return written_out(in, &result);
}
/* NOLINTEND(misc-no-recursion) */

const expr *sizes_apply(const scope *in, kiln_opcode op, const expr *a, const expr *b)
{
    polynomial sum = {0};
    switch (op) {
    case KILN_OP_ADD:
    case KILN_OP_MULTIPLY: sum = expanded(&(expr){.op = op, .operands = {a, b}}); break;
    case KILN_OP_SUBTRACT: sum = difference(a, b); break;
    case KILN_OP_DIVIDE:
    case KILN_OP_REMAINDER:
    case KILN_OP_CEIL_DIVIDE: return apply_division(in, op, a, b);
    case KILN_OP_MIN:
    case KILN_OP_MAX:
    case KILN_OP_EQUAL:
    case KILN_OP_LESS:
    case KILN_OP_LESS_EQUAL: return apply_ordering(in, op, a, b);
    default: return NULL;
    }
    return written_out(in, &sum);
}

int64_t sizes_power_of_two(const expr *size)
{
    const polynomial sum = expanded(size);
    uint64_t bits = sum.failed;
    for (int i = 0; i < sum.count; i++) bits |= (uint64_t)sum.terms[i].coefficient;
    return (int64_t)(bits & (0 - bits));
}
