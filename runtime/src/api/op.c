#include "op.h"

#include "base/error.h"
#include "plan/bind.h"
#include "plan/complete.h"
#include "plan/resize.h"
#include "plan/state.h"

#include <stdlib.h>

kiln_status kiln_op_create(kiln_context *context, const kiln_op_table *table,
                           const kiln_op_desc *desc, kiln_op **out)
{
    if (out) *out = NULL;
    if (!table || !out) return kiln_null_argument();
    KILN_TRY(kiln_table_check(table));
    const size_t name_size = desc && desc->variant ? strlen(desc->variant) + 1 : 0;
    kiln_op *op = *out = calloc(1, sizeof *op + table->args_size + name_size);
    if (!op) return kiln_out_of_memory();
    op->link = context ? &context->link : NULL;
    op->table = table;
    char *args = (char *)op->args;
    if (desc) op->desc = *desc;
    if (name_size) op->desc.variant = memcpy(args + table->args_size, desc->variant, name_size);

    for (unsigned i = 0; i < table->arg_count; i++) {
        const kiln_arg *arg = &table->args[i];
        if (!arg->data || arg->flags & KILN_ARG_OWNED) continue;
        memcpy(args + arg->offset, arg->data, kiln_plain_size(arg));
    }
    return KILN_OK;
}

void kiln_op_destroy(kiln_op *op)
{
    if (!op) return;
    kiln_plan_destroy(op->plan);
    kiln_free_state(op->link, op->state);
    if (op->pace.marker) op->link->backend->release_event(op->pace.marker);
    free(op);
}

void kiln_destroy_ops(kiln_op *list)
{
    while (list) {
        kiln_op *op = list;
        list = op->next;
        kiln_op_destroy(op);
    }
}

kiln_status kiln_check_ready(const kiln_op *op)
{
    if (op->ready) return KILN_OK;
    (void)kiln_fail(KILN_ERR_STATE, "%s: the op is not prepared", op->table->name);
    return KILN_ERR_STATE;
}

static kiln_status plan_again(kiln_op *op, const void *args)
{
    if (!op->link) return kiln_fail(KILN_ERR_STATE, "an op with no context can only validate");
    kiln_plan *plan = NULL;
    kiln_status status;
    do {
        kiln_plan *failed = plan;
        status = kiln_plan_create(op->link, op->table, &op->desc, args, &plan);
        if (status == KILN_OK) {
            plan->borrowing = op->borrowing;
            plan->state = &op->state;
            status = kiln_plan_choose(plan, op->plan, failed);
        }
        kiln_plan_destroy(failed);
    } while (status == KILN_ERR_STATE);
    /* Until a variant is chosen the old plan is whole, and keeps its constants for the next try. */
    if (status == KILN_OK) {
        status = kiln_plan_complete(plan, op->plan);
        kiln_plan_destroy(op->plan);
        op->plan = NULL;
    }
    if (status == KILN_OK)
        op->plan = plan;
    else
        kiln_plan_destroy(plan);
    return status;
}

static kiln_status adjust(kiln_op *op, const void *args)
{
    if (op->plan->range) KILN_TRY(kiln_resize(op->plan, args, !op->bound));
    return kiln_rebind(op->plan, args, !op->bound);
}

kiln_status kiln_update(kiln_op *op, const kiln_op_table *table, const void *args)
{
    if (!op || !table || !args) return kiln_null_argument();
    kiln_status status = KILN_ERR_STATE;
    if (table != op->table)
        status = kiln_fail(KILN_ERR_ARGUMENT, "it was given the table of another op");
    else if (op->plan && kiln_plan_suits(op->plan, args))
        status = adjust(op, args);
    if (status == KILN_ERR_STATE) status = plan_again(op, args);
    op->ready = op->bound = status == KILN_OK;
    if (!op->ready) return kiln_error_in(status, op->table->name);
    memmove(op->args, args, table->args_size);
    return KILN_OK;
}

kiln_status kiln_op_reset(kiln_op *op)
{
    if (!op) return kiln_null_argument();
    for (const kiln_state *state = op->state; state; state = state->next)
        KILN_TRY(kiln_error_prefix(kiln_zero_state(op->link, state), "%s: %s", op->table->name,
                                   state->name));
    return KILN_OK;
}

kiln_status kiln_prepare(kiln_context *context, const kiln_op_table *table, const void *args,
                         const kiln_op_desc *desc, kiln_op **out)
{
    if (out) *out = NULL;
    if (!context || !table || !args || !out) return kiln_null_argument();
    kiln_op *op;
    KILN_TRY(kiln_op_create(context, table, desc, &op));
    const kiln_status status = kiln_update(op, table, args);
    if (status == KILN_OK)
        *out = op;
    else
        kiln_op_destroy(op);
    return status;
}
