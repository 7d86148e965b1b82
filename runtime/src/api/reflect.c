/* What a plan says about itself. */
#include "base/error.h"
#include "base/number.h"
#include "by_name.h"
#include "op.h"
#include "plan/bind.h"
#include "plan/choose.h"
#include "plan/outline.h"
#include "plan/state.h"
#include "table/evaluate.h"
#include "table/view.h"

kiln_status kiln_op_get_info(const kiln_op *op, kiln_op_info *out)
{
    if (!op || !out) return kiln_null_argument();
    KILN_TRY(kiln_check_ready(op));
    *out = op->plan->info;
    return KILN_OK;
}

kiln_status kiln_op_get_tensor(const kiln_op *op, const char *name, kiln_tensor *out)
{
    if (!op || !name || !out) return kiln_null_argument();
    const kiln_state *state = op->state;
    while (state && strcmp(state->name, name) != 0) state = state->next;
    if (state) {
        *out = state->view;
        memset(out->strides, 0, sizeof out->strides);
        return KILN_OK;
    }
    KILN_TRY(kiln_check_ready(op));
    const kiln_arg *arg = kiln_find_arg(op->table, name, KILN_KIND_TENSOR);
    if (!arg) {
        for (state = op->state; state; state = state->next)
            kiln_error_append("%s %s", state == op->state ? "; its state:" : ",", state->name);
        return KILN_ERR_ARGUMENT;
    }
    const kiln_tensor *given = (const kiln_tensor *)((const char *)op->args + arg->offset);
    *out = *given;
    kiln_view_describe(&op->plan->scope.values[arg - op->table->args]->view, arg->kind, out);
    out->invalid = given->invalid;
    return KILN_OK;
}

const kiln_build_failure *kiln_op_get_build_failures(const kiln_op *op)
{
    return op && op->ready ? op->plan->failures : NULL;
}

static kiln_status find_launch(const kiln_op *op, size_t index, const kiln_launch **out)
{
    KILN_TRY(kiln_check_ready(op));
    kiln_refresh_values(op->plan);
    *out = op->plan->first;
    for (size_t i = 0; *out && i < index; i++) *out = (*out)->next;
    if (*out) return KILN_OK;
    (void)kiln_fail(KILN_ERR_ARGUMENT, "%s: has %zu dispatches, so none of index %zu",
                    op->table->name, op->plan->info.dispatch_count, index);
    return KILN_ERR_ARGUMENT;
}

kiln_status kiln_op_get_dispatch(const kiln_op *op, size_t index, kiln_dispatch_info *out)
{
    if (!op || !out) return kiln_null_argument();
    const kiln_launch *launch;
    KILN_TRY(find_launch(op, index, &launch));
    out->steps = launch->scope.steps;
    out->table = launch->scope.table;
    out->variant = launch->scope.variant;
    out->dispatch = launch->command.dispatch;
    out->window = launch->grid;
    memcpy(out->global, launch->command.global, sizeof out->global);
    memcpy(out->local, launch->command.local, sizeof out->local);
    out->once = launch->once;
    return KILN_OK;
}

kiln_status kiln_op_get_dispatch_arg(const kiln_op *op, size_t index, size_t arg, void *out)
{
    if (!op || !out) return kiln_null_argument();
    const kiln_launch *launch;
    KILN_TRY(find_launch(op, index, &launch));
    if (arg >= launch->scope.table->arg_count)
        return kiln_fail(KILN_ERR_ARGUMENT, "%s: has no argument %zu", launch->scope.steps, arg);
    const kiln_arg *declared = &launch->scope.table->args[arg];
    const kiln_value *value = launch->scope.values[arg];
    const bool is_list = declared->kind == KILN_KIND_INTS;
    const unsigned type = is_list ? KILN_I32 : kiln_scalar_type(declared->type);
    char *items = is_list ? (char *)((kiln_ints *)out)->items : out;
    if (is_list) ((kiln_ints *)out)->count = (int)value->count;
    for (int i = 0; declared->kind <= KILN_KIND_INTS && i < kiln_item_count(value); i++) {
        int64_t number =
            kiln_number_convert(value->items[i], is_list ? type : value->arg->type, type);
        if (declared->shape) KILN_TRY(kiln_evaluate(&launch->scope, declared->shape, i, &number));
        kiln_number_store(type, items + (size_t)i * kiln_type_size(type), number);
    }
    if (value->present) kiln_view_describe(&value->view, declared->kind, out);
    return KILN_OK;
}

kiln_status kiln_op_bind(const kiln_op *op, size_t index, cl_kernel kernel, cl_uint first)
{
    if (!op || !kernel) return kiln_null_argument();
    const kiln_launch *launch;
    KILN_TRY(find_launch(op, index, &launch));
    if (kiln_runs_shaders(op->link))
        return kiln_fail(KILN_ERR_UNSUPPORTED, "%s: kiln_op_bind is only for OpenCL",
                         op->table->name);
    const kiln_status status =
        launch->once ? kiln_fail(KILN_ERR_STATE, "dispatch %zu ran at prepare, and is over", index)
                     : kiln_set_parameters(op->plan, launch, (kiln_kernel *)kernel, first);
    return kiln_error_in(status, op->table->name);
}

static void widen(int32_t *margin, int64_t wanted)
{
    if (*margin < wanted) *margin = wanted < INT32_MAX ? (int32_t)wanted : INT32_MAX;
}

static kiln_status gather_padding(const kiln_plan *plan, const kiln_arg *arg, kiln_margins *out)
{
    for (const kiln_launch *launch = plan->first; launch; launch = launch->next) {
        const kiln_scope *scope = &launch->scope;
        for (unsigned i = 0; i < scope->variant->padding_count; i++) {
            const kiln_padding_rule *rule = &scope->variant->paddings[i];
            int64_t before, after;
            int axis;
            KILN_TRY(kiln_padding_wanted(scope, rule, &axis, &before, &after));
            if (axis < 0 || scope->values[rule->value]->arg != arg) continue;
            widen(&out->before[axis], before);
            widen(&out->after[axis], after);
        }
    }
    return KILN_OK;
}

kiln_status kiln_query_padding(kiln_context *context, const kiln_op_table *table, const void *args,
                               const char *name, kiln_margins *out)
{
    if (!context || !table || !args || !name || !out) return kiln_null_argument();
    KILN_TRY(kiln_table_check(table));
    const kiln_arg *arg = kiln_find_arg(table, name, KILN_KIND_TENSOR);
    if (!arg) return KILN_ERR_ARGUMENT;
    kiln_plan *plan;
    kiln_margins padding = {0};
    kiln_status status = kiln_plan_create(&context->link, table, &(kiln_op_desc){0}, args, &plan);
    if (status == KILN_OK) status = kiln_choose(plan, KILN_CHOOSE_PADDING);
    /* Every table of an op starts with the caller's arguments. */
    if (status == KILN_OK)
        status = gather_padding(plan, &plan->scope.table->args[arg - table->args], &padding);
    kiln_plan_destroy(plan);
    if (status == KILN_OK) *out = padding;
    return kiln_error_in(status, table->name);
}
