/* Runs the bytecode of kiln_code.h. */
#ifndef KILN_EVALUATE_H
#define KILN_EVALUATE_H

#include "value.h"

/* `axis` is loop index 0. Allocates nothing. */
kiln_status kiln_evaluate(const kiln_scope *scope, kiln_code code, int axis, int64_t *out);
/* The same, but leaves the error message alone. Returns what went wrong, or NULL. */
const char *kiln_try_evaluate(const kiln_scope *scope, kiln_code code, int axis, int64_t *out);
/* The largest power of two, up to KILN_MAX_ALIGNMENT, in a value's byte offset. */
int64_t kiln_value_alignment(const kiln_value *value);
/* The part of KILN_OP_ALIGNED that no size or offset decides. */
bool kiln_may_be_aligned(const kiln_value *value);

/* ---- The machine's parts, for code that walks bytecode in another way ---- */

typedef struct kiln_instruction {
    kiln_opcode op;
    unsigned operands;
    uint64_t immediate;
} kiln_instruction;

/* Moves *next to its first operand. */
kiln_instruction kiln_decode(const uint8_t **next);
/* The end of the expression that starts there. */
const uint8_t *kiln_skip(const uint8_t *code);
/* The runtime's one copy of kiln_code_apply. */
bool kiln_apply(kiln_opcode op, int64_t a, int64_t b, int64_t *out);
/* An opcode that reads value `index`, with its operand. Returns as kiln_try_evaluate. */
const char *kiln_try_read(const kiln_scope *scope, kiln_opcode op, unsigned index, int64_t at,
                          int64_t *out);

#endif
