/* A program written against version 5: dims, state, vectors and an inner pipeline's checks. */
#include "frozen5.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) expect((call) == KILN_OK, #call, __LINE__)

static void expect(bool holds, const char *what, int line)
{
    if (holds) return;
    fprintf(stderr, "line %d: %s\n%s\n", line, what, kiln_error_message());
    exit(1);
}

static void expect_sums(kiln_context *ctx, kiln_op *op, const frozen5_running_args *args,
                        const float wanted[4])
{
    float sums[4];
    OK(kiln_op_run(op, NULL));
    OK(kiln_tensor_read(ctx, &args->sums, sums, sizeof sums));
    for (int i = 0; i < 4; i++) EXPECT(sums[i] > wanted[i] - 0.01f && sums[i] < wanted[i] + 0.01f);
}

static void expect_refusal(kiln_op *op, frozen5_running_args args, const char *words)
{
    EXPECT(frozen5_running_update(op, &args) == KILN_ERR_ARGUMENT);
    EXPECT(strstr(kiln_error_message(), words) != NULL);
}

int main(void)
{
    kiln_context *ctx = NULL;
    OK(kiln_context_create(&(kiln_context_desc){0}, &ctx));
    const kiln_dim *n = &frozen5_running_table.dims[0];
    EXPECT(kiln_dim_count(&frozen5_running_table) == 2 && !strcmp(n->name, "n"));
    EXPECT(n->min == 2 && n->max == 8 && n->multiple == 2);

    float rows[32];
    for (int i = 0; i < 32; i++) rows[i] = (float)i;
    frozen5_running_args args = frozen5_running_defaults();
    EXPECT(args.x.rank == 2 && args.x.shape[1] == 4);
    args.x.shape[0] = 8;
    OK(frozen5_running_validate(&args));
    OK(kiln_tensor_alloc(ctx, &args.x));
    OK(kiln_tensor_alloc(ctx, &args.sums));
    OK(kiln_tensor_write(ctx, &args.x, rows, sizeof rows));

    kiln_op *op = NULL;
    OK(frozen5_running_prepare(ctx, &args, &op));
    expect_sums(ctx, op, &args, (const float[]){28, 30, -32, 66});
    args.x.shape[0] = 2;
    args.skip = 1;
    args.gains[3] = 3;
    OK(frozen5_running_update(op, &args));
    expect_sums(ctx, op, &args, (const float[]){36, 40, 4, 208});

    frozen5_running_args wrong = args;
    wrong.x.shape[0] = 3;
    expect_refusal(op, wrong, "multiple");
    wrong = args;
    wrong.scale = 0;
    expect_refusal(op, wrong, "scale > 0");
    args.scale = 2;
    OK(frozen5_running_update(op, &args));
    expect_sums(ctx, op, &args, (const float[]){52, 60, 76, 392});
    OK(kiln_op_reset(op));
    expect_sums(ctx, op, &args, (const float[]){16, 20, 72, 184});

    kiln_op_destroy(op);
    kiln_tensor_free(&args.x);
    kiln_tensor_free(&args.sums);
    kiln_context_destroy(ctx);
    return 0;
}
