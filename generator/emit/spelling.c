#include "emit/spelling.h"

#include <math.h>
#include <stdlib.h>

/* A pipeline's names may be any text. Those of common macros get a prefix there too. */
static const char *as_identifier(arena *pool, const char *name, bool of_pipeline)
{
    text out = {.pool = pool};
    for (const char *c = name; *c; c++) {
        const bool kept = text_is_identifier((const char[]){'_', *c, '\0'});
        if (kept || (*c & 0xc0) != 0x80) text_add(&out, kept ? c : "_", 1);
    }
    const char *plain = text_string(&out);
    const bool macro = of_pipeline && spec_name_is_macro(plain);
    if (text_is_identifier(plain) && !spec_name_is_reserved(plain) && !macro) return plain;
    return arena_format(pool, "arg_%s", plain + strspn(plain, "_"));
}

const char **field_names(arena *pool, const instance *in)
{
    const kiln_op_table *table = &in->table;
    const char **names = NEW(pool, const char *, table->arg_count);
    map taken = {.pool = pool};
    const bool of_pipeline = in->op->pipeline;
    /* Names that need no change get the first claim, and `weights` before those. */
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < table->arg_count; i++) {
            const kiln_arg *a = &table->args[i];
            const char *stem = as_identifier(pool, a->name, of_pipeline), *name = stem;
            const int claim = a->kind == KILN_KIND_WEIGHTS ? 0 : strcmp(stem, a->name) ? 2 : 1;
            if (claim != round || a->flags & KILN_ARG_OWNED) continue;
            for (int n = 2; map_get_name(&taken, name); n++)
                name = arena_format(pool, "%s_%d", stem, n);
            map_put_name(&taken, name, &taken);
            names[i] = name;
        }
    }
    return names;
}

void put_each_name(text *out, const char *form, string_list names)
{
    for (size_t i = 0; i < names.count; i++) put_with_name(out, form, names.items[i]);
}

void put_comment_text(text *out, const char *words, const char *indent)
{
    size_t size = strlen(words);
    while (size && strchr(" \n", words[size - 1])) size--;
    for (size_t i = 0; i < size; i++) {
        const char c = words[i], next = words[i + 1];
        text_add(out, c == '\n' || (unsigned char)c >= ' ' ? &c : " ", 1);
        if (c == '\n') text_put(out, indent);
        /* Neither end nor nest the comment, form a trigraph, nor join two lines. */
        if ((c == '*' && next == '/') || (c == '/' && next == '*') || (c == '?' && next == '?'))
            text_put(out, " ");
        if (c == '\\' && strchr("\n", words[i + 1 + strspn(words + i + 1, " \t")]))
            text_put(out, ".");
    }
}

void put_with_name(text *out, const char *form, const char *name)
{
    for (; *form; form++)
        text_add(out, *form == '@' ? name : form, *form == '@' ? strlen(name) : 1);
}

static void put_float(text *out, float value, const char *suffix)
{
    char digits[32];
    for (int precision = 6; precision <= 9; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, (double)value);
        if (strtof(digits, NULL) == value) break;
    }
    if (isfinite(value))
        text_format(out, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix);
    else
        text_put(out, isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY");
}

static void put_typed(text *out, kiln_type type, const void *data, bool as_c)
{
    const int64_t value = type_is_real(type) ? 0 : data_integer(type, data);
    if (type_is_real(type))
        put_float(out, *(const float *)data, as_c ? "f" : "");
    else if (type == KILN_BOOL)
        text_put(out, value ? "true" : "false");
    else if (!type_is_signed(type))
        text_format(out, "%llu%s", (unsigned long long)value, as_c ? "u" : "");
    else if (value == INT64_MIN && as_c)
        text_put(out, "INT64_MIN");
    else
        text_format(out, "%lld", (long long)value);
}

void put_number(text *out, kiln_type type, const void *data)
{
    put_typed(out, type, data, true);
}

static void put_scalar(text *out, kiln_type type, const void *data, bool json)
{
    const bool quoted = json && type_is_real(type) && !isfinite(*(const float *)data);
    text_put(out, quoted ? "\"" : "");
    put_typed(out, type, data, false);
    text_put(out, quoted ? "\"" : "");
}

void put_default(text *out, const kiln_arg *a, bool json)
{
    const kiln_ints *list = a->kind == KILN_KIND_INTS ? a->data : NULL;
    const bool has_items = list || kiln_arg_is_vector(a);
    const kiln_type type = list ? KILN_I32 : (kiln_type)a->type;
    const char *item = list ? (const void *)list->items : a->data;
    text_put(out, has_items ? "[" : "");
    for (int i = 0; i < (list ? list->count : a->lanes); i++, item += names_type_size(type)) {
        text_put(out, i ? ", " : "");
        put_scalar(out, type, item, json);
    }
    text_put(out, has_items ? "]" : "");
}

const kiln_arg *table_value(const kiln_op_table *table, const kiln_variant *variant, size_t value)
{
    return value < table->arg_count ? &table->args[value]
                                    : &variant->scratch[value - table->arg_count];
}

const char *dim_text(arena *pool, const kiln_op_table *table, size_t index)
{
    const kiln_dim *dim = &table->dims[index];
    text out = {.pool = pool};
    text_put(&out, dim->name);
    if (dim->axis) text_format(&out, " = %s.shape[%d]", table->args[dim->value].name, dim->axis);
    text_format(&out, ", from %lld to %lld", (long long)dim->min, (long long)dim->max);
    if (dim->multiple) text_format(&out, " by %lld", (long long)dim->multiple);
    return out.bytes;
}

const char *access_name(unsigned flags)
{
    return !(flags & KILN_ARG_WRITE) ? "read" : flags & KILN_ARG_READ ? "read_write" : "write";
}

void put_source(text *out, const kiln_source *source)
{
    for (size_t i = 0; i < source->piece_count; i++) text_put(out, source->pieces[i]);
}

typedef struct decoder {
    const kiln_op_table *table;
    const kiln_variant *variant;
    const uint8_t *at;
    const dim_list *dims;
    text out;
} decoder;

#define IMMEDIATE_BYTES(op, bytes, operands) [op] = (bytes),

/* In a form, `#` is the immediate, `@` the value that it numbers, and `$` the next operand. One
 * that starts with `$` is put in parentheses, unless it is the whole expression. */
static void decode(decoder *d, bool nested, bool real)
{
    static const int immediate_bytes[KILN_OP_END] = {KILN_OPCODES(IMMEDIATE_BYTES)};
    static const char *const forms[KILN_OP_END] = {[KILN_OP_INDEX] = "i#",
                                                   [KILN_OP_WINDOW_START] = "window[#].start",
                                                   [KILN_OP_WINDOW_COUNT] = "window[#].count",
                                                   [KILN_OP_WINDOW_STEP] = "window[#].step",
                                                   [KILN_OP_SCALAR] = "@",
                                                   [KILN_OP_PRESENT] = "@.present",
                                                   [KILN_OP_RANK] = "@.rank",
                                                   [KILN_OP_COUNT] = "@.count",
                                                   [KILN_OP_OFFSET] = "@.offset",
                                                   [KILN_OP_CONTIGUOUS] = "@.contiguous",
                                                   [KILN_OP_ALIGNMENT] = "@.alignment",
                                                   [KILN_OP_ROW_ALIGNMENT] = "@.row_alignment",
                                                   [KILN_OP_ALIGNED] = "@.aligned",
                                                   [KILN_OP_ITEM] = "@[$]",
                                                   [KILN_OP_SIZE] = "@.shape[$]",
                                                   [KILN_OP_STRIDE] = "@.strides[$]",
                                                   [KILN_OP_INVALID_BEFORE] = "@.invalid.before[$]",
                                                   [KILN_OP_INVALID_AFTER] = "@.invalid.after[$]",
                                                   [KILN_OP_SUM] = "sum(i#, $, $)",
                                                   [KILN_OP_PRODUCT] = "product(i#, $, $)",
                                                   [KILN_OP_SELECT] = "$ ? $ : $",
                                                   [KILN_OP_TO_REAL] = "float($)",
                                                   [KILN_OP_FLOOR] = "floor($)",
                                                   [KILN_OP_ADD] = "$ + $",
                                                   [KILN_OP_SUBTRACT] = "$ - $",
                                                   [KILN_OP_MULTIPLY] = "$ * $",
                                                   [KILN_OP_DIVIDE] = "$ / $",
                                                   [KILN_OP_REMAINDER] = "$ % $",
                                                   [KILN_OP_CEIL_DIVIDE] = "ceil_div($, $)",
                                                   [KILN_OP_MIN] = "min($, $)",
                                                   [KILN_OP_MAX] = "max($, $)",
                                                   [KILN_OP_SHIFT_LEFT] = "$ << $",
                                                   [KILN_OP_EQUAL] = "$ == $",
                                                   [KILN_OP_LESS] = "$ < $",
                                                   [KILN_OP_LESS_EQUAL] = "$ <= $",
                                                   [KILN_OP_REAL_ADD] = "$ + $",
                                                   [KILN_OP_REAL_SUBTRACT] = "$ - $",
                                                   [KILN_OP_REAL_MULTIPLY] = "$ * $",
                                                   [KILN_OP_REAL_DIVIDE] = "$ / $",
                                                   [KILN_OP_REAL_EQUAL] = "$ == $",
                                                   [KILN_OP_REAL_LESS] = "$ < $",
                                                   [KILN_OP_REAL_LESS_EQUAL] = "$ <= $",
                                                   [KILN_OP_BIT_AND] = "$ & $",
                                                   [KILN_OP_BIT_OR] = "$ | $",
                                                   [KILN_OP_BIT_XOR] = "$ ^ $",
                                                   [KILN_OP_SHIFT_RIGHT] = "$ >> $",
                                                   [KILN_OP_LOG2] = "log2($)",
                                                   [KILN_OP_POW] = "pow($, $)",
                                                   [KILN_OP_REAL_LOG2] = "log2($)",
                                                   [KILN_OP_REAL_POW] = "pow($, $)"};
    const kiln_opcode op = *d->at++;
    uint64_t bits = 0;
    for (int i = 0; i < immediate_bytes[op]; i++) bits |= (uint64_t)*d->at++ << 8 * i;
    if (op == KILN_OP_AGAIN) {
        const uint8_t *next = d->at;
        d->at = d->table->code + bits;
        decode(d, nested, real);
        d->at = next;
        return;
    }
    if (op == KILN_OP_DIM) {
        text_put(&d->out, d->dims->items[bits].name);
        return;
    }
    if (op == KILN_OP_DEVICE) {
        text_format(&d->out, "device.%s", names_figures.names[bits]);
        return;
    }
    if (!forms[op]) {
        const int64_t value = op == KILN_OP_BYTE   ? (int8_t)bits
                              : op == KILN_OP_WORD ? (int32_t)bits
                                                   : (int64_t)bits;
        if (real)
            text_format(&d->out, "%.9g", kiln_code_real(value));
        else
            text_format(&d->out, "%lld", (long long)value);
        return;
    }
    const bool infix = *forms[op] == '$';
    text_put(&d->out, nested && infix ? "(" : "");
    for (const char *c = forms[op]; *c; c++) {
        if (*c == '$')
            decode(d, infix,
                   expr_takes_reals(op) || (op == KILN_OP_SELECT && real && c != forms[op]));
        else if (*c == '@')
            text_put(&d->out, table_value(d->table, d->variant, (size_t)bits)->name);
        else if (*c == '#')
            text_format(&d->out, "%d", (int)bits);
        else
            text_add(&d->out, c, 1);
    }
    text_put(&d->out, nested && infix ? ")" : "");
}

static const char *typed_text(arena *pool, const instance *in, const kiln_variant *variant,
                              kiln_code code, bool real)
{
    decoder d = {&in->table, variant, in->table.code + code, in->dim_names, {.pool = pool}};
    const char *label = map_get(&in->labels, &code, sizeof code);
    /* A constant or a single property says more than a name would. */
    const bool is_vector = *d.at == KILN_OP_ITEM && kiln_arg_is_vector(&in->table.args[d.at[1]]);
    if (label && (is_vector || (*d.at > KILN_OP_STRIDE && *d.at != KILN_OP_DIM))) return label;
    decode(&d, false, real);
    return d.out.bytes;
}

const char *code_text(arena *pool, const instance *in, const kiln_variant *variant, kiln_code code)
{
    return typed_text(pool, in, variant, code, false);
}

const char *cost_text(arena *pool, const instance *in, const kiln_variant *variant)
{
    const kiln_code cost = kiln_variant_cost(&in->table, variant);
    return cost ? typed_text(pool, in, variant, cost, true) : NULL;
}

string_list state_names(arena *pool, const kiln_op_table *table)
{
    string_list names = {0};
    for (size_t i = 0; table->variant_count && i < table->variants->scratch_count; i++) {
        const kiln_arg *a = &table->variants->scratch[i];
        if (a->flags & KILN_ARG_STATE) PUSH(pool, names, a->name);
    }
    return names;
}
