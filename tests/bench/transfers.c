/* What it costs to get in and out of the device on each back end: in a language model's step, which
 * writes a token and reads 500 KB, and with a frame of NV12. */
#include "bench.h"
#include "counting.h"

#include <stdio.h>
#include <stdlib.h>

enum { LOGITS = 128256, FRAME_WORDS = 3840 * 2160 * 3 / 2 / 4, MOST_TURNS = 301 };

typedef struct loop {
    const bench *b;
    counting_from_args args;
    kiln_op *op;
    int32_t token, *host;
    size_t bytes;
} loop;

/* Reads every element, as a sampler does, since some memory is slow to read. */
static void check(const loop *l, const int32_t *values)
{
    int32_t wrong = 0;
    for (int32_t i = 0; i < (int32_t)l->args.dst.length; i++) wrong |= values[i] ^ (l->token + i);
    bench_expect("the values", wrong, 0, 0);
}

static void write_token(loop *l)
{
    l->token++;
    bench_require(kiln_buffer_write(l->b->context, &l->args.first, &l->token, sizeof l->token));
}

static void run_alone(loop *l)
{
    bench_require(kiln_op_run(l->op, NULL));
    bench_require(kiln_context_finish(l->b->context));
}

static void read_all(loop *l)
{
    bench_require(kiln_buffer_read(l->b->context, &l->args.dst, l->host, l->bytes));
    check(l, l->host);
}

static void map_all(loop *l)
{
    kiln_mapping mapping;
    bench_require(kiln_buffer_map(l->b->context, &l->args.dst, KILN_MAP_READ, &mapping));
    check(l, mapping.data);
    bench_require(kiln_unmap(&mapping));
}

static void check_alone(loop *l)
{
    check(l, l->host);
}

static void blocking_step(loop *l)
{
    write_token(l);
    bench_require(kiln_op_run(l->op, NULL));
    read_all(l);
}

static void mapped_step(loop *l)
{
    l->token++;
    bench_require(
        kiln_buffer_write_async(l->b->context, &l->args.first, &l->token, sizeof l->token, NULL));
    bench_require(kiln_op_run(l->op, NULL));
    map_all(l);
}

static void write_all(loop *l)
{
    bench_require(kiln_buffer_write(l->b->context, &l->args.dst, l->host, l->bytes));
    bench_require(kiln_context_finish(l->b->context));
}

static void fill_mapping(loop *l)
{
    kiln_mapping mapping;
    bench_require(kiln_buffer_map(l->b->context, &l->args.dst, KILN_MAP_WRITE, &mapping));
    memcpy(mapping.data, l->host, l->bytes);
    bench_require(kiln_unmap(&mapping));
    bench_require(kiln_context_finish(l->b->context));
}

static double microseconds(loop *l, void (*turn)(loop *))
{
    double times[MOST_TURNS];
    const size_t count = l->b->quick ? 3 : l->args.dst.length > LOGITS ? 21 : MOST_TURNS;
    for (size_t i = 0; i < count; i++) {
        const double start = bench_now();
        turn(l);
        times[i] = (bench_now() - start) * 1e6;
    }
    bench_require(kiln_context_finish(l->b->context));
    return bench_median(times, count);
}

static void compare(loop *l, const char *what, void (*ours)(loop *), const char *peer,
                    void (*theirs)(loop *))
{
    static const char *const apis[] = {"opencl", "gles", "vulkan"};
    char name[80];
    (void)snprintf(name, sizeof name, "%s, %zu KB: %s", apis[l->b->info->device->backend],
                   l->bytes >> 10, what);
    if (!bench_wants(l->b, name)) return;
    blocking_step(l);
    const double peers = microseconds(l, theirs);
    bench_report(name, "us", microseconds(l, ours), peer, peers);
}

static void measure(const bench *b, size_t length)
{
    loop l = {b,
              {{.length = 1, .type = KILN_I32}, {.length = length, .type = KILN_I32}},
              .host = malloc(4 * length),
              .bytes = 4 * length};
    bench_require(l.host ? kiln_buffer_alloc(b->context, &l.args.first) : KILN_ERR_MEMORY);
    bench_require(kiln_buffer_alloc(b->context, &l.args.dst));
    bench_require(counting_from_prepare(b->context, &l.args, &l.op));
    compare(&l, "read and check", read_all, "the check alone", check_alone);
    compare(&l, "map and check", map_all, "read and check", read_all);
    if (length == LOGITS) {
        compare(&l, "write 4 bytes", write_token, "a run and its wait", run_alone);
        compare(&l, "a step, by write_async and map", mapped_step, "by write and read",
                blocking_step);
    } else {
        compare(&l, "fill a mapping", fill_mapping, "write", write_all);
    }
    kiln_op_destroy(l.op);
    kiln_buffer_free(&l.args.first);
    kiln_buffer_free(&l.args.dst);
    free(l.host);
}

int main(int argc, char **argv)
{
    for (kiln_backend backend = KILN_BACKEND_OPENCL; backend < KILN_BACKEND_END; backend++) {
        size_t count;
        if (kiln_backend_devices(backend, NULL, 0, &count) != KILN_OK) {
            fprintf(stderr, "skipped: %s\n", kiln_error_message());
            continue;
        }
        bench b = bench_open_on(backend, argc, argv);
        measure(&b, LOGITS);
        measure(&b, b.quick ? 1000 : FRAME_WORDS);
        bench_close(&b);
    }
    return 0;
}
