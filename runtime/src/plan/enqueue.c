#include "enqueue.h"

#include "base/error.h"
#include "stand_in.h"

/* Some drivers keep a copy of each enqueued kernel, so the host may get only one run ahead. */
static kiln_status throttle(const kiln_link *link, kiln_pace *pace)
{
    const kiln_driver *backend = link->backend;
    if (pace->marker) {
        const kiln_status status = backend->wait(pace->marker);
        backend->release_event(pace->marker);
        pace->marker = NULL;
        KILN_TRY(status);
    }
    return backend->mark(link, 0, NULL, &pace->marker);
}

/* Others queue up work until they are told to start it. */
static kiln_status flush_if_due(const kiln_link *link, kiln_pace *pace, bool last)
{
    const int period = link->device.flush_period;
    pace->unflushed += period != 0;
    const bool ending = last && kiln_has_quirk(link, KILN_QUIRK_FLUSH_AT_END);
    if (!ending && !(period && pace->unflushed == period)) return KILN_OK;
    pace->unflushed = 0;
    return link->backend->flush(link);
}

static kiln_status enqueue_all(const kiln_plan *plan, kiln_pace *pace, const kiln_run_desc *desc)
{
    const kiln_link *link = plan->link;
    const kiln_driver *backend = link->backend;
    const kiln_launch *closing = plan->closing;
    unsigned wait_count = desc->wait_count;
    const cl_event *wait_list = desc->wait_list;
    if (!closing || kiln_command_is_empty(&closing->command))
        return wait_count || desc->event ? backend->mark(link, wait_count, wait_list, desc->event)
                                         : KILN_OK;
    if (plan->replay) return backend->run_replay(plan->replay, desc);
    const bool paced = !kiln_runs_shaders(link); /* Those drivers are all OpenCL's. */
    if (paced && kiln_has_quirk(link, KILN_QUIRK_KERNEL_POOL_GROWS)) KILN_TRY(throttle(link, pace));

    size_t index = 0;
    for (kiln_launch *launch = plan->first; launch; launch = launch->next, index++) {
        if (launch->once || kiln_command_is_empty(&launch->command)) continue;
        cl_event *end = launch == closing ? desc->event : NULL;
        cl_event *event = desc->dispatch_events ? &desc->dispatch_events[index] : end;
        KILN_TRY(backend->dispatch(link, &launch->command, wait_count, wait_list, event));
        if (end && end != event) {
            KILN_TRY(backend->retain_event(*event));
            *end = *event;
        }
        wait_count = 0;
        wait_list = NULL;
        if (paced) KILN_TRY(flush_if_due(link, pace, launch == closing));
    }
    return backend->end_run(link);
}

kiln_status kiln_enqueue_plan(const kiln_plan *plan, kiln_pace *pace, const kiln_run_desc *desc)
{
    if (!plan->has_stand_ins) return enqueue_all(plan, pace, desc);
    const kiln_link *link = plan->link;
    KILN_TRY(link->backend->mark(link, desc->wait_count, desc->wait_list, NULL));
    KILN_TRY(kiln_copy_stand_ins(plan, false));
    KILN_TRY(enqueue_all(plan, pace, &(kiln_run_desc){.dispatch_events = desc->dispatch_events}));
    KILN_TRY(kiln_copy_stand_ins(plan, true));
    return link->backend->mark(link, 0, NULL, desc->event);
}
