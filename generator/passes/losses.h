/* Decides what it means that a variant's code is wrong for some of its targets: it loses those,
 * unless one is a precision that was asked for, or none is left. */
#ifndef KILN_PASSES_LOSSES_H
#define KILN_PASSES_LOSSES_H

#include "passes/variant.h"

/* Starts from zero. */
typedef struct losses {
    uint32_t right, wrong; /* Sets of KILN_BIT: precisions in which some target is so. */
    /* For each precision, the first target that is wrong: */
    const finding_list *mistakes[KILN_PRECISION_END];
    const char *targets[KILN_PRECISION_END];
} losses;

void losses_note(losses *lost, arena *pool, instance *in, const built_variant *built,
                 const target *goal);
/* False if it reports errors, and not warnings. */
bool losses_report(const losses *lost, gen *g, const spec *op, const variant_spec *variant);

#endif
