/* Ops that memory bounds, beside a copy kernel. Each input and output counts once. */
#include "bench.h"
#include "ops.h"

#include <math.h>
#include <stdio.h>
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

/* One row of the table. The reference takes the index of an element of the output. */
typedef struct trial {
    const char *name;
    double (*expected)(const suite *s, const struct trial *t, size_t at);
    size_t n, inner;        /* A fold's source is [any, n, inner]. */
    double (*each)(double); /* An elementwise op's function. */
    const kiln_tensor *src; /* A transpose's. */
    const kiln_ints *perm;
} trial;

static void check(const suite *s, const trial *t, const kiln_tensor *dst)
{
    const size_t count = (size_t)kiln_tensor_count(dst);
    const double tolerance = s->src.type == KILN_F16 ? 1e-3 : 1e-5;
    const double step = s->src.type == KILN_F16 ? 0x1p-24 : 0; /* Between subnormal halves. */
    float *got = bench_download(s->b, dst);
    double typical = 0; /* NaN, which fails, if any element was left unwritten. */
    for (size_t i = 0; i < count; ++i) typical += fabsf(got[i]) / (double)count;
    for (int sample = 0; sample < SAMPLES; ++sample) {
        const size_t at = sample ? bench_random_index(count) : count - 1;
        const double right = t->expected(s, t, at);
        bench_expect(t->name, got[at], right, tolerance * (fabs(right) + typical) + step);
    }
    free(got);
}

/* `dst` lies in `args`. `inputs` counts the elements that the op reads. */
static void measure(const suite *s, const trial *t, const kiln_op_table *table, void *args,
                    kiln_tensor *dst, int64_t inputs)
{
    const bool halves = s->src.type == KILN_F16;
    char name[96];
    snprintf(name, sizeof name, "%s%s", t->name, halves ? ", mixed" : "");
    if (!bench_wants(s->b, name)) return;
    const kiln_op_desc desc = {.precision = halves ? KILN_PRECISION_MIXED : KILN_PRECISION_F32};
    kiln_op *op;
    dst->type = s->src.type;
    bench_require(kiln_validate(table, args));
    bench_upload(s->b, dst, NULL);
    bench_require(kiln_prepare(s->b->context, table, args, &desc, &op));
    bench_enqueue_op(op);
    check(s, t, dst);
    const double bytes = (halves ? 2 : 4) * (double)(inputs + kiln_tensor_count(dst));
    const double seconds = bench_seconds(s->b, bench_enqueue_op, op);
    bench_report(name, "GB/s", 1e-9 * bytes / seconds, "copy kernel", s->copy_rate);
    kiln_op_destroy(op);
    kiln_tensor_free(dst);
}

static double square(double x)
{
    return x * x;
}

static double gelu(double x)
{
    return x * erfc(-x / sqrt(2)) / 2;
}

/* Sums `term` over the line that holds the element `at`. */
static double line_sum(const suite *s, const trial *t, size_t at, double (*term)(double))
{
    const float *line = s->values + at - at % (t->n * t->inner) + at % t->inner;
    double sum = 0;
    for (size_t i = 0; i < t->n; ++i) sum += term ? term(line[i * t->inner]) : line[i * t->inner];
    return sum;
}

static double right_sum(const suite *s, const trial *t, size_t at)
{
    return line_sum(s, t, at / t->inner * t->n * t->inner + at % t->inner, NULL);
}

static double right_softmax(const suite *s, const trial *t, size_t at)
{
    return exp((double)s->values[at]) / line_sum(s, t, at, exp);
}

static double right_layer_norm(const suite *s, const trial *t, size_t at)
{
    const double n = (double)t->n, mean = line_sum(s, t, at, NULL) / n;
    return (s->values[at] - mean) / sqrt(line_sum(s, t, at, square) / n - mean * mean + 1e-5);
}

/* `other` holds the values of `src`, one place on. */
static double right_add(const suite *s, const trial *t, size_t at)
{
    (void)t;
    return (double)s->values[at] + s->values[at + 1];
}

static double right_each(const suite *s, const trial *t, size_t at)
{
    return t->each(s->values[at]);
}

static double right_transpose(const suite *s, const trial *t, size_t at)
{
    size_t from = 0;
    for (int i = t->src->rank - 1; i >= 0; --i) {
        const size_t size = (size_t)t->src->shape[t->perm->items[i]];
        size_t stride = 1;
        for (int j = t->src->rank - 1; j > t->perm->items[i]; --j)
            stride *= (size_t)t->src->shape[j];
        from += at % size * stride;
        at /= size;
    }
    return s->values[from];
}

static double chain(double x)
{
    x = -square(fmax(x, 0.25 * x));
    return x * (x + 3) / 6;
}

/* As much of the suite's source as fits that shape, whose first size is left to this. */
static kiln_tensor shaped(const suite *s, kiln_tensor shape)
{
    shape.mem = s->src.mem;
    shape.type = s->src.type;
    shape.shape[0] = 1;
    shape.shape[0] = (int64_t)s->count / kiln_tensor_count(&shape);
    return shape;
}

/* Over the middle axis of [any, n, inner]. */
static void measure_folds(const suite *s, const char *where, int64_t n, int64_t inner)
{
    const kiln_tensor src = shaped(s, (kiln_tensor){.rank = 3, .shape = {0, n, inner}});
    const int64_t count = kiln_tensor_count(&src);
    char name[64];
    trial t = {.name = name, .expected = right_softmax, .n = (size_t)n, .inner = (size_t)inner};
    ops_softmax_args softmax = {.src = src, .axis = 1};
    snprintf(name, sizeof name, "softmax, %s", where);
    measure(s, &t, &ops_softmax_table, &softmax, &softmax.dst, count);

    ops_sum_args sum = {.src = src, .axes = {1, {1}}};
    snprintf(name, sizeof name, "sum, %s", where);
    t.expected = right_sum;
    measure(s, &t, &ops_sum_table, &sum, &sum.dst, count);
}

static void measure_layer_norm(const suite *s, const char *name, int64_t n)
{
    const trial t = {.name = name, .expected = right_layer_norm, .n = (size_t)n, .inner = 1};
    ops_layer_norm_args args = ops_layer_norm_defaults();
    args.src = shaped(s, (kiln_tensor){.rank = 2, .shape = {0, n}});
    measure(s, &t, &ops_layer_norm_table, &args, &args.dst, kiln_tensor_count(&args.src));
}

static void measure_transpose(const suite *s, const char *name, kiln_tensor shape, kiln_ints perm)
{
    ops_transpose_args args = {.src = shape.shape[0] ? shape : shaped(s, shape), .perm = perm};
    const trial t = {.name = name, .expected = right_transpose, .src = &args.src, .perm = &perm};
    args.src.mem = s->src.mem;
    args.src.type = s->src.type;
    measure(s, &t, &ops_transpose_table, &args, &args.dst, kiln_tensor_count(&args.src));
}

/* These ops have no arguments but their tensors. */
#define MEASURE_FUNCTION(s, op)                                                                    \
    do {                                                                                           \
        ops_##op##_args args = {.src = (s)->src};                                                  \
        const trial t = {.name = #op, .expected = right_each, .each = (op)};                       \
        measure(s, &t, &ops_##op##_table, &args, &args.dst, (int64_t)(s)->count);                  \
    } while (0)

static void measure_usual(const suite *s)
{
    const int64_t side = s->columns / 4;
    measure_folds(s, "axis 0", s->rows, s->columns);
    measure_folds(s, "axis 1", s->columns, 1);
    measure_layer_norm(s, "layer norm", s->columns);
    measure_transpose(s, "transpose", s->src, (kiln_ints){2, {1, 0}});
    measure_transpose(s, "NCHW to NHWC", (kiln_tensor){.rank = 4, .shape = {16, 3, side, side}},
                      (kiln_ints){4, {0, 2, 3, 1}});
    MEASURE_FUNCTION(s, gelu);
}

/* Short, odd and middle axes. These need the full size. */
static void measure_awkward(const suite *s)
{
    static const struct {
        const char *name;
        int64_t n, inner;
    } folds[] = {{"rows of 3", 3, 1},
                 {"rows of 21", 21, 1},
                 {"rows of 197", 197, 1},
                 {"rows of 50257", 50257, 1},
                 {"middle of 21x3135", 21, 3135},
                 {"middle of 256x256", 256, 256},
                 {"middle of 1001x7", 1001, 7}};
    static const struct {
        const char *name;
        kiln_tensor shape;
        kiln_ints perm;
    } moves[] = {
        {"transpose, odd", {.rank = 2, .shape = {0, 3593}}, {2, {1, 0}}},
        {"NHWC to NCHW", {.rank = 4, .shape = {0, 720, 1280, 3}}, {4, {0, 3, 1, 2}}},
        {"NCHW to NHWC, 67x55x55", {.rank = 4, .shape = {0, 67, 55, 55}}, {4, {0, 2, 3, 1}}},
        {"transpose, heads", {.rank = 4, .shape = {0, 197, 12, 64}}, {4, {0, 2, 1, 3}}},
        {"transpose, pixels of 3", {.rank = 3, .shape = {0, 4001, 3}}, {3, {1, 0, 2}}},
        {"transpose, 7x5x3x2", {.rank = 5, .shape = {0, 7, 5, 3, 2}}, {5, {4, 3, 2, 1, 0}}}};
    for (size_t i = 0; i < sizeof folds / sizeof *folds; ++i)
        measure_folds(s, folds[i].name, folds[i].n, folds[i].inner);
    measure_layer_norm(s, "layer norm, rows of 21", 21);
    for (size_t i = 0; i < sizeof moves / sizeof *moves; ++i)
        measure_transpose(s, moves[i].name, moves[i].shape, moves[i].perm);
    MEASURE_FUNCTION(s, exp);
    MEASURE_FUNCTION(s, tanh);
    MEASURE_FUNCTION(s, erf);
}

static void measure_halves(suite s)
{
    for (size_t i = 0; i < s.count; ++i)
        s.values[i] = kiln_half_to_float(kiln_half_from_float(s.values[i]));
    s.src = (kiln_tensor){.rank = 2, .shape = {s.rows, s.columns}, .type = KILN_F16};
    bench_upload(s.b, &s.src, s.values);
    measure_usual(&s);
    measure_folds(&s, "rows of 21", 21, 1);
    kiln_tensor_free(&s.src);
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
    const trial t = {.name = name, .expected = right_each, .each = chain};
    check(s, &t, &result);
    check(s, &t, &even);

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
    s.src = s.other = (kiln_tensor){.rank = 2, .shape = {s.rows, s.columns}, .type = KILN_F32};
    bench_upload(&b, &s.src, s.values);
    bench_upload(&b, &s.other, s.values + 1);
    s.copy_rate = bench_copy_rate(&b, s.count);

    ops_add_args add = {.a = s.src, .b = s.other};
    const trial sum = {.name = "add", .expected = right_add};
    measure(&s, &sum, &ops_add_table, &add, &add.dst, 2 * (int64_t)s.count);
    measure_chain(&s);
    measure_usual(&s);
    if (!b.quick) {
        measure_awkward(&s);
        measure_halves(s);
    }

    kiln_tensor_free(&s.src);
    kiln_tensor_free(&s.other);
    free(s.values);
    bench_close(&b);
    return 0;
}
