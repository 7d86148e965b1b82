/* Of the variants that have a cost, picks the few that a pipeline's step needs. */
#ifndef KILN_PASSES_SHORTLIST_H
#define KILN_PASSES_SHORTLIST_H

#include "passes/gen.h"

typedef struct rival {
    const variant_spec *variant;
    const expr *when, *cost; /* Folded for the step, but for no device. */
    size_t place;            /* How many variants with no cost come before it. */
} rival;
typedef LIST(rival) rival_list;

/* Builds a variant that was picked. False if it turns out not to exist for this target. */
typedef bool rival_builder(void *context, const variant_spec *variant);

/* Picks what is cheapest on each of the class's sample devices, with each of the dims at its ends
 * and at its powers of two. Then it picks enough more that wherever one of the others would have
 * suited, one that was picked does. */
void shortlist(const class_defaults *policy, expr_list dims, rival_list rivals,
               rival_builder *builder, void *context);

#endif
