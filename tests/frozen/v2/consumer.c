/* A program written against version 2, which uses what version 1 did not have. */
#include "frozen2.h"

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

static void powers(kiln_context *ctx)
{
    frozen2_powers_args args = {.n = 13, .x = 4};
    OK(frozen2_powers_validate(&args));
    OK(kiln_buffer_alloc(ctx, &args.whole));
    OK(kiln_buffer_alloc(ctx, &args.real));
    OK(frozen2_powers(ctx, &args));

    int32_t whole[9];
    float real[4];
    OK(kiln_buffer_read(ctx, &args.whole, whole, sizeof whole));
    OK(kiln_buffer_read(ctx, &args.real, real, sizeof real));
    EXPECT(!memcmp(whole, (int32_t[]){8, 15, 8, -14, -7, 1, 3, 16, 2197}, sizeof whole));
    EXPECT(real[0] == 2 && real[1] == 8 && real[2] == 2 && real[3] == 54.59815F);

    args.n = 0; /* It has no logarithm. */
    EXPECT(frozen2_powers(ctx, &args) == KILN_ERR_ARGUMENT);
    kiln_buffer_free(&args.whole);
    kiln_buffer_free(&args.real);
}

static void levels(kiln_context *ctx, int n, const int32_t expected[4], uint64_t needs)
{
    frozen2_levels_args args = {.n = n};
    OK(frozen2_levels_validate(&args));
    EXPECT(args.dst.length == 4);
    OK(kiln_buffer_alloc(ctx, &args.dst));

    kiln_op *op = NULL;
    kiln_op_info info;
    int32_t got[4];
    OK(frozen2_levels_prepare(ctx, &args, &op));
    OK(kiln_op_run(op, NULL));
    OK(kiln_buffer_read(ctx, &args.dst, got, sizeof got));
    EXPECT(!memcmp(got, expected, sizeof got));
    OK(kiln_op_get_info(op, &info));
    EXPECT(kiln_variant_sets(info.table, info.variant).features == needs);

    args.n++;
    EXPECT(frozen2_levels_update(op, &args) == KILN_ERR_ARGUMENT);
    EXPECT(strstr(kiln_error_message(), "n must be even") != NULL);
    kiln_op_destroy(op);
    kiln_buffer_free(&args.dst);
}

static void sets(const kiln_context *ctx)
{
    kiln_sets found;
    OK(kiln_device_describe_sets(kiln_context_get_info(ctx)->device->id, &found));
    EXPECT((found.features & KILN_WIDE_BIT(KILN_FEATURE_INT64)) != 0);
    kiln_device_classify_sets(&(kiln_device_strings){.name = "Adreno 330"}, &found);
    EXPECT((found.quirks & KILN_WIDE_BIT(KILN_QUIRK_SLOW_BORDER_SAMPLER)) != 0);
}

int main(void)
{
    kiln_context *ctx = NULL;
    OK(kiln_context_create(NULL, &ctx));
    powers(ctx);
    levels(ctx, 6, (int32_t[]){0, 1, 2, 3}, 0);
    levels(ctx, 8, (int32_t[]){1, 2, 4, 8}, KILN_WIDE_BIT(KILN_FEATURE_INT64));
    sets(ctx);
    kiln_context_destroy(ctx);
    return 0;
}
