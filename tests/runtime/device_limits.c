/* What is chosen, or refused, on devices with given limits. */
#include "posing.h"

/* With the variant forced, the refusal must say why. */
static void check_passed_over(fake_device device, int pick, const char *name, const char *why)
{
    kiln_context *context = open_as(device, (kiln_context_desc){0});
    t_fussy_args args = {.pick = pick, .out = {.length = 1000, .type = KILN_I32}};
    OK(kiln_buffer_alloc(context, &args.out));
    kiln_op *op = prepare(context, &t_fussy_table, &args);
    OK(kiln_op_run(op, NULL));
    CHECK(variant_is(op, why ? "default" : name));
    kiln_op_destroy(op);
    if (why)
        REFUSED(kiln_prepare(context, &t_fussy_table, &args, &(kiln_op_desc){.variant = name}, &op),
                KILN_ERR_UNSUPPORTED, why);
    kiln_buffer_free(&args.out);
    close_cleanly(context);
}

static void variants_must_fit_the_device(void)
{
    const fake_device roomy = fake_unknown_gpu;
    fake_device plain = roomy, shallow = roomy, crowded = roomy, cramped = roomy;
    plain.extensions = "";
    shallow.max_items[2] = 16;
    crowded.kernel_workgroup = 24;
    cramped.local_memory = 8192;
    check_passed_over(roomy, 1, "halves", NULL);
    check_passed_over(plain, 1, "halves", "lacks a feature that it needs: fp16");
    check_passed_over(roomy, 2, "deep", NULL);
    check_passed_over(shallow, 2, "deep", "work-group 1x1x32 passes the limit of 256x256x16");
    check_passed_over(roomy, 3, "wide", NULL);
    check_passed_over(crowded, 3, "wide", "24 in all");
    fake_device modest = fake_nvidia_h100;
    modest.kernel_workgroup = 64;
    check_passed_over(modest, 3, "wide", NULL);
    check_passed_over(roomy, 4, "roomy", NULL);
    check_passed_over(cramped, 4, "roomy", "16384 bytes pass the device's 8192 of local memory");
    check_passed_over(shallow, 5, "advised", NULL);
    check_passed_over(crowded, 5, "advised", NULL);
    check_passed_over(roomy, 0, "wide", "`when`");
    check_passed_over(roomy, 0, "narrow",
                      "no variant named narrow was generated for the back end opencl; there are: "
                      "halves deep wide roomy advised aligned broken default");

    kiln_context *context;
    fake_pose(&plain, 1);
    REFUSED(kiln_context_create(&(kiln_context_desc){.precision = KILN_PRECISION_F16}, &context),
            KILN_ERR_UNSUPPORTED, "f16 needs fp16");
    fake_pose(NULL, 0);
    CHECK(kiln_context_create(NULL, &context) == KILN_ERR_NO_DEVICE && !context);
}

static void class_and_precision_are_preferences(void)
{
    kiln_context *context = open_as(fake_adreno750, (kiln_context_desc){0});
    kiln_tensor view = TENSOR(2, 3, 4);
    view.type = KILN_F16;
    t_shrink_args args = {.src = make_tensor(context, view, NULL), .step = 1};
    args.dst = make_tensor(context, view, NULL);
    const struct {
        kiln_op_desc desc;
        kiln_class device_class;
        kiln_precision precision;
    } cases[] = {
        {{.precision = KILN_PRECISION_F16}, KILN_CLASS_ADRENO, KILN_PRECISION_F16},
        {{.precision = KILN_PRECISION_MIXED}, KILN_CLASS_ADRENO, KILN_PRECISION_MIXED},
        {{.precision = KILN_PRECISION_F32}, KILN_CLASS_ADRENO, KILN_PRECISION_MIXED},
        {{.device_class = KILN_CLASS_AMD}, KILN_CLASS_GENERIC, KILN_PRECISION_F16},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        kiln_op *op;
        OK(kiln_prepare(context, &t_shrink_table, &args, &cases[i].desc, &op));
        CHECK(info_of(op).variant->classes & KILN_BIT(cases[i].device_class));
        CHECK(info_of(op).variant->precisions & KILN_BIT(cases[i].precision));
        kiln_op_destroy(op);
    }

    kiln_variant only = t_saxpy_table.variants[0];
    kiln_op_table table = t_saxpy_table;
    only.classes = KILN_BIT(KILN_CLASS_MALI) | KILN_BIT(KILN_CLASS_CPU);
    table.variants = &only;
    table.variant_count = 1;
    REFUSED(kiln_call(context, &table, &(t_saxpy_args){0}), KILN_ERR_UNSUPPORTED,
            "not generated for class adreno or generic, only for: cpu, mali");
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
    close_cleanly(context);
}

static void a_large_image_gives_way_to_dense(void)
{
    fake_device device = fake_adreno750;
    device.max_image2d = 64;
    device.max_allocation = 3000;
    kiln_context *context = open_as(device, (kiln_context_desc){.storage = KILN_STORAGE_IMAGE2D});
    for (int64_t width = 65; width >= 64; width--) {
        t_smooth_args args = {.image = make_tensor(context, TENSOR(2, width, 4), NULL),
                              .result = make_tensor(context, TENSOR(2, width, 4), NULL)};
        kiln_op *op = prepare(context, &t_smooth_table, &args);
        OK(kiln_op_run(op, NULL)); /* Its two live intermediates do not fit one allocation. */
        CHECK(info_of(op).variant->storage ==
              (width > 64 ? KILN_STORAGE_DENSE : KILN_STORAGE_IMAGE2D));
        for (size_t i = 0; width > 64 && i < fake_count("clBuildProgram"); i++)
            CHECK(!strstr(fake_get("clBuildProgram", i)->source, "image2d_t"));
        kiln_op_destroy(op);
        kiln_tensor_free(&args.image);
        kiln_tensor_free(&args.result);
    }
    kiln_tensor wide = {.rank = 2, .shape = {65, 4}, .storage = KILN_STORAGE_IMAGE2D};
    REFUSED(kiln_tensor_alloc(context, &wide), KILN_ERR_UNSUPPORTED,
            "image2d width 65 passes the device's limit of 64");
    REFUSED(kiln_tensor_alloc(context, &TENSOR(1000)), KILN_ERR_UNSUPPORTED,
            "allocation limit of 3000");
    close_cleanly(context);
}

static void memory_must_suit_its_view(void)
{
    kiln_context *context = open_as(fake_adreno750, (kiln_context_desc){0});
    kiln_context *other = open_context((kiln_context_desc){0});
    const kiln_tensor image = {.rank = 2, .shape = {3, 4}, .storage = KILN_STORAGE_IMAGE2D};
    kiln_tensor wider = image, halves = image;
    wider.shape[0]++;
    halves.type = KILN_F16;
    kiln_tensor wrong[] = {{0},
                           make_tensor(context, TENSOR(3, 4), NULL),
                           make_tensor(context, wider, NULL),
                           make_tensor(context, halves, NULL),
                           make_tensor(other, image, NULL)};
    const char *why[] = {"src: its mem is NULL", "wrong kind", "width 4, but the view needs 3",
                         "format", "another OpenCL context"};
    t_row_sum_args args = {.src = image, .dst = make_tensor(context, image, NULL)};
    for (size_t i = 0; i < COUNT(wrong); i++) {
        args.src.mem = wrong[i].mem;
        REFUSED(t_row_sum(context, &args), KILN_ERR_ARGUMENT, why[i]);
        REFUSED(kiln_tensor_read(context, &args.src, (float[12]){0}, 48), KILN_ERR_ARGUMENT,
                "its ");
        kiln_tensor_free(&wrong[i]);
    }
    REFUSED(kiln_tensor_read(context, &args.dst, (float[12]){0}, 44), KILN_ERR_ARGUMENT,
            "48 bytes");
    kiln_tensor_free(&args.dst);

    kiln_buffer whole = make_buffer(context, 128, 0);
    const cl_buffer_region region = {256, 256};
    t_saxpy_args saxpy = {.x = {.mem = whole.mem, .length = 8, .offset = 57}, .y.length = 8};
    saxpy.y.mem = clCreateSubBuffer(whole.mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    REFUSED(t_saxpy(context, &saxpy), KILN_ERR_ARGUMENT, "y overlaps x");
    saxpy.x.offset = 56;
    OK(t_saxpy(context, &saxpy));
    kiln_buffer_free(&saxpy.y);
    kiln_buffer_free(&whole);
    kiln_context_destroy(other);
    close_cleanly(context);
}

int main(void)
{
    variants_must_fit_the_device();
    class_and_precision_are_preferences();
    a_large_image_gives_way_to_dense();
    memory_must_suit_its_view();
    return 0;
}
