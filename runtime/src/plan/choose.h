/* Picks the variant of an op, and of each of a pipeline's nodes. */
#ifndef KILN_CHOOSE_H
#define KILN_CHOOSE_H

#include "plan.h"

/* Enters the first variant that fits, and lists its dispatches with their programs. A `survey`
 * compiles nothing, and supposes that the caller's tensors have any padding that is asked for. */
kiln_status kiln_choose(kiln_plan *plan, bool survey);
/* What a rule asks for. *axis counts from the first, and is -1 if the rule does not apply. */
kiln_status kiln_padding_wanted(const kiln_scope *scope, const kiln_padding_rule *rule, int *axis,
                                int64_t *before, int64_t *after);

#endif
