/* Ops that memory bounds, beside a copy kernel. Each input and output counts once. */
#include "bench.h"
#include "ops.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 64, CHAIN = 4 };

typedef struct suite {
    const bench *b;
    int64_t rows, columns;
    size_t count;
    float *values;   /* Those of `src`. */
    kiln_tensor src; /* Rows by columns, as is `other`. */
    kiln_tensor other;
    double copy_rate;
} suite;

static const char COPY_SOURCE[] =
    "__kernel void copy(__global const V *restrict in, __global V *restrict out) {\n"
    "  out[get_global_id(0)] = in[get_global_id(0)];\n"
    "}\n";

/* The best over vector widths and work-group sizes, in GB/s. */
static double copy_rate(const suite *s)
{
    double best = 0;
    for (size_t lanes = 4; lanes <= 16; lanes *= 4) {
        bench_kernel kernel =
            bench_build(s->b, COPY_SOURCE, lanes == 4 ? "-DV=float4" : "-DV=float16");
        kiln_tensor dst = s->src;
        bench_upload(s->b, &dst, NULL);
        bench_require_cl(clSetKernelArg(kernel.kernel, 0, sizeof(cl_mem), &s->src.mem) |
                             clSetKernelArg(kernel.kernel, 1, sizeof(cl_mem), &dst.mem),
                         "clSetKernelArg");
        kernel.global = s->count / lanes;
        for (kernel.local = 0; kernel.local <= 256; kernel.local += 256) {
            const double seconds = bench_seconds(s->b, bench_enqueue_kernel, &kernel);
            best = fmax(best, 2e-9 * sizeof(float) * (double)s->count / seconds);
        }
        float *got = bench_download(s->b, &dst);
        for (size_t i = 0; i < s->count; ++i) bench_expect("copy", got[i], s->values[i], 0);
        free(got);
        kiln_tensor_free(&dst);
        clReleaseKernel(kernel.kernel);
    }
    return best;
}

/* The right value of an op's output at an index. */
typedef double reference(const suite *s, size_t at, int axis);

static void check(const suite *s, const char *name, const kiln_tensor *dst, reference *expected,
                  int axis)
{
    const size_t count = (size_t)kiln_tensor_count(dst);
    float *got = bench_download(s->b, dst);
    double typical = 0; /* NaN, which fails, if any element was left unwritten. */
    for (size_t i = 0; i < count; ++i) typical += fabsf(got[i]) / (double)count;
    for (int sample = 0; sample < SAMPLES; ++sample) {
        const size_t at = sample ? bench_random_index(count) : count - 1;
        const double right = expected(s, at, axis);
        bench_expect(name, got[at], right, 1e-5 * (fabs(right) + typical));
    }
    free(got);
}

/* `dst` lies in `args`. `inputs` counts the elements that the op reads. */
static void measure(const suite *s, const char *name, const kiln_op_table *table, void *args,
                    kiln_tensor *dst, size_t inputs, reference *expected, int axis)
{
    if (!bench_wants(s->b, name)) return;
    kiln_op *op;
    bench_require(kiln_validate(table, args));
    bench_upload(s->b, dst, NULL);
    bench_require(kiln_prepare(s->b->context, table, args, NULL, &op));
    bench_enqueue_op(op);
    check(s, name, dst, expected, axis);
    const double bytes = sizeof(float) * ((double)inputs + (double)kiln_tensor_count(dst));
    const double seconds = bench_seconds(s->b, bench_enqueue_op, op);
    bench_report(name, "GB/s", 1e-9 * bytes / seconds, "copy kernel", s->copy_rate);
    kiln_op_destroy(op);
    kiln_tensor_free(dst);
}

static double square(double x)
{
    return x * x;
}

/* Sums `term` over the row or column that holds the element `at`. */
static double line_sum(const suite *s, size_t at, int axis, double (*term)(double))
{
    const size_t columns = (size_t)s->columns, step = axis ? 1 : columns;
    const float *line = s->values + (axis ? at - at % columns : at % columns);
    double sum = 0;
    for (size_t i = 0; i < (size_t)s->src.shape[axis]; ++i)
        sum += term ? term(line[i * step]) : line[i * step];
    return sum;
}

static double right_sum(const suite *s, size_t at, int axis)
{
    return line_sum(s, axis ? at * (size_t)s->columns : at, axis, NULL);
}

static double right_softmax(const suite *s, size_t at, int axis)
{
    return exp((double)s->values[at]) / line_sum(s, at, axis, exp);
}

static double right_layer_norm(const suite *s, size_t at, int axis)
{
    const double n = (double)s->columns, mean = line_sum(s, at, axis, NULL) / n;
    return (s->values[at] - mean) / sqrt(line_sum(s, at, axis, square) / n - mean * mean + 1e-5);
}

/* `other` holds the values of `src`, one place on. */
static double right_add(const suite *s, size_t at, int axis)
{
    (void)axis;
    return (double)s->values[at] + s->values[at + 1];
}

static double right_transpose(const suite *s, size_t at, int axis)
{
    (void)axis;
    return s->values[at % (size_t)s->rows * (size_t)s->columns + at / (size_t)s->rows];
}

static double right_nhwc(const suite *s, size_t at, int axis)
{
    (void)axis;
    const size_t plane = (size_t)(s->columns * s->columns / 16), pixel = at / 3;
    return s->values[(pixel / plane * 3 + at % 3) * plane + pixel % plane];
}

static double right_chain(const suite *s, size_t at, int axis)
{
    (void)axis;
    const double x = -square(fmax(s->values[at], 0.25 * s->values[at]));
    return x * (x + 3) / 6;
}

static void measure_reductions(const suite *s)
{
    for (int axis = 0; axis < 2; ++axis) {
        ops_softmax_args softmax = ops_softmax_defaults();
        softmax.src = s->src;
        softmax.axis = axis;
        measure(s, axis ? "softmax, axis 1" : "softmax, axis 0", &ops_softmax_table, &softmax,
                &softmax.dst, s->count, right_softmax, axis);

        ops_sum_args sum = ops_sum_defaults();
        sum.src = s->src;
        sum.axes = (kiln_ints){1, {axis}};
        measure(s, axis ? "sum, axis 1" : "sum, axis 0", &ops_sum_table, &sum, &sum.dst, s->count,
                right_sum, axis);
    }
    ops_layer_norm_args norm = ops_layer_norm_defaults();
    norm.src = s->src;
    measure(s, "layer norm", &ops_layer_norm_table, &norm, &norm.dst, s->count, right_layer_norm,
            1);
}

static void measure_transposes(const suite *s)
{
    ops_transpose_args args = {.src = s->src, .perm = {2, {1, 0}}};
    measure(s, "transpose", &ops_transpose_table, &args, &args.dst, s->count, right_transpose, 0);

    const int64_t side = s->columns / 4;
    args = (ops_transpose_args){.src = {.mem = s->src.mem, .rank = 4, .shape = {16, 3, side, side}},
                                .perm = {4, {0, 2, 3, 1}}};
    measure(s, "NCHW to NHWC", &ops_transpose_table, &args, &args.dst,
            (size_t)kiln_tensor_count(&args.src), right_nhwc, 0);
}

static void enqueue_each(void *ops)
{
    for (int i = 0; i < CHAIN; ++i) bench_enqueue_op(((kiln_op **)ops)[i]);
}

static void measure_chain(const suite *s)
{
    const char *name = "four elementwise ops, fused";
    if (!bench_wants(s->b, name)) return;
    kiln_context *context = s->b->context;
    kiln_tensor odd = s->src, even = s->src, result = s->src;
    bench_upload(s->b, &odd, NULL);
    bench_upload(s->b, &even, NULL);
    bench_upload(s->b, &result, NULL);

    kiln_op *fused, *each[CHAIN];
    const ops_chain_args all = {.src = s->src, .dst = result};
    const ops_leaky_relu_args first = {.src = s->src, .alpha = 0.25f, .dst = odd};
    const ops_square_args second = {.src = odd, .dst = even};
    const ops_neg_args third = {.src = even, .dst = odd};
    const ops_hard_swish_args fourth = {.src = odd, .dst = even};
    bench_require(ops_chain_prepare(context, &all, &fused));
    bench_require(ops_leaky_relu_prepare(context, &first, &each[0]));
    bench_require(ops_square_prepare(context, &second, &each[1]));
    bench_require(ops_neg_prepare(context, &third, &each[2]));
    bench_require(ops_hard_swish_prepare(context, &fourth, &each[3]));
    bench_enqueue_op(fused);
    enqueue_each(each);
    check(s, name, &result, right_chain, 0);
    check(s, name, &even, right_chain, 0);

    const double ours = bench_seconds(s->b, bench_enqueue_op, fused);
    bench_report(name, "ms", 1e3 * ours, "unfused", 1e3 * bench_seconds(s->b, enqueue_each, each));
    kiln_op_destroy(fused);
    for (int i = 0; i < CHAIN; ++i) kiln_op_destroy(each[i]);
    kiln_tensor_free(&odd);
    kiln_tensor_free(&even);
    kiln_tensor_free(&result);
}

int main(int argc, char **argv)
{
    bench b = bench_open(argc, argv);
    suite s = {.b = &b, .columns = b.quick ? 64 : 4096};
    s.rows = 4 * s.columns;
    s.count = (size_t)(s.rows * s.columns);
    s.values = bench_random_values(s.count + 1);
    s.src = s.other = (kiln_tensor){.rank = 2, .shape = {s.rows, s.columns}};
    bench_upload(&b, &s.src, s.values);
    bench_upload(&b, &s.other, s.values + 1);
    s.copy_rate = copy_rate(&s);

    ops_add_args add = {.a = s.src, .b = s.other};
    measure(&s, "add", &ops_add_table, &add, &add.dst, 2 * s.count, right_add, 0);
    measure_chain(&s);
    measure_reductions(&s);
    measure_transposes(&s);

    kiln_tensor_free(&s.src);
    kiln_tensor_free(&s.other);
    free(s.values);
    bench_close(&b);
    return 0;
}
