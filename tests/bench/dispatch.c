/* The cost of updating and running an op whose kernel does next to nothing, beside a hand-written
 * loop that binds the same arguments: to the same kernel, or to a plain one with two scalars for
 * Kiln's three packed vectors. The two take turns, so that both see the same machine. */
#include "bench.h"
#include "tiny.h"

#include <stdio.h>
#include <stdlib.h>

#define LENGTH 256
#define PAIRS 4
#define ROUNDS 101

static const char source[] =
    "kernel void saxpy(global const float *x, global float *y, float a, int n) {\n"
    "  const int i = get_global_id(0);\n"
    "  if (i < n) y[i] = a * x[i] + y[i];\n"
    "}\n";

typedef enum form { SCALAR, EVERYTHING, ONE_CALL } form;

typedef struct peer {
    const char *name;
    cl_kernel kernel;
    cl_uint a_index;
    size_t a_size;
} peer;

typedef struct loop {
    const bench *b;
    form form;
    int calls;
    kiln_buffer x[PAIRS], y[PAIRS];
    double added[PAIRS]; /* To each y so far, in units of x. */
    kiln_op *op;
    kiln_dispatch_info dispatch;
    const peer *peer;
} loop;

static size_t heap_calls;

#ifdef COUNT_HEAP_CALLS
/* The linker sends this program's and the runtime's calls here, but not the driver's. */
#define COUNTED(function, parameters, arguments)                                                   \
    void *__real_##function parameters;                                                            \
    void *__wrap_##function parameters                                                             \
    {                                                                                              \
        heap_calls++;                                                                              \
        return __real_##function arguments;                                                        \
    }
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *block, size_t size), (block, size))
#endif

static void by_hand(const loop *l, int pair, float a)
{
    cl_kernel kernel = l->peer->kernel;
    cl_int status = clSetKernelArg(kernel, l->peer->a_index, l->peer->a_size, (float[4]){a});
    if (l->form != SCALAR) {
        status |= clSetKernelArg(kernel, 0, sizeof(cl_mem), &l->x[pair].mem);
        status |= clSetKernelArg(kernel, 1, sizeof(cl_mem), &l->y[pair].mem);
    }
    status |= clEnqueueNDRangeKernel(l->b->info->queue, kernel, 1, NULL, l->dispatch.global,
                                     l->dispatch.local, 0, NULL, NULL);
    bench_require_cl(status, "the hand-written loop");
}

static void by_kiln(const loop *l, int pair, float a)
{
    const tiny_saxpy_args args = {.a = a, .x = l->x[pair], .y = l->y[pair]};
    if (l->form == ONE_CALL) {
        bench_require(tiny_saxpy(l->b->context, &args));
    } else {
        bench_require(tiny_saxpy_update(l->op, &args));
        bench_require(kiln_op_run(l->op, NULL));
    }
}

static double microseconds(loop *l, void (*step)(const loop *, int, float))
{
    const double start = bench_now();
    for (int i = 0; i < l->calls; i++) {
        const int pair = l->form == SCALAR ? 0 : i % PAIRS, a = i % 2 + 1;
        step(l, pair, (float)a);
        l->added[pair] += a;
    }
    bench_require(kiln_context_finish(l->b->context));
    return (bench_now() - start) * 1e6 / l->calls;
}

static void check_results(const loop *l, const char *name)
{
    for (int pair = 0; pair < PAIRS; pair++) {
        float y[LENGTH];
        bench_require(kiln_buffer_read(l->b->context, &l->y[pair], y, sizeof y));
        bench_expect(name, y[LENGTH - 1], (pair + 1) * (1 + l->added[pair]), 0);
    }
}

static void measure(loop *l, const char *name, form form, const peer *against)
{
    if (!bench_wants(l->b, name)) return;
    l->form = form;
    l->peer = against;
    (void)microseconds(l, by_hand);
    (void)microseconds(l, by_kiln);
    check_results(l, name);

    const size_t rounds = l->b->quick ? 1 : ROUNDS, heap_before = heap_calls;
    double ours[ROUNDS], theirs[ROUNDS];
    for (size_t i = 0; i < rounds; i++) {
        if (i % 2) theirs[i] = microseconds(l, by_hand);
        ours[i] = microseconds(l, by_kiln);
        if (i % 2 == 0) theirs[i] = microseconds(l, by_hand);
    }
    bench_expect("heap calls while running", (double)(heap_calls - heap_before), 0, 0);
    check_results(l, name);
    bench_report(name, "us", bench_median(ours, rounds), against->name,
                 bench_median(theirs, rounds));
}

static peer same_kernel(const loop *l)
{
    const kiln_dispatch *dispatch = l->dispatch.dispatch;
    char text[4096] = "";
    for (uint32_t i = 0; i < dispatch->source->piece_count; i++)
        strncat(text, dispatch->source->pieces[i], sizeof text - strlen(text) - 1);
    const peer same = {"by hand, same kernel", bench_build(l->b, text, "").kernel,
                       dispatch->slot_count - 1U, sizeof(cl_float4)};
    bench_require(kiln_op_bind(l->op, 0, same.kernel, 0));
    return same;
}

static kiln_buffer filled(const bench *b, int value)
{
    float values[LENGTH];
    for (int i = 0; i < LENGTH; i++) values[i] = (float)value;
    kiln_buffer buffer = {.length = LENGTH};
    bench_require(kiln_buffer_alloc(b->context, &buffer));
    bench_require(kiln_buffer_write(b->context, &buffer, values, sizeof values));
    return buffer;
}

int main(int argc, char **argv)
{
    bench b = bench_open(argc, argv);
    loop l = {.b = &b, .calls = b.quick ? 8 : 1000};
    for (int i = 0; i < PAIRS; i++) {
        l.x[i] = filled(&b, i + 1);
        l.y[i] = filled(&b, i + 1);
    }
    const tiny_saxpy_args args = {.x = l.x[0], .y = l.y[0]};
    const size_t heap_before = heap_calls;
    bench_require(kiln_prepare(b.context, &tiny_saxpy_table, &args, NULL, &l.op));
    if (heap_calls == heap_before) fprintf(stderr, "This build cannot count Kiln's heap calls.\n");

    bench_require(kiln_op_get_dispatch(l.op, 0, &l.dispatch));
    const peer same = same_kernel(&l);
    const peer plain = {"by hand, plain kernel", bench_build(&b, source, "").kernel, 2,
                        sizeof(float)};
    bench_require_cl(clSetKernelArg(plain.kernel, 3, sizeof(cl_int), &(cl_int){LENGTH}),
                     "clSetKernelArg");

    measure(&l, "update a scalar and run", SCALAR, &same);
    measure(&l, "update two of a ring of buffers too", EVERYTHING, &same);
    measure(&l, "update two of a ring of buffers too", EVERYTHING, &plain);
    measure(&l, "the same in one call", ONE_CALL, &same);

    kiln_op_destroy(l.op);
    clReleaseKernel(same.kernel);
    clReleaseKernel(plain.kernel);
    for (int i = 0; i < PAIRS; i++) {
        kiln_buffer_free(&l.x[i]);
        kiln_buffer_free(&l.y[i]);
    }
    bench_close(&b);
    return 0;
}
