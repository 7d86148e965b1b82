/* What the benchmark programs share. Any failure prints its cause and exits with status 1. */
#ifndef KILN_BENCH_H
#define KILN_BENCH_H

#include "kiln.h"

typedef struct bench {
    kiln_context *context;
    const kiln_context_info *info;
    bool quick;       /* --quick: small sizes and few runs, to test the program itself. */
    const char *only; /* --only TEXT: just the cases with that in their name. */
} bench;

/* Reads --device, --only and --quick, and prints the device's name and the head of the table. */
bench bench_open(int argc, char **argv);
bench bench_open_on(kiln_backend backend, int argc, char **argv);
void bench_close(bench *b);
bool bench_wants(const bench *b, const char *name);

void bench_require(kiln_status status);
void bench_require_cl(cl_int status, const char *what);
/* Fails unless `got` is within `tolerance` of `expected`. */
void bench_expect(const char *name, double got, double expected, double tolerance);

/* Seeded. An index below `count`, and values from -1 to 1 that use all of a float's bits. */
size_t bench_random_index(size_t count);
float *bench_random_values(size_t count);

/* Allocates a tensor of floats or halves, and fills it with `values`, or with NaN for NULL. */
void bench_upload(const bench *b, kiln_tensor *tensor, const float *values);
/* The caller frees the result. */
float *bench_download(const bench *b, const kiln_tensor *tensor);

/* Hand-written OpenCL to measure against. */
typedef struct bench_kernel {
    cl_command_queue queue;
    cl_kernel kernel;
    size_t global, local; /* A `local` of zero leaves it to the driver. */
} bench_kernel;
bench_kernel bench_build(const bench *b, const char *source, const char *options);

/* Seconds on a steady clock. */
double bench_now(void);
/* Sorts the values. */
double bench_median(double *values, size_t count);
/* The median wall time of one call of `enqueue`, to completion, over batches of calls. */
double bench_seconds(const bench *b, void (*enqueue)(void *user), void *user);
void bench_enqueue_op(void *op);
void bench_enqueue_kernel(void *kernel);
/* GB/s read and written by a copy of floats: the best over vector widths and work-group sizes. */
double bench_copy_rate(const bench *b, size_t count);

/* Prints a row. The ratio is ours over the peer's for a rate, and the inverse for a time, whose
 * unit ends in "s" and holds no "/". So more than 1 always means that Kiln is faster. */
void bench_report(const char *name, const char *unit, double ours, const char *peer, double theirs);

#endif
