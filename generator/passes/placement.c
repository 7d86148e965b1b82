/* Rules have a case for an axis of size 1, so little folds for a size that may be 1. Hence a rule
 * is read for sizes of 2 or more, and the result is then proved for each way of having smaller. */
#include "passes/placement.h"

enum { USUAL = 2, MOST_CASES = 64 };

const expr *placement_stride(const scope *in, const view_rule *rule, int axis)
{
    scope inner = *in;
    inner.indices[0] = (loop_index){"i", expr_integer(in, axis)};
    inner.index_count = 1;
    return expr_parse_integer(&inner, rule->strides);
}

static bool read_plainly(const scope *in, const view_rule *rule, placement *out)
{
    *out = (placement){
        .when = rule->when ? expr_truth(in, expr_parse(in, rule->when)) : expr_integer(in, 1),
        .offset = rule->offset ? expr_parse_integer(in, rule->offset) : expr_integer(in, 0)};
    bool ok = out->when && out->offset;
    for (int i = 0; ok && i < KILN_MAX_RANK; i++)
        if (!expr_is(expr_size(in, rule->part, -1 - i), 1))
            ok = (out->strides[i] = placement_stride(in, rule, -1 - i)) != NULL;
    return ok;
}

/* The dim's cases are its usual sizes, and then each that is smaller. */
static int case_count(const expr *dim)
{
    return 1 + (int)((dim->high < USUAL ? dim->high : USUAL) - dim->low);
}

static scope in_case(const scope *in, expr_list dims, int number)
{
    scope there = *in;
    for (size_t i = 0; i < dims.count; number /= case_count(dims.items[i++])) {
        const expr *dim = dims.items[i];
        const int own = number % case_count(dim);
        const int64_t least = dim->low + case_count(dim) - 1 - own;
        scope_narrow(&there, dim, least, own ? least : dim->high);
    }
    return there;
}

static bool comes_to(const scope *there, const expr *usual, const expr *own)
{
    return !own || (usual && expr_refold(there, usual)->hash == own->hash);
}

/* Whether `usual` has the offset and strides that the rule gives there. */
static bool agrees(const scope *there, const placement *usual, const placement *own)
{
    bool same = comes_to(there, usual->offset, own->offset);
    for (int i = 0; same && i < KILN_MAX_RANK; i++)
        same = comes_to(there, usual->strides[i], own->strides[i]);
    return same;
}

/* Improves `out` as far as the cases allow. A rule that fails in one is of no use in any, since one
 * plan serves the whole range. */
static void read_by_cases(const scope *in, const view_rule *rule, expr_list dims, int cases,
                          placement *out)
{
    scope narrow = in_case(in, dims, 0), wide = {.pool = in->pool};
    placement usual;
    if (!read_plainly(&narrow, rule, &usual)) return;
    for (size_t i = 0; i < dims.count; i++)
        scope_narrow(&wide, dims.items[i], dims.items[i]->low, dims.items[i]->high);
    usual.offset = expr_refold(&wide, usual.offset);
    for (int i = 0; i < KILN_MAX_RANK; i++) usual.strides[i] = expr_refold(&wide, usual.strides[i]);
    bool always = expr_is(usual.when, 1), fails = expr_is(usual.when, 0);
    usual.steady = true;
    for (int number = 1; number < cases && !fails; number++) {
        const scope there = in_case(in, dims, number);
        placement own;
        if (expr_is(expr_leaf(&there, KILN_OP_COUNT, rule->part), 0)) continue;
        if (!read_plainly(&there, rule, &own)) return;
        usual.steady &= agrees(&there, &usual, &own);
        always &= expr_is(own.when, 1);
        fails = expr_is(own.when, 0);
    }
    usual.when = out->when = always || fails ? expr_integer(in, always) : out->when;
    if (usual.steady) *out = usual;
}

bool placement_read(const scope *in, const view_rule *rule, expr_list dims, placement *out)
{
    if (!read_plainly(in, rule, out)) return false;
    unsigned read = out->when->dims | out->offset->dims;
    for (int i = 0; i < KILN_MAX_RANK; i++)
        read |=
            expr_size(in, rule->part, -1 - i)->dims | (out->strides[i] ? out->strides[i]->dims : 0);
    expr_list small = {0};
    int cases = 1;
    for (size_t i = 0; i < dims.count; i++) {
        if (!(read & dims.items[i]->dims) || dims.items[i]->low >= USUAL) continue;
        PUSH(in->pool, small, dims.items[i]);
        cases *= case_count(dims.items[i]);
    }
    /* A case in which the rule cannot be computed only loses the proof. */
    const bool muted = in->all->muted;
    in->all->muted = true;
    if (small.count && cases <= MOST_CASES) read_by_cases(in, rule, small, cases, out);
    in->all->muted = muted;
    return true;
}
