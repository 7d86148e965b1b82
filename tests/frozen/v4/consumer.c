/* A program written against version 4: costs, substitutions, and values that lie in others. */
#include "frozen4.h"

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

static int32_t mark_for(kiln_context *ctx, int n)
{
    frozen4_priced_args args = {.n = n};
    int32_t mark = 0;
    OK(frozen4_priced_validate(&args));
    OK(kiln_buffer_alloc(ctx, &args.dst));
    OK(frozen4_priced(ctx, &args));
    OK(kiln_buffer_read(ctx, &args.dst, &mark, sizeof mark));
    kiln_buffer_free(&args.dst);
    return mark;
}

static void priced(kiln_context *ctx)
{
    const kiln_op_table *table = &frozen4_priced_table;
    const kiln_variant *hopper = &table->variants[2];
    const uint64_t has = kiln_context_get_info(ctx)->sets->features;
    EXPECT(mark_for(ctx, 0) == 1 && mark_for(ctx, 20) == 2 && mark_for(ctx, 23) == 3);
    EXPECT(mark_for(ctx, -1) == (has & KILN_WIDE_BIT(KILN_FEATURE_WGMMA) ? 4 : 1));
    EXPECT(kiln_variant_cost(table, &table->variants[0]) && !kiln_variant_cost(table, hopper));
    EXPECT(hopper->needs == (KILN_BIT(KILN_FEATURE_PTX) | KILN_BIT(KILN_FEATURE_WGMMA) |
                             KILN_BIT(KILN_FEATURE_LARGE_LOCAL_MEMORY)));
    const char *const *pairs = hopper->dispatches[0].source->substitutions;
    EXPECT(!strcmp(pairs[0], ".target sm_90") && !strcmp(pairs[1], ".target sm_90a") && !pairs[2]);
}

static void tail(kiln_context *ctx)
{
    float rows[48], result[32];
    for (int i = 0; i < 48; i++) rows[i] = (float)i;
    frozen4_tail_args args = frozen4_tail_defaults();
    OK(frozen4_tail_validate(&args));
    OK(kiln_tensor_alloc(ctx, &args.rows));
    OK(kiln_tensor_alloc(ctx, &args.result));
    OK(kiln_tensor_write(ctx, &args.rows, rows, sizeof rows));

    kiln_op *op = NULL;
    kiln_op_info info;
    OK(frozen4_tail_prepare(ctx, &args, &op));
    OK(kiln_op_run(op, NULL));
    OK(kiln_tensor_read(ctx, &args.result, result, sizeof result));
    for (int i = 0; i < 32; i++) EXPECT(result[i] == 4 * rows[16 + i]);
    OK(kiln_op_get_info(op, &info));
    EXPECT(info.dispatch_count == 2);
    kiln_op_destroy(op);
    kiln_tensor_free(&args.rows);
    kiln_tensor_free(&args.result);
}

int main(void)
{
    kiln_context *ctx = NULL;
    OK(kiln_context_create(&(kiln_context_desc){.compile_threads = 2}, &ctx));
    priced(ctx);
    tail(ctx);
    kiln_context_destroy(ctx);
    return 0;
}
