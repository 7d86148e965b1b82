#include "programs/kiln-run/bench.h"

#include "programs/kiln-run/plan.h"

#include <stdlib.h>
#include <time.h>

enum { MIN_RUNS = 3, MAX_RUNS = 2001, PROFILED_RUNS = 9 };

double bench_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare_times(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double bench_middle(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

static bool run_to_end(kiln_context *context, kiln_op *op, const kiln_run_desc *desc)
{
    return succeeded(kiln_op_run(op, desc)) && succeeded(kiln_context_finish(context));
}

/* A host copy of an argument, which a timed run uploads or reads back. */
typedef struct transfer {
    const kiln_tensor *view;
    uint16_t flags;
    void *data;
    size_t size;
} transfer;
typedef LIST(transfer) transfer_list;

static bool run_with(kiln_context *context, kiln_op *op, const transfer_list *copies)
{
    bool ok = true;
    for (const transfer *t = copies->items; t && t < copies->items + copies->count; t++)
        if (t->flags & KILN_ARG_READ)
            ok = ok && succeeded(kiln_tensor_write(context, t->view, t->data, t->size));
    ok = ok && succeeded(kiln_op_run(op, NULL));
    for (const transfer *t = copies->items; t && t < copies->items + copies->count; t++)
        if (t->flags & KILN_ARG_WRITE)
            ok = ok && succeeded(kiln_tensor_read(context, t->view, t->data, t->size));
    return ok && succeeded(kiln_context_finish(context));
}

static bool time_runs(kiln_context *context, kiln_op *op, const transfer_list *copies,
                      double seconds, double *microseconds)
{
    if (!run_with(context, op, copies)) return false;
    double times[MAX_RUNS];
    size_t count = 0;
    const double end = bench_now() + seconds;
    while (count < MIN_RUNS || (count < MAX_RUNS && bench_now() < end)) {
        const double start = bench_now();
        if (!run_with(context, op, copies)) return false;
        times[count++] = (bench_now() - start) * 1e6;
    }
    *microseconds = bench_middle(times, count);
    return true;
}

bool bench_median(kiln_context *context, kiln_op *op, double seconds, double *microseconds)
{
    return time_runs(context, op, &(transfer_list){0}, seconds, microseconds);
}

static bool print_with_copies(const job *j, kiln_op *op)
{
    arena pool = {0};
    transfer_list copies = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < j->table->arg_count; i++) {
        const kiln_tensor *view = &j->values[i].view;
        if (!view->mem || j->table->args[i].flags & KILN_ARG_CONST) continue;
        const size_t size = (size_t)kiln_tensor_count(view) *
                            (size_t)names_type_size(view->type ? view->type : KILN_F32);
        PUSH(&pool, copies,
             (transfer){view, j->table->args[i].flags, arena_alloc(&pool, size), size});
        ok = succeeded(
            kiln_tensor_read(j->context, view, copies.items[copies.count - 1].data, size));
    }
    double microseconds = 0;
    ok = ok && time_runs(j->context, op, &copies, 0.25, &microseconds);
    if (ok) printf("with inputs and outputs copied: %.1f us\n", microseconds);
    arena_free(&pool);
    return ok;
}

/* Releases the event. */
static bool take_duration(cl_event event, double *microseconds)
{
    cl_ulong start = 0, end = 0;
    cl_int error =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    if (!error)
        error = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    *microseconds = (double)(end - start) * 1e-3;
    return !error || REPORT_FAILURE("cannot time a dispatch: OpenCL error %d", error);
}

static bool print_dispatch_times(kiln_context *context, kiln_op *op)
{
    kiln_op_info info;
    if (!succeeded(kiln_op_get_info(op, &info))) return false;
    const size_t count = info.dispatch_count;
    cl_event *events = calloc(count + 1, sizeof(cl_event));
    double(*times)[PROFILED_RUNS] = calloc(count + 1, sizeof *times);
    double *medians = calloc(count + 1, sizeof *medians);
    bool ok = (events && times && medians) || REPORT_FAILURE("out of memory");

    for (int run = 0; ok && run < PROFILED_RUNS; run++) {
        ok = run_to_end(context, op, &(kiln_run_desc){.dispatch_events = events});
        for (size_t i = 0; ok && i < count; i++)
            ok = !events[i] || take_duration(events[i], &times[i][run]);
    }
    for (size_t i = 0; ok && i < count; i++) medians[i] = bench_middle(times[i], PROFILED_RUNS);
    if (ok) printf("%10s %6s  %s\n", "device us", "share", "dispatch");
    ok = ok && print_plan(op, medians);
    free(medians);
    free(times);
    free(events);
    return ok;
}

/* Profiling slows some queues, so it gets one of its own, on the same memory. */
static bool profile(const job *j)
{
    const kiln_context_info *info = kiln_context_get_info(j->context);
    kiln_context_desc desc = j->context_desc;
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

bool bench_print(const job *j, kiln_op *op)
{
    double microseconds;
    if (!bench_median(j->context, op, 0.5, &microseconds) || !profile(j) ||
        !print_with_copies(j, op))
        return false;
    printf("median %.1f us\n", microseconds);
    return true;
}
