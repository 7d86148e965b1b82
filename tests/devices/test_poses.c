/* What generated ops do on each device that the fake driver poses as. */
#include "expect.h"
#include "fake_driver.h"
#include "poses.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define DISPATCH "clEnqueueNDRangeKernel"
#define CHAIN_STEPS 5

static kiln_context *context;

static void start(const fake_device *fake, kiln_context_desc desc)
{
    fake_pose(fake, 1);
    EXPECT_OK(kiln_context_create(&desc, &context));
}

static void finish(void)
{
    static int reported;
    char name[256];
    snprintf(name, sizeof name, "%s", context ? kiln_context_get_info(context)->device->name : "");
    kiln_context_destroy(context);
    context = NULL;
    EXPECT_DRIVER_CLEAN();
    if (failures != reported) fprintf(stderr, "  on %s\n", name);
    reported = failures;
}

static const fake_call *call_of(const char *function, size_t index)
{
    static const fake_call none = {.source = "", .options = ""};
    const fake_call *call = fake_get(function, index);
    EXPECT(call);
    return call ? call : &none;
}

static const char *choose(void)
{
    poses_choose_args args = {.dst = {.length = 1000, .type = KILN_I32}};
    kiln_op *op = NULL;
    kiln_op_info info = {0};
    EXPECT_OK(kiln_buffer_alloc(context, &args.dst));
    EXPECT_OK(poses_choose_prepare(context, &args, &op));
    fake_forget();
    EXPECT_OK(kiln_op_run(op, NULL));
    EXPECT_OK(kiln_op_get_info(op, &info));
    kiln_op_destroy(op);
    kiln_buffer_free(&args.dst);
    return info.variant ? info.variant->name : NULL;
}

static void test_variants(void)
{
    static const struct {
        const fake_device *fake;
        kiln_class override;
        const char *variant;
        bool declares_group;
    } rows[] = {
        {&fake_nvidia_h100, 0, "hopper", false},
        {&fake_nvidia_on_pocl, 0, "default", false},
        {&fake_adreno750, 0, "new_adreno", false},
        {&fake_adreno630, 0, "group_512", false},
        {&fake_adreno330, 0, "group_128", false},
        {&fake_mali_g710, 0, "valhall_up", false},
        {&fake_mali_g76, 0, "dot8", false},
        {&fake_mali_t628, 0, "default", false}, /* Its kernels take fewer items than it does. */
        {&fake_powervr_bxe, 0, "halves", false},
        {&fake_powervr_ge8320, 0, "default", false},
        {&fake_apple_m1, 0, "default", false},
        {&fake_intel_uhd, 0, "subgroups", false},
        {&fake_amd_gfx1100, 0, "group_128", true},
        {&fake_pocl_cpu, 0, "group_512", true},
        {&fake_unknown_gpu, 0, "default", false},
        {&fake_intel_uhd, KILN_CLASS_NVIDIA, "subgroups", false},
        {&fake_intel_uhd, KILN_CLASS_ADRENO, "group_128", false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        start(rows[i].fake, (kiln_context_desc){.device_class = rows[i].override});
        EXPECT_TEXT(choose(), rows[i].variant);
        const fake_call *run = call_of(DISPATCH, 0);
        EXPECT_EQUAL(strstr(run->source, "reqd_work_group_size") != NULL, rows[i].declares_group);
        if (strcmp(rows[i].variant, "subgroups") == 0)
            EXPECT_CONTAINS(run->options, "-cl-std=CL2.0");
        finish();
    }
}

static void test_missing_features_are_named(void)
{
    start(&fake_nvidia_on_pocl, (kiln_context_desc){0});
    poses_choose_args args = {.dst = {.length = 1, .type = KILN_I32}};
    kiln_op *op;
    EXPECT_OK(kiln_buffer_alloc(context, &args.dst));
    EXPECT_EQUAL(
        poses_choose_prepare_with(context, &args, &(kiln_op_desc){.variant = "hopper"}, &op),
        KILN_ERR_UNSUPPORTED);
    EXPECT_CONTAINS(kiln_error_message(), "lacks a feature that it needs: ptx, sm90");
    kiln_buffer_free(&args.dst);
    finish();
}

/* A texture one pixel high and two deep lies in an image as this tensor does. */
static kiln_texture make_texture(kiln_storage storage, size_t depth)
{
    kiln_tensor image = {
        .rank = 2, .shape = {8, 4 * (int64_t)depth}, .type = KILN_F16, .storage = storage};
    EXPECT_OK(kiln_tensor_alloc(context, &image));
    return (kiln_texture){.mem = image.mem, .width = 8, .depth = depth, .type = KILN_F16};
}

static bool holds(const fake_arg *arg, const void *lane, size_t size)
{
    for (size_t at = 0; at < arg->size; at += size)
        if (memcmp(arg->bytes + at, lane, size) == 0) return true;
    return false;
}

static void test_bind_order(const fake_device *fake, bool half_scalars)
{
    start(fake, (kiln_context_desc){0});
    kiln_buffer extra = {.length = 1}, dst = {.length = 32, .type = KILN_F16};
    EXPECT_OK(kiln_buffer_alloc(context, &extra));
    EXPECT_OK(kiln_buffer_alloc(context, &dst));
    const poses_bind_args args = {
        .gain = 1.5F,
        .bias = 0.125F,
        .shift = -77,
        .extra = extra.mem,
        .volume = make_texture(KILN_STORAGE_IMAGE3D, 2),
        .layers = make_texture(KILN_STORAGE_IMAGE2D_ARRAY, 2),
        .picture = make_texture(KILN_STORAGE_IMAGE2D, 1),
        .pixels = make_texture(KILN_STORAGE_IMAGE_BUFFER, 1),
        .dst = {.mem = dst.mem, .length = 8},
    };
    EXPECT_OK(poses_bind(context, &args));

    const cl_mem order[] = {dst.mem,         args.pixels.mem, args.picture.mem,
                            args.layers.mem, args.volume.mem, extra.mem};
    const fake_call *run = call_of(DISPATCH, 0);
    EXPECT_EQUAL(fake_count("clSetKernelArg"), run->arg_count);
    EXPECT(run->arg_count >= COUNT_OF(order) + 2);
    if (run->arg_count >= COUNT_OF(order) + 2) {
        for (size_t i = 0; i < COUNT_OF(order); i++) EXPECT(run->args[i].memory.handle == order[i]);
        const fake_arg *last = &run->args[run->arg_count - 1], *floats = last - half_scalars;
        bool has_shift = false;
        for (const fake_arg *ints = &run->args[COUNT_OF(order)]; ints < floats; ints++)
            has_shift |= holds(ints, &args.shift, sizeof args.shift);
        EXPECT(has_shift && holds(floats, &args.bias, sizeof args.bias));
        EXPECT_EQUAL(last->size, half_scalars ? 8 : 16);
        EXPECT(half_scalars ? holds(last, &(uint16_t){0x3e00}, 2) : holds(last, &args.gain, 4));
    }
    for (size_t i = 0; i < COUNT_OF(order); i++) clReleaseMemObject(order[i]);
    finish();
}

/* Leaves just the calls of prepare and of the runs on record. */
static kiln_status run_chain(int runs)
{
    poses_chain_args args = {.src = {.rank = 3, .shape = {5, 6, 3}, .type = KILN_F16}};
    kiln_op *op = NULL;
    kiln_status status = poses_chain_validate(&args);
    if (status == KILN_OK) status = kiln_tensor_alloc(context, &args.src);
    if (status == KILN_OK) status = kiln_tensor_alloc(context, &args.dst);
    fake_forget();
    if (status == KILN_OK) status = poses_chain_prepare(context, &args, &op);
    for (int i = 0; i < runs && status == KILN_OK; i++) status = kiln_op_run(op, NULL);
    kiln_op_destroy(op);
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
    return status;
}

static const fake_memory *intermediate(void)
{
    static const fake_memory none;
    const fake_call *run = call_of(DISPATCH, 2);
    return run->arg_count ? &run->args[0].memory : &none;
}

static void test_storages_and_options(void)
{
    static const struct {
        const fake_device *fake;
        kiln_class override;
        cl_mem_object_type memory;
        bool computes_halves, qualcomm_options;
        const char *sampler;
    } rows[] = {
        {&fake_adreno330, 0, CL_MEM_OBJECT_IMAGE2D, false, false, "CLK_ADDRESS_NONE"},
        {&fake_adreno630, 0, CL_MEM_OBJECT_IMAGE2D, true, true, "CLK_ADDRESS_CLAMP"},
        {&fake_adreno_on_clvk, 0, CL_MEM_OBJECT_IMAGE2D, true, false, "CLK_ADDRESS_CLAMP"},
        {&fake_mali_g710, 0, CL_MEM_OBJECT_IMAGE2D, true, false, "CLK_ADDRESS_CLAMP"},
        {&fake_powervr_ge8320, 0, CL_MEM_OBJECT_IMAGE2D, false, false, "CLK_ADDRESS_CLAMP"},
        {&fake_amd_gfx1100, 0, CL_MEM_OBJECT_BUFFER, false, false, NULL},
        {&fake_apple_m1, 0, CL_MEM_OBJECT_BUFFER, false, false, NULL},
        {&fake_intel_uhd, 0, CL_MEM_OBJECT_BUFFER, false, false, NULL},
        {&fake_nvidia_h100, 0, CL_MEM_OBJECT_BUFFER, false, false, NULL},
        {&fake_unknown_gpu, 0, CL_MEM_OBJECT_BUFFER, false, false, NULL},
        {&fake_mali_g710, KILN_CLASS_ADRENO, CL_MEM_OBJECT_IMAGE2D, true, false,
         "CLK_ADDRESS_CLAMP"},
        {&fake_adreno630, KILN_CLASS_APPLE, CL_MEM_OBJECT_BUFFER, true, true, NULL},
        {&fake_pocl_cpu, KILN_CLASS_AMD, CL_MEM_OBJECT_BUFFER, false, false, NULL},
        {&fake_amd_gfx1100, KILN_CLASS_MALI, CL_MEM_OBJECT_BUFFER, true, false, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        start(rows[i].fake, (kiln_context_desc){.device_class = rows[i].override});
        EXPECT_OK(run_chain(1));
        EXPECT_EQUAL(fake_count(DISPATCH), CHAIN_STEPS);
        EXPECT_EQUAL(intermediate()->type, rows[i].memory);
        const fake_call *run = call_of(DISPATCH, 2);
        EXPECT_EQUAL(strstr(run->source, "cl_khr_fp16") != NULL, rows[i].computes_halves);
        EXPECT_EQUAL(strstr(run->options, "-qcom") != NULL, rows[i].qualcomm_options);
        EXPECT(!strstr(run->options, "math") && !strstr(run->options, "mad"));
        const bool clamps = rows[i].sampler && strstr(rows[i].sampler, "CLAMP");
        EXPECT_EQUAL(strstr(run->source, "CLK_ADDRESS_CLAMP") != NULL, clamps);
        EXPECT_EQUAL(strstr(run->source, "sampler_t") != NULL, rows[i].sampler != NULL);
        finish();
    }
    start(&fake_mali_g710, (kiln_context_desc){.fast_math = true});
    EXPECT_OK(run_chain(1));
    EXPECT_CONTAINS(call_of(DISPATCH, 0)->options, "-cl-fast-relaxed-math");
    finish();
}

static void test_flushes(void)
{
    enum { RUNS = 8 };
    static const struct {
        const fake_device *fake;
        int flushes, waits;
    } rows[] = {
        {&fake_adreno540, RUNS * CHAIN_STEPS / 16, 0},
        {&fake_adreno630, 0, 0},
        {&fake_adreno_on_clvk, 0, 0},
        {&fake_mali_g76, RUNS, RUNS - 1},
        {&fake_mali_g710, RUNS, 0},
        {&fake_powervr_bxe, RUNS, 0},
        {&fake_powervr_ge8320, 2 * RUNS, 0},
        {&fake_nvidia_h100, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        start(rows[i].fake, (kiln_context_desc){0});
        EXPECT_OK(run_chain(RUNS));
        EXPECT_EQUAL(fake_count("clFlush"), rows[i].flushes);
        EXPECT_EQUAL(fake_count("clWaitForEvents"), rows[i].waits);
        finish();
    }
}

static void test_image_quirks(void)
{
    const fake_device *const fakes[] = {&fake_adreno540, &fake_adreno630};
    for (size_t i = 0; i < COUNT_OF(fakes); i++) {
        start(fakes[i], (kiln_context_desc){0});
        kiln_tensor one_slice = {
            .rank = 3, .shape = {2, 2, 3}, .storage = KILN_STORAGE_IMAGE2D_ARRAY};
        EXPECT_OK(kiln_tensor_alloc(context, &one_slice));
        EXPECT_EQUAL(call_of("clCreateImage", 0)->memory.depth, i == 0 ? 2 : 1);
        kiln_tensor_free(&one_slice);
        finish();
    }

    fake_device narrow = fake_mali_g76;
    narrow.max_image2d = 4;
    start(&narrow, (kiln_context_desc){0});
    EXPECT_OK(run_chain(1));
    EXPECT_EQUAL(intermediate()->type, CL_MEM_OBJECT_BUFFER);
    finish();

    start(&fake_mali_g76, (kiln_context_desc){0});
    EXPECT_OK(run_chain(1));
    EXPECT(!intermediate()->sub_buffer);
    finish();
}

static void test_refusals(void)
{
    static const struct {
        const fake_device *fake;
        kiln_context_desc desc;
        const char *cause;
    } rows[] = {
        {&fake_pocl_cpu, {.storage = KILN_STORAGE_IMAGE_BUFFER}, "image_buffer"},
        {&fake_amd_gfx1100, {.storage = KILN_STORAGE_IMAGE2D}, "image2d"},
        {&fake_mali_t628, {.storage = KILN_STORAGE_IMAGE3D}, "image3d"},
        {&fake_mali_t628, {.profiling = true}, "profiling"},
        {&fake_powervr_ge8320, {.precision = KILN_PRECISION_F16}, "fp16"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        fake_pose(rows[i].fake, 1);
        EXPECT_EQUAL(kiln_context_create(&rows[i].desc, &context), KILN_ERR_UNSUPPORTED);
        EXPECT_CONTAINS(kiln_error_message(), rows[i].cause);
        finish();
    }
}

/* After any one failure, the context must still work. */
static void test_every_call_may_fail(const fake_device *fake)
{
    size_t skip = 0, refused = 0;
    for (bool failed = true; failed; skip++) {
        start(fake, (kiln_context_desc){0});
        fake_fail(NULL, skip, CL_OUT_OF_RESOURCES);
        refused += run_chain(2) != KILN_OK;
        failed = fake_failed();
        if (failed) EXPECT_OK(run_chain(1));
        finish();
    }
    EXPECT(refused > 2 * CHAIN_STEPS);
}

/* The driver faults whatever passes its limits, or uses what it lacks. */
static void test_standard_ops(const fake_device *fake, kiln_type type)
{
    start(fake, (kiln_context_desc){0});
    poses_network_args args = {
        .src = {.rank = 4, .shape = {1, 67, 131, 32}, .type = type},
        .filters = {.rank = 4, .shape = {64, 3, 3, 32}, .type = type},
        .matrix = {.rank = 2, .shape = {64, 1000}, .type = type},
    };
    kiln_tensor *const tensors[] = {&args.src, &args.filters, &args.matrix, &args.dst};
    EXPECT_OK(poses_network_validate(&args));
    for (size_t i = 0; i < COUNT_OF(tensors); i++)
        EXPECT_OK(kiln_tensor_alloc(context, tensors[i]));
    EXPECT_OK(poses_network(context, &args));
    EXPECT(fake_count(DISPATCH) >= 4);
    for (size_t i = 0; i < COUNT_OF(tensors); i++) kiln_tensor_free(tensors[i]);
    finish();
}

int main(void)
{
    const fake_device *const all[] = {&fake_adreno330,   &fake_adreno540,      &fake_adreno630,
                                      &fake_adreno750,   &fake_mali_t628,      &fake_mali_g76,
                                      &fake_mali_g710,   &fake_powervr_ge8320, &fake_powervr_bxe,
                                      &fake_apple_m1,    &fake_intel_uhd,      &fake_amd_gfx1100,
                                      &fake_nvidia_h100, &fake_nvidia_on_pocl, &fake_adreno_on_clvk,
                                      &fake_pocl_cpu,    &fake_unknown_gpu};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        test_standard_ops(all[i], KILN_F32);
        test_standard_ops(all[i], KILN_F16);
    }
    test_variants();
    test_missing_features_are_named();
    test_bind_order(&fake_adreno630, true);
    test_bind_order(&fake_powervr_bxe, false);
    test_storages_and_options();
    test_flushes();
    test_image_quirks();
    test_refusals();
    test_every_call_may_fail(&fake_mali_g76);
    test_every_call_may_fail(&fake_amd_gfx1100);
    test_every_call_may_fail(&fake_nvidia_h100);
    return failures != 0;
}
