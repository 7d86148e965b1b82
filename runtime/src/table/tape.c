#include "tape.h"

#include "base/error.h"
#include "base/hash.h"
#include "evaluate.h"

#include <stdlib.h>

/* The opcodes of cells that are never computed. */
enum { CONSTANT = KILN_OP_LONG, INPUT = KILN_OP_DIM };

static void compute(const kiln_cell *cells, kiln_cell *cell)
{
    const kiln_cell *a = &cells[cell->operands[0]], *b = &cells[cell->operands[1]];
    if (cell->op == KILN_OP_SELECT) {
        const kiln_cell *taken = a->fault ? a : a->value ? b : &cells[cell->operands[2]];
        cell->value = taken->value;
        cell->fault = taken->fault;
        return;
    }
    cell->fault = a->fault || b->fault || !kiln_apply(cell->op, a->value, b->value, &cell->value);
    if (cell->fault) cell->value = 0;
}

/* A constant's operands hold its bits, so that those and the opcode tell any cell from the rest. */
static kiln_ref *place_of(const kiln_tape *tape, const kiln_cell *cell)
{
    for (uint64_t at = kiln_hash_bytes(cell->op, cell->operands, sizeof cell->operands);; at++) {
        kiln_ref *place = &tape->index[at & (2 * tape->capacity - 1)];
        if (!*place) return place;
        const kiln_cell *other = &tape->cells[*place];
        if (other->op == cell->op &&
            !memcmp(other->operands, cell->operands, sizeof cell->operands))
            return place;
    }
}

static bool grow(kiln_tape *tape)
{
    const uint32_t capacity = tape->capacity ? 2 * tape->capacity : 256;
    kiln_cell *cells = capacity >> 26 ? NULL : realloc(tape->cells, capacity * sizeof *cells);
    if (!cells) return false;
    tape->cells = cells;
    kiln_ref *index = calloc(2 * (size_t)capacity, sizeof *index);
    if (!index) return false;
    free(tape->index);
    tape->index = index;
    tape->capacity = capacity;
    for (kiln_ref ref = 1; ref < tape->count; ref++) *place_of(tape, &cells[ref]) = ref;
    return true;
}

static kiln_ref add(kiln_tape *tape, const kiln_cell *cell)
{
    if (!tape->exhausted && tape->count == tape->capacity) tape->exhausted = !grow(tape);
    if (tape->exhausted) return KILN_REF_FAULT;
    kiln_ref *place = place_of(tape, cell);
    if (!*place) tape->cells[ *place = tape->count++] = *cell;
    return *place;
}

kiln_status kiln_tape_open(kiln_tape *tape, const int64_t *dims, unsigned dim_count)
{
    if (!grow(tape)) return kiln_out_of_memory();
    tape->cells[tape->count++] = (kiln_cell){.op = CONSTANT};
    tape->assumed = kiln_tape_constant(tape, 1);
    (void)add(tape, &(kiln_cell){.fault = true});
    for (unsigned i = 0; i < dim_count; i++) (void)kiln_tape_input(tape, 1U << i, dims[i]);
    return KILN_OK;
}

void kiln_tape_free(kiln_tape *tape)
{
    free(tape->cells);
    free(tape->index);
}

kiln_ref kiln_tape_input(kiln_tape *tape, unsigned kind, int64_t value)
{
    return add(tape, &(kiln_cell){value, {tape->count}, (uint16_t)kind, INPUT, false});
}

kiln_ref kiln_tape_constant(kiln_tape *tape, int64_t value)
{
    const kiln_cell cell = {value, {(uint32_t)value, (uint32_t)(value >> 32)}, .op = CONSTANT};
    return value ? add(tape, &cell) : KILN_REF_ZERO;
}

static kiln_ref record(kiln_tape *tape, kiln_opcode op, kiln_ref a, kiln_ref b, kiln_ref c)
{
    const kiln_cell *cells = tape->cells;
    kiln_cell cell = {
        0, {a, b, c}, cells[a].inputs | cells[b].inputs | cells[c].inputs, (uint8_t)op, false};
    compute(cells, &cell);
    if (cell.inputs) return add(tape, &cell);
    return cell.fault ? KILN_REF_FAULT : kiln_tape_constant(tape, cell.value);
}

kiln_ref kiln_tape_apply(kiln_tape *tape, kiln_opcode op, kiln_ref a, kiln_ref b)
{
    const bool commutes = op == KILN_OP_ADD || op == KILN_OP_MULTIPLY || op == KILN_OP_BIT_OR;
    const kiln_ref first = commutes && a < b ? b : a, second = first == a ? b : a;
    const bool scales = op == KILN_OP_MULTIPLY || op == KILN_OP_DIVIDE || op == KILN_OP_CEIL_DIVIDE;
    if (second == (scales ? KILN_REF_ONE : KILN_REF_ZERO) && (scales || commutes)) return first;
    if (op == KILN_OP_MULTIPLY && second == KILN_REF_ZERO) return second;
    if (op == KILN_OP_EQUAL && a == b && a != KILN_REF_FAULT) return KILN_REF_ONE;
    return record(tape, op, first, second, KILN_REF_ZERO);
}

kiln_ref kiln_tape_with(kiln_tape *tape, kiln_opcode op, kiln_ref a, int64_t b)
{
    return kiln_tape_apply(tape, op, a, kiln_tape_constant(tape, b));
}

kiln_ref kiln_tape_select(kiln_tape *tape, kiln_ref condition, kiln_ref a, kiln_ref b)
{
    if (condition == KILN_REF_FAULT) return condition;
    if (a == b || !kiln_tape_varies(tape, condition)) return condition ? a : b;
    return record(tape, KILN_OP_SELECT, condition, a, b);
}

kiln_ref kiln_tape_both(kiln_tape *tape, kiln_ref a, kiln_ref b)
{
    return b == KILN_REF_ONE ? a : kiln_tape_select(tape, a, b, KILN_REF_ZERO);
}

void kiln_tape_require(kiln_tape *tape, kiln_ref condition)
{
    tape->assumed = kiln_tape_both(tape, tape->assumed, condition);
}

void kiln_tape_require_at_most(kiln_tape *tape, kiln_ref ref, int64_t most)
{
    kiln_tape_require(tape, kiln_tape_with(tape, KILN_OP_LESS_EQUAL, ref, most));
}

int64_t kiln_tape_pin(kiln_tape *tape, kiln_ref ref)
{
    const int64_t value = kiln_tape_value(tape, ref);
    if (!tape->cells[ref].fault)
        kiln_tape_require(tape, kiln_tape_with(tape, KILN_OP_EQUAL, ref, value));
    return value;
}

kiln_ref kiln_tape_take(kiln_tape *tape)
{
    const kiln_ref assumed = tape->assumed;
    tape->assumed = KILN_REF_ONE;
    return assumed;
}

void kiln_tape_set(kiln_tape *tape, kiln_ref input, int64_t value)
{
    kiln_cell *cell = &tape->cells[input];
    if (cell->value != value) tape->changed |= cell->inputs;
    cell->value = value;
}

bool kiln_tape_run(kiln_tape *tape)
{
    const unsigned changed = tape->changed;
    tape->changed = 0;
    for (kiln_cell *cell = tape->cells; changed && cell < tape->cells + tape->count; cell++)
        if (cell->inputs & changed && cell->op != INPUT) compute(tape->cells, cell);
    return changed;
}
