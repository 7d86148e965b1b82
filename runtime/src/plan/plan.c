#include "plan.h"

#include "base/names.h"
#include "device/link.h"
#include "device/memory.h"
#include "table/validate.h"

#include <stdlib.h>

kiln_value *kiln_slot_value(const kiln_launch *launch, unsigned slot)
{
    const unsigned index = launch->command.dispatch->slots[slot].value;
    if (index == KILN_NO_VALUE) return NULL;
    kiln_value *value = launch->scope.values[index]->base;
    return value->count && !(value->arg->flags & KILN_ARG_LOCAL) ? value : NULL;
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
    if (!desc->storage) plan->desc.storage = link->info.storage;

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
    for (kiln_launch *launch = plan->first; launch; launch = launch->next)
        if (launch->command.kernel) backend->release_kernel(launch->command.kernel);
    for (kiln_block *block = plan->blocks; block; block = block->next)
        kiln_memory_release(backend, &block->mem);
    for (kiln_value *value = plan->values.list; value; value = value->next) {
        kiln_binding *binding = kiln_binding_of(value);
        if (binding->retained) kiln_memory_release(backend, &binding->given);
        for (int i = 0; i < KILN_EARLIER_MEMS; i++)
            kiln_memory_release(backend, &binding->earlier[i]);
    }
    kiln_pool_free(&plan->values.pool);
    free(plan);
}
