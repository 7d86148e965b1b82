/* Runs an op, whole or on a window. */
#include "base/error.h"
#include "device/handle.h"
#include "op.h"
#include "plan/bind.h"
#include "plan/launch.h"
#include "plan/outline.h"

static kiln_status narrow(kiln_window *window, const kiln_window *part, const kiln_axis *axes)
{
    if (part->axis_count < 0 || part->axis_count > window->axis_count)
        return kiln_fail(KILN_ERR_ARGUMENT, "the window has %d axes, and the grid %d",
                         part->axis_count, window->axis_count);
    for (int i = 0; i < part->axis_count; i++) {
        const struct kiln_range whole = window->axes[i];
        struct kiln_range range = part->axes[i];
        if (!range.step) range.step = whole.step;
        if (range.start < 0 || range.start > range.end || range.end > whole.end)
            return kiln_fail(KILN_ERR_ARGUMENT,
                             "the window's %lld to %lld is outside the grid's 0 to %lld on axis %s",
                             (long long)range.start, (long long)range.end, (long long)whole.end,
                             axes[i].name);
        if (range.step < 0 || range.step > INT32_MAX || range.step % whole.step ||
            range.start % whole.step)
            return kiln_fail(KILN_ERR_ARGUMENT,
                             "the window's start and step must be multiples of %lld on axis %s",
                             (long long)whole.step, axes[i].name);
        window->axes[i] = range;
    }
    return KILN_OK;
}

static kiln_status aim(const kiln_plan *plan, kiln_launch *launch, const kiln_window *window)
{
    launch->scope.window = window;
    kiln_set_range(launch, window);
    KILN_TRY(kiln_fill_uniforms(launch));
    return kiln_set_parameters(plan, launch, launch->command.kernel, 0);
}

static kiln_status enqueue_window(kiln_op *op, const kiln_run_desc *desc)
{
    kiln_launch *launch = op->plan->first;
    while (launch && launch->once) launch = launch->next;
    if (!launch || launch->next || !(launch->command.dispatch->flags & KILN_DISPATCH_WINDOWED))
        return kiln_fail(KILN_ERR_ARGUMENT,
                         "variant %s cannot run on a window, which needs one guarded dispatch",
                         op->plan->scope.variant->name);
    kiln_refresh_values(op->plan);
    kiln_window window = launch->grid;
    KILN_TRY(narrow(&window, desc->window, launch->command.dispatch->axes));
    kiln_status status = aim(op->plan, launch, &window);
    if (status == KILN_OK) status = kiln_enqueue_plan(op->plan, &op->pace, desc);
    const kiln_status restored = aim(op->plan, launch, &launch->grid);
    op->ready = op->bound = restored == KILN_OK;
    return status != KILN_OK ? status : restored;
}

static void release_events(const kiln_op *op, cl_event *events, size_t count)
{
    for (size_t i = 0; events && i < count; i++) {
        if (events[i]) op->link->backend->release_event(events[i]);
        events[i] = NULL;
    }
}

kiln_status kiln_op_run(kiln_op *op, const kiln_run_desc *desc)
{
    static const kiln_run_desc plain = {0};
    if (!desc) desc = &plain;
    if (!op || (desc->wait_count && !desc->wait_list)) return kiln_null_argument();
    /* The caller may be waiting on the event that this run replaces, so it is written last. */
    cl_event end = NULL;
    kiln_run_desc run = *desc;
    if (desc->event) run.event = &end;
    if (!desc->wait_count) run.wait_list = NULL;

    kiln_status status = kiln_check_ready(op);
    for (cl_uint i = 0; i < run.wait_count && status == KILN_OK; i++)
        status = kiln_check_handle(op->link, run.wait_list[i], "an event of `wait_list`");
    if (status == KILN_OK) {
        const size_t count = op->plan->info.dispatch_count;
        if (run.dispatch_events) memset((void *)run.dispatch_events, 0, count * sizeof(cl_event));
        const bool windowed = run.window && run.window->axis_count;
        status = windowed ? enqueue_window(op, &run) : kiln_enqueue_plan(op->plan, &op->pace, &run);
        if (status != KILN_OK) {
            release_events(op, run.dispatch_events, count);
            release_events(op, &end, 1);
            (void)kiln_error_in(status, op->table->name);
        }
    }
    if (desc->event) *desc->event = end;
    return status;
}
