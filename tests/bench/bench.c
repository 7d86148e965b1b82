#define _POSIX_C_SOURCE 200809L
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 9, LONGEST_BATCH = 2000 };
static const double BATCH_SECONDS = 0.02;

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (memory) return memory;
    fputs("out of memory\n", stderr);
    exit(1);
}

bench bench_open(int argc, char **argv)
{
    return bench_open_on(KILN_BACKEND_OPENCL, argc, argv);
}

bench bench_open_on(kiln_backend backend, int argc, char **argv)
{
    bench b = {.only = ""};
    kiln_context_desc desc = {.precision = KILN_PRECISION_MIXED, .backend = backend};
    for (int i = 1; i < argc; ++i) {
        if (strcmp(argv[i], "--quick") == 0) {
            b.quick = true;
        } else if (strcmp(argv[i], "--device") == 0 && i + 1 < argc) {
            desc.device_name = argv[++i];
        } else if (strcmp(argv[i], "--only") == 0 && i + 1 < argc) {
            b.only = argv[++i];
        } else {
            fprintf(stderr, "usage: %s [--device N|TEXT] [--only TEXT] [--quick]\n", argv[0]);
            exit(2);
        }
    }
    bench_require(kiln_context_create(&desc, &b.context));
    b.info = kiln_context_get_info(b.context);
    printf("Device: %s\n\n| Case | Unit | Kiln | Peer | Peer's | Ratio |\n"
           "|---|---|--:|---|--:|--:|\n",
           b.info->device->name);
    return b;
}

void bench_close(bench *b)
{
    kiln_context_destroy(b->context);
}

bool bench_wants(const bench *b, const char *name)
{
    return strstr(name, b->only) != NULL;
}

void bench_require(kiln_status status)
{
    if (status == KILN_OK) return;
    fprintf(stderr, "%s\n", kiln_error_message());
    exit(1);
}

void bench_require_cl(cl_int status, const char *what)
{
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "%s failed with %d\n", what, status);
    exit(1);
}

void bench_expect(const char *name, double got, double expected, double tolerance)
{
    if (fabs(got - expected) <= tolerance) return;
    fprintf(stderr, "%s: got %.9g where %.9g was expected\n", name, got, expected);
    exit(1);
}

size_t bench_random_index(size_t count)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(state >> 32) % count;
}

float *bench_random_values(size_t count)
{
    float *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; ++i)
        values[i] = (float)((double)bench_random_index(1U << 31) * 0x1p-30 - 1);
    return values;
}

void bench_upload(const bench *b, kiln_tensor *tensor, const float *values)
{
    const size_t count = (size_t)kiln_tensor_count(tensor);
    const size_t size = tensor->type == KILN_F16 ? sizeof(uint16_t) : sizeof(float);
    void *data = allocate(count, size);
    for (size_t i = 0; i < count; ++i) {
        const float value = values ? values[i] : NAN;
        if (tensor->type == KILN_F16)
            ((uint16_t *)data)[i] = kiln_half_from_float(value);
        else
            ((float *)data)[i] = value;
    }
    bench_require(kiln_tensor_alloc(b->context, tensor));
    bench_require(kiln_tensor_write(b->context, tensor, data, count * size));
    free(data);
}

float *bench_download(const bench *b, const kiln_tensor *tensor)
{
    const size_t count = (size_t)kiln_tensor_count(tensor);
    float *values = allocate(count, sizeof *values);
    if (tensor->type != KILN_F16) {
        bench_require(kiln_tensor_read(b->context, tensor, values, count * sizeof *values));
        return values;
    }
    uint16_t *halves = allocate(count, sizeof *halves);
    bench_require(kiln_tensor_read(b->context, tensor, halves, count * sizeof *halves));
    for (size_t i = 0; i < count; ++i) values[i] = kiln_half_to_float(halves[i]);
    free(halves);
    return values;
}

bench_kernel bench_build(const bench *b, const char *source, const char *options)
{
    cl_int status;
    bench_kernel built = {.queue = b->info->queue};
    cl_program program = clCreateProgramWithSource(b->info->context, 1, &source, NULL, &status);
    bench_require_cl(status, "clCreateProgramWithSource");
    bench_require_cl(clBuildProgram(program, 1, &b->info->device->id, options, NULL, NULL),
                     "clBuildProgram");
    bench_require_cl(clCreateKernelsInProgram(program, 1, &built.kernel, NULL),
                     "clCreateKernelsInProgram");
    clReleaseProgram(program);
    return built;
}

double bench_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double time_batch(const bench *b, void (*enqueue)(void *), void *user, int calls)
{
    const double start = bench_now();
    for (int i = 0; i < calls; ++i) enqueue(user);
    bench_require(kiln_context_finish(b->context));
    return (bench_now() - start) / calls;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

double bench_seconds(const bench *b, void (*enqueue)(void *user), void *user)
{
    time_batch(b, enqueue, user, 1); /* Drivers compile at the first run. */
    const double estimate = time_batch(b, enqueue, user, 1);
    if (b->quick) return estimate;

    const int calls = (int)fmin(ceil(BATCH_SECONDS / estimate), LONGEST_BATCH);
    const size_t batches = estimate > 0.25 ? 3 : BATCHES;
    double times[BATCHES];
    for (size_t i = 0; i < batches; ++i) times[i] = time_batch(b, enqueue, user, calls);
    return bench_median(times, batches);
}

void bench_enqueue_op(void *op)
{
    bench_require(kiln_op_run(op, NULL));
}

void bench_enqueue_kernel(void *kernel)
{
    const bench_kernel *k = kernel;
    bench_require_cl(clEnqueueNDRangeKernel(k->queue, k->kernel, 1, NULL, &k->global,
                                            k->local ? &k->local : NULL, 0, NULL, NULL),
                     "clEnqueueNDRangeKernel");
}

static const char COPY_SOURCE[] =
    "__kernel void copy(__global const V *restrict in, __global V *restrict out) {\n"
    "  out[get_global_id(0)] = in[get_global_id(0)];\n"
    "}\n";

double bench_copy_rate(const bench *b, size_t count)
{
    float *values = bench_random_values(count);
    kiln_tensor src = {.rank = 1, .shape = {(int64_t)count}, .type = KILN_F32}, dst = src;
    bench_upload(b, &src, values);
    double best = 0;
    for (size_t lanes = 4; lanes <= 16; lanes *= 4) {
        bench_kernel kernel =
            bench_build(b, COPY_SOURCE, lanes == 4 ? "-DV=float4" : "-DV=float16");
        bench_upload(b, &dst, NULL);
        bench_require_cl(clSetKernelArg(kernel.kernel, 0, sizeof(cl_mem), &src.mem) |
                             clSetKernelArg(kernel.kernel, 1, sizeof(cl_mem), &dst.mem),
                         "clSetKernelArg");
        kernel.global = count / lanes;
        for (kernel.local = 0; kernel.local <= 256; kernel.local += 256) {
            const double seconds = bench_seconds(b, bench_enqueue_kernel, &kernel);
            best = fmax(best, 2e-9 * sizeof(float) * (double)count / seconds);
        }
        float *got = bench_download(b, &dst);
        for (size_t i = 0; i < count; ++i) bench_expect("copy", got[i], values[i], 0);
        free(got);
        kiln_tensor_free(&dst);
        clReleaseKernel(kernel.kernel);
    }
    kiln_tensor_free(&src);
    free(values);
    return best;
}

/* Enough for three significant digits. */
static int decimals(double value)
{
    return (int)fmin(fmax(2 - floor(log10(value)), 0), 6);
}

void bench_report(const char *name, const char *unit, double ours, const char *peer, double theirs)
{
    const double ratio = strchr(unit, '/') ? ours / theirs : theirs / ours;
    printf("| %s | %s | %.*f | %s | %.*f | %.*f |\n", name, unit, decimals(ours), ours, peer,
           decimals(theirs), theirs, decimals(ratio), ratio);
    fflush(stdout);
}
