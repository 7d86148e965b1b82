/* An op's life on a real driver: prepare, update, run, windows, events and reflection. */
#include "helpers.h"

static kiln_context *context;

static void update_follows_the_arguments(void)
{
    kiln_buffer x = make_buffer(context, 9, 0), y = make_buffer(context, 9, 100);
    kiln_buffer other = make_buffer(context, 20, 1000);
    t_saxpy_args args = t_saxpy_defaults();
    args.x = x;
    args.y = y;
    kiln_op *op = prepare(context, &t_saxpy_table, &args);
    OK(kiln_op_run(op, NULL));
    CHECK(buffer_item(context, &y, 8) == 108 + 2 * 8);

    args.a = -1;
    args.y.mem = other.mem;
    OK(t_saxpy_update(op, &args));
    OK(kiln_op_run(op, NULL));
    CHECK(buffer_item(context, &other, 8) == 1000 && buffer_item(context, &other, 9) == 1009);
    CHECK(buffer_item(context, &y, 8) == 124);

    args.x.length = args.y.length = 2;
    args.x.offset = 5;
    args.y.offset = 18;
    OK(t_saxpy_update(op, &args));
    kiln_buffer_free(&x); /* The op keeps it alive. */
    OK(kiln_op_run(op, NULL));
    CHECK(buffer_item(context, &other, 19) == 1019 - 6 && buffer_item(context, &other, 17) == 1017);

    args.y.mem = y.mem;
    REFUSED(t_saxpy_update(op, &args), KILN_ERR_ARGUMENT, "saxpy: y: its buffer is too small");
    REFUSED(kiln_op_run(op, NULL), KILN_ERR_STATE, "not prepared");
    args.y.mem = other.mem;
    OK(t_saxpy_update(op, &args));
    OK(kiln_op_run(op, NULL));
    REFUSED(kiln_update(op, &t_visit_table, &args), KILN_ERR_ARGUMENT, "another op");
    kiln_op_destroy(op);
    CHECK(buffer_item(context, &other, 19) == 1019 - 12);
    kiln_buffer_free(&y);
    kiln_buffer_free(&other);
}

static void scalars_keep_their_widths(void)
{
    kiln_buffer out = {.length = 8, .type = KILN_I64};
    OK(kiln_buffer_alloc(context, &out));
    kiln_op *op;
    OK(kiln_op_create(context, &t_scalars_table, NULL, &op));
    OK(kiln_op_set(op, "out", KILN_KIND_BUFFER, &out));
    int64_t expected[] = {1, -3, 65535, 7, -1, 0, 2, 6}, got[8];
    for (int round = 0; round < 2; round++) {
        REFUSED(kiln_op_run(op, NULL), KILN_ERR_STATE, "not prepared");
        OK(kiln_op_prepare(op));
        OK(kiln_op_run(op, NULL));
        OK(kiln_buffer_read(context, &out, got, sizeof got));
        CHECK(!memcmp(got, expected, sizeof got));
        OK(kiln_op_set_int(op, "flag", expected[0] = 0));
        OK(kiln_op_set_int(op, "natural", expected[3] = UINT32_MAX));
        OK(kiln_op_set_int(op, "wide", expected[4] = -0x123456789abcdef));
        OK(kiln_op_set_int(op, "huge", expected[5] = INT64_MAX));
        OK(kiln_op_set_float(op, "coarse", (double)(expected[6] = 9) / 4));
    }
    kiln_op_destroy(op);
    kiln_buffer_free(&out);
}

static void windows_run_their_part(void)
{
    int32_t counts[432] = {0};
    t_visit_args args = {.counts = {.length = COUNT(counts), .type = KILN_I32}};
    OK(kiln_buffer_alloc(context, &args.counts));
    OK(kiln_buffer_write(context, &args.counts, counts, sizeof counts));
    kiln_op *op = prepare(context, &t_visit_table, &args);
    const kiln_window part = {4, {{2, 11, 4}, {1, 3, 0}, {1, 2, 0}, {0, 3, 2}}};
    OK(kiln_op_run(op, &(kiln_run_desc){.window = &part}));
    OK(kiln_op_run(op, &(kiln_run_desc){.window = &(kiln_window){1, {{4, 4, 0}}}}));
    OK(kiln_op_run(op, NULL));

    const kiln_window bad[] = {{1, {{0, 13, 0}}}, {1, {{-2, 4, 0}}}, {2, {{0, 2, 0}, {2, 1, 0}}},
                               {1, {{1, 4, 0}}},  {1, {{0, 4, 3}}},  {6, {{0, 2, 0}}}};
    const char *why[] = {"outside the grid's 0 to 12 on axis a",
                         "outside",
                         "axis b",
                         "multiples of 2",
                         "multiples of 2",
                         "6 axes"};
    for (size_t i = 0; i < COUNT(bad); i++)
        REFUSED(kiln_op_run(op, &(kiln_run_desc){.window = &bad[i]}), KILN_ERR_ARGUMENT, why[i]);

    OK(kiln_buffer_read(context, &args.counts, counts, sizeof counts));
    for (int i = 0; i < 432; i++) {
        const bool in_part = i % 4 == 2 && i / 12 % 3 >= 1 && i / 36 % 2 == 1 && i / 72 % 3 != 1;
        CHECK(counts[i] == (i % 2 == 0) + in_part);
    }
    const kiln_dispatch_info info = dispatch_of(op, 0);
    CHECK(info.window.axis_count == 5 && info.window.axes[0].step == 2 && !info.once);
    CHECK(info.global[0] >= 6 && info.global[2] >= 12 && !strcmp(info.steps, "visit"));
    REFUSED(kiln_op_get_dispatch(op, 1, &(kiln_dispatch_info){0}), KILN_ERR_ARGUMENT, "index 1");
    kiln_op_destroy(op);
    kiln_buffer_free(&args.counts);
}

/* An empty op runs nothing, but must still pass the wait on. */
static void events_order_the_run(size_t length)
{
    t_saxpy_args args = {.a = 1};
    if (length) args.x = make_buffer(context, length, 1);
    if (length) args.y = make_buffer(context, length, 1);
    kiln_op *op = prepare(context, &t_saxpy_table, &args);
    cl_event gate = clCreateUserEvent(kiln_context_get_info(context)->context, NULL), end, each;
    OK(kiln_op_run(
        op, &(kiln_run_desc){
                .wait_count = 1, .wait_list = &gate, .event = &end, .dispatch_events = &each}));
    cl_int state;
    CHECK(!clGetEventInfo(end, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    CHECK(state > CL_RUNNING && each == (length ? end : NULL));
    CHECK(!clSetUserEventStatus(gate, CL_COMPLETE) && !clWaitForEvents(1, &end));
    CHECK(!length || (buffer_item(context, &args.y, 2) == 6 && !clReleaseEvent(each)));
    CHECK(!clReleaseEvent(gate) && !clReleaseEvent(end));
    kiln_op_destroy(op);
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
}

static void a_foreign_kernel_takes_the_table(void)
{
    const kiln_context_info *info = kiln_context_get_info(context);
    t_saxpy_args args = {.a = 7, .x = make_buffer(context, 4, 3), .y = make_buffer(context, 4, 0)};
    kiln_op *op = prepare(context, &t_saxpy_table, &args);
    CHECK(dispatch_of(op, 0).dispatch->slot_count <= 6);
    char source[400] = "kernel void mine(float extra, global float *x, global float *y";
    const kiln_dispatch *dispatch = dispatch_of(op, 0).dispatch;
    size_t used = strlen(source);
    for (int i = 2; i < dispatch->slot_count; i++) {
        const bool real = dispatch->slots[i].kind == KILN_SLOT_FLOAT4;
        used += (size_t)sprintf(source + used, real ? ", float4 a" : ", int4 i%d", i);
    }
    sprintf(source + used, ") { y[0] = x[1] * a.x + extra; }");

    cl_program program =
        clCreateProgramWithSource(info->context, 1, &(const char *){source}, NULL, NULL);
    CHECK(!clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "mine", NULL);
    CHECK(!clSetKernelArg(kernel, 0, sizeof(float), &(float){0.5F}));
    OK(kiln_op_bind(op, 0, kernel, 1));
    CHECK(!clEnqueueNDRangeKernel(info->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    CHECK(buffer_item(context, &args.y, 0) == 28.5F);
    REFUSED(kiln_op_bind(op, 0, kernel, 9), KILN_ERR_OPENCL,
            "saxpy: x (parameter 9): clSetKernelArg failed: CL_INVALID_ARG_INDEX (-49)");
    CHECK(!clReleaseKernel(kernel) && !clReleaseProgram(program));
    kiln_op_destroy(op);
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
}

static void const_inputs_are_read_at_prepare(void)
{
    const float ones[] = {1, 1, 1, 1, 1, 1}, first[] = {2, 3, 4}, zeros[3] = {0};
    t_weigh_args args = t_weigh_defaults();
    args.src = make_tensor(context, TENSOR(2, 3), ones);
    args.dst = make_tensor(context, TENSOR(2, 3), NULL);
    args.weights = make_tensor(context, TENSOR(3), first);
    args.bias = make_tensor(context, (kiln_tensor){.rank = 1, .shape = {3}, .offset = 70}, ones);
    kiln_op *op = prepare(context, &t_weigh_table, &args);
    OK(kiln_tensor_write(context, &args.weights, zeros, sizeof zeros));
    OK(kiln_tensor_write(context, &args.bias, zeros, sizeof zeros));
    OK(kiln_op_run(op, NULL));
    CHECK(tensor_is(context, &args.dst, (float[]){3, 4, 5, 3, 4, 5}));
    CHECK(dispatch_of(op, 0).once && !dispatch_of(op, 1).once);

    /* A new shape keeps what was made of them. */
    args.src.shape[0] = args.dst.shape[0] = 1;
    OK(kiln_tensor_write(context, &args.dst, zeros, sizeof zeros));
    OK(t_weigh_update(op, &args));
    OK(kiln_op_run(op, NULL));
    CHECK(tensor_is(context, &args.dst, (float[]){3, 4, 5}));

    OK(kiln_tensor_write(context, &args.weights, first, sizeof first));
    kiln_tensor_free(&args.bias);
    args.bias = (kiln_tensor){0};
    for (int factor = 1; factor < 3; factor++) {
        const float f = args.factor = (float)factor;
        OK(t_weigh_update(op, &args));
        OK(kiln_op_run(op, NULL));
        CHECK(tensor_is(context, &args.dst, (float[]){2 * f, 3 * f, 4 * f}));
    }
    kiln_op_destroy(op);
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
    kiln_tensor_free(&args.weights);
}

static void a_build_error_has_the_log(void)
{
    t_fussy_args args = {.pick = 6, .out = {.mem = make_buffer(context, 1, 0).mem, .length = 1}};
    kiln_op *op = prepare(context, &t_fussy_table, &args);
    CHECK(variant_is(op, "default") &&
          strstr(kiln_op_get_build_failures(op)->message, "not a kernel"));
    kiln_op_destroy(op);
    REFUSED(kiln_prepare(context, &t_fussy_table, &args, &(kiln_op_desc){.variant = "broken"}, &op),
            KILN_ERR_BUILD, "not a kernel");
    /* NVIDIA's compiler gives the line of the generated source instead. */
    const bool nvidia = kiln_context_get_info(context)->device->device_class == KILN_CLASS_NVIDIA;
    CHECK(nvidia || strstr(kiln_error_message(), "ops.yaml"));
    kiln_buffer_free(&args.out);
}

int main(void)
{
    context = open_context((kiln_context_desc){0});
    update_follows_the_arguments();
    scalars_keep_their_widths();
    windows_run_their_part();
    events_order_the_run(3);
    events_order_the_run(0);
    a_foreign_kernel_takes_the_table();
    const_inputs_are_read_at_prepare();
    a_build_error_has_the_log();
    kiln_context_destroy(context);
    return 0;
}
