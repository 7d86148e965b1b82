#include "number.h"

#include "names.h"

#define SIZE(constant, name, bytes, scalar) bytes,

typedef union element {
    float f32;
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
} element;

unsigned kiln_type_size(unsigned type)
{
    static const uint8_t sizes[] = {4, KILN_TYPES(SIZE)};
    return sizes[kiln_plain_type(type)];
}

uint16_t kiln_half_from_float(float value)
{
    const element in = {.f32 = value};
    const uint32_t sign = in.u32 >> 16 & 0x8000, magnitude = in.u32 & 0x7fffffff;
    if (magnitude > 0x7f800000) return (uint16_t)(sign | 0x7e00);
    if (magnitude >= 0x47800000) return (uint16_t)(sign | 0x7c00);
    if (magnitude < 0x33000000) return (uint16_t)sign;

    /* A carry out of the mantissa steps the exponent, up to infinity, which is what rounding wants.
     */
    const bool subnormal = magnitude < 0x38800000;
    const uint32_t bits = subnormal ? (magnitude & 0x7fffff) | 0x800000 : magnitude - 0x38000000;
    const uint32_t dropped = subnormal ? 126 - (magnitude >> 23) : 13;
    const uint32_t nudge = (1U << (dropped - 1)) - 1 + (bits >> dropped & 1);
    return (uint16_t)(sign | (bits + nudge) >> dropped);
}

float kiln_half_to_float(uint16_t bits)
{
    const uint32_t magnitude = bits & 0x7fffU;
    element out = {.u32 = (magnitude << 13) + (magnitude >= 0x7c00 ? 0x70000000 : 0x38000000)};
    if (magnitude < 0x400) out.f32 = (float)magnitude * 0x1p-24F;
    out.u32 |= (uint32_t)(bits & 0x8000) << 16;
    return out.f32;
}

int64_t kiln_number_load(unsigned type, const void *from)
{
    element in;
    if (type == KILN_F32)
        memcpy(&in, from, sizeof in.f32); /* The common case needs no call. */
    else
        memcpy(&in, from, kiln_type_size(type));
    switch (type) {
    case KILN_F32: return kiln_code_bits(in.f32);
    case KILN_F16: return kiln_code_bits(kiln_half_to_float(in.u16));
    case KILN_I8: return in.i8;
    case KILN_U8: return in.u8;
    case KILN_I16: return in.i16;
    case KILN_U16: return in.u16;
    case KILN_I32: return in.i32;
    case KILN_U32: return in.u32;
    case KILN_BOOL: return in.u8 != 0;
    default: return in.i64;
    }
}

void kiln_number_store(unsigned type, void *to, int64_t number)
{
    const unsigned size = kiln_type_size(type);
    element out = {.i64 = number};
    if (kiln_type_is_real(type)) {
        out.f32 = (float)kiln_code_real(number);
        if (type == KILN_F16) out.u16 = kiln_half_from_float(out.f32);
    } else if (size == 4) {
        out.u32 = (uint32_t)number;
    } else if (size == 2) {
        out.u16 = (uint16_t)number;
    } else if (size == 1) {
        out.u8 = type == KILN_BOOL ? number != 0 : (uint8_t)number;
    }
    memcpy(to, &out, size);
}

int64_t kiln_number_convert(int64_t number, unsigned from, unsigned to)
{
    if (kiln_type_is_real(from) == kiln_type_is_real(to)) return number;
    if (kiln_type_is_real(to))
        return kiln_code_bits(from == KILN_U64 ? (double)(uint64_t)number : (double)number);
    const double real = kiln_code_real(number);
    if (to == KILN_U64 && real >= 0 && real < 0x1p64) return (int64_t)(uint64_t)real;
    return real >= -0x1p63 && real < 0x1p63 ? (int64_t)real : 0;
}

kiln_status kiln_number_check(int64_t number, unsigned from, unsigned to)
{
    int64_t stored;
    kiln_number_store(to, &stored, kiln_number_convert(number, from, to));
    const int64_t kept = kiln_number_load(to, &stored);
    const double wanted = kiln_code_real(kiln_number_convert(number, from, KILN_F32));
    const double got = kiln_code_real(kiln_number_convert(kept, to, KILN_F32));
    bool fits;
    if (kiln_type_is_real(to))
        fits = got - got == 0 || wanted - wanted != 0;
    else if (kiln_type_is_real(from))
        fits = got == wanted;
    else
        fits = kept == number && (number >= 0 || (from == KILN_U64) == (to == KILN_U64));
    if (fits) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT, "%.17g does not fit the type %s", wanted,
                     kiln_nth_name(kiln_type_names, to));
}
