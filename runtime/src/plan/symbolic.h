/* Runs bytecode on a tape's cells, as table/evaluate.c does on numbers. What cannot be followed,
 * such as the count of a loop, is pinned. */
#ifndef KILN_SYMBOLIC_H
#define KILN_SYMBOLIC_H

#include "operand.h"

/* `grid` has the ends of the scope's window, or is NULL. */
kiln_ref kiln_follow(kiln_tape *tape, const kiln_scope *scope, kiln_code code, int axis,
                     const kiln_ref *grid);
/* What an opcode from KILN_OP_COUNT to KILN_OP_ALIGNED gives, for a value that is traced. */
kiln_ref kiln_follow_property(kiln_tape *tape, kiln_opcode op, const kiln_value *value);

#endif
