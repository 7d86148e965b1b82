#include "demo.h"
#include "demo_ops.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef HAS_CLBLAST
#include <clblast_c.h>
#endif

enum { N = 1024, RUNS = 7, SAMPLE_STEP = 509 };
static float a[N * N], b[N * N], c[N * N];

typedef void multiply(kiln_context *ctx, const demo_ops_matmul_args *args);

static void with_kiln(kiln_context *ctx, const demo_ops_matmul_args *args)
{
    check(demo_ops_matmul(ctx, args));
}

#ifdef HAS_CLBLAST
static void with_clblast(kiln_context *ctx, const demo_ops_matmul_args *args)
{
    cl_command_queue queue = kiln_context_get_info(ctx)->queue;
    const CLBlastStatusCode status =
        CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, N, N, N, 1,
                     args->a.mem, 0, N, args->b.mem, 0, N, 0, args->dst.mem, 0, N, &queue, NULL);
    expect_near(status, CLBlastSuccess, "CLBlastSgemm");
}
#endif

static double seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Checks a sample of the product, then returns the GFLOP/s of the fastest run. */
static double measure(kiln_context *ctx, const demo_ops_matmul_args *args, multiply *run,
                      const char *name)
{
    for (int i = 0; i < N * N; i++) c[i] = 0;
    check(kiln_tensor_write(ctx, &args->dst, c, sizeof c));
    run(ctx, args);
    check(kiln_tensor_read(ctx, &args->dst, c, sizeof c));
    for (int i = 0; i < N * N; i += SAMPLE_STEP) {
        double sum = 0;
        for (int k = 0; k < N; k++) sum += (double)a[i / N * N + k] * b[k * N + i % N];
        expect_near(c[i], sum, name);
    }

    double best = INFINITY;
    for (int i = 0; i < RUNS; i++) {
        const double start = seconds();
        run(ctx, args);
        check(kiln_context_finish(ctx));
        best = fmin(best, seconds() - start);
    }
    const double speed = 2e-9 * N * N * N / best;
    printf("  %-8s %8.1f GFLOP/s, result checked\n", name, speed);
    return speed;
}

void show_matmul(kiln_context *ctx)
{
    for (int i = 0; i < N * N; i++) {
        a[i] = (float)rand() / (float)RAND_MAX - 0.5f;
        b[i] = (float)rand() / (float)RAND_MAX - 0.5f;
    }
    demo_ops_matmul_args args = demo_ops_matmul_defaults();
    args.a = args.b = (kiln_tensor){.rank = 2, .shape = {N, N}};
    upload(ctx, &args.a, a, sizeof a);
    upload(ctx, &args.b, b, sizeof b);
    check(demo_ops_matmul_validate(&args)); /* Gives dst its shape. */
    check(kiln_tensor_alloc(ctx, &args.dst));

    printf("\nstd/matmul, %d x %d x %d floats, best of %d runs\n", N, N, N, RUNS);
    const double speed = measure(ctx, &args, with_kiln, "Kiln");
#ifdef HAS_CLBLAST
    printf("  Kiln runs at %.1f times CLBlast's speed.\n",
           speed / measure(ctx, &args, with_clblast, "CLBlast"));
#else
    printf("  Install CLBlast to see how %.1f compares.\n", speed);
#endif
    kiln_tensor_free(&args.a);
    kiln_tensor_free(&args.b);
    kiln_tensor_free(&args.dst);
}
