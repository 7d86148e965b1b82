#include "constants.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "bind.h"
#include "block.h"
#include "checksum.h"
#include "device/transfer.h"
#include "table/view.h"

static kiln_status check_weights(kiln_plan *plan)
{
    const kiln_op_table *table = plan->scope.table;
    const kiln_weights weights = plan->weights;
    if (plan->weights_checked) return KILN_OK;
    if (!weights.data) return kiln_fail(KILN_ERR_ARGUMENT, "weights: its data is NULL");
    if (weights.size != table->weights_size)
        return kiln_fail(KILN_ERR_ARGUMENT,
                         "weights: has %zu bytes, but the tables are for a file of %llu",
                         weights.size, (unsigned long long)table->weights_size);
    if (kiln_checksum(plan->link, table->version, weights) != table->weights_hash)
        return kiln_fail(KILN_ERR_ARGUMENT,
                         "weights: the checksum differs; this is not the file of these tables");
    plan->weights_checked = true;
    return KILN_OK;
}

kiln_status kiln_take_weights(kiln_plan *plan, const kiln_plan *old)
{
    const kiln_op_table *table = plan->scope.table;
    for (unsigned i = 0; i < table->arg_count; i++) {
        if (table->args[i].kind != KILN_KIND_WEIGHTS) continue;
        memcpy(&plan->weights, (const char *)plan->args + table->args[i].offset,
               sizeof plan->weights);
        if (!old || kiln_weights_changed(&plan->weights, &old->weights)) return check_weights(plan);
    }
    return KILN_OK;
}

/* Runs read a snapshot of a const input. It leaves out what lies before the view, and keeps the
 * alignment that the variant was chosen for. */
static void plan_snapshot(kiln_value *value)
{
    kiln_home *home = kiln_home_of(value);
    const int64_t start = kiln_view_span(&value->view, true).low & -KILN_MAX_ALIGNMENT;
    home->copied_from = (size_t)start * value->lanes * kiln_type_size(value->view.type);
    value->view.offset -= start;
    kiln_footprint_of(&value->view, value->lanes, &home->footprint);
}

static void key_sources(kiln_plan *plan)
{
    for (kiln_value *value = plan->values.list; value; value = value->next) {
        kiln_lifetime *lifetime = kiln_lifetime_of(value);
        if (!lifetime->constant) continue;
        const kiln_tensor *view = &value->view;
        const kiln_arg *arg = value->arg;
        /* The caller may have changed a const input since another op read it. */
        const bool own = value->external || lifetime->changes;
        const uint64_t origin[] = {own ? (uintptr_t)plan->state : 0,
                                   (uintptr_t)kiln_binding_of(value)->given,
                                   (uintptr_t)arg->data,
                                   arg->flags & KILN_ARG_WEIGHT ? plan->scope.table->weights_hash
                                                                : 0,
                                   arg->weight_offset,
                                   arg->data_type,
                                   (uint64_t)view->rank};
        lifetime->key =
            kiln_hash_bytes(kiln_hash_bytes(0, origin, sizeof origin), view->shape,
                            offsetof(kiln_tensor, invalid) - offsetof(kiln_tensor, shape));
        if (value->external && lifetime->in_run) plan_snapshot(value);
    }
}

static kiln_status key_results(kiln_launch *launch)
{
    const unsigned count = launch->command.dispatch->slot_count;
    KILN_TRY(kiln_fill_uniforms(launch));
    uint64_t key =
        kiln_hash_bytes(launch->program->key, launch->command.items, sizeof launch->command.items);
    key = kiln_hash_bytes(key, launch->parameters, count * sizeof *launch->parameters);
    for (unsigned i = 0; i < count; i++) {
        const kiln_value *value = kiln_slot_value(launch, i);
        if (value) key = kiln_hash_bytes(key, &kiln_lifetime_of(value)->key, sizeof key);
    }
    for (unsigned i = 0; i < count; i++) {
        kiln_value *value = kiln_slot_value(launch, i);
        if (value && kiln_slot_is_written(launch, i))
            kiln_lifetime_of(value)->key = kiln_hash_bytes(key, &i, sizeof i);
    }
    return KILN_OK;
}

/* A const input that only dispatches of prepare read is used where it is. */
static kiln_status need(kiln_plan *plan, const kiln_value *value)
{
    const kiln_lifetime *lifetime = kiln_lifetime_of(value);
    kiln_home *home = kiln_home_of(value);
    if (home->block || (value->external && !lifetime->in_run)) return KILN_OK;
    kiln_block *block = home->block = kiln_add_block(plan, &home->footprint);
    if (!block) return KILN_ERR_MEMORY;
    block->key = lifetime->key;
    block->temporary = !lifetime->in_run;
    return kiln_borrow_block(plan, block);
}

static kiln_block *block_in(const kiln_launch *launch, unsigned slot)
{
    const kiln_value *value = kiln_slot_value(launch, slot);
    return value ? kiln_home_of(value)->block : NULL;
}

/* Sets `due`: whether it writes a constant that is wanted, and that no plan has by now. */
static kiln_status check_due(kiln_plan *plan, kiln_launch *launch)
{
    launch->due = false;
    for (unsigned i = 0; launch->once && i < launch->command.dispatch->slot_count; i++) {
        kiln_block *block = block_in(launch, i);
        if (!block || !kiln_slot_is_written(launch, i) || block->lender) continue;
        KILN_TRY(kiln_borrow_block(plan, block));
        launch->due |= !block->lender;
    }
    return KILN_OK;
}

static kiln_status find_due(kiln_plan *plan)
{
    for (kiln_value *value = plan->values.list; value; value = value->next)
        if (kiln_lifetime_of(value)->in_run && kiln_lifetime_of(value)->constant)
            KILN_TRY(need(plan, value));
    for (kiln_launch *launch = plan->last; launch; launch = launch->previous) {
        KILN_TRY(check_due(plan, launch));
        for (unsigned i = 0; launch->due && i < launch->command.dispatch->slot_count; i++) {
            if (kiln_slot_value(launch, i)) KILN_TRY(need(plan, kiln_slot_value(launch, i)));
            kiln_block *block = block_in(launch, i);
            if (block && !block->last_user) block->last_user = launch;
            if (block && !block->last_writer && kiln_slot_is_written(launch, i))
                block->last_writer = launch;
        }
    }
    return KILN_OK;
}

static kiln_status fill(kiln_plan *plan, kiln_value *value)
{
    const kiln_binding *binding = kiln_binding_of(value);
    kiln_home *home = kiln_home_of(value);
    const kiln_arg *arg = value->arg;
    cl_mem *mem = &home->block->mem;
    const kiln_link *link = plan->link;
    KILN_TRY(kiln_create_block(plan, value));
    if (value->external) {
        plan->pending = true;
        return link->backend->copy_memory(link, &home->footprint, binding->given, home->copied_from,
                                          *mem, 0);
    }
    if (!kiln_is_stored(arg)) return KILN_OK;
    value->view.mem = *mem;
    const void *data = arg->data;
    if (arg->flags & KILN_ARG_WEIGHT) data = (const char *)plan->weights.data + arg->weight_offset;
    return kiln_transfer(link, &value->view, value->lanes, (void *)data,
                         arg->data_type ? arg->data_type : value->view.type, true);
}

/* Gives a constant its memory, and its contents unless a dispatch computes those. */
static kiln_status supply(kiln_plan *plan, kiln_value *value)
{
    kiln_block *block = value ? kiln_home_of(value)->block : NULL;
    if (!block) return KILN_OK;
    if (!block->lender) KILN_TRY(kiln_borrow_block(plan, block));
    if (!block->mem && !block->lender) {
        if (value->arg->flags & KILN_ARG_WEIGHT) KILN_TRY(check_weights(plan));
        KILN_TRY(kiln_error_in(fill(plan, value), value->arg->name));
        if (!block->last_writer) kiln_lend_block(plan, block);
    }
    value->view.mem = block->mem;
    return KILN_OK;
}

/* Lends what the launch has finished, and frees what it was the last to read. */
static kiln_status tidy_after(kiln_plan *plan, const kiln_launch *launch)
{
    for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++) {
        kiln_block *block = block_in(launch, i);
        if (!block || !block->mem) continue;
        if (block->last_writer == launch && !block->lender) kiln_lend_block(plan, block);
        if (block->last_user == launch && block->temporary && block != plan->spare)
            KILN_TRY(kiln_retire_block(plan, block));
    }
    return KILN_OK;
}

/* An earlier launch may have made the same results by now. */
static kiln_status compute(kiln_plan *plan, kiln_launch *launch, kiln_plan *old)
{
    if (launch->due) KILN_TRY(check_due(plan, launch));
    for (unsigned i = 0; launch->due && i < launch->command.dispatch->slot_count; i++)
        KILN_TRY(supply(plan, kiln_slot_value(launch, i)));
    KILN_TRY(kiln_bind_launch(plan, launch, old));
    if (launch->due && !kiln_command_is_empty(&launch->command)) {
        plan->pending = true;
        KILN_TRY(plan->link->backend->dispatch(plan->link, &launch->command, 0, NULL, NULL));
    }
    return tidy_after(plan, launch);
}

kiln_status kiln_make_constants(kiln_plan *plan, kiln_plan *old)
{
    key_sources(plan);
    for (kiln_launch *launch = plan->first; launch; launch = launch->next)
        if (launch->once) KILN_TRY(key_results(launch));
    KILN_TRY(find_due(plan));
    for (kiln_launch *launch = plan->first; launch; launch = launch->next)
        if (launch->once) KILN_TRY(compute(plan, launch, old));
    KILN_TRY(kiln_retire_block(plan, NULL));
    for (kiln_value *value = plan->values.list; value; value = value->next)
        if (kiln_lifetime_of(value)->in_run) KILN_TRY(supply(plan, value));
    return plan->pending ? plan->link->backend->finish(plan->link) : KILN_OK;
}
