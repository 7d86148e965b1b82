/* A program written against version 1, which calls each public function. */
#include "frozen.h"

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

static bool same(const float *got, const float *expected, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (got[i] != expected[i]) return false;
    return true;
}

static void buffers(kiln_context *ctx)
{
    float y[4] = {0};
    frozen_ramp_args args = frozen_ramp_defaults();
    args.x = (kiln_buffer){.length = 2};
    args.y = (kiln_buffer){.length = 4, .offset = 0, .type = KILN_F32};
    OK(kiln_buffer_alloc(ctx, &args.x));
    OK(kiln_buffer_alloc(ctx, &args.y));
    OK(kiln_buffer_write(ctx, &args.x, (float[]){1, 2}, 2 * sizeof(float)));
    OK(kiln_buffer_write(ctx, &args.y, y, sizeof y));
    OK(frozen_ramp(ctx, &args));

    kiln_op *op = NULL;
    cl_event done = NULL;
    const kiln_window last = {.axis_count = 1, .axes = {{.start = 3, .end = 4}}};
    OK(frozen_ramp_prepare(ctx, &args, &op));
    args.gain = 1;
    OK(frozen_ramp_update(op, &args));
    OK(kiln_op_run(op, &(kiln_run_desc){.window = &last, .event = &done}));
    EXPECT(clWaitForEvents(1, &done) == CL_SUCCESS && clReleaseEvent(done) == CL_SUCCESS);

    /* The tuning file's entry is for this length, and adds 1000. */
    args.y.length = 2;
    OK(frozen_ramp_update(op, &args));
    OK(kiln_op_run(op, NULL));
    args.y.length = 4;
    OK(kiln_buffer_read(ctx, &args.y, y, sizeof y));
    EXPECT(same(y, (float[]){1203, 1306, 202, 406}, 4));

    kiln_buffer whole = args.y;
    args.y.length = 1;
    EXPECT(frozen_ramp_validate(&args) == KILN_ERR_ARGUMENT);
    EXPECT(strstr(kiln_error_message(), "x must not be longer than y") != NULL);
    kiln_op_destroy(op);
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&whole);
}

static void pipeline(kiln_context *ctx, kiln_storage storage)
{
    float result[6];
    frozen_chain_args args = frozen_chain_defaults();
    args.image = (kiln_tensor){.rank = 3, .shape = {2, 3, 1}};
    OK(frozen_chain_validate(&args));
    EXPECT(kiln_tensor_count(&args.result) == 6);
    OK(kiln_tensor_alloc(ctx, &args.image));
    OK(kiln_tensor_alloc(ctx, &args.result));
    OK(kiln_tensor_write(ctx, &args.image, (float[]){1, 2, 3, 4, 5, 6}, sizeof result));

    kiln_op *op = NULL;
    kiln_op_info info;
    kiln_dispatch_info dispatch;
    OK(frozen_chain_prepare_with(ctx, &args, &(kiln_op_desc){.storage = storage}, &op));
    OK(kiln_op_get_info(op, &info));
    OK(kiln_op_get_dispatch(op, info.dispatch_count - 1, &dispatch));
    EXPECT(info.dispatch_count == 2 && !strcmp(dispatch.variant->name, "staged"));
    OK(kiln_op_run(op, NULL));
    OK(kiln_tensor_read(ctx, &args.result, result, sizeof result));
    EXPECT(same(result, (float[]){-13, -17, -17, -19, -26, -23}, 6));

    kiln_margins padding;
    frozen_row_sums_args sums = {.src = args.image};
    OK(kiln_validate(&frozen_row_sums_table, &sums));
    OK(kiln_query_padding(ctx, &frozen_row_sums_table, &sums, "src", &padding));
    EXPECT(sums.dst.invalid.before[1] == 1 && padding.after[1] == 0);
    kiln_op_destroy(op);
    kiln_tensor_free(&args.image);
    kiln_tensor_free(&args.result);
}

static void by_name(kiln_context *ctx)
{
    kiln_op *op = NULL;
    kiln_tensor t = {.rank = 1, .shape = {2}};
    float values[2] = {3, 4};
    int64_t flag = 0;
    double real = 0;
    OK(kiln_tensor_alloc(ctx, &t));
    OK(kiln_tensor_write(ctx, &t, values, sizeof values));
    OK(kiln_op_create(ctx, kiln_library_find(&frozen_library, "add"), NULL, &op));
    OK(kiln_op_set(op, "a", KILN_KIND_TENSOR, &t));
    OK(kiln_op_set(op, "b", KILN_KIND_TENSOR, &t));
    OK(kiln_op_set(op, "dst", KILN_KIND_TENSOR, &t));
    OK(kiln_op_set_int(op, "saturate", 1));
    OK(kiln_op_get_int(op, "saturate", &flag));
    EXPECT(flag == 1 && kiln_op_run(op, NULL) == KILN_ERR_STATE);
    OK(kiln_op_validate(op));
    OK(kiln_op_prepare(op));
    OK(kiln_op_run(op, NULL));
    OK(kiln_op_get(op, "dst", KILN_KIND_TENSOR, &t));
    OK(kiln_tensor_read(ctx, &t, values, sizeof values));
    EXPECT(same(values, (float[]){6, 8}, 2));
    EXPECT(kiln_op_bind(op, 0, NULL, 0) != KILN_OK);
    kiln_op_destroy(op);
    kiln_tensor_free(&t);

    OK(kiln_op_create(NULL, &frozen_ramp_table, NULL, &op));
    OK(kiln_op_set_float(op, "gain", 0.5));
    OK(kiln_op_get_float(op, "gain", &real));
    EXPECT(real == 0.5 && kiln_half_to_float(kiln_half_from_float(0.5F)) == 0.5F);
    kiln_op_destroy(op);
}

/* relu(x * [[1, -1], [2, -2]] + [10, 1]), as the importer wrote it. */
static void model(kiln_context *ctx, const char *path)
{
    char weights[1024];
    FILE *file = fopen(path, "rb");
    EXPECT(file != NULL);
    float values[2] = {1, 2};
    frozen_model_args args = frozen_model_defaults();
    args.weights = (kiln_weights){weights, fread(weights, 1, sizeof weights, file)};
    fclose(file);
    args.x = args.y = (kiln_tensor){.rank = 2, .shape = {1, 2}};
    OK(kiln_tensor_alloc(ctx, &args.x));
    OK(kiln_tensor_alloc(ctx, &args.y));
    OK(kiln_tensor_write(ctx, &args.x, values, sizeof values));
    OK(frozen_model(ctx, &args));
    OK(kiln_tensor_read(ctx, &args.y, values, sizeof values));
    EXPECT(same(values, (float[]){15, 0}, 2));
    kiln_tensor_free(&args.x);
    kiln_tensor_free(&args.y);
}

int main(int argc, char **argv)
{
    kiln_context *ctx = NULL;
    kiln_device first, again;
    size_t count = 0;
    EXPECT(argc == 2);
    OK(kiln_device_list(&first, 1, &count));
    OK(kiln_device_describe(first.id, &again));
    OK(kiln_context_create(
        &(kiln_context_desc){.device = first.id, .device_class = KILN_CLASS_GENERIC}, &ctx));
    EXPECT(!strcmp(kiln_context_get_info(ctx)->device->name, again.name));
    buffers(ctx);
    pipeline(ctx, KILN_STORAGE_DENSE);
    pipeline(ctx, KILN_STORAGE_IMAGE2D);
    by_name(ctx);
    model(ctx, argv[1]);
    kiln_context_clear(ctx);
    OK(kiln_context_finish(ctx));
    kiln_context_destroy(ctx);
    return 0;
}
