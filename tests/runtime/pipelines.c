/* Pipelines on a real driver. The argument is the file of weights. */
#include "helpers.h"

static float input[MAX_FLOATS];

static void check_smooth(kiln_context *context, kiln_storage storage)
{
    const kiln_tensor largest = TENSOR(4, 16, 8);
    t_smooth_args args = {.image = make_tensor(context, largest, input), .gain = 2};
    args.result = make_tensor(context, largest, NULL);
    kiln_op *op;
    OK(kiln_prepare(context, &t_smooth_table, &args, &(kiln_op_desc){.storage = storage}, &op));
    const kiln_op_info info = info_of(op);
    CHECK(info.dispatch_count == 4 && info.variant->storage == storage);
    CHECK(info.shared_bytes == 2 * 2048 && info.peak_live_bytes == info.shared_bytes);
    CHECK(strstr(dispatch_of(op, 3).steps, " + "));

    for (int round = 0; round < 3; round++) {
        if (round == 1) args.gain = -1;
        if (round == 2) args.image.shape[2] = args.result.shape[2] = 5;
        OK(t_smooth_update(op, &args));
        OK(kiln_op_run(op, NULL));
        float expected[MAX_FLOATS];
        for (size_t i = 0; i < COUNT(expected); i++) expected[i] = input[i] * args.gain;
        for (int i = 0; i < 4; i++) sum_rows(&args.image, expected);
        CHECK(tensor_is(context, &args.result, expected));
    }
    kiln_tensor between = {0};
    OK(kiln_op_get_dispatch_arg(op, 1, 0, &between));
    CHECK(kiln_tensor_count(&between) == 4 * 16 * 5 && between.storage == storage);
    REFUSED(kiln_op_run(op, &(kiln_run_desc){.window = &(kiln_window){1, {{0, 1, 0}}}}),
            KILN_ERR_ARGUMENT, "cannot run on a window");
    kiln_op_destroy(op);
    kiln_tensor_free(&args.image);
    kiln_tensor_free(&args.result);
}

/* Oclgrind reports a kernel that reads such memory. */
static void write_only_outputs_may_be_read_by_a_step(kiln_context *context)
{
    const kiln_tensor shape = TENSOR(2, 3, 8);
    t_both_sums_args args = {
        .image = make_tensor(context, shape, input), .once = shape, .twice = shape};
    args.twice.offset = 16;
    args.once.offset = 64;
    float once[MAX_FLOATS], twice[MAX_FLOATS];
    memcpy(once, input, sizeof once);
    sum_rows(&shape, once);
    memcpy(twice, once, sizeof twice);
    sum_rows(&shape, twice);

    kiln_op *op = NULL;
    const cl_mem_flags flags[] = {CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_WRITE_ONLY,
                                  CL_MEM_READ_WRITE};
    for (size_t i = 0; i < COUNT(flags); i++) {
        args.once.mem = args.twice.mem =
            clCreateBuffer(kiln_context_get_info(context)->context, flags[i], 512, NULL, NULL);
        OK(op ? t_both_sums_update(op, &args) : t_both_sums_prepare(context, &args, &op));
        cl_event end;
        OK(kiln_op_run(op, &(kiln_run_desc){.event = &end}));
        CHECK(!clWaitForEvents(1, &end) && !clReleaseEvent(end));
        CHECK(tensor_is(context, &args.once, once) && tensor_is(context, &args.twice, twice));
        CHECK(!clReleaseMemObject(args.once.mem));
    }
    kiln_op_destroy(op);
    kiln_tensor_free(&args.image);
}

static void a_broadcast_that_grows_is_not_fused(kiln_context *context)
{
    const float extra[] = {100, 200};
    for (int rows = 1; rows <= 2; rows++) {
        t_offset_sum_args args = {.image = make_tensor(context, TENSOR(1, 3, 4), input),
                                  .extra = make_tensor(context, TENSOR(rows, 1, 1), extra),
                                  .result = make_tensor(context, TENSOR(rows, 3, 4), NULL)};
        float expected[24];
        for (int i = 0; i < 24; i++) expected[i] = input[i % 12];
        sum_rows(&args.result, expected);
        for (int i = 0; i < 24; i++) expected[i] += extra[i / 12];
        for (int unfused = 0; unfused < 2; unfused++) {
            kiln_op *op;
            OK(kiln_prepare(context, &t_offset_sum_table, &args,
                            &(kiln_op_desc){.unfused = unfused}, &op));
            OK(kiln_op_run(op, NULL));
            CHECK(info_of(op).dispatch_count == (unfused || rows > 1 ? 2 : 1));
            CHECK(tensor_is(context, &args.result, expected));
            kiln_op_destroy(op);
        }
        kiln_tensor_free(&args.image);
        kiln_tensor_free(&args.extra);
        kiln_tensor_free(&args.result);
    }
}

static void a_view_is_free_where_it_can_be(kiln_context *context)
{
    const int64_t offsets[] = {16, 16, 1};
    t_flat_sum_args args = {.result = make_tensor(context, TENSOR(6, 4), NULL)};
    kiln_op *op = NULL;
    for (size_t i = 0; i < COUNT(offsets); i++) {
        kiln_tensor_free(&args.image);
        args.image.offset = offsets[i];
        args.image = make_tensor(
            context, (kiln_tensor){.rank = 3, .shape = {2, 3, 4}, .offset = offsets[i]}, input + i);
        if (!op) op = prepare(context, &t_flat_sum_table, &args);
        OK(t_flat_sum_update(op, &args));
        OK(kiln_op_run(op, NULL));
        float expected[24];
        memcpy(expected, input + i, sizeof expected);
        sum_rows(&args.result, expected);
        CHECK(tensor_is(context, &args.result, expected));
        CHECK(info_of(op).dispatch_count == (offsets[i] == 1 ? 2 : 1));
    }
    kiln_op_destroy(op);
    kiln_tensor_free(&args.image);
    kiln_tensor_free(&args.result);
}

static void weights_are_checked_and_not_needed_again(kiln_context *context, const char *path)
{
    unsigned char bytes[256];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    t_network_args args = {.image = make_tensor(context, TENSOR(5, 4), input),
                           .result = make_tensor(context, TENSOR(5, 4), NULL)};
    REFUSED(t_network(context, &args), KILN_ERR_ARGUMENT, "weights: its data is NULL");
    args.weights = (kiln_weights){bytes, size - 1};
    REFUSED(t_network(context, &args), KILN_ERR_ARGUMENT, "the tables are for a file of");
    args.weights.size = size;
    bytes[size - 1] ^= 1;
    REFUSED(t_network(context, &args), KILN_ERR_ARGUMENT, "checksum");
    bytes[size - 1] ^= 1;

    kiln_op *op = prepare(context, &t_network_table, &args);
    memset(bytes, 0, sizeof bytes);
    CHECK(info_of(op).persistent_bytes == 2 * 4 * sizeof(float));
    for (int width = 5; width > 2; width--) {
        args.image.shape[0] = args.result.shape[0] = width;
        OK(t_network_update(op, &args));
        OK(kiln_op_run(op, NULL));
        float expected[20];
        for (int i = 0; i < 20; i++)
            expected[i] = input[i] * (float)(i % 4 + 1) + (float)(i % 4) + 0.5F;
        sum_rows(&args.image, expected);
        CHECK(tensor_is(context, &args.result, expected));
        if (width == 4) args.weights = (kiln_weights){0};
    }
    kiln_op_destroy(op);
    kiln_tensor_free(&args.image);
    kiln_tensor_free(&args.result);
}

static void an_out_of_order_queue_keeps_the_order(const kiln_context_info *info)
{
    cl_command_queue queue = clCreateCommandQueue(info->context, info->device->id,
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    CHECK(queue);
    kiln_context *context = open_context((kiln_context_desc){.queue = queue});
    CHECK(!clReleaseCommandQueue(queue) &&
          kiln_context_get_info(context)->context == info->context);
    check_smooth(context, KILN_STORAGE_DENSE);
    kiln_context_destroy(context);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    fill_pattern(input, COUNT(input));
    kiln_context *context = open_context((kiln_context_desc){.storage = KILN_STORAGE_DENSE});
    check_smooth(context, KILN_STORAGE_DENSE);
    check_smooth(context, KILN_STORAGE_BUFFER);
    check_smooth(context, KILN_STORAGE_IMAGE2D);
    a_broadcast_that_grows_is_not_fused(context);
    write_only_outputs_may_be_read_by_a_step(context);
    a_view_is_free_where_it_can_be(context);
    weights_are_checked_and_not_needed_again(context, argv[1]);
    an_out_of_order_queue_keeps_the_order(kiln_context_get_info(context));
    kiln_context_destroy(context);
    return 0;
}
