/* What does not change between runs: owned data, weights, const inputs, and all that dispatches
 * compute from those alone. Each has a key that stands for its contents, so that a new plan takes
 * over what the last one had made. */
#ifndef KILN_CONSTANTS_H
#define KILN_CONSTANTS_H

#include "plan.h"

/* Finds the weights among the arguments, and refuses a file that is not the tables' own. */
kiln_status kiln_take_weights(kiln_plan *plan, const kiln_plan *old);
/* Marks the dispatches that run once and those of them that are due, and the lifetime of each
 * value. Gives constants their memory, and fills those that no dispatch computes. Sets *pending if
 * it enqueued a copy. */
kiln_status kiln_make_constants(kiln_plan *plan, kiln_plan *old, bool *pending);

#endif
