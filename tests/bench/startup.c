/* Preparing matmul in a new context, with an empty program cache and with a filled one. The
 * driver's own cache is off. */
#include "bench.h"
#include "products.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SIZE 256
#define ROUNDS 5

typedef struct times {
    double prepare[ROUNDS], first_result[ROUNDS];
} times;

static void start_up(const bench *b, const char *folder, const float *values, times *out,
                     size_t round)
{
    const kiln_tensor matrix = {.rank = 2, .shape = {SIZE, SIZE}};
    products_matmul_args args = products_matmul_defaults();
    args.a = args.dst = matrix;
    bench_upload(b, &args.a, values);
    bench_upload(b, &args.dst, NULL);
    args.b = args.a;
    kiln_context *context;
    const kiln_context_desc desc = {.queue = b->info->queue, .cache_dir = folder};
    bench_require(kiln_context_create(&desc, &context));

    kiln_op *op;
    const double start = bench_now();
    bench_require(kiln_prepare(context, &products_matmul_table, &args, NULL, &op));
    out->prepare[round] = (bench_now() - start) * 1e3;
    bench_require(kiln_op_run(op, NULL));
    bench_require(kiln_context_finish(context));
    out->first_result[round] = (bench_now() - start) * 1e3;

    float *result = bench_download(b, &args.dst);
    for (int column = 0; column < SIZE; column++) {
        double sum = 0;
        for (int k = 0; k < SIZE; k++) sum += (double)values[k] * values[k * SIZE + column];
        bench_expect("matmul", result[column], sum, 1e-4);
    }
    free(result);
    kiln_op_destroy(op);
    kiln_context_destroy(context);
    kiln_tensor_free(&args.a);
    kiln_tensor_free(&args.dst);
}

static void remove_folder(const char *folder)
{
    char pattern[64];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/*.kiln", folder);
    bench_expect("a cache entry was written", glob(pattern, 0, NULL, &found), 0, 0);
    for (size_t i = 0; i < found.gl_pathc; i++) remove(found.gl_pathv[i]);
    globfree(&found);
    rmdir(folder);
}

int main(int argc, char **argv)
{
    setenv("POCL_KERNEL_CACHE", "0", 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    setenv("NEO_CACHE_PERSISTENT", "0", 1);
    bench b = bench_open(argc, argv);
    const size_t rounds = b.quick ? 1 : ROUNDS;
    if (bench_wants(&b, "warm start")) {
        float *values = bench_random_values(SIZE * SIZE);
        times cold, warm;
        for (size_t round = 0; round < rounds; round++) {
            char folder[] = "/tmp/kiln-cache-XXXXXX";
            bench_expect("mkdtemp", mkdtemp(folder) != NULL, 1, 0);
            start_up(&b, folder, values, &cold, round);
            start_up(&b, folder, values, &warm, round);
            remove_folder(folder);
        }
        bench_report("warm start: prepare matmul", "ms", bench_median(warm.prepare, rounds), "cold",
                     bench_median(cold.prepare, rounds));
        bench_report("warm start: its first result", "ms", bench_median(warm.first_result, rounds),
                     "cold", bench_median(cold.first_result, rounds));
        free(values);
    }
    bench_close(&b);
    return 0;
}
