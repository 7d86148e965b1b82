#include "complete.h"

#include "base/error.h"
#include "bind.h"
#include "choose.h"
#include "constants.h"
#include "device/memory.h"
#include "share.h"
#include "stand_in.h"

static kiln_status create_kernels(kiln_plan *plan, kiln_launch *old)
{
    for (kiln_launch *launch = plan->first; launch; launch = launch->next) {
        if (old && old->program == launch->program) {
            launch->command.kernel = old->command.kernel;
            old->command.kernel = NULL;
        }
        if (!launch->command.kernel)
            KILN_TRY(kiln_program_kernel(plan->link, launch->program, &launch->command));
        if (old) old = old->next;
        plan->info.dispatch_count++;
        if (!launch->once && !kiln_command_is_empty(&launch->command)) plan->closing = launch;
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

kiln_status kiln_plan_complete(kiln_plan *plan, kiln_plan *old)
{
    KILN_TRY(kiln_take_weights(plan, old));
    KILN_TRY(kiln_hold_arguments(plan));
    KILN_TRY(kiln_choose(plan, false));
    plan->info.table = plan->scope.table;
    plan->info.variant = plan->scope.variant;

    const kiln_driver *backend = plan->link->backend;
    bool pending = false;
    KILN_TRY(kiln_make_constants(plan, old, &pending));
    KILN_TRY(kiln_share_memory(plan, old));
    KILN_TRY(kiln_make_stand_ins(plan, old));
    KILN_TRY(create_kernels(plan, old ? old->first : NULL));
    for (kiln_launch *launch = plan->first; launch; launch = launch->next) {
        KILN_TRY(kiln_bind_launch(plan, launch, old));
        if (!launch->due || kiln_command_is_empty(&launch->command)) continue;
        KILN_TRY(backend->dispatch(plan->link, &launch->command, 0, NULL, NULL));
        pending = true;
    }
    if (pending) KILN_TRY(backend->finish(plan->link));
    for (kiln_block *block = plan->blocks; block; block = block->next)
        if (block->temporary) kiln_memory_release(backend, &block->mem);
    return backend->create_replay ? create_replay(plan) : KILN_OK;
}
