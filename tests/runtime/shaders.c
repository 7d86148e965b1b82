/* What the core settles for a shader, and the limits that it holds one to. */
#include "helpers.h"
#include "stub.h"

static kiln_context *context;
static kiln_op *op;
static kiln_tensor tensors[8];
static size_t tensor_count;

/* With the limits that the stub has now. */
static void open_stub(kiln_storage storage)
{
    const kiln_context_desc desc = {
        .device_name = "llvmpipe", .precision = KILN_PRECISION_F32, .storage = storage};
    OK(kiln_context_open(&stub_gles, &desc, NULL, &context));
}

static kiln_tensor allocated(kiln_tensor tensor)
{
    CHECK(tensor_count < COUNT(tensors));
    OK(kiln_tensor_alloc(context, &tensor));
    return tensors[tensor_count++] = tensor;
}

static kiln_buffer buffer_of(int64_t length)
{
    return (kiln_buffer){allocated(TENSOR(length)).mem, .length = (size_t)length};
}

static const kiln_op_table *table;

static kiln_status prepare_as(const kiln_op_table *opencl, uint32_t shared_bytes, const void *args)
{
    kiln_op_destroy(op);
    table = stub_table(opencl, KILN_BACKEND_GLES, shared_bytes);
    return kiln_prepare(context, table, args, NULL, &op);
}

static void test_a_program_for_each_group(void)
{
    open_stub(KILN_STORAGE_DENSE);
    t_saxpy_args args = {.x = buffer_of(4096), .y = buffer_of(4096)};
    OK(prepare_as(&t_saxpy_table, 0, &args));
    const size_t wide = dispatch_of(op, 0).local[0];
    CHECK(stub.builds == 1 && stub.last_build.group[0] == wide && wide > 2);
    args.x.length = args.y.length = 2;
    OK(kiln_update(op, table, &args));
    CHECK(stub.builds == 2 && stub.last_build.group[0] == 1);
    OK(kiln_op_run(op, NULL));
    args.x.length = args.y.length = 2048;
    OK(kiln_update(op, table, &args));
    CHECK(stub.builds == 2);
    OK(kiln_op_run(op, NULL));
}

static void test_a_program_that_takes_fewer_items(void)
{
    stub.max_items = 8;
    open_stub(KILN_STORAGE_DENSE);
    OK(prepare_as(&t_saxpy_table, 0, &(t_saxpy_args){.x = buffer_of(4096), .y = buffer_of(4096)}));
    CHECK(stub.builds == 2 && stub.last_build.group[0] == 8);
    OK(kiln_op_run(op, NULL));
}

static void test_local_memory(void)
{
    open_stub(KILN_STORAGE_DENSE);
    t_fussy_args args = {.pick = 4, .out = buffer_of(8)};
    OK(prepare_as(&t_fussy_table, 0, &args));
    CHECK(variant_is(op, "roomy") && !stub.last_build.resources[0]);
    CHECK(stub.last_build.resources[1] == 4096 * sizeof(int32_t));
    OK(prepare_as(&t_fussy_table, 4, &args));
    CHECK(variant_is(op, "default"));
    REFUSED(prepare_as(&t_fussy_table, 16388, &args), KILN_ERR_UNSUPPORTED,
            "16388 bytes pass the device's 16384 of local memory");
}

static void test_a_failed_build(void)
{
    open_stub(KILN_STORAGE_DENSE);
    stub.refusals = 1;
    OK(prepare_as(&t_fussy_table, 0, &(t_fussy_args){.pick = 7, .out = buffer_of(8)}));
    const kiln_build_failure *failure = kiln_op_get_build_failures(op);
    CHECK(variant_is(op, "default") && failure && !strcmp(failure->variant->name, "aligned"));
}

static kiln_texture texture_of(uint32_t format)
{
    kiln_tensor image = TENSOR(4, 4, 4);
    image.storage = KILN_STORAGE_IMAGE2D;
    stub.next_format = format;
    const kiln_texture texture = {allocated(image).mem, .width = 4, .height = 4};
    stub.next_format = 0;
    return texture;
}

/* The only image that the last shader writes. */
static uint32_t built_format(void)
{
    uint32_t format = 0;
    for (int i = 0; i < STUB_RESOURCES; i++) {
        CHECK(!format || !stub.last_build.resources[i]);
        format |= stub.last_build.resources[i];
    }
    return format;
}

static void test_formats_of_the_callers_images(void)
{
    open_stub(KILN_STORAGE_DENSE);
    const uint32_t bytes = kiln_pixel_format(KILN_U8, 4, true);
    const uint32_t floats = kiln_pixel_format(KILN_F32, 4, false);
    const kiln_texture ring[] = {texture_of(bytes), texture_of(bytes)};
    t_paint_args args = {.src = texture_of(floats), .dst = ring[0]};
    OK(prepare_as(&t_paint_table, 0, &args));
    CHECK(built_format() == bytes);

    const int set = stub.parameters_set;
    args.src = texture_of(bytes);
    for (int i = 0; i < 5; i++) {
        args.dst = ring[i % 2];
        OK(kiln_update(op, table, &args));
    }
    /* Only what changed was set, so there was no new plan. */
    CHECK(stub.builds == 1 && stub.parameters_set - set == 5);
    args.dst = texture_of(floats);
    OK(kiln_update(op, table, &args));
    CHECK(stub.builds == 2 && built_format() == floats);
}

static void test_formats_of_intermediates(void)
{
    open_stub(KILN_STORAGE_SINGLE_IMAGE2D);
    t_smooth_args args = {.image = allocated(TENSOR(4, 4, 1))};
    args.result = allocated(TENSOR(4, 4, 1));
    OK(prepare_as(&t_smooth_table, 0, &args));
    CHECK(stub.formats_seen == kiln_pixel_format(KILN_F32, 1, false));
}

static kiln_status prepare_two_offsets(int max_buffers)
{
    stub.max_buffers = max_buffers;
    open_stub(KILN_STORAGE_DENSE);
    const t_two_offsets_args args = {.image = allocated(TENSOR(2, 8, 4)),
                                     .first = allocated(TENSOR(2, 8, 4)),
                                     .second = allocated(TENSOR(2, 8, 4)),
                                     .result = allocated(TENSOR(2, 8, 4))};
    return prepare_as(&t_two_offsets_table, 0, &args);
}

static void test_enough_buffers(void)
{
    OK(prepare_two_offsets(4));
    CHECK(info_of(op).dispatch_count == 1);
}

static void test_buffers_for_each_step(void)
{
    OK(prepare_two_offsets(3));
    CHECK(info_of(op).dispatch_count > 1);
}

static void test_too_few_buffers(void)
{
    REFUSED(prepare_two_offsets(1), KILN_ERR_UNSUPPORTED,
            "storage buffers, past the device's limit of 1");
    CHECK(!stub.builds);
}

static void test_the_range_of_a_binding(void)
{
    stub.max_bound_size = 1024;
    open_stub(KILN_STORAGE_DENSE);
    t_saxpy_args args = {.x = buffer_of(4096), .y = buffer_of(4096)};
    args.x.length = args.y.length = 256;
    OK(prepare_as(&t_saxpy_table, 0, &args));
    args.y.offset = 1;
    REFUSED(kiln_update(op, table, &args), KILN_ERR_UNSUPPORTED,
            "saxpy: y: it ends 1028 bytes into its buffer, and the device binds at most 1024");
}

static void test_intermediates_stay_in_range(void)
{
    stub.max_bound_size = 1024;
    open_stub(KILN_STORAGE_DENSE);
    const t_smooth_args args = {.image = allocated(TENSOR(4, 12, 4)),
                                .result = allocated(TENSOR(4, 12, 4))};
    OK(prepare_as(&t_smooth_table, 0, &args));
    CHECK(info_of(op).shared_bytes > 1024 && stub.largest_buffer <= 1024);
}

int main(void)
{
    void (*const tests[])(void) = {test_a_program_for_each_group,
                                   test_a_program_that_takes_fewer_items,
                                   test_local_memory,
                                   test_a_failed_build,
                                   test_formats_of_the_callers_images,
                                   test_formats_of_intermediates,
                                   test_enough_buffers,
                                   test_buffers_for_each_step,
                                   test_too_few_buffers,
                                   test_the_range_of_a_binding,
                                   test_intermediates_stay_in_range};
    stub_reset();
    for (size_t i = 0; i < COUNT(tests); i++) {
        tests[i]();
        kiln_op_destroy(op);
        op = NULL;
        while (tensor_count) kiln_tensor_free(&tensors[--tensor_count]);
        kiln_context_destroy(context);
        stub_free_tables();
        stub_reset();
    }
    return 0;
}
