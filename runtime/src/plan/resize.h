/* Takes a plan with a range to other sizes and scalars. */
#ifndef KILN_RESIZE_H
#define KILN_RESIZE_H

#include "plan.h"

/* Puts the uniforms on the tape, once values have their memory. Leaves no launch in the plan. */
kiln_status kiln_trace_uniforms(kiln_plan *plan);
/* For arguments that suit a plan: whether the inputs' axes that are no dims have its sizes. */
bool kiln_has_fixed_sizes(const kiln_plan *plan, const void *args);
/* For arguments that suit the plan: picks each step's option, and sets its grids and uniforms. With
 * `all`, also if nothing has changed. Allocates nothing. Gives KILN_ERR_STATE if they are not valid
 * or need a new plan. kiln_rebind must follow. */
kiln_status kiln_resize(kiln_plan *plan, const void *args, bool all);

#endif
