/* An encoder with dims, on each back end: what a new size or scalar costs, how it runs beside a
 * pipeline for just that size, and the memory that prepare takes. encoder.py writes its specs. */
#include "bench.h"
#include "encoder.h"
#include "encoder_header.h"
#include "peak.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 256, MAX_BATCH = 4, MAX_SEQ = 128, UPDATES = 1001, TURNS = 5 };
enum { MAX_DISPATCHES = 1024 };

typedef struct fixed {
    const kiln_op_table *table;
    int batch, seq;
} fixed;

typedef struct model {
    bench b;
    const char *backend;
    encoder_ranged_args args; /* The pipelines for one size take the same. */
    kiln_op *op;
} model;

static const char *named(const model *m, const char *what)
{
    static char name[128];
    (void)snprintf(name, sizeof name, "dims on %s: %s", m->backend, what);
    return name;
}

static kiln_weights make_weights(void)
{
    const size_t size = (size_t)encoder_ranged_table.weights_size;
    char *file = malloc(size);
    bench_expect("memory for the weights", file != NULL, 1, 0);
    float *values = (float *)((char *)memcpy(file, encoder_header, sizeof encoder_header) +
                              sizeof encoder_header);
    for (uint32_t i = 0; i < (size - sizeof encoder_header) / sizeof *values; i++)
        values[i] = ((float)(i * i * 2654435761U >> 20) - 2048) / 32768;
    return (kiln_weights){file, size};
}

static void set_size(model *m, int64_t batch, int64_t seq)
{
    m->args.x0.shape[0] = m->args.result.shape[0] = batch;
    m->args.x0.shape[1] = m->args.result.shape[1] = seq;
}

static kiln_op *prepare(const model *m, const kiln_op_table *table)
{
    kiln_op *op;
    bench_require(kiln_prepare(m->b.context, table, &m->args, NULL, &op));
    return op;
}

/* At the largest size, since a CPU's memory counts only once it is touched. */
static kiln_op *prepare_and_run(const model *m, double *megabytes)
{
    bench_require(kiln_context_finish(m->b.context));
    const bool counted = peak_start(m->b.info->device);
    kiln_op *op = prepare(m, &encoder_ranged_table);
    if (!m->b.quick) bench_enqueue_op(op);
    bench_require(kiln_context_finish(m->b.context));
    *megabytes = counted ? peak_bytes() / 1e6 : 0;
    return op;
}

/* The first op only builds the programs, so that the compiler does not count. */
static void report_memory(model *m)
{
    double first, second;
    kiln_op_destroy(prepare_and_run(m, &first));
    m->op = prepare_and_run(m, &first);
    kiln_op_destroy(prepare_and_run(m, &second));
    kiln_op_info info;
    bench_require(kiln_op_get_info(m->op, &info));
    const double most = (1.3 * (double)m->args.weights.size + (double)info.shared_bytes) / 1e6;
    if (first > 0)
        bench_report(named(m, "peak memory"), "MB", first, "1.3 x weights + activations", most);
    if (second > 0)
        bench_report(named(m, "peak memory of a second op"), "MB", second, "the first", first);
}

static double time_prepare(const model *m, const kiln_op_table *table)
{
    const double start = bench_now();
    kiln_op_destroy(prepare(m, table));
    return (bench_now() - start) * 1e3;
}

static size_t count_dispatches(const kiln_op *op)
{
    kiln_op_info info;
    size_t count = 0;
    bench_require(kiln_op_get_info(op, &info));
    for (size_t i = 0; i < info.dispatch_count; i++) {
        kiln_dispatch_info dispatch;
        bench_require(kiln_op_get_dispatch(op, i, &dispatch));
        count += !dispatch.once;
    }
    return count;
}

/* With `running`, as in real use, a run between updates has emptied the caches of a CPU. */
static void report_update(model *m, bool sizing, bool running)
{
    double times[UPDATES];
    const size_t count = m->b.quick ? 3 : running ? 21 : UPDATES;
    for (size_t i = 0; i < count; i++) {
        if (sizing)
            set_size(m, 1 + (int64_t)bench_random_index(MAX_BATCH),
                     1 + (int64_t)bench_random_index(running ? 8 : MAX_SEQ));
        else
            m->args.scale = 0.125F + (float)(i % 2) / 16;
        const double start = bench_now();
        bench_require(encoder_ranged_update(m->op, &m->args));
        times[i] = (bench_now() - start) * 1e6;
        if (running) bench_enqueue_op(m->op);
        bench_require(kiln_context_finish(m->b.context));
    }
    char what[64];
    const size_t dispatches = count_dispatches(m->op);
    (void)snprintf(what, sizeof what, "a new %s%s, %zu dispatches", sizing ? "size" : "scalar",
                   running ? " after a run" : "", dispatches);
    bench_report(named(m, what), "us", bench_median(times, count), "300 for 200",
                 1.5 * (double)dispatches);
}

/* The sum of its dispatches' own times in milliseconds, or zero if the driver has no timer. */
static double device_time(kiln_op *op)
{
    static cl_event events[MAX_DISPATCHES];
    kiln_op_info info;
    bench_require(kiln_op_get_info(op, &info));
    bench_expect("room for events", info.dispatch_count <= MAX_DISPATCHES, 1, 0);
    bench_require(kiln_op_run(op, &(kiln_run_desc){.dispatch_events = events}));
    double sum = 0;
    for (size_t i = 0; i < info.dispatch_count; i++) {
        uint64_t start, end;
        if (events[i] && kiln_event_times(events[i], &start, &end) == KILN_OK)
            sum += (double)(end - start) / 1e6;
        kiln_event_release(events[i]);
    }
    return sum;
}

/* They take turns, so that a change in the machine's load hits both. */
static void report_run(model *m, const fixed *peer, bool profiling)
{
    set_size(m, peer->batch, peer->seq);
    bench_require(encoder_ranged_update(m->op, &m->args));
    kiln_op *ops[] = {m->op, prepare(m, peer->table)};
    const size_t turns = m->b.quick ? 1 : TURNS;
    double times[2][TURNS];
    float *results[2] = {0};
    for (size_t i = 0; i < 2 * turns; i++) {
        kiln_op *op = ops[i % 2];
        times[i % 2][i / 2] =
            profiling ? device_time(op) : bench_seconds(&m->b, bench_enqueue_op, op) * 1e3;
        if (i < 2) results[i] = bench_download(&m->b, &m->args.result);
    }
    for (int i = 0; i < peer->batch * peer->seq * WIDTH; i++)
        bench_expect(peer->table->name, results[0][i], results[1][i], 1e-2);
    char what[64], other[64];
    (void)snprintf(what, sizeof what, "%s at %dx%d, %zu dispatches",
                   profiling ? "device time" : "a run", peer->batch, peer->seq,
                   count_dispatches(ops[0]));
    (void)snprintf(other, sizeof other, "fixed shape, %zu", count_dispatches(ops[1]));
    const double ours = bench_median(times[0], turns);
    if (ours > 0) bench_report(named(m, what), "ms", ours, other, bench_median(times[1], turns));
    free(results[0]);
    free(results[1]);
    kiln_op_destroy(ops[1]);
}

static void report_costs(model *m)
{
    report_memory(m);
    (void)time_prepare(m, &encoder_at_4x128_table);
    bench_report(named(m, "prepare, once compiled"), "ms", time_prepare(m, &encoder_ranged_table),
                 "fixed shape", time_prepare(m, &encoder_at_4x128_table));
    report_update(m, true, false);
    if (!m->b.quick) report_update(m, true, true);
    report_update(m, false, false);
}

static void report(model *m, bool profiling)
{
    static const fixed peers[] = {{&encoder_at_1x1_table, 1, 1},
                                  {&encoder_at_1x13_table, 1, 13},
                                  {&encoder_at_2x77_table, 2, 77},
                                  {&encoder_at_4x128_table, 4, 128}};
    float *values = bench_random_values((size_t)MAX_BATCH * MAX_SEQ * WIDTH);
    m->args.x0 = m->args.result = (kiln_tensor){.rank = 3, .shape = {MAX_BATCH, MAX_SEQ, WIDTH}};
    bench_upload(&m->b, &m->args.x0, values);
    bench_upload(&m->b, &m->args.result, NULL);
    free(values);
    if (profiling)
        m->op = prepare(m, &encoder_ranged_table);
    else
        report_costs(m);
    for (size_t i = 0; i < (m->b.quick ? 1 : sizeof peers / sizeof *peers); i++)
        report_run(m, &peers[i], profiling);
    kiln_op_destroy(m->op);
    kiln_tensor_free(&m->args.x0);
    kiln_tensor_free(&m->args.result);
}

/* Profiling slows some queues, so it gets a context of its own. */
static void report_twice(model *m)
{
    report(m, false);
    const kiln_context_desc timed = {.device = m->b.info->device->id, .profiling = true};
    model again = *m;
    bench_require(kiln_context_create(&timed, &again.b.context));
    report(&again, true);
    bench_close(&again.b);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {[KILN_BACKEND_OPENCL] = "OpenCL",
                                        [KILN_BACKEND_GLES] = "GLES",
                                        [KILN_BACKEND_VULKAN] = "Vulkan"};
    const kiln_weights weights = make_weights();
    for (const kiln_op_table *table = &encoder_ranged_table; table; table = table->next) {
        model m = {.backend = names[table->backend], .args = {.scale = 0.125F, .weights = weights}};
        size_t count;
        if (kiln_backend_devices(table->backend, NULL, 0, &count) == KILN_ERR_NO_DEVICE) {
            fprintf(stderr, "SKIPPED %s: %s\n", m.backend, kiln_error_message());
            continue;
        }
        m.b = bench_open_on(table->backend, argc, argv);
        if (bench_wants(&m.b, named(&m, ""))) report_twice(&m);
        bench_close(&m.b);
    }
    free((void *)weights.data);
    return 0;
}
