/* Which OpenCL calls the runtime makes, and which it saves. */
#include "posing.h"

static void update_binds_only_what_changed(void)
{
    kiln_context *context = open_as(fake_unknown_gpu, (kiln_context_desc){0});
    CHECK(!fake_count("clBuildProgram"));
    kiln_buffer x = make_buffer(context, 8, 0), y = make_buffer(context, 8, 0);
    kiln_buffer z = make_buffer(context, 8, 0);
    t_saxpy_args args = {.a = 1, .x = x, .y = y};
    kiln_op *op = prepare(context, &t_saxpy_table, &args);
    kiln_op *twin = prepare(context, &t_saxpy_table, &args);
    CHECK(fake_count("clBuildProgram") == 1 && fake_count("clCreateKernel") == 2);
    kiln_op_destroy(twin);

    fake_forget();
    OK(t_saxpy_update(op, &args));
    CHECK(fake_count(NULL) == 0);
    args.a = 3;
    OK(t_saxpy_update(op, &args));
    float bound;
    CHECK(fake_count(NULL) == 1);
    memcpy(&bound, fake_get(NULL, 0)->arg.bytes, sizeof bound);
    CHECK(bound == 3);
    fake_forget();
    args.y = z;
    OK(t_saxpy_update(op, &args));
    CHECK(fake_count("clSetKernelArg") == 1 &&
          fake_get("clSetKernelArg", 0)->arg.memory.handle == z.mem);
    CHECK(references_to(z.mem) == 2);
    fake_forget();
    args.y = y;
    OK(t_saxpy_update(op, &args));
    CHECK(fake_count(NULL) == 1 && fake_get(NULL, 0)->arg.memory.handle == y.mem);
    fake_forget();
    OK(kiln_op_run(op, NULL));
    CHECK(fake_count(NULL) == 1);
    args.x.length = args.y.length = 0;
    OK(t_saxpy_update(op, &args));
    OK(kiln_op_run(op, NULL));
    CHECK(!fake_count("clCreateKernel") && fake_count("clEnqueueNDRangeKernel") == 1);

    kiln_op_destroy(op);
    kiln_buffer_free(&x);
    kiln_buffer_free(&y);
    kiln_buffer_free(&z);
    close_cleanly(context);
}

static void an_op_keeps_only_a_few_small_buffers(void)
{
    kiln_context *context = open_as(fake_unknown_gpu, (kiln_context_desc){0});
    kiln_buffer buffers[7] = {[5].length = 1 << 19};
    for (size_t i = 0; i < COUNT(buffers); i++) {
        buffers[i].length += 8;
        OK(kiln_buffer_alloc(context, &buffers[i]));
    }
    t_saxpy_args args = {.x = buffers[0], .y = buffers[6]};
    kiln_op *op = prepare(context, &t_saxpy_table, &args);
    for (int i = 1; i < 5; i++) {
        args.x.mem = buffers[i].mem;
        OK(t_saxpy_update(op, &args));
    }
    for (int i = 0; i < 5; i++) CHECK(references_to(buffers[i].mem) == (i ? 2 : 1));
    args.x.mem = buffers[5].mem;
    OK(t_saxpy_update(op, &args));
    args.x.mem = buffers[3].mem;
    OK(t_saxpy_update(op, &args));
    CHECK(references_to(buffers[5].mem) == 1 && references_to(buffers[3].mem) == 2);

    /* One that it has kept is still checked against the others. */
    args.x.mem = args.y.mem = buffers[4].mem;
    REFUSED(t_saxpy_update(op, &args), KILN_ERR_ARGUMENT, "y overlaps x");
    kiln_op_destroy(op);
    for (size_t i = 0; i < COUNT(buffers); i++) kiln_buffer_free(&buffers[i]);
    close_cleanly(context);
}

static void one_call_keeps_ops_but_not_memory(void)
{
    kiln_context *context = open_as(fake_unknown_gpu, (kiln_context_desc){0});
    const size_t before = fake_live_objects();
    for (int round = 0; round < 12; round++) {
        kiln_tensor view = TENSOR(2, 3 + round % 2, 4);
        view.type = round % 4 < 2 ? KILN_F32 : KILN_F16;
        t_row_sum_args args = {.src = make_tensor(context, view, NULL),
                               .dst = make_tensor(context, view, NULL)};
        fake_forget();
        OK(t_row_sum(context, &args));
        CHECK(round < 4 || (!fake_count("clCreateKernel") && fake_count("clSetKernelArg") == 2));
        CHECK(references_to(args.src.mem) == 1 && references_to(args.dst.mem) == 1);
        kiln_tensor_free(&args.src);
        kiln_tensor_free(&args.dst);
    }
    CHECK(fake_live_objects() == before + 2 + 4); /* Two programs, and a kernel for each shape. */

    t_saxpy_args args = {.x = make_buffer(context, 1000, 0), .y = make_buffer(context, 1000, 0)};
    for (; args.x.length; args.x.length--, args.y.length--) OK(t_saxpy(context, &args));
    CHECK(fake_live_objects() < 300);
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
    close_cleanly(context);
}

static void constants_are_made_once(void)
{
    kiln_context *context = open_as(fake_unknown_gpu, (kiln_context_desc){0});
    t_weigh_args args = {.src = make_tensor(context, TENSOR(9, 4), NULL),
                         .weights = make_tensor(context, TENSOR(4), NULL),
                         .dst = make_tensor(context, TENSOR(9, 4), NULL)};
    kiln_tensor first = args.weights;
    kiln_op *op = prepare(context, &t_weigh_table, &args);
    CHECK(fake_count("clEnqueueNDRangeKernel") == 1 && fake_count("clFinish") == 1);
    args.src.shape[0] = args.dst.shape[0] = 5;
    OK(t_weigh_update(op, &args));
    cl_event events[2];
    OK(kiln_op_run(op, &(kiln_run_desc){.dispatch_events = events}));
    CHECK(fake_count("clEnqueueNDRangeKernel") == 2 && !events[0] && !clReleaseEvent(events[1]));
    args.weights = make_tensor(context, TENSOR(4), NULL);
    OK(t_weigh_update(op, &args));
    CHECK(fake_count("clEnqueueNDRangeKernel") == 3 && references_to(first.mem) == 1);
    kiln_op_destroy(op);

    fake_forget();
    OK(t_weigh(context, &args));
    OK(t_weigh(context, &args));
    CHECK(fake_count("clEnqueueNDRangeKernel") == 3);
    kiln_context_clear(context);
    CHECK(references_to(args.weights.mem) == 1);
    OK(t_weigh(context, &args));
    CHECK(fake_count("clEnqueueNDRangeKernel") == 5 && fake_count("clBuildProgram") == 0);
    kiln_tensor_free(&first);
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.weights);
    kiln_tensor_free(&args.dst);
    close_cleanly(context);
}

/* Runs a pipeline of four dispatches ten times, and leaves just those calls on record. */
static kiln_context *run_ten_times(fake_device device, bool out_of_order)
{
    kiln_context *context = open_as(device, (kiln_context_desc){0});
    if (out_of_order) {
        const kiln_context_info *info = kiln_context_get_info(context);
        cl_command_queue queue = clCreateCommandQueue(info->context, info->device->id,
                                                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
        kiln_context_destroy(context);
        context = open_context((kiln_context_desc){.queue = queue});
        CHECK(!clReleaseCommandQueue(queue));
    }
    t_smooth_args args = {.image = make_tensor(context, TENSOR(37, 101, 5), NULL),
                          .result = make_tensor(context, TENSOR(37, 101, 5), NULL)};
    kiln_op *op = prepare(context, &t_smooth_table, &args);
    fake_forget();
    for (int i = 0; i < 10; i++) OK(kiln_op_run(op, NULL));
    CHECK(fake_count("clEnqueueNDRangeKernel") == 40);
    kiln_op_destroy(op);
    kiln_tensor_free(&args.image);
    kiln_tensor_free(&args.result);
    return context;
}

static void runs_follow_the_quirks(void)
{
    const struct {
        fake_device device;
        bool out_of_order;
        size_t flushes, waits, barriers;
    } cases[] = {
        {fake_nvidia_h100, false, 0, 0, 0},     {fake_nvidia_h100, true, 0, 0, 50},
        {fake_adreno330, false, 2, 0, 0},       {fake_adreno540, false, 2, 0, 0},
        {fake_mali_g710, false, 10, 0, 0},      {fake_mali_g76, false, 10, 9, 0},
        {fake_powervr_ge8320, false, 10, 0, 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        kiln_context *context = run_ten_times(cases[i].device, cases[i].out_of_order);
        CHECK(fake_count("clFlush") == cases[i].flushes);
        CHECK(fake_count("clWaitForEvents") == cases[i].waits);
        CHECK(fake_count("clEnqueueBarrier") == cases[i].barriers);
        close_cleanly(context);
    }

    kiln_context *context = open_as(fake_adreno540, (kiln_context_desc){0});
    kiln_tensor layer = make_tensor(
        context, (kiln_tensor){.rank = 1, .shape = {4}, .storage = KILN_STORAGE_IMAGE2D_ARRAY},
        (float[]){1, 2, 3, 4});
    CHECK(fake_get("clCreateImage", 0)->memory.depth == 2);
    CHECK(tensor_is(context, &layer, (float[]){1, 2, 3, 4}));
    kiln_tensor_free(&layer);
    close_cleanly(context);
}

static void ranges_are_ragged_only_on_request(void)
{
    kiln_variant variant = t_saxpy_table.variants[0];
    kiln_op_table table = t_saxpy_table;
    table.variants = &variant;
    table.variant_count = 1;
    for (int ragged = 0; ragged < 2; ragged++) {
        variant.needs = ragged ? KILN_BIT(KILN_FEATURE_NON_UNIFORM_GROUPS) : 0;
        kiln_context *context = open_as(fake_powervr_bxe, (kiln_context_desc){0});
        t_saxpy_args args = {.x = make_buffer(context, 2003, 0),
                             .y = make_buffer(context, 2003, 0)};
        OK(kiln_call(context, &table, &args));
        const fake_call *call = fake_get("clEnqueueNDRangeKernel", 0);
        CHECK(call->local[0] > 1 && (call->global[0] == 2003) == ragged);
        CHECK(!strstr(call->options, "-cl-std") == !ragged);
        CHECK(fake_count("clEnqueueNDRangeKernel") == 1);

        fake_fail("clEnqueueNDRangeKernel", 0, CL_INVALID_WORK_GROUP_SIZE);
        CHECK(kiln_call(context, &table, &args) == (ragged ? KILN_OK : KILN_ERR_OPENCL));
        CHECK(!ragged || fake_get("clEnqueueNDRangeKernel", 2)->global[0] > 2003);
        kiln_buffer_free(&args.x);
        kiln_buffer_free(&args.y);
        close_cleanly(context);
    }
}

int main(void)
{
    update_binds_only_what_changed();
    an_op_keeps_only_a_few_small_buffers();
    one_call_keeps_ops_but_not_memory();
    constants_are_made_once();
    runs_follow_the_quirks();
    ranges_are_ragged_only_on_request();
    return 0;
}
