#include "passes/parts.h"

#include "expr/sizes.h"
#include "passes/placement.h"

/* Fast kernels move 16 bytes, or a slice, at a time. */
enum { VECTOR_BYTES = 16, SLICE = 4 };

bool parts_check_rules(const scope *in, const spec *op)
{
    bool ok = true;
    for (size_t i = 0; i < op->views.count; i++) {
        const view_rule *rule = &op->views.items[i];
        ok &= (!rule->when || expr_parse(in, rule->when)) &&
              (!rule->offset || expr_parse_integer(in, rule->offset)) &&
              placement_stride(in, rule, -1);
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

/* A number with the same lowest bit, or for a size that varies, with the lowest that it may have.
 */
static const expr *low_bits(const scope *in, const expr *e)
{
    return e->is_size && e->dims ? expr_integer(in, sizes_power_of_two(e)) : e;
}

/* The largest power of two that divides both so many elements' bytes and `limit`. */
static const expr *alignment_of(const scope *in, const expr *count, int element_size,
                                const expr *limit)
{
    return common_power(in, expr_with(in, KILN_OP_MULTIPLY, low_bits(in, count), element_size),
                        limit);
}

/* Gives the strides, and whether they are those of a contiguous tensor. An axis of size 1 has that
 * stride, as in any view, unless the size varies and its stride is steady. */
static const expr *settle_strides(const scope *in, const placement *read, part *out)
{
    const expr *packed = expr_integer(in, 1), *contiguous = packed;
    for (int i = 0; i < KILN_MAX_RANK; i++) {
        const expr *size = expr_size(in, out->value, -1 - i);
        const expr *stride = read->strides[i] ? read->strides[i] : packed;
        out->strides[i] =
            read->steady && size->is_size
                ? stride
                : expr_select(in, expr_with(in, KILN_OP_EQUAL, size, 1), packed, stride);
        contiguous =
            expr_and(in, contiguous, expr_apply(in, KILN_OP_EQUAL, out->strides[i], packed));
        packed = expr_apply(in, KILN_OP_MULTIPLY, packed, size);
    }
    return contiguous;
}

/* The bits of the offset, and of the strides that step from row to row. Any multiple of `spared`
 * is left out. */
static const expr *row_bits(const scope *in, const placement *read, int value, const expr *spared)
{
    const expr *zero = expr_integer(in, 0), *bits = zero;
    for (int i = 0; i < KILN_MAX_RANK; i++) {
        const expr *step = i ? read->strides[i] : read->offset;
        if (!step || expr_is(expr_apply(in, KILN_OP_REMAINDER, step, spared), 0)) continue;
        const expr *size = expr_size(in, value, -1 - i), *own = low_bits(in, step);
        if (i && !size->is_size)
            own = expr_select(in, expr_with(in, KILN_OP_EQUAL, size, 1), zero, own);
        bits = expr_is(bits, 0) ? own : expr_apply(in, KILN_OP_BIT_OR, bits, own);
    }
    return bits;
}

/* True unless one of the part's numbers cannot be computed, which sends prepare to the dispatch. */
static const expr *computable(const scope *in, const part *place)
{
    const expr *all = low_bits(in, place->offset);
    for (int i = 0; i < KILN_MAX_RANK; i++)
        all = expr_apply(in, KILN_OP_BIT_OR, all, low_bits(in, place->strides[i]));
    return expr_with(in, KILN_OP_LESS_EQUAL, all, INT64_MAX);
}

/* What is known where the part's rows are as `parts_read` demands, and nothing else is. */
static known_layout layout_of_rows(const scope *in, const expr *channels, const expr *alignment,
                                   bool narrow)
{
    known_layout out = {.strides = {narrow ? NULL : expr_integer(in, 1)},
                        .contiguous = LAYOUT_UNKNOWN};
    out.alignment = out.row_alignment = narrow ? LAYOUT_UNKNOWN : if_known(alignment);
    out.aligned = if_known(expr_not(in, expr_with(in, KILN_OP_REMAINDER, channels, SLICE)));
    return out;
}

bool parts_read(const scope *in, const view_rule *rule, expr_list dims, int element_size,
                part_reading *out)
{
    placement read;
    if (!placement_read(in, rule, dims, &read)) return false;
    part *place = &out->place;
    *place = (part){rule->part, rule->whole, .offset = read.offset};
    const expr *contiguous = settle_strides(in, &read, place), *when = read.when;

    const expr *base = expr_leaf(in, KILN_OP_ALIGNMENT, rule->whole);
    const expr *first = alignment_of(in, place->offset, element_size, base);
    const expr *each = alignment_of(in, row_bits(in, &read, rule->part, NULL), element_size, base);
    const expr *channels = expr_size(in, rule->part, -1);
    const expr *most =
        expr_integer(in, SLICE * element_size > VECTOR_BYTES ? SLICE * element_size : VECTOR_BYTES);
    const expr *wanted = alignment_of(in, channels, element_size, most);
    /* Rows whose length varies are good at any multiple of it, or else must suit every length. */
    const expr *aligns =
        channels->is_size && channels->dims
            ? expr_apply(
                  in, KILN_OP_LESS_EQUAL, most,
                  alignment_of(in, row_bits(in, &read, rule->part, channels), element_size, base))
            : expr_apply(in, KILN_OP_LESS_EQUAL, wanted, each);
    /* Kernels move a row of less than a slice by single elements, wherever those lie. */
    const bool narrow = expr_known(channels) && channels->value < SLICE;
    /* At prepare, a host pointer that is aligned to less makes no view `aligned`. */
    if (!narrow && !expr_known(base))
        when = expr_and(in, when,
                        expr_apply(in, KILN_OP_LESS_EQUAL, expr_integer(in, VECTOR_BYTES), base));
    if (!narrow)
        when = expr_and(in, when,
                        expr_and(in, expr_with(in, KILN_OP_EQUAL, place->strides[0], 1), aligns));
    out->when = expr_and(in, when, computable(in, place));
    out->keeps_rows = narrow || expr_is(place->strides[0], 1);

    out->if_taken = out->either_way = layout_of_rows(in, channels, wanted, narrow);
    for (int i = 0; i < KILN_MAX_RANK; i++)
        if (place->strides[i]->is_size) out->if_taken.strides[i] = place->strides[i];
    if (expr_known(first)) out->if_taken.alignment = first->value;
    if (expr_known(each)) out->if_taken.row_alignment = each->value;
    out->if_taken.contiguous = if_known(contiguous);
    /* At a size of 1 it may look contiguous, without the strides that kernels take that to mean. */
    if (read.steady && !expr_is(contiguous, 1))
        out->if_taken.contiguous = out->either_way.contiguous = false;
    return true;
}

static void know(scope *in, const expr *subject, int64_t value)
{
    if (value != LAYOUT_UNKNOWN) scope_know(in, subject, value);
}

void parts_know_layout(scope *in, int value, const known_layout *layout)
{
    for (int i = 0; i < KILN_MAX_RANK; i++)
        scope_equate(in, expr_indexed(in, KILN_OP_STRIDE, value, expr_integer(in, -1 - i)),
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
