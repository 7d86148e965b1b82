/* std/matmul beside CLBlast and a kernel of nothing but multiply-adds. */
#ifdef HAVE_CLBLAST
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#endif

#include "bench.h"
#include "products.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct product {
    size_t m, n, k;
    kiln_type type;
    enum { ALONE, IN_MEAN, GPU_ONLY } role;
} product;

static const product PRODUCTS[] = {
    {1024, 1024, 1024, KILN_F32, IN_MEAN}, {1000, 1000, 1000, KILN_F32, IN_MEAN},
    {2049, 2049, 2049, KILN_F32, IN_MEAN}, {1, 4096, 4096, KILN_F32, IN_MEAN},
    {64, 4096, 4096, KILN_F32, IN_MEAN},   {12544, 64, 147, KILN_F32, IN_MEAN},
    {197, 3072, 768, KILN_F32, IN_MEAN},   {4096, 4096, 4096, KILN_F32, GPU_ONLY},
    {1024, 1024, 1024, KILN_F16, ALONE},   {4096, 4096, 4096, KILN_F16, GPU_ONLY},
};
static const product QUICK_PRODUCTS[] = {{37, 50, 29, KILN_F32, ALONE},
                                         {37, 50, 29, KILN_F16, ALONE}};

/* Twelve independent chains hide the latency of two pipes, and fit sixteen registers. */
enum { FMA_CHAINS = 12, FMA_ROUNDS = 4096 };
static const char FMA_SOURCE[] = "__kernel void chains(__global V *out, float a, float b) {\n"
                                 "  V x[CHAINS], sum = 0;\n"
                                 "  #pragma unroll\n"
                                 "  for (int j = 0; j < CHAINS; ++j) x[j] = out[j] + j;\n"
                                 "  #pragma unroll 16\n"
                                 "  for (int i = 0; i < ROUNDS; ++i)\n"
                                 "    #pragma unroll\n"
                                 "    for (int j = 0; j < CHAINS; ++j) x[j] = x[j] * a + b;\n"
                                 "  #pragma unroll\n"
                                 "  for (int j = 0; j < CHAINS; ++j) sum += x[j];\n"
                                 "  out[CHAINS + get_global_id(0)] = sum;\n"
                                 "}\n";

static double fma_gflops(const bench *b)
{
    const kiln_device *device = b->info->device;
    const bool cpu = device->device_class == KILN_CLASS_CPU;
    const int lanes = cpu ? (int)device->figures[KILN_FIGURE_VECTOR_WIDTH] : 1;
    char options[96];
    snprintf(options, sizeof options, "-DV=float%.0d -DCHAINS=%d -DROUNDS=%d",
             lanes > 1 ? lanes : 0, FMA_CHAINS, FMA_ROUNDS);
    bench_kernel kernel = bench_build(b, FMA_SOURCE, options);
    kernel.global = (size_t)device->figures[KILN_FIGURE_COMPUTE_UNITS] * (cpu ? 1024 : 8192);
    kernel.local = cpu ? 1 : 0;

    kiln_tensor out = {.rank = 1, .shape = {((int64_t)kernel.global + FMA_CHAINS) * lanes}};
    float *values = bench_random_values((size_t)out.shape[0]);
    bench_upload(b, &out, values);
    free(values);
    const float gain = 0.75f, offset = 0.5f;
    bench_require_cl(clSetKernelArg(kernel.kernel, 0, sizeof(cl_mem), &out.mem) |
                         clSetKernelArg(kernel.kernel, 1, sizeof gain, &gain) |
                         clSetKernelArg(kernel.kernel, 2, sizeof offset, &offset),
                     "clSetKernelArg");
    const double seconds = bench_seconds(b, bench_enqueue_kernel, &kernel);
    values = bench_download(b, &out);
    bench_expect("FMA kernel", values[out.shape[0] - 1], FMA_CHAINS * offset / (1 - gain), 1e-3);
    free(values);
    kiln_tensor_free(&out);
    clReleaseKernel(kernel.kernel);
    return 2e-9 * FMA_CHAINS * FMA_ROUNDS * lanes * (double)kernel.global / seconds;
}

typedef struct run {
    const bench *b;
    const product *p;
    char name[64];
    float *left, *right; /* The values of a and b. */
    products_matmul_args args;
} run;

/* Every element must be written. The last one and a sample are compared with sums in double. */
static void check(const run *r)
{
    const size_t m = r->p->m, n = r->p->n, k = r->p->k;
    float *got = bench_download(r->b, &r->args.dst);
    for (size_t i = 0; i < m * n; ++i) bench_expect(r->name, got[i], 0, (double)k);
    for (int sample = 0; sample < 2000; ++sample) {
        const size_t at = sample ? bench_random_index(m * n) : m * n - 1;
        double sum = 0;
        for (size_t i = 0; i < k; ++i)
            sum += (double)r->left[at / n * k + i] * r->right[i * n + at % n];
        const double rounding = r->p->type == KILN_F16 ? 1e-3 : 1e-5;
        bench_expect(r->name, got[at], sum, rounding * fabs(sum) + 2e-5 * sqrt((double)k));
    }
    free(got);
}

static double gflops(const run *r, void (*enqueue)(void *), void *user)
{
    enqueue(user);
    check(r);
    const double flops = 2.0 * (double)r->p->m * (double)r->p->n * (double)r->p->k;
    return 1e-9 * flops / bench_seconds(r->b, enqueue, user);
}

#ifdef HAVE_CLBLAST
static void enqueue_clblast(void *user)
{
    const run *r = user;
    cl_command_queue queue = r->b->info->queue;
    bench_require_cl(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo,
                                  r->p->m, r->p->n, r->p->k, 1, r->args.a.mem, 0, r->p->k,
                                  r->args.b.mem, 0, r->p->n, 0, r->args.dst.mem, 0, r->p->n, &queue,
                                  NULL),
                     "CLBlastSgemm");
}
#endif

/* Zero where CLBlast is missing or has no such product. */
static double clblast_gflops(run *r)
{
#ifdef HAVE_CLBLAST
    if (r->p->type == KILN_F32 && !r->b->quick) {
        float *stale = bench_random_values(r->p->m * r->p->n);
        kiln_tensor_free(&r->args.dst);
        bench_upload(r->b, &r->args.dst, stale);
        free(stale);
        return gflops(r, enqueue_clblast, r);
    }
#endif
    (void)r;
    return 0;
}

/* The reference must see what the device does, so halves are rounded here. */
static float *operand(size_t count, kiln_type type)
{
    float *values = bench_random_values(count);
    for (size_t i = 0; type == KILN_F16 && i < count; ++i)
        values[i] = kiln_half_to_float(kiln_half_from_float(values[i]));
    return values;
}

/* Gives Kiln's GFLOP/s and CLBlast's, or false for a case that is not wanted. */
static bool measure(const bench *b, const product *p, double peak, double *ours, double *clblast)
{
    run r = {.b = b, .p = p, .args = products_matmul_defaults()};
    snprintf(r.name, sizeof r.name, "matmul %s %zux%zux%zu", p->type == KILN_F16 ? "mixed" : "f32",
             p->m, p->n, p->k);
    if (!bench_wants(b, r.name)) return false;

    const int64_t m = (int64_t)p->m, n = (int64_t)p->n, k = (int64_t)p->k;
    r.args.a = (kiln_tensor){.rank = 2, .shape = {m, k}, .type = p->type};
    r.args.b = (kiln_tensor){.rank = 2, .shape = {k, n}, .type = p->type};
    r.args.dst = (kiln_tensor){.rank = 2, .shape = {m, n}, .type = p->type};
    r.left = operand(p->m * p->k, p->type);
    r.right = operand(p->k * p->n, p->type);
    bench_upload(b, &r.args.a, r.left);
    bench_upload(b, &r.args.b, r.right);
    bench_upload(b, &r.args.dst, NULL);

    kiln_op *op;
    bench_require(products_matmul_prepare(b->context, &r.args, &op));
    *ours = gflops(&r, bench_enqueue_op, op);
    kiln_op_destroy(op);
    bench_report(r.name, "GFLOP/s", *ours, "FMA kernel", peak);
    *clblast = clblast_gflops(&r);
    if (*clblast > 0) bench_report(r.name, "GFLOP/s", *ours, "CLBlast", *clblast);

    kiln_tensor_free(&r.args.a);
    kiln_tensor_free(&r.args.b);
    kiln_tensor_free(&r.args.dst);
    free(r.left);
    free(r.right);
    return true;
}

int main(int argc, char **argv)
{
    bench b = bench_open(argc, argv);
    const product *products = b.quick ? QUICK_PRODUCTS : PRODUCTS;
    const size_t count = (b.quick ? sizeof QUICK_PRODUCTS : sizeof PRODUCTS) / sizeof(product);
    const bool cpu = b.info->device->device_class == KILN_CLASS_CPU;
    const double peak = fma_gflops(&b);

    double log_ours = 0, log_clblast = 0;
    int terms = 0;
    for (const product *p = products; p < products + count; ++p) {
        double ours, clblast;
        if ((cpu && p->role == GPU_ONLY) || !measure(&b, p, peak, &ours, &clblast)) continue;
        if (p->role != IN_MEAN || clblast == 0) continue;
        log_ours += log(ours);
        log_clblast += log(clblast);
        ++terms;
    }
    if (terms > 1) {
        char name[64];
        snprintf(name, sizeof name, "matmul f32, geometric mean of %d shapes", terms);
        bench_report(name, "GFLOP/s", exp(log_ours / terms), "CLBlast", exp(log_clblast / terms));
    }
    bench_close(&b);
    return 0;
}
