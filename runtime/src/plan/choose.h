/* Picks the variant of an op, and of each of a pipeline's nodes. */
#ifndef KILN_CHOOSE_H
#define KILN_CHOOSE_H

#include "plan.h"

typedef enum kiln_purpose {
    KILN_CHOOSE_PROGRAMS,
    KILN_CHOOSE_ROLES,  /* Compiles nothing. */
    KILN_CHOOSE_PADDING /* And supposes that the caller's tensors have any that is asked for. */
} kiln_purpose;

/* Is shown each variant that fits, and its launches. One that it refuses is only a last resort. */
typedef struct kiln_judge {
    bool (*accepts)(const struct kiln_judge *judge, const kiln_scope *scope, kiln_launch *first);
} kiln_judge;

/* Whether another variant might do better. */
static inline bool kiln_can_go_on(kiln_status status)
{
    return status == KILN_ERR_ARGUMENT || status == KILN_ERR_UNSUPPORTED ||
           status == KILN_ERR_BUILD;
}

/* Enters the first variant that fits, and lists its dispatches. */
kiln_status kiln_choose(kiln_plan *plan, kiln_purpose purpose);
/* The same for one node of the pipeline that the plan has entered, in a scope of its own. */
kiln_status kiln_choose_step(kiln_plan *plan, const kiln_node *node, bool compiling,
                             const kiln_judge *judge, kiln_scope *out);
/* What a rule asks for. *axis counts from the first, and is -1 if the rule does not apply. */
kiln_status kiln_padding_wanted(const kiln_scope *scope, const kiln_padding_rule *rule, int *axis,
                                int64_t *before, int64_t *after);

#endif
