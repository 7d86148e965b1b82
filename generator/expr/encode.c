/* Writes expression trees as the runtime's bytecode. */
#include "expr/expr.h"

#define IMMEDIATE_BYTES(op, bytes, operands) [op] = (bytes),

static void add_opcode(text *code, kiln_opcode op, int64_t immediate)
{
    static const int immediate_bytes[KILN_OP_END] = {KILN_OPCODES(IMMEDIATE_BYTES)};
    uint8_t bytes[9] = {(uint8_t)op};
    for (int i = 0; i < immediate_bytes[op]; i++)
        bytes[1 + i] = (uint8_t)((uint64_t)immediate >> 8 * i);
    text_add(code, bytes, 1 + (size_t)immediate_bytes[op]);
}

/* Gives where the expression first stands. A repeat that is longer than a reference becomes one. */
static kiln_code encode(text *code, map *seen, const expr *e)
{
    enum { SHORT = 2 };
    kiln_code *first = map_get(seen, &e->hash, sizeof e->hash);
    if (first && e->weight > SHORT) {
        add_opcode(code, KILN_OP_AGAIN, *first);
        return *first;
    }
    if (!first) {
        first = NEW(seen->pool, kiln_code, 1);
        *first = (kiln_code)code->size;
        map_put(seen, &e->hash, sizeof e->hash, first);
    }
    kiln_opcode op = e->op;
    if (op == KILN_OP_LONG && e->value >= INT32_MIN && e->value <= INT32_MAX)
        op = e->value >= INT8_MIN && e->value <= INT8_MAX ? KILN_OP_BYTE : KILN_OP_WORD;
    add_opcode(code, op, e->value);
    for (int i = 0; i < 3 && e->operands[i]; i++) encode(code, seen, e->operands[i]);
    return *first;
}

kiln_code expr_encode(text *code, map *seen, const expr *e)
{
    if (!e) return 0;
    if (!code->size) text_add(code, "", 1); /* So that no expression starts at zero. */
    const kiln_code *first = map_get(seen, &e->hash, sizeof e->hash);
    return first ? *first : encode(code, seen, e);
}

void expr_mark_reads(const expr *e, bool *reads)
{
    if (!e) return;
    if (expr_reads_value(e)) reads[e->value] = true;
    for (int i = 0; i < 3; i++) expr_mark_reads(e->operands[i], reads);
}
