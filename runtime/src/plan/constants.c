#include "constants.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "bind.h"
#include "block.h"
#include "device/memory.h"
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
    if (kiln_hash_bytes(0, weights.data, weights.size) != table->weights_hash)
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

static bool is_stored(const kiln_arg *arg)
{
    return arg->data || arg->flags & KILN_ARG_WEIGHT;
}

/* The tables' flag is not enough in a pipeline, where a step's const input may change each run. */
static bool runs_once(const kiln_launch *launch)
{
    for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++) {
        const kiln_value *value = kiln_slot_value(launch, i);
        if (value && !kiln_lifetime_of(value)->constant &&
            (value->external || kiln_lifetime_of(value)->in_run))
            return false;
    }
    return launch->command.dispatch->flags & KILN_DISPATCH_ONCE;
}

static bool writes(const kiln_launch *launch, unsigned slot)
{
    return launch->command.dispatch->slots[slot].access & KILN_ARG_WRITE;
}

static void mark_lifetimes(kiln_plan *plan)
{
    for (kiln_value *value = plan->values.list; value; value = value->next)
        if (!value->external) kiln_lifetime_of(value)->constant = is_stored(value->arg);
    uint32_t index = 0;
    for (kiln_launch *launch = plan->first; launch; launch = launch->next, index++) {
        launch->once = runs_once(launch);
        for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++) {
            kiln_value *value = kiln_slot_value(launch, i);
            if (!value) continue;
            kiln_lifetime *lifetime = kiln_lifetime_of(value);
            if (launch->once) {
                lifetime->constant = true;
                continue;
            }
            if (!kiln_lifetime_of(value)->in_run) kiln_lifetime_of(value)->first = index;
            kiln_lifetime_of(value)->in_run = true;
            kiln_lifetime_of(value)->last = index;
        }
    }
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
        const uint64_t origin[] = {(uintptr_t)kiln_binding_of(value)->given,
                                   (uintptr_t)value->arg->data, value->arg->weight_offset,
                                   value->arg->data_type, (uint64_t)view->rank};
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
        if (value && writes(launch, i))
            kiln_lifetime_of(value)->key = kiln_hash_bytes(key, &i, sizeof i);
    }
    return KILN_OK;
}

/* A const input that only dispatches of prepare read is used where it is. */
static kiln_status need(kiln_plan *plan, kiln_value *value, kiln_plan *old)
{
    const kiln_lifetime *lifetime = kiln_lifetime_of(value);
    kiln_home *home = kiln_home_of(value);
    if (home->block || (value->external && !lifetime->in_run)) return KILN_OK;
    kiln_block *block = home->block = kiln_add_block(plan, &home->footprint);
    if (!block) return KILN_ERR_MEMORY;
    block->key = lifetime->key;
    block->temporary = !lifetime->in_run;
    if (lifetime->in_run) plan->info.persistent_bytes += kiln_footprint_bytes(&home->footprint);
    (void)kiln_inherit_block(block, old);
    return KILN_OK;
}

static kiln_status find_due(kiln_plan *plan, kiln_plan *old)
{
    for (kiln_value *value = plan->values.list; value; value = value->next)
        if (kiln_lifetime_of(value)->in_run && kiln_lifetime_of(value)->constant)
            KILN_TRY(need(plan, value, old));
    for (kiln_launch *launch = plan->last; launch; launch = launch->previous) {
        const unsigned count = launch->once ? launch->command.dispatch->slot_count : 0;
        for (unsigned i = 0; i < count; i++) {
            const kiln_value *value = kiln_slot_value(launch, i);
            const kiln_block *block = value ? kiln_home_of(value)->block : NULL;
            if (block && !block->mem && writes(launch, i)) launch->due = true;
        }
        for (unsigned i = 0; launch->due && i < count; i++) {
            kiln_value *value = kiln_slot_value(launch, i);
            if (value) KILN_TRY(need(plan, value, old));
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
    KILN_TRY(kiln_memory_create(link, &home->footprint, binding->given, mem));
    if (value->external)
        return link->backend->copy_memory(link, &home->footprint, binding->given, home->copied_from,
                                          *mem, 0);
    if (!is_stored(arg)) return KILN_OK;
    value->view.mem = *mem;
    const void *data = arg->data;
    if (arg->flags & KILN_ARG_WEIGHT) data = (const char *)plan->weights.data + arg->weight_offset;
    return kiln_transfer(link, &value->view, value->lanes, (void *)data,
                         arg->data_type ? arg->data_type : value->view.type, true);
}

kiln_status kiln_make_constants(kiln_plan *plan, kiln_plan *old, bool *pending)
{
    mark_lifetimes(plan);
    key_sources(plan);
    for (kiln_launch *launch = plan->first; launch; launch = launch->next)
        if (launch->once) KILN_TRY(key_results(launch));
    KILN_TRY(find_due(plan, old));

    for (kiln_value *value = plan->values.list; value; value = value->next) {
        const kiln_block *block = kiln_home_of(value)->block;
        if (!block) continue;
        if (!block->mem) {
            if (value->arg->flags & KILN_ARG_WEIGHT) KILN_TRY(check_weights(plan));
            KILN_TRY(kiln_error_in(fill(plan, value), value->arg->name));
            *pending |= value->external;
        }
        value->view.mem = block->mem;
    }
    return KILN_OK;
}
