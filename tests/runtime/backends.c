/* How a back end is found and opened, and how their handles are kept apart. */
#include "posing.h"
#include "stub.h"

#define GLES KILN_BACKEND_GLES
#define VULKAN KILN_BACKEND_VULKAN
#define ANY KILN_BACKEND_ANY

static kiln_status try_open(kiln_context_desc desc)
{
    kiln_context *context;
    const kiln_status status = kiln_context_create(&desc, &context);
    CHECK(!context == (status != KILN_OK));
    kiln_context_destroy(context);
    return status;
}

static kiln_device opened(kiln_context_desc desc)
{
    kiln_context *context = open_context(desc);
    const kiln_device device = *kiln_context_get_info(context)->device;
    kiln_context_destroy(context);
    return device;
}

static void test_unlinked(void)
{
    REFUSED(try_open((kiln_context_desc){.backend = VULKAN}), KILN_ERR_NO_DEVICE,
            "link Kiln::vulkan, or without CMake link kiln_vulkan and call kiln_vulkan_register");
    REFUSED(try_open((kiln_context_desc){.backend = KILN_BACKEND_END}), KILN_ERR_ARGUMENT,
            "unknown back end");
    CHECK(opened((kiln_context_desc){.backend = ANY}).backend == KILN_BACKEND_OPENCL);

    /* Adopting needs no registry. */
    kiln_context *context;
    kiln_buffer buffer = {.length = 4};
    OK(kiln_context_open(&stub_gles, NULL, &buffer, &context));
    CHECK(stub.native == &buffer && !kiln_context_get_info(context)->queue);
    OK(kiln_buffer_alloc(context, &buffer));
    kiln_context_destroy(context);
    kiln_buffer_free(&buffer);
    CHECK(!buffer.mem && !stub.live);
}

static void test_any(void)
{
    const kiln_context_desc any = {.backend = ANY};
    CHECK(opened(any).backend == KILN_BACKEND_OPENCL);
    CHECK(opened((kiln_context_desc){.backend = ANY, .device_name = "llvmpipe"}).backend == VULKAN);
    REFUSED(try_open((kiln_context_desc){.backend = ANY, .storage = KILN_STORAGE_END}),
            KILN_ERR_ARGUMENT, "unknown class");
    fake_pose(NULL, 0);
    CHECK(opened(any).backend == VULKAN);
    REFUSED(try_open((kiln_context_desc){0}), KILN_ERR_NO_DEVICE, "no OpenCL");
    stub.list_failure[VULKAN] = KILN_ERR_DEVICE_LOST;
    CHECK(opened(any).backend == GLES);
    REFUSED(try_open((kiln_context_desc){.backend = ANY, .precision = KILN_PRECISION_F16}),
            KILN_ERR_NO_DEVICE, "gles: precision f16 needs fp16, which Mali-G78 lacks");
    stub.list_failure[GLES] = KILN_ERR_NO_DEVICE;
    REFUSED(try_open(any), KILN_ERR_NO_DEVICE, "usable device\nopencl: no OpenCL");
    CHECK(strstr(kiln_error_message(), "\nvulkan: stub 2 is out\ngles: stub 1 is out"));
}

static void test_lists(void)
{
    kiln_device all[6] = {0};
    size_t count;
    OK(kiln_device_list(all, COUNT(all), &count));
    CHECK(count == 1);
    OK(kiln_backend_devices(ANY, all, 2, &count));
    CHECK(count == 5 && all[1].backend == VULKAN && !all[2].id);
    OK(kiln_backend_devices(ANY, all, COUNT(all), &count));
    for (size_t i = 0; i < count; i++) {
        CHECK(opened((kiln_context_desc){.device = all[i].id}).id == all[i].id);
        CHECK(opened((kiln_context_desc){.device = all[i].id, .backend = ANY}).id == all[i].id);
    }
    CHECK(opened((kiln_context_desc){.backend = GLES, .device_name = "1"}).id == all[4].id);
    CHECK(opened((kiln_context_desc){.backend = GLES}).id == all[3].id);
    REFUSED(try_open((kiln_context_desc){.backend = GLES, .device = all[1].id}), KILN_ERR_ARGUMENT,
            "`device` is not one of the back end gles");
    REFUSED(try_open((kiln_context_desc){.backend = GLES, .device = all[0].id}), KILN_ERR_ARGUMENT,
            "`device` is not one of the back end gles");
    REFUSED(kiln_device_describe(all[1].id, &all[5]), KILN_ERR_ARGUMENT, "an OpenCL device");

    char text[8];
    CHECK(kiln_device_has_extension(&all[1], "EXT_one") &&
          !kiln_device_has_extension(&all[1], "EXT"));
    CHECK(!kiln_device_has_extension(&all[2], "EXT_one"));
    CHECK(kiln_device_extensions(&all[1], text, sizeof text) == 20 && !strcmp(text, "EXT_one"));

    stub.list_failure[VULKAN] = KILN_ERR_DRIVER;
    OK(kiln_backend_devices(ANY, all, COUNT(all), &count));
    CHECK(count == 3 && all[1].backend == GLES);
    REFUSED(kiln_backend_devices(VULKAN, all, COUNT(all), &count), KILN_ERR_DRIVER, "is out");
    stub.list_failure[VULKAN] = KILN_ERR_MEMORY;
    CHECK(kiln_backend_devices(ANY, all, COUNT(all), &count) == KILN_ERR_MEMORY && !count);
}

typedef struct side {
    kiln_context *context;
    t_saxpy_args args;
    kiln_op *op;
    cl_event event;
} side;

static side open_side(kiln_backend backend, const kiln_op_table *table)
{
    side s = {open_context((kiln_context_desc){.backend = backend, .profiling = true}),
              .args = t_saxpy_defaults()};
    s.args.x = make_buffer(s.context, 8, 0);
    s.args.y = make_buffer(s.context, 8, 0);
    s.op = prepare(s.context, table, &s.args);
    CHECK(info_of(s.op).table->backend == backend);
    OK(kiln_op_run(s.op, &(kiln_run_desc){.event = &s.event}));
    return s;
}

static void refuse_handles_of(const side *ours, const side *theirs, const kiln_op_table *table,
                              const char *says)
{
    float data[8] = {0};
    t_saxpy_args args = ours->args;
    args.x = theirs->args.x;
    REFUSED(kiln_buffer_write(ours->context, &args.x, data, sizeof data), KILN_ERR_ARGUMENT, says);
    REFUSED(kiln_op_run(ours->op, &(kiln_run_desc){.wait_count = 1, .wait_list = &theirs->event}),
            KILN_ERR_ARGUMENT, says);
    REFUSED(kiln_call(ours->context, table, &args), KILN_ERR_ARGUMENT, says);
    REFUSED(kiln_update(ours->op, table, &args), KILN_ERR_ARGUMENT, says);
    CHECK(strstr(kiln_error_message(), "saxpy: x: its mem belongs"));
    OK(kiln_update(ours->op, table, &ours->args));
    OK(kiln_op_run(ours->op, &(kiln_run_desc){.wait_count = 1, .wait_list = &ours->event}));
}

static void test_handles(void)
{
    const kiln_op_table *table = stub_table(stub_table(&t_saxpy_table, GLES, 0), VULKAN, 0);
    side sides[] = {open_side(KILN_BACKEND_OPENCL, table), open_side(GLES, table),
                    open_side(GLES, table), open_side(VULKAN, table)};
    refuse_handles_of(&sides[0], &sides[1], table, "back end gles, and the context to opencl");
    refuse_handles_of(&sides[1], &sides[0], table, "back end opencl, and the context to gles");
    refuse_handles_of(&sides[3], &sides[1], table, "back end gles, and the context to vulkan");
    refuse_handles_of(&sides[1], &sides[2], table, "belongs to another context");
    REFUSED(kiln_op_bind(sides[1].op, 0, (cl_kernel)sides, 0), KILN_ERR_UNSUPPORTED,
            "only for OpenCL");
    cl_command_queue queue = kiln_context_get_info(sides[0].context)->queue;
    REFUSED(try_open((kiln_context_desc){.queue = queue, .backend = GLES}), KILN_ERR_ARGUMENT,
            "`queue` is only for OpenCL; see kiln_gles.h");
    CHECK(opened((kiln_context_desc){.queue = queue, .backend = ANY}).backend ==
          KILN_BACKEND_OPENCL);

    for (side *s = sides; s < sides + COUNT(sides); s++) {
        uint64_t start, end;
        OK(kiln_event_times(s->event, &start, &end));
        CHECK(s == sides ? start < end : start == STUB_START && end == STUB_END);
        kiln_event_release(s->event);
        kiln_op_destroy(s->op);
        kiln_buffer_free(&s->args.x);
        kiln_buffer_free(&s->args.y);
        kiln_context_destroy(s->context);
    }
    kiln_event_release(NULL);
    REFUSED(kiln_event_wait(NULL), KILN_ERR_ARGUMENT, "not an event");
}

static void test_tables(void)
{
    kiln_context *context = open_context((kiln_context_desc){.backend = VULKAN});
    const char *says =
        "row_sum: it was not generated for the back end vulkan; add that to --backends";
    t_row_sum_args args = {.src = TENSOR(2, 8, 4)};
    OK(kiln_validate(stub_table(&t_row_sum_table, GLES, 0), &args));
    OK(kiln_tensor_alloc(context, &args.src));
    OK(kiln_tensor_alloc(context, &args.dst));
    kiln_op *op;
    kiln_margins padding;
    REFUSED(t_row_sum(context, &args), KILN_ERR_UNSUPPORTED, says);
    REFUSED(kiln_query_padding(context, &t_row_sum_table, &args, "src", &padding),
            KILN_ERR_UNSUPPORTED, says);

    /* The table that is given is another back end's, with arguments of its own. */
    const kiln_op_table *table = stub_table(stub_table(&t_row_sum_table, VULKAN, 0), GLES, 0);
    OK(kiln_query_padding(context, table, &args, "src", &padding));
    CHECK(padding.before[1] == 1 && padding.after[1] == 1);
    OK(kiln_op_create(context, table, NULL, &op));
    OK(kiln_op_set(op, "src", KILN_KIND_TENSOR, &args.src));
    OK(kiln_op_set(op, "dst", KILN_KIND_TENSOR, &args.dst));
    OK(kiln_op_prepare(op));
    CHECK(dispatch_of(op, 0).table == table->next);
    OK(kiln_call(context, table, &args));
    OK(kiln_call(context, table, &args));
    CHECK(stub.builds == 1 && stub.dispatches == 2);
    kiln_op_destroy(op);
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
    kiln_context_destroy(context);
}

static kiln_backend any_backend(void)
{
    return opened((kiln_context_desc){.backend = ANY}).backend;
}

/* The last test, since nothing takes a declaration back. */
static void test_declared(void)
{
    kiln_declare_backends(0);
    CHECK(any_backend() == KILN_BACKEND_OPENCL);
    kiln_declare_backends(KILN_BIT(GLES) | KILN_BIT(VULKAN));
    CHECK(any_backend() == VULKAN);
    kiln_declare_backends(KILN_BIT(GLES));
    CHECK(any_backend() == GLES);
    stub.list_failure[GLES] = KILN_ERR_NO_DEVICE;
    CHECK(any_backend() == VULKAN);
    stub.list_failure[VULKAN] = KILN_ERR_NO_DEVICE;
    REFUSED(try_open((kiln_context_desc){.backend = ANY}), KILN_ERR_NO_DEVICE,
            "opencl: the program's kernels were not generated for it\nvulkan: stub 2 is out");

    size_t count;
    OK(kiln_backend_devices(ANY, NULL, 0, &count));
    CHECK(count == 1 && opened((kiln_context_desc){0}).backend == KILN_BACKEND_OPENCL);
    kiln_declare_backends(KILN_BIT(KILN_BACKEND_OPENCL));
    CHECK(any_backend() == KILN_BACKEND_OPENCL);
}

int main(void)
{
    void (*const tests[])(void) = {test_unlinked, test_any,    test_lists,
                                   test_handles,  test_tables, test_declared};
    for (size_t i = 0; i < COUNT(tests); i++) {
        stub_reset();
        fake_pose(&fake_unknown_gpu, 1);
        tests[i]();
        close_cleanly(NULL);
        kiln_add_driver(&stub_gles);
        kiln_add_driver(&stub_vulkan);
    }
    stub_reset();
    stub_free_tables();
    return 0;
}
