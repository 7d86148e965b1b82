/* What does not change between runs: owned data, weights, const inputs, and all that dispatches
 * compute from those alone. Each has a key that stands for its contents, so that plans share what
 * any of them has made. */
#ifndef KILN_CONSTANTS_H
#define KILN_CONSTANTS_H

#include "plan.h"

/* Finds the weights among the arguments, and refuses a file that is not the tables' own. */
kiln_status kiln_take_weights(kiln_plan *plan, const kiln_plan *old);
/* Makes those that runs read, and binds and runs the launches of prepare. What only those read is
 * made as late as can be, and freed as soon. */
kiln_status kiln_make_constants(kiln_plan *plan, kiln_plan *old);

#endif
