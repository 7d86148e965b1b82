#define CL_USE_DEPRECATED_OPENCL_1_1_APIS /* Older phones have nothing newer. */
#include "run.h"

#include "api/op.h"
#include "base/error.h"
#include "bind.h"
#include "launch.h"
#include "stand_in.h"

kiln_status kiln_enqueue(const kiln_context *context, kiln_launch *launch, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event)
{
    if (context->out_of_order) KILN_TRY(kiln_context_order(context));
    for (;;) {
        const cl_int error =
            clEnqueueNDRangeKernel(context->info.queue, launch->kernel, 3, NULL, launch->global,
                                   launch->local, wait_count, wait_list, event);
        if (error == CL_SUCCESS) return KILN_OK;
        if (error != CL_INVALID_WORK_GROUP_SIZE || !launch->ragged)
            return kiln_error_prefix(kiln_check_cl(error, "clEnqueueNDRangeKernel"), "kernel %s",
                                     launch->dispatch->source->kernel);
        /* A spec's own options can rule non-uniform groups out. Its guard makes whole ones safe. */
        launch->ragged = false;
        kiln_set_range(launch, launch->scope.window);
    }
}

static kiln_status mark(const kiln_context *context, cl_uint wait_count, const cl_event *wait_list,
                        cl_event *event)
{
    KILN_TRY(kiln_context_order(context));
    cl_command_queue queue = context->info.queue;
    cl_int error = CL_SUCCESS;
    if (context->device.opencl_version >= 120) {
        error = clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, event);
    } else {
        if (wait_count) error = clWaitForEvents(wait_count, wait_list);
        if (event && !error) error = clEnqueueMarker(queue, event);
    }
    return kiln_check_cl(error, "clEnqueueMarker");
}

/* Some drivers keep a copy of each enqueued kernel, so the host may get only one run ahead. */
static kiln_status throttle(kiln_op *op)
{
    if (op->marker) {
        const cl_int error = clWaitForEvents(1, &op->marker);
        (void)clReleaseEvent(op->marker);
        op->marker = NULL;
        KILN_TRY(kiln_check_cl(error, "clWaitForEvents"));
    }
    return mark(op->context, 0, NULL, &op->marker);
}

static kiln_status enqueue_all(kiln_op *op, const kiln_run_desc *desc)
{
    const kiln_context *context = op->context;
    const kiln_launch *closing = op->plan->closing;
    cl_uint wait_count = desc->wait_count;
    const cl_event *wait_list = wait_count ? desc->wait_list : NULL;
    if (!closing || kiln_launch_is_empty(closing))
        return wait_count || desc->event ? mark(context, wait_count, wait_list, desc->event)
                                         : KILN_OK;
    if (kiln_has_quirk(context, KILN_QUIRK_KERNEL_POOL_GROWS)) KILN_TRY(throttle(op));

    const int period = context->device.flush_period;
    size_t index = 0;
    for (kiln_launch *launch = op->plan->first; launch; launch = launch->next, index++) {
        if (launch->once || kiln_launch_is_empty(launch)) continue;
        cl_event *end = launch == closing ? desc->event : NULL;
        cl_event *event = desc->dispatch_events ? &desc->dispatch_events[index] : end;
        KILN_TRY(kiln_enqueue(context, launch, wait_count, wait_list, event));
        if (end && end != event) {
            KILN_TRY(kiln_check_cl(clRetainEvent(*event), "clRetainEvent"));
            *end = *event;
        }
        wait_count = 0;
        wait_list = NULL;
        op->unflushed += period != 0;
        const bool ending = launch == closing && kiln_has_quirk(context, KILN_QUIRK_FLUSH_AT_END);
        if (ending || (period && op->unflushed == period)) {
            op->unflushed = 0;
            KILN_TRY(kiln_check_cl(clFlush(context->info.queue), "clFlush"));
        }
    }
    return context->out_of_order ? kiln_context_order(context) : KILN_OK;
}

static kiln_status enqueue_run(kiln_op *op, const kiln_run_desc *desc)
{
    if (!op->plan->has_stand_ins) return enqueue_all(op, desc);
    KILN_TRY(mark(op->context, desc->wait_count, desc->wait_count ? desc->wait_list : NULL, NULL));
    KILN_TRY(kiln_copy_stand_ins(op->plan, false));
    KILN_TRY(enqueue_all(op, &(kiln_run_desc){.dispatch_events = desc->dispatch_events}));
    KILN_TRY(kiln_copy_stand_ins(op->plan, true));
    return mark(op->context, 0, NULL, desc->event);
}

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

static kiln_status aim(kiln_launch *launch, const kiln_window *window)
{
    launch->scope.window = window;
    kiln_set_range(launch, window);
    KILN_TRY(kiln_fill_uniforms(launch));
    return kiln_set_parameters(launch, launch->kernel, 0);
}

static kiln_status enqueue_window(kiln_op *op, const kiln_run_desc *desc)
{
    kiln_launch *launch = op->plan->first;
    while (launch && launch->once) launch = launch->next;
    if (!launch || launch->next || !(launch->dispatch->flags & KILN_DISPATCH_WINDOWED))
        return kiln_fail(KILN_ERR_ARGUMENT,
                         "variant %s cannot run on a window, which needs one guarded dispatch",
                         op->plan->scope.variant->name);
    kiln_window window = launch->grid;
    KILN_TRY(narrow(&window, desc->window, launch->dispatch->axes));
    kiln_status status = aim(launch, &window);
    if (status == KILN_OK) status = enqueue_run(op, desc);
    const kiln_status restored = aim(launch, &launch->grid);
    op->ready = op->bound = restored == KILN_OK;
    return status != KILN_OK ? status : restored;
}

static void release_events(cl_event *events, size_t count)
{
    for (size_t i = 0; events && i < count; i++) {
        if (events[i]) (void)clReleaseEvent(events[i]);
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

    kiln_status status = kiln_check_ready(op);
    if (status == KILN_OK) {
        const size_t count = op->plan->info.dispatch_count;
        if (run.dispatch_events) memset((void *)run.dispatch_events, 0, count * sizeof(cl_event));
        const bool windowed = run.window && run.window->axis_count;
        status = windowed ? enqueue_window(op, &run) : enqueue_run(op, &run);
        if (status != KILN_OK) {
            release_events(run.dispatch_events, count);
            release_events(&end, 1);
            (void)kiln_error_in(status, op->table->name);
        }
    }
    if (desc->event) *desc->event = end;
    return status;
}
