/* Arithmetic on sizes, as polynomials: of the dims, and of such other sizes as do not simplify. */
#ifndef KILN_EXPR_SIZES_H
#define KILN_EXPR_SIZES_H

#include "expr/expr.h"

/* The result in its one form, or NULL to leave the operation as it is. */
const expr *sizes_apply(const scope *in, kiln_opcode op, const expr *a, const expr *b);
/* The largest power of two that surely divides a size. Zero for zero. */
int64_t sizes_power_of_two(const expr *size);

#endif
