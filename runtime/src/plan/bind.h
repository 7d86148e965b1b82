/* Gives kernels their parameters, and keeps them up to date. */
#ifndef KILN_BIND_H
#define KILN_BIND_H

#include "plan.h"

/* NULL stands for the weights that the op already has. */
static inline bool kiln_weights_changed(const kiln_weights *now, const kiln_weights *before)
{
    return now->data && (now->data != before->data || now->size != before->size);
}

/* Checks and retains the caller's memory, for a new plan. */
kiln_status kiln_hold_arguments(kiln_plan *plan);
/* Puts a number into its lane, or refuses it. */
kiln_status kiln_put_uniform(kiln_launch *launch, const kiln_uniform *uniform, int64_t number,
                             bool fault);
/* Gives the kernel the vectors that this has changed. */
kiln_status kiln_send_vectors(const kiln_plan *plan, kiln_launch *launch);
/* Computes the packed vectors. */
kiln_status kiln_fill_uniforms(kiln_launch *launch);
/* Sets all of a dispatch's parameters in any kernel, from parameter `first` on. */
kiln_status kiln_set_parameters(const kiln_plan *plan, const kiln_launch *launch,
                                kiln_kernel *kernel, unsigned first);
/* Binds a dispatch of a new plan, and notes which parameters each argument fills. */
kiln_status kiln_bind_launch(kiln_plan *plan, kiln_launch *launch, kiln_plan *old);

/* Whether `args` differ from the plan's own in nothing but memory and plain scalars, or what
 * kiln_resize takes. */
bool kiln_plan_suits(const kiln_plan *plan, const void *args);
/* For such arguments: binds what changed, or with `all` everything. Allocates nothing. Gives
 * KILN_ERR_STATE if new memory needs a new plan, as for its alignment. */
kiln_status kiln_rebind(kiln_plan *plan, const void *args, bool all);

#endif
