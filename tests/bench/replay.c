/* What a run costs the host on Vulkan, for each dispatch of a chain whose kernels do next to
 * nothing. The peer is the same run with a scalar that keeps changing, which records it anew. */
#include "bench.h"
#include "chains.h"

#include <stdio.h>

enum { LENGTH = 256, RING = 4, BATCH = 8, ROUNDS = 201 };

typedef enum form { REPLAY, RING_OF_BUFFERS, ONE_CALL, NEW_SCALAR } form;

typedef struct loop {
    const bench *b;
    const kiln_op_table *table;
    int steps;
    kiln_op *op;
    chains_of_1_args args; /* All chains take the same. */
    kiln_buffer ring[RING];
} loop;

static void run(loop *l, form form, int turn)
{
    if (form == NEW_SCALAR) l->args.gain += 1;
    if (form == RING_OF_BUFFERS || form == ONE_CALL) l->args.dst = l->ring[turn % RING];
    if (form == ONE_CALL) {
        bench_require(kiln_call(l->b->context, l->table, &l->args));
        return;
    }
    if (form != REPLAY) bench_require(kiln_update(l->op, l->table, &l->args));
    bench_require(kiln_op_run(l->op, NULL));
}

/* Microseconds for each dispatch: until the calls return, and until the device is done. A batch is
 * short enough that no call waits for the device. */
static void measure(loop *l, form form, double out[2])
{
    const double deadline = bench_now() + (l->b->quick ? 0 : 1);
    size_t rounds = 0;
    double times[2][ROUNDS];
    bench_require(kiln_update(l->op, l->table, &l->args));
    do {
        const double start = bench_now();
        for (int turn = 0; turn < BATCH; turn++) run(l, form, turn);
        times[0][rounds] = bench_now() - start;
        bench_require(kiln_context_finish(l->b->context));
        times[1][rounds] = bench_now() - start;
    } while (++rounds < ROUNDS && bench_now() < deadline);
    for (int i = 0; i < 2; i++) out[i] = bench_median(times[i], rounds) * 1e6 / BATCH / l->steps;
    float got[LENGTH];
    bench_require(kiln_buffer_read(l->b->context, &l->args.dst, got, sizeof got));
    bench_expect(l->table->name, got[LENGTH - 1], l->args.gain * (float)l->steps, 0);
}

static void report(loop *l)
{
    static const char *const forms[] = {"replay", "a ring of 4 buffers", "the same in one call"};
    char name[96];
    (void)snprintf(name, sizeof name, "Vulkan, chain of %d", l->steps);
    if (!bench_wants(l->b, name)) return;
    bench_require(kiln_prepare(l->b->context, l->table, &l->args, NULL, &l->op));
    double anew[2], ours[2];
    measure(l, NEW_SCALAR, anew);
    for (form form = REPLAY; form < NEW_SCALAR; form++) {
        measure(l, form, ours);
        for (int done = 0; done <= (form == REPLAY); done++) {
            (void)snprintf(name, sizeof name, "Vulkan, chain of %d: %s, %s a dispatch", l->steps,
                           forms[form], done ? "whole time" : "host's time");
            bench_report(name, "us", ours[done], "recorded anew", anew[done]);
        }
    }
    kiln_op_destroy(l->op);
}

int main(int argc, char **argv)
{
    size_t count;
    if (kiln_backend_devices(KILN_BACKEND_VULKAN, NULL, 0, &count) == KILN_ERR_NO_DEVICE) {
        fprintf(stderr, "SKIPPED: %s\n", kiln_error_message());
        return 0;
    }
    bench b = bench_open_on(KILN_BACKEND_VULKAN, argc, argv);
    loop l = {.b = &b, .args.src.length = LENGTH};
    bench_require(kiln_buffer_alloc(b.context, &l.args.src));
    bench_require(
        kiln_buffer_write(b.context, &l.args.src, (float[LENGTH]){0}, sizeof(float[LENGTH])));
    for (int i = 0; i < RING; i++) {
        l.ring[i].length = LENGTH;
        bench_require(kiln_buffer_alloc(b.context, &l.ring[i]));
    }
    l.args.dst = l.ring[0];
    const kiln_op_table *const tables[] = {&chains_of_1_table, &chains_of_50_table,
                                           &chains_of_200_table};
    const int steps[] = {1, 50, 200};
    for (int i = 0; i < (b.quick ? 2 : 3); i++) {
        l.table = tables[i];
        l.steps = steps[i];
        report(&l);
    }
    kiln_buffer_free(&l.args.src);
    for (int i = 0; i < RING; i++) kiln_buffer_free(&l.ring[i]);
    bench_close(&b);
    return 0;
}
