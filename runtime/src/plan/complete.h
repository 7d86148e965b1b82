/* Takes a plan from its arguments to ready dispatches, through each of the other steps. */
#ifndef KILN_COMPLETE_H
#define KILN_COMPLETE_H

#include "plan.h"

/* Chooses and compiles. `old` is the op's last plan, or NULL. KILN_ERR_STATE asks for another try
 * with a new plan, and with this one as `failed`. */
kiln_status kiln_plan_choose(kiln_plan *plan, const kiln_plan *old, const kiln_plan *failed);
/* Allocates, computes constants, and binds. It takes what it can use from `old`, which is then only
 * good for destroying. */
kiln_status kiln_plan_complete(kiln_plan *plan, kiln_plan *old);

#endif
