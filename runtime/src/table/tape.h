/* Arithmetic on numbers that change after prepare, recorded so that it can be done again at once.
 * Each distinct term is kept once, so equal layers of a network cost no more than one. */
#ifndef KILN_TAPE_H
#define KILN_TAPE_H

#include "kiln.h"

/* A cell of a tape. These come first. */
typedef uint32_t kiln_ref;
enum { KILN_REF_ZERO, KILN_REF_ONE, KILN_REF_FAULT, KILN_REF_DIMS };

/* What a cell depends on: a bit for each dim, and then these. */
enum { KILN_ON_SCALARS = 1 << KILN_MAX_DIMS, KILN_ON_LAYOUTS = 2 << KILN_MAX_DIMS };

typedef struct kiln_cell {
    int64_t value; /* Zero after a fault. */
    kiln_ref operands[3];
    uint16_t inputs;
    uint8_t op;
    bool fault;
} kiln_cell;

typedef struct kiln_tape {
    kiln_cell *cells; /* Each comes after its operands. */
    kiln_ref *index;  /* A hash table of twice the capacity. */
    uint32_t count, capacity;
    kiln_ref assumed; /* Holds where all that was required of late does. */
    unsigned changed; /* The inputs that were set since the last run. */
    bool exhausted;   /* It ran out of memory, and gave KILN_REF_FAULT. */
} kiln_tape;

/* Starts a zeroed tape. Call kiln_tape_free either way. */
kiln_status kiln_tape_open(kiln_tape *tape, const int64_t *dims, unsigned dim_count);
void kiln_tape_free(kiln_tape *tape);

/* A new cell has its value at once. Inputs that are added in a row follow each other. */
kiln_ref kiln_tape_input(kiln_tape *tape, unsigned kind, int64_t value);
kiln_ref kiln_tape_constant(kiln_tape *tape, int64_t value);
/* `b` is KILN_REF_ZERO if the opcode has one operand. */
kiln_ref kiln_tape_apply(kiln_tape *tape, kiln_opcode op, kiln_ref a, kiln_ref b);
kiln_ref kiln_tape_with(kiln_tape *tape, kiln_opcode op, kiln_ref a, int64_t b);
/* A fault on the side that is not taken is none. */
kiln_ref kiln_tape_select(kiln_tape *tape, kiln_ref condition, kiln_ref a, kiln_ref b);
kiln_ref kiln_tape_both(kiln_tape *tape, kiln_ref a, kiln_ref b);

void kiln_tape_require(kiln_tape *tape, kiln_ref condition);
void kiln_tape_require_at_most(kiln_tape *tape, kiln_ref ref, int64_t most);
/* Requires that a cell keeps its value, and gives that. */
int64_t kiln_tape_pin(kiln_tape *tape, kiln_ref ref);
/* Gives `assumed`, and starts it anew. */
kiln_ref kiln_tape_take(kiln_tape *tape);

/* These allocate nothing. */
void kiln_tape_set(kiln_tape *tape, kiln_ref input, int64_t value);
/* Computes what depends on the inputs that have changed. Returns whether any has. */
bool kiln_tape_run(kiln_tape *tape);

static inline int64_t kiln_tape_value(const kiln_tape *tape, kiln_ref ref)
{
    return tape->cells[ref].value;
}

static inline bool kiln_tape_varies(const kiln_tape *tape, kiln_ref ref)
{
    return tape->cells[ref].inputs;
}

#endif
