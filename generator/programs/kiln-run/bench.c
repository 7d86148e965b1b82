#include "programs/kiln-run/bench.h"

#include <stdlib.h>
#include <time.h>

enum { MIN_RUNS = 3, MAX_RUNS = 2001 };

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

bool bench_print_with_copies(const job *j, kiln_op *op)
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
