/* Writes expression trees as the runtime's bytecode. */
#include "expr/expr.h"

#define IMMEDIATE_BYTES(op, bytes, operands) [op] = (bytes),

static void encode(text *code, const expr *e)
{
    static const int immediate_bytes[KILN_OP_END] = {KILN_OPCODES(IMMEDIATE_BYTES)};
    kiln_opcode op = e->op;
    if (op == KILN_OP_LONG && e->value >= INT32_MIN && e->value <= INT32_MAX)
        op = e->value >= INT8_MIN && e->value <= INT8_MAX ? KILN_OP_BYTE : KILN_OP_WORD;
    uint8_t bytes[9] = {(uint8_t)op};
    for (int i = 0; i < immediate_bytes[op]; i++)
        bytes[1 + i] = (uint8_t)((uint64_t)e->value >> 8 * i);
    text_add(code, bytes, 1 + (size_t)immediate_bytes[op]);
    for (int i = 0; i < 3 && e->operands[i]; i++) encode(code, e->operands[i]);
}

kiln_code expr_encode(text *code, map *seen, const expr *e)
{
    if (!e) return 0;
    kiln_code *start = map_get(seen, &e->hash, sizeof e->hash);
    if (start) return *start;
    if (!code->size) text_add(code, "", 1); /* So that no expression starts at zero. */
    start = NEW(seen->pool, kiln_code, 1);
    *start = (kiln_code)code->size;
    map_put(seen, &e->hash, sizeof e->hash, start);
    encode(code, e);
    return *start;
}

void expr_mark_reads(const expr *e, bool *reads)
{
    if (!e) return;
    if (e->op >= KILN_OP_SCALAR && e->op <= KILN_OP_INVALID_AFTER) reads[e->value] = true;
    for (int i = 0; i < 3; i++) expr_mark_reads(e->operands[i], reads);
}
