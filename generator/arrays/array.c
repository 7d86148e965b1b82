#include "arrays/array.h"

#include "base/names.h"
#include "base/report.h"
#include "kiln.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const element_type element_types[ARRAY_TYPE_END] = {
    [KILN_F16] = {'f', 2}, [KILN_F32] = {'f', 4}, [ARRAY_F64] = {'f', 8}, [KILN_BOOL] = {'b', 1},
    [KILN_I8] = {'i', 1},  [KILN_I16] = {'i', 2}, [KILN_I32] = {'i', 4},  [KILN_I64] = {'i', 8},
    [KILN_U8] = {'u', 1},  [KILN_U16] = {'u', 2}, [KILN_U32] = {'u', 4},  [KILN_U64] = {'u', 8},
};

/* A double alone cannot hold every 64-bit integer. */
typedef struct number {
    double real;
    bool whole;
    uint64_t magnitude; /* If it is whole. */
} number;

static number from_real(double real)
{
    const bool whole = fabs(real) < 0x1p64 && real == trunc(real);
    return (number){real, whole, whole ? (uint64_t)fabs(real) : 0};
}

static number from_unsigned(uint64_t value)
{
    return (number){(double)value, true, value};
}

static number from_signed(int64_t value)
{
    return (number){(double)value, true, value < 0 ? 0 - (uint64_t)value : (uint64_t)value};
}

static number load(const array *a, size_t i)
{
    switch (a->type) {
    case KILN_F16: return from_real(kiln_half_to_float(((const uint16_t *)a->data)[i]));
    case KILN_F32: return from_real(((const float *)a->data)[i]);
    case ARRAY_F64: return from_real(((const double *)a->data)[i]);
    case KILN_I8: return from_signed(((const int8_t *)a->data)[i]);
    case KILN_I16: return from_signed(((const int16_t *)a->data)[i]);
    case KILN_I32: return from_signed(((const int32_t *)a->data)[i]);
    case KILN_I64: return from_signed(((const int64_t *)a->data)[i]);
    case KILN_U8: return from_unsigned(((const uint8_t *)a->data)[i]);
    case KILN_U16: return from_unsigned(((const uint16_t *)a->data)[i]);
    case KILN_U32: return from_unsigned(((const uint32_t *)a->data)[i]);
    case KILN_U64: return from_unsigned(((const uint64_t *)a->data)[i]);
    default: return from_unsigned(((const uint8_t *)a->data)[i] != 0);
    }
}

static uint64_t largest(int type)
{
    const element_type t = element_types[type];
    return t.kind == 'b' ? 1 : UINT64_MAX >> (64 - 8 * t.size + (t.kind == 'i'));
}

static bool fits(number n, int type)
{
    const char kind = element_types[type].kind;
    /* A float may round, but not to infinity. */
    if (type == KILN_F16) return !isfinite(n.real) || fabsf((float)n.real) < BEYOND_HALVES;
    if (kind == 'f') return !isfinite(n.real) || type == ARRAY_F64 || isfinite((float)n.real);
    if (!n.whole) return false;
    if (n.real >= 0) return n.magnitude <= largest(type);
    return kind == 'i' && n.magnitude - 1 <= largest(type);
}

static void store(array *a, size_t i, number n)
{
    const uint64_t bits = n.real < 0 ? 0 - n.magnitude : n.magnitude;
    switch (a->type) {
    case KILN_F16: ((uint16_t *)a->data)[i] = kiln_half_from_float((float)n.real); break;
    case KILN_F32: ((float *)a->data)[i] = (float)n.real; break;
    case ARRAY_F64: ((double *)a->data)[i] = n.real; break;
    case KILN_I16:
    case KILN_U16: ((uint16_t *)a->data)[i] = (uint16_t)bits; break;
    case KILN_I32:
    case KILN_U32: ((uint32_t *)a->data)[i] = (uint32_t)bits; break;
    case KILN_I64:
    case KILN_U64: ((uint64_t *)a->data)[i] = bits; break;
    default: ((uint8_t *)a->data)[i] = (uint8_t)bits; break;
    }
}

size_t array_size(int type, const array_shape *shape)
{
    size_t size = element_types[type].size;
    for (int i = 0; i < shape->rank; i++) {
        const uint64_t length = (uint64_t)shape->sizes[i];
        if (length == 0) return 0;
        size = length > PTRDIFF_MAX / size ? SIZE_MAX : size * (size_t)length;
    }
    return size;
}

bool array_alloc(array *out, int type, const array_shape *shape, const char *name)
{
    const size_t size = array_size(type, shape);
    *out = (array){.type = type, .shape = *shape, .count = size / element_types[type].size};
    if (size != SIZE_MAX) out->data = calloc(size ? size : 1, 1);
    return out->data || REPORT_FAILURE("%s: too large for this machine's memory", name);
}

void array_free(array *a)
{
    free(a->data);
    a->data = NULL;
}

double array_get(const array *a, size_t index)
{
    return load(a, index).real;
}

void array_set(array *a, size_t index, double value)
{
    store(a, index, from_real(value));
}

static bool parse_number(const char *text, size_t length, number *out)
{
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        *out = from_signed(*text == 't');
        return true;
    }
    char *end;
    errno = 0;
    *out = text[strspn(text, " ")] == '-' ? from_signed(strtoll(text, &end, 10))
                                          : from_unsigned(strtoull(text, &end, 10));
    if (errno || end != text + length) {
        const bool past_64_bits = errno && end == text + length;
        errno = 0;
        const double real = strtod(text, &end);
        /* What passes a double is still finite, and fits no type. */
        *out = from_real(errno && isinf(real) ? copysign(DBL_MAX, real) : real);
        out->whole &= !past_64_bits;
    }
    return length && end == text + length;
}

bool array_parse(array *a, size_t index, const char *text, size_t length, const char *name)
{
    number n;
    if (!parse_number(text, length, &n))
        return REPORT_FAILURE("%s: '%.*s' is not a number", name, (int)length, text);
    if (!fits(n, a->type))
        return REPORT_FAILURE("%s: %.*s does not fit the type %s", name, (int)length, text,
                              names_types.names[a->type]);
    store(a, index, n);
    return true;
}

bool array_convert(array *a, int type, const char *name)
{
    if (a->type == type && type != KILN_BOOL) return true;
    const bool scaled = a->normalized && element_types[type].kind == 'f';
    const double range = !scaled ? 1 : a->white ? a->white : (double)largest(a->type);
    array converted;
    if (!array_alloc(&converted, type, &a->shape, name)) return false;
    for (size_t i = 0; i < a->count; i++) {
        number n = load(a, i);
        n.real /= range;
        if (!fits(n, type)) {
            array_free(&converted);
            return REPORT_FAILURE("%s: element %zu is %.17g, which does not fit the type %s%s",
                                  name, i, n.real, names_types.names[type],
                                  type == KILN_F16 ? "; declare the input float, as `kiln import "
                                                     "--f32` does, or use --precision f32"
                                                   : "");
        }
        store(&converted, i, n);
    }
    array_free(a);
    *a = converted;
    return true;
}
