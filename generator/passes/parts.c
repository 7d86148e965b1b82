#include "passes/parts.h"

/* Fast kernels move 16 bytes, or a slice, at a time. */
enum { VECTOR_BYTES = 16, SLICE = 4 };

static const expr *parse_stride(const scope *in, const view_rule *rule, int axis)
{
    scope inner = *in;
    inner.indices[0] = (loop_index){"i", expr_integer(in, axis)};
    inner.index_count = 1;
    return expr_parse_integer(&inner, rule->strides);
}

bool parts_check_rules(const scope *in, const spec *op)
{
    bool ok = true;
    for (size_t i = 0; i < op->views.count; i++) {
        const view_rule *rule = &op->views.items[i];
        ok &= (!rule->when || expr_parse(in, rule->when)) &&
              (!rule->offset || expr_parse_integer(in, rule->offset)) && parse_stride(in, rule, -1);
    }
    return ok;
}

static int64_t if_known(const expr *e)
{
    return expr_known(e) ? e->value : LAYOUT_UNKNOWN;
}

/* The largest power of two that divides both. */
static const expr *common_power(const scope *in, const expr *a, const expr *b)
{
    const expr *bits = expr_apply(in, KILN_OP_BIT_OR, a, b);
    return expr_apply(in, KILN_OP_BIT_AND, bits,
                      expr_apply(in, KILN_OP_SUBTRACT, expr_integer(in, 0), bits));
}

/* Gives the strides, and whether they are those of a contiguous tensor. An axis of size 1 has that
 * stride, as in any view. `*rows` gains the bits of those that step from row to row. */
static const expr *read_strides(const scope *in, const view_rule *rule, part *out,
                                const expr **rows)
{
    const expr *packed = expr_integer(in, 1), *contiguous = packed, *zero = expr_integer(in, 0);
    for (int i = 0; i < KILN_MAX_RANK; i++) {
        const expr *size = expr_size(in, rule->part, -1 - i);
        const expr *single = expr_with(in, KILN_OP_EQUAL, size, 1);
        const expr *stride = expr_is(single, 1) ? packed : parse_stride(in, rule, -1 - i);
        out->strides[i] = expr_select(in, single, packed, stride);
        if (i) *rows = expr_apply(in, KILN_OP_BIT_OR, *rows, expr_select(in, single, zero, stride));
        contiguous =
            expr_and(in, contiguous, expr_apply(in, KILN_OP_EQUAL, out->strides[i], packed));
        packed = expr_apply(in, KILN_OP_MULTIPLY, packed, size);
    }
    return contiguous;
}

/* True unless one of the part's numbers cannot be computed, which sends prepare to the dispatch. */
static const expr *computable(const scope *in, const part *place)
{
    const expr *all = place->offset;
    for (int i = 0; i < KILN_MAX_RANK; i++)
        all = expr_apply(in, KILN_OP_BIT_OR, all, place->strides[i]);
    return expr_with(in, KILN_OP_LESS_EQUAL, all, INT64_MAX);
}

/* What is known where the part's rows are as `parts_read` demands, and nothing else is. */
static known_layout layout_of_rows(const expr *channels, const expr *alignment, bool narrow)
{
    known_layout out = {.contiguous = LAYOUT_UNKNOWN};
    for (int i = 0; i < KILN_MAX_RANK; i++) out.strides[i] = i || narrow ? LAYOUT_UNKNOWN : 1;
    out.alignment = out.row_alignment = narrow ? LAYOUT_UNKNOWN : if_known(alignment);
    out.aligned = expr_known(channels) ? channels->value % SLICE == 0 : LAYOUT_UNKNOWN;
    return out;
}

bool parts_read(const scope *in, const view_rule *rule, int element_size, part_reading *out)
{
    part *place = &out->place;
    *place =
        (part){rule->part, rule->whole,
               .offset = rule->offset ? expr_parse_integer(in, rule->offset) : expr_integer(in, 0)};
    const expr *rows = place->offset, *contiguous = read_strides(in, rule, place, &rows);
    const expr *when =
        rule->when ? expr_truth(in, expr_parse(in, rule->when)) : expr_integer(in, 1);
    if (!rows || !contiguous || !when) return false;

    const expr *base = expr_leaf(in, KILN_OP_ALIGNMENT, rule->whole);
    const expr *first =
        common_power(in, expr_with(in, KILN_OP_MULTIPLY, place->offset, element_size), base);
    const expr *each = common_power(in, expr_with(in, KILN_OP_MULTIPLY, rows, element_size), base);
    const expr *channels = expr_size(in, rule->part, -1);
    const int most = SLICE * element_size > VECTOR_BYTES ? SLICE * element_size : VECTOR_BYTES;
    const expr *wanted = common_power(in, expr_with(in, KILN_OP_MULTIPLY, channels, element_size),
                                      expr_integer(in, most));
    /* Kernels move a row of less than a slice by single elements, wherever those lie. */
    const bool narrow = expr_known(channels) && channels->value < SLICE;
    /* At prepare, a host pointer that is aligned to less makes no view `aligned`. */
    if (!narrow && !expr_known(base))
        when = expr_and(in, when,
                        expr_apply(in, KILN_OP_LESS_EQUAL, expr_integer(in, VECTOR_BYTES), base));
    if (!narrow)
        when = expr_and(in, when,
                        expr_and(in, expr_with(in, KILN_OP_EQUAL, place->strides[0], 1),
                                 expr_apply(in, KILN_OP_LESS_EQUAL, wanted, each)));
    out->when = expr_and(in, when, computable(in, place));
    out->keeps_rows = narrow || expr_is(place->strides[0], 1);

    out->if_taken = out->either_way = layout_of_rows(channels, wanted, narrow);
    for (int i = 0; i < KILN_MAX_RANK; i++)
        if (expr_known(place->strides[i])) out->if_taken.strides[i] = place->strides[i]->value;
    if (expr_known(first)) out->if_taken.alignment = first->value;
    if (expr_known(each)) out->if_taken.row_alignment = each->value;
    out->if_taken.contiguous = if_known(contiguous);
    return true;
}

static void know(scope *in, const expr *subject, int64_t value)
{
    if (value != LAYOUT_UNKNOWN) scope_know(in, subject, value);
}

void parts_know_layout(scope *in, int value, const known_layout *layout)
{
    for (int i = 0; i < KILN_MAX_RANK; i++)
        know(in, expr_indexed(in, KILN_OP_STRIDE, value, expr_integer(in, -1 - i)),
             layout->strides[i]);
    know(in, expr_leaf(in, KILN_OP_ALIGNED, value), layout->aligned);
    know(in, expr_leaf(in, KILN_OP_ROW_ALIGNMENT, value), layout->row_alignment);
    know(in, expr_leaf(in, KILN_OP_ALIGNMENT, value), layout->alignment);
    know(in, expr_leaf(in, KILN_OP_CONTIGUOUS, value), layout->contiguous);
}

static void add_hash(const expr *e, text *key)
{
    const uint64_t hash = e ? e->hash : 0;
    text_add(key, &hash, sizeof hash);
}

void parts_add_identity(const part_list *parts, const expr *when, text *key)
{
    add_hash(when, key);
    for (size_t i = 0; i < parts->count; i++) {
        const part *each = &parts->items[i];
        text_add(key, &each->value, sizeof each->value);
        add_hash(each->offset, key);
        for (int j = 0; j < KILN_MAX_RANK; j++) add_hash(each->strides[j], key);
    }
}

void parts_encode(gen *g, instance *in, const part_list *parts, const expr *when)
{
    if (!parts->count) return;
    kiln_part *made = NEW(&g->pool, kiln_part, parts->count);
    for (size_t i = 0; i < parts->count; i++) {
        const part *each = &parts->items[i];
        made[i].value = (uint8_t)each->value;
        made[i].whole = (uint8_t)each->whole;
        made[i].offset = instance_encode(in, each->offset);
        for (int j = 0; j < KILN_MAX_RANK; j++)
            made[i].strides[j] = instance_encode(in, each->strides[j]);
    }
    in->table.parts = made;
    in->table.part_count = (uint8_t)parts->count;
    in->table.parts_when = expr_is(when, 1) ? 0 : instance_encode(in, when);
}
