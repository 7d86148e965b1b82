#include "plan.h"

#include "base/names.h"
#include "device/link.h"
#include "device/memory.h"
#include "table/validate.h"
#include "table/view.h"

#include <stdlib.h>

kiln_value *kiln_slot_base(const kiln_launch *launch, unsigned slot)
{
    const unsigned index = launch->command.dispatch->slots[slot].value;
    return index == KILN_NO_VALUE ? NULL : launch->scope.values[index]->base;
}

kiln_value *kiln_slot_value(const kiln_launch *launch, unsigned slot)
{
    kiln_value *value = kiln_slot_base(launch, slot);
    return value && kiln_takes_memory(value) && !(value->arg->flags & KILN_ARG_LOCAL) ? value
                                                                                      : NULL;
}

void kiln_append_launch(kiln_plan *plan, kiln_launch *launch)
{
    launch->next = NULL;
    launch->previous = plan->last;
    *(plan->last ? &plan->last->next : &plan->first) = launch;
    plan->last = launch;
}

void kiln_drop_launches_after(kiln_plan *plan, kiln_launch *last)
{
    plan->last = last;
    *(last ? &last->next : &plan->first) = NULL;
}

void kiln_count_launch(kiln_plan *plan, kiln_launch *launch)
{
    launch->command.number = (uint32_t)plan->info.dispatch_count++;
    if (!launch->once && !kiln_command_is_empty(&launch->command)) plan->closing = launch;
}

kiln_status kiln_plan_create(kiln_link *link, const kiln_op_table *table, const kiln_op_desc *desc,
                             const void *args, kiln_plan **out)
{
    kiln_plan *plan = *out = calloc(1, sizeof *plan);
    if (!plan) return kiln_out_of_memory();
    plan->link = link;
    plan->desc = *desc;
    plan->values.room = offsetof(kiln_operand, value);
    table = kiln_table_for(table, link->backend->api);
    if (!table)
        return kiln_fail(KILN_ERR_UNSUPPORTED,
                         "it was not generated for the back end %s; add that to --backends, or to "
                         "BACKENDS in CMake",
                         kiln_backend_name(link->backend->api));
    KILN_TRY(kiln_check_choice(link, desc));
    if (!desc->device_class) plan->desc.device_class = link->info.device_class;
    if (!desc->precision) plan->desc.precision = link->info.precision;
    /* An image serves only one size. */
    const bool varying = kiln_dim_count(table) && kiln_storage_is_image(link->info.storage);
    if (!desc->storage) plan->desc.storage = varying ? KILN_STORAGE_DENSE : link->info.storage;

    void *copy = kiln_pool_alloc(&plan->values.pool, table->args_size);
    if (!copy) return KILN_ERR_MEMORY;
    plan->args = memcpy(copy, args, table->args_size);
    KILN_TRY(kiln_validate_args(&plan->values, table, copy, &plan->scope));
    plan->scope.figures = link->device.figures;
    return KILN_OK;
}

void kiln_plan_destroy(kiln_plan *plan)
{
    if (!plan) return;
    const kiln_driver *backend = plan->link->backend;
    if (plan->replay) backend->release_replay(plan->replay);
    for (kiln_launch *launch = plan->all; launch; launch = launch->following)
        if (launch->command.kernel) backend->release_kernel(launch->command.kernel);
    kiln_lock_take(&plan->link->lock);
    for (kiln_block **at = &plan->link->constants; *at;)
        if ((*at)->lender == plan)
            *at = (*at)->next_lent;
        else
            at = &(*at)->next_lent;
    kiln_lock_give(&plan->link->lock);
    for (kiln_block *block = plan->blocks; block; block = block->next)
        kiln_memory_release(backend, &block->mem);
    for (kiln_value *value = plan->values.list; value; value = value->next) {
        kiln_binding *binding = kiln_binding_of(value);
        if (binding->retained) kiln_memory_release(backend, &binding->given);
        for (int i = 0; i < KILN_EARLIER_MEMS; i++)
            kiln_memory_release(backend, &binding->earlier[i]);
    }
    if (plan->range) kiln_tape_free(&plan->range->tape);
    free(plan->range);
    kiln_pool_free(&plan->values.pool);
    free(plan);
}
