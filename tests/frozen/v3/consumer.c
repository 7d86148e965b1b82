/* A program written against version 3, which runs on the back end that its argument names. */
#include "frozen3.h"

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

static void totals(kiln_context *ctx, kiln_backend backend)
{
    uint8_t bytes[] = {1, 2, 3, 4, 50, 60, 70, 80};
    frozen3_totals_args args = frozen3_totals_defaults();
    args.src = args.dst = (kiln_buffer){.length = 8, .type = KILN_U8};
    OK(kiln_buffer_alloc(ctx, &args.src));
    OK(kiln_buffer_alloc(ctx, &args.dst));
    OK(kiln_buffer_write(ctx, &args.src, bytes, sizeof bytes));

    kiln_op *op = NULL;
    kiln_op_info info;
    OK(frozen3_totals_prepare(ctx, &args, &op));
    OK(kiln_op_run(op, NULL));
    OK(kiln_buffer_read(ctx, &args.dst, bytes, sizeof bytes));
    EXPECT(!memcmp(bytes, (uint8_t[]){22, 24, 27, 31, 71, 131, 201, 25}, sizeof bytes));
    OK(kiln_op_get_info(op, &info));
    EXPECT(info.table == kiln_table_for(&frozen3_totals_table, backend));

    args.start = 0;
    OK(frozen3_totals_update(op, &args));
    OK(kiln_op_run(op, NULL));
    OK(kiln_buffer_read(ctx, &args.dst, bytes, sizeof bytes));
    EXPECT(bytes[0] == 21 && bytes[7] == 24);
    kiln_op_destroy(op);
    kiln_buffer_free(&args.src);
    kiln_buffer_free(&args.dst);
}

static void chain(kiln_context *ctx, kiln_storage storage)
{
    float values[] = {1, 2, 3, 4, 5, 6, 7, 8};
    frozen3_chain_args args = frozen3_chain_defaults();
    OK(frozen3_chain_validate(&args));
    OK(kiln_tensor_alloc(ctx, &args.image));
    OK(kiln_tensor_alloc(ctx, &args.result));
    OK(kiln_tensor_write(ctx, &args.image, values, sizeof values));

    kiln_op *op = NULL;
    kiln_op_info info;
    OK(frozen3_chain_prepare_with(ctx, &args, &(kiln_op_desc){.storage = storage}, &op));
    OK(kiln_op_run(op, NULL));
    OK(kiln_tensor_read(ctx, &args.result, values, sizeof values));
    const float expected[] = {2.5F, 3, 3.5F, 4, 0.5F, 1, 1.5F, 2};
    for (int i = 0; i < 8; i++) EXPECT(values[i] == expected[i]);
    OK(kiln_op_get_info(op, &info));
    EXPECT(info.variant->storage == storage);
    kiln_op_destroy(op);
    kiln_tensor_free(&args.image);
    kiln_tensor_free(&args.result);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    const kiln_backend backend = !strcmp(argv[1], "gles")     ? KILN_BACKEND_GLES
                                 : !strcmp(argv[1], "vulkan") ? KILN_BACKEND_VULKAN
                                                              : KILN_BACKEND_OPENCL;
    kiln_context *ctx = NULL;
    OK(kiln_context_create(&(kiln_context_desc){.backend = backend}, &ctx));
    EXPECT(kiln_context_get_info(ctx)->device->backend == backend);
    totals(ctx, backend);
    chain(ctx, KILN_STORAGE_DENSE);
    chain(ctx, KILN_STORAGE_IMAGE2D);
    kiln_context_destroy(ctx);
    return 0;
}
