/* Numbers written in a spec: defaults, and the contents of owned objects. */
#include "spec/spec.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

static bool add_real(sources *all, const node *value, kiln_type type, text *out)
{
    double real = 0;
    if (!node_as_real(value, &real))
        return fault(all, value->at, "expected a number with no quotes, such as 0.5, 1e-3 or .inf");
    const double beyond =
        type == KILN_F16 ? BEYOND_HALVES : (double)FLT_MAX * (1 + (double)FLT_EPSILON / 4);
    if (isfinite(real) && fabs(real) >= beyond)
        return fault(all, value->at, "%s does not fit a %s", value->value.text,
                     type == KILN_F16 ? "half" : "float");
    const float narrow = (float)real;
    text_add(out, &narrow, sizeof narrow);
    return true;
}

static bool as_huge(const node *value, int64_t *out)
{
    if (value->kind != NODE_SCALAR || *value->value.text < '0' || *value->value.text > '9')
        return false;
    char *end = NULL;
    errno = 0;
    *out = (int64_t)strtoull(value->value.text, &end, strpbrk(value->value.text, "xX") ? 16 : 10);
    return !*end && !errno;
}

/* Appends one number in the host's form of `type`. */
static bool add_number(sources *all, const node *value, kiln_type type, text *out)
{
    if (type_is_real(type)) return add_real(all, value, type, out);
    const int size = names_type_size(type);
    const bool is_signed = type_is_signed(type);
    const int bits = type == KILN_BOOL ? 1 : 8 * size - is_signed;
    int64_t n = 0;
    bool truth = false;
    if (type == KILN_BOOL && node_as_boolean(value, &truth)) {
        n = truth;
    } else if (type != KILN_U64 || !as_huge(value, &n)) {
        if (!node_as_integer(value, &n))
            return fault(all, value->at, "expected %s",
                         type == KILN_BOOL ? "true or false" : "a whole number of at most 64 bits");
        if ((n < 0 && !is_signed) || (bits < 63 && (n < 0 ? ~n : n) >> bits))
            return fault(all, value->at, "%s does not fit the type %s", value->value.text,
                         names_types.names[type]);
    }
    const uint8_t byte = (uint8_t)n;
    const uint16_t two = (uint16_t)n;
    const uint32_t four = (uint32_t)n;
    const void *forms[] = {[1] = &byte, [2] = &two, [4] = &four, [8] = &n};
    text_add(out, forms[size], (size_t)size);
    return true;
}

int64_t data_integer(kiln_type type, const void *data)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } n = {0};
    const int size = names_type_size(type);
    memcpy(&n, data, (size_t)size);
    const uint64_t bits = size == 1 ? n.u8 : size == 2 ? n.u16 : size == 4 ? n.u32 : n.u64;
    const uint64_t sign = type_is_signed(type) ? UINT64_C(1) << (8 * size - 1) : 0;
    return (int64_t)((bits ^ sign) - sign);
}

static bool add_nested(sources *all, const node *value, int axis, const arg *a, text *out)
{
    if (axis == a->data_rank) return add_number(all, value, (kiln_type)a->types[0], out);
    if (value->kind != NODE_LIST || (int64_t)value->count != a->data_shape[axis])
        return fault(all, value->at, "expected a list of %lld items, like the first at this depth",
                     (long long)a->data_shape[axis]);
    for (size_t i = 0; i < value->count; i++)
        if (!add_nested(all, value->items[i], axis + 1, a, out)) return false;
    return true;
}

static bool load_ints(sources *all, const node *value, arg *out)
{
    if (node_count(value) > KILN_MAX_INTS)
        return fault(all, value->at, "a list has at most %d items", KILN_MAX_INTS);
    text items = {.pool = all->pool};
    for (size_t i = 0; i < node_count(value); i++)
        if (!add_number(all, node_item(value, i), KILN_I32, &items)) return false;
    kiln_ints *list = NEW(all->pool, kiln_ints, 1);
    list->count = (int)node_count(value);
    memcpy(list->items, text_string(&items), items.size);
    out->data = list;
    return true;
}

bool spec_load_data(sources *all, const node *value, arg *out)
{
    if (out->kind == KILN_KIND_INTS) return load_ints(all, value, out);
    out->data_type = type_is_real(out->types[0]) ? KILN_F32 : (kiln_type)out->types[0];
    out->data_rank = 0;
    for (const node *row = value; out->kind != KILN_KIND_SCALAR && row->kind == NODE_LIST;
         row = row->items[0]) {
        if (!row->count) return fault(all, row->at, "'data' must not be empty");
        if (out->data_rank == KILN_MAX_RANK)
            return fault(all, row->at, "'data' has more than %d axes", KILN_MAX_RANK);
        out->data_shape[out->data_rank++] = (int64_t)row->count;
    }
    if (arg_is_vector(out)) {
        if (value->kind != NODE_LIST || value->count != out->lanes)
            return fault(all, value->at, "expected a list of %d numbers", out->lanes);
        out->data_shape[out->data_rank++] = out->lanes;
    }
    text bytes = {.pool = all->pool};
    if (!add_nested(all, value, 0, out, &bytes)) return false;
    out->data = bytes.bytes;
    out->data_size = bytes.size;
    return true;
}

void spec_check_halves(sources *all, const node *data, const arg *a)
{
    float largest = 0;
    for (size_t at = 0; a->types[0] == TYPE_FLT && at < a->data_size; at += sizeof(float)) {
        float value;
        memcpy(&value, (const char *)a->data + at, sizeof value);
        if (isfinite(value) && fabsf(value) > fabsf(largest)) largest = value;
    }
    const bool vanishes = largest != 0 && fabsf(largest) <= 0x1p-25f;
    if (vanishes || fabsf(largest) >= BEYOND_HALVES)
        warning(all, data->at, "%g is %s in mixed and f16; give '%s' the type 'of: float'",
                (double)largest, vanishes ? "zero" : "infinite", a->name);
}
