#include "programs/kiln-run/profile.h"

#include "programs/kiln-run/bench.h"
#include "programs/kiln-run/plan.h"

#include <stdlib.h>

enum { RUNS = 9 };

typedef struct profile {
    kiln_op *op;
    size_t count; /* Of dispatches. */
    int run;
    cl_event *events;
    double (*microseconds)[RUNS];
    bool by_host; /* The driver has no timer. */
    size_t next;  /* For the host's clock: the first dispatch that has not ended, */
    double start; /* and when the one before it did. */
} profile;

static bool time_by_device(profile *p)
{
    if (!succeeded(kiln_op_run(p->op, &(kiln_run_desc){.dispatch_events = p->events})))
        return false;
    kiln_status status = KILN_OK;
    for (size_t i = 0; i < p->count; i++) {
        uint64_t start = 0, end = 0;
        if (p->events[i] && status == KILN_OK)
            status = kiln_event_times(p->events[i], &start, &end);
        p->microseconds[i][p->run] = (double)(end - start) * 1e-3;
        kiln_event_release(p->events[i]);
    }
    p->by_host = status == KILN_ERR_UNSUPPORTED;
    return p->by_host || succeeded(status);
}

static bool is_of_step(const profile *p, size_t index, const char *steps)
{
    kiln_dispatch_info dispatch;
    return index < p->count && kiln_op_get_dispatch(p->op, index, &dispatch) == KILN_OK &&
           dispatch.steps == steps && !dispatch.once;
}

/* A trace waits for each step, whose time goes to its last dispatch. */
static void end_step(void *user, const char *steps, size_t value, const kiln_tensor *view)
{
    (void)value, (void)view;
    profile *p = user;
    const double end = bench_now();
    size_t at = p->next;
    while (at < p->count && !is_of_step(p, at, steps)) at++;
    if (at == p->count) return; /* Another result of the same step. */
    while (is_of_step(p, at + 1, steps)) at++;
    p->microseconds[at][p->run] = (end - p->start) * 1e6;
    p->next = at + 1;
    p->start = bench_now();
}

static bool time_by_host(kiln_context *context, profile *p)
{
    if (!succeeded(kiln_context_finish(context))) return false;
    p->next = 0;
    p->start = bench_now();
    return succeeded(kiln_op_trace(p->op, end_step, p));
}

static bool print_dispatch_times(kiln_context *context, kiln_op *op)
{
    kiln_op_info info;
    if (!succeeded(kiln_op_get_info(op, &info))) return false;
    profile p = {op, info.dispatch_count, .run = 0};
    p.events = calloc(p.count + 1, sizeof(cl_event));
    p.microseconds = calloc(p.count + 1, sizeof *p.microseconds);
    double *medians = calloc(p.count + 1, sizeof *medians);
    bool ok = (p.events && p.microseconds && medians) || REPORT_FAILURE("out of memory");
    for (; ok && p.run < RUNS; p.run++)
        ok = (p.by_host || time_by_device(&p)) && (!p.by_host || time_by_host(context, &p));

    for (size_t i = 0; ok && i < p.count; i++) medians[i] = bench_middle(p.microseconds[i], RUNS);
    if (ok && p.by_host)
        puts("This driver has no timer. The host's clock timed each step, at its last dispatch.");
    if (ok) printf("%10s %6s  %s\n", p.by_host ? "host us" : "device us", "share", "dispatch");
    ok = ok && print_plan(op, medians);
    free(medians);
    free(p.microseconds);
    free(p.events);
    return ok;
}

#ifndef KILN_NO_OPENCL
/* Profiling slows some of OpenCL's queues, so it gets one of its own, on the same memory. */
static bool print_from_second_queue(const job *j)
{
    const kiln_context_info *info = kiln_context_get_info(j->context);
    kiln_context_desc desc = job_context_desc(j->request);
    if (j->sets.quirks & KILN_WIDE_BIT(KILN_QUIRK_PROFILING_HANGS)) {
        puts("This driver hangs when profiled, so only the whole run is timed.");
        return true;
    }
    cl_int error;
    desc.queue =
        clCreateCommandQueue(info->context, info->device->id, CL_QUEUE_PROFILING_ENABLE, &error);
    if (error) return REPORT_FAILURE("cannot make a profiling queue: OpenCL error %d", error);

    kiln_context *context = NULL;
    kiln_op *op = NULL;
    const bool ok = succeeded(kiln_context_create(&desc, &context)) &&
                    job_prepare(j, context, &op) && print_dispatch_times(context, op);
    kiln_op_destroy(op);
    kiln_context_destroy(context);
    clReleaseCommandQueue(desc.queue);
    return ok;
}
#endif

static bool print_dispatches(const job *j, kiln_op *op)
{
#ifndef KILN_NO_OPENCL
    if (j->request->only.backend == KILN_BACKEND_OPENCL) return print_from_second_queue(j);
#endif
    return print_dispatch_times(j->context, op);
}

bool profile_print(const job *j, kiln_op *op)
{
    double microseconds;
    if (!bench_median(j->context, op, 0.5, &microseconds) || !print_dispatches(j, op) ||
        !bench_print_with_copies(j, op))
        return false;
    printf("median %.1f us\n", microseconds);
    return true;
}
