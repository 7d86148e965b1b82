#include "complete.h"

#include "base/error.h"
#include "bind.h"
#include "block.h"
#include "choose.h"
#include "constants.h"
#include "lifetimes.h"
#include "resize.h"
#include "share.h"
#include "stand_in.h"
#include "state.h"
#include "survey.h"

static kiln_status create_kernels(kiln_plan *plan, kiln_launch *old)
{
    plan->all = plan->first;
    for (kiln_launch *launch = plan->first; launch; launch = launch->next) {
        launch->following = launch->next;
        if (old && old->program == launch->program) {
            launch->command.kernel = old->command.kernel;
            old->command.kernel = NULL;
        }
        if (!launch->command.kernel)
            KILN_TRY(kiln_program_kernel(plan->link, launch->program, &launch->command));
        if (old) old = old->following;
        kiln_count_launch(plan, launch);
    }
    return KILN_OK;
}

static kiln_status create_replay(kiln_plan *plan)
{
    const kiln_command **commands =
        kiln_pool_alloc(&plan->values.pool, plan->info.dispatch_count * sizeof *commands);
    if (!commands) return KILN_ERR_MEMORY;
    size_t count = 0;
    for (const kiln_launch *launch = plan->first; launch; launch = launch->next)
        commands[count++] = launch->once ? NULL : &launch->command;
    return plan->link->backend->create_replay(plan->link, commands, count, &plan->replay);
}

kiln_status kiln_plan_choose(kiln_plan *plan, const kiln_plan *old, const kiln_plan *failed)
{
    plan->weights_checked = failed && failed->weights_checked;
    KILN_TRY(kiln_open_range(plan, failed));
    KILN_TRY(kiln_take_weights(plan, old));
    KILN_TRY(kiln_hold_arguments(plan));
    return plan->range ? kiln_survey(plan) : kiln_choose(plan, KILN_CHOOSE_PROGRAMS);
}

/* The survey has left the footprints of other sizes, and an empty argument has nothing to bind. */
static kiln_status ready_arguments(kiln_plan *plan, kiln_plan *old)
{
    kiln_block *blank = kiln_add_block(
        plan, &(kiln_footprint){{KILN_MAX_ALIGNMENT, 1, 1}, .storage = KILN_STORAGE_DENSE});
    if (!blank) return KILN_ERR_MEMORY;
    KILN_TRY(kiln_provide_block(plan, blank, old));
    plan->range->blank = blank->mem;
    for (unsigned i = 0; i < plan->scope.table->arg_count; i++) {
        kiln_value *value = plan->scope.values[i];
        if (!kiln_view_may_change(value)) continue;
        kiln_footprint_of(&value->view, value->lanes, &kiln_home_of(value)->footprint);
        if (!value->count) value->view.mem = blank->mem;
    }
    return KILN_OK;
}

kiln_status kiln_plan_complete(kiln_plan *plan, kiln_plan *old)
{
    plan->info.table = plan->scope.table;
    plan->info.variant = plan->scope.variant;
    kiln_mark_lifetimes(plan);
    KILN_TRY(create_kernels(plan, old ? old->all : NULL));
    KILN_TRY(kiln_make_constants(plan, old));
    KILN_TRY(kiln_bind_state(plan));
    KILN_TRY(kiln_share_memory(plan, old));
    if (plan->range) KILN_TRY(ready_arguments(plan, old));
    KILN_TRY(kiln_make_stand_ins(plan, old));
    for (kiln_launch *launch = plan->first; launch; launch = launch->next)
        if (!launch->once) KILN_TRY(kiln_bind_launch(plan, launch, old));
    if (plan->link->backend->create_replay) KILN_TRY(create_replay(plan));
    if (!plan->range) return KILN_OK;
    KILN_TRY(kiln_trace_uniforms(plan));
    const kiln_status status = kiln_resize(plan, plan->args, true);
    return status == KILN_ERR_STATE
               ? kiln_fail(KILN_ERR_UNSUPPORTED, "the plan for its dims does not serve these sizes")
               : status;
}
