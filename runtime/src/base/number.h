/* Single elements of any type. A number is 64 bits, as in the bytecode: an integer, or for a float
 * or a half the bit pattern of a double. */
#ifndef KILN_NUMBER_H
#define KILN_NUMBER_H

#include "kiln.h"

static inline bool kiln_type_is_real(unsigned type)
{
    return type == KILN_F32 || type == KILN_F16;
}

static inline bool kiln_type_is_normalised(unsigned type)
{
    return type == KILN_UNORM8 || type == KILN_UNORM16;
}

/* As the host sees it, so one of KILN_TYPES. */
static inline unsigned kiln_plain_type(unsigned type)
{
    return type & ~(unsigned)(KILN_UNORM8 ^ KILN_U8);
}

/* How a scalar of this type lies in an args struct. */
static inline unsigned kiln_scalar_type(unsigned type)
{
    return type == KILN_F16 ? KILN_F32 : type;
}

/* In bytes. An unset type counts as f32. */
KILN_API unsigned kiln_type_size(unsigned type);
/* Neither needs an aligned address. */
int64_t kiln_number_load(unsigned type, const void *from);
void kiln_number_store(unsigned type, void *to, int64_t number);
/* Between reals and integers. A real that no integer holds gives zero. */
int64_t kiln_number_convert(int64_t number, unsigned from, unsigned to);
/* Refuses a number that the type `to` would change. A real type may round it, but not to
 * infinity. */
kiln_status kiln_number_check(int64_t number, unsigned from, unsigned to);

#endif
