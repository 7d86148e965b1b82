/* Runs an op a step at a time, so that its intermediates can be read. */
#include "base/error.h"
#include "op.h"
#include "plan/outline.h"
#include "plan/stand_in.h"

static void show_results(const kiln_plan *plan, const kiln_launch *launch, kiln_observer observe,
                         void *user)
{
    const kiln_scope *step = &launch->scope;
    for (unsigned i = 0; i < step->table->arg_count; i++) {
        const kiln_arg *arg = &step->table->args[i];
        const kiln_value *value = step->values[i];
        if ((arg->flags & (KILN_ARG_WRITE | KILN_ARG_OWNED)) != KILN_ARG_WRITE ||
            !kiln_kind_has_elements(arg->kind) || !value->count ||
            !kiln_lifetime_of(value->base)->in_run)
            continue;
        kiln_tensor view = value->view;
        view.mem = value->base->view.mem;
        view.offset = kiln_value_offset(value);
        if (view.storage > KILN_STORAGE_DENSE) memset(view.strides, 0, sizeof view.strides);
        if (arg->kind == KILN_KIND_BUFFER) {
            view.shape[0] *= value->lanes;
            view.offset *= value->lanes;
        }
        size_t number = 0;
        while (plan->scope.values[number] != value) number++;
        observe(user, step->steps, number, &view);
    }
}

kiln_status kiln_op_trace(kiln_op *op, kiln_observer observe, void *user)
{
    if (!op || !observe) return kiln_null_argument();
    KILN_TRY(kiln_check_ready(op));
    const kiln_link *link = op->link;
    kiln_refresh_values(op->plan);
    KILN_TRY(kiln_copy_stand_ins(op->plan, false));
    for (kiln_launch *launch = op->plan->first; launch; launch = launch->next) {
        const kiln_variant *variant = launch->scope.variant;
        if (!launch->once && !kiln_command_is_empty(&launch->command))
            KILN_TRY(kiln_error_in(link->backend->dispatch(link, &launch->command, 0, NULL, NULL),
                                   op->table->name));
        if (launch->command.dispatch != &variant->dispatches[variant->dispatch_count - 1]) continue;
        KILN_TRY(link->backend->finish(link));
        show_results(op->plan, launch, observe, user);
    }
    return kiln_copy_stand_ins(op->plan, true);
}
