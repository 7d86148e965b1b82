#include "plan.h"

#include "base/error.h"
#include "bind.h"
#include "choose.h"
#include "constants.h"
#include "run.h"
#include "share.h"
#include "stand_in.h"
#include "table/validate.h"

#include <stdlib.h>

kiln_value *kiln_slot_value(const kiln_launch *launch, unsigned slot)
{
    const unsigned index = launch->dispatch->slots[slot].value;
    if (index == KILN_NO_VALUE) return NULL;
    kiln_value *value = launch->scope.values[index]->base;
    return value->count && !(value->arg->flags & KILN_ARG_LOCAL) ? value : NULL;
}

kiln_status kiln_plan_create(kiln_context *context, const kiln_op_table *table,
                             const kiln_op_desc *desc, const void *args, kiln_plan **out)
{
    kiln_plan *plan = *out = calloc(1, sizeof *plan);
    if (!plan) return kiln_out_of_memory();
    plan->context = context;
    plan->desc = *desc;
    KILN_TRY(kiln_context_check_choice(context, desc));
    if (!desc->device_class) plan->desc.device_class = context->info.device_class;
    if (!desc->precision) plan->desc.precision = context->info.precision;
    if (!desc->storage) plan->desc.storage = context->info.storage;

    void *copy = kiln_pool_alloc(&plan->values.pool, table->args_size);
    if (!copy) return KILN_ERR_MEMORY;
    plan->args = memcpy(copy, args, table->args_size);
    KILN_TRY(kiln_validate_args(&plan->values, table, copy, &plan->scope));
    plan->scope.device = &context->device;
    return KILN_OK;
}

static kiln_status create_kernels(kiln_plan *plan, kiln_launch *old)
{
    for (kiln_launch *launch = plan->first; launch; launch = launch->next) {
        if (old && old->program == launch->program) {
            launch->kernel = old->kernel;
            old->kernel = NULL;
        }
        if (!launch->kernel)
            KILN_TRY(
                kiln_program_kernel(launch->program, launch->dispatch->source, &launch->kernel));
        if (old) old = old->next;
        plan->info.dispatch_count++;
        if (!launch->once && !kiln_launch_is_empty(launch)) plan->closing = launch;
    }
    return KILN_OK;
}

kiln_status kiln_plan_complete(kiln_plan *plan, kiln_plan *old)
{
    KILN_TRY(kiln_take_weights(plan, old));
    KILN_TRY(kiln_hold_arguments(plan));
    KILN_TRY(kiln_choose(plan, false));
    plan->info.table = plan->scope.table;
    plan->info.variant = plan->scope.variant;

    bool pending = false;
    KILN_TRY(kiln_make_constants(plan, old, &pending));
    KILN_TRY(kiln_share_memory(plan, old));
    KILN_TRY(kiln_make_stand_ins(plan, old));
    KILN_TRY(create_kernels(plan, old ? old->first : NULL));
    for (kiln_launch *launch = plan->first; launch; launch = launch->next) {

        KILN_TRY(kiln_bind_launch(plan, launch, old));
        if (!launch->due || kiln_launch_is_empty(launch)) continue;
        KILN_TRY(kiln_enqueue(plan->context, launch, 0, NULL, NULL));
        pending = true;
    }
    if (pending) KILN_TRY(kiln_context_finish(plan->context));
    for (kiln_block *block = plan->blocks; block; block = block->next)
        if (block->temporary) kiln_memory_release(&block->mem);
    return KILN_OK;
}

void kiln_plan_destroy(kiln_plan *plan)
{
    if (!plan) return;
    for (kiln_launch *launch = plan->first; launch; launch = launch->next)
        if (launch->kernel) (void)clReleaseKernel(launch->kernel);
    for (kiln_block *block = plan->blocks; block; block = block->next)
        kiln_memory_release(&block->mem);
    for (kiln_value *value = plan->values.list; value; value = value->next) {
        if (value->retained) kiln_memory_release(&value->given);
        for (int i = 0; i < KILN_EARLIER_MEMS; i++) kiln_memory_release(&value->earlier[i]);
    }
    kiln_pool_free(&plan->values.pool);
    free(plan);
}
