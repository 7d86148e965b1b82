/* Takes a plan from its arguments to ready dispatches, through each of the other steps. */
#ifndef KILN_COMPLETE_H
#define KILN_COMPLETE_H

#include "plan.h"

/* Chooses, compiles, allocates, binds, and computes constants. It takes what it can use from
 * `old`, which may be NULL, and which is then only good for destroying. */
kiln_status kiln_plan_complete(kiln_plan *plan, kiln_plan *old);

#endif
