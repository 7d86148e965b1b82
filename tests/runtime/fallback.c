/* What prepare does when the driver will not build a variant. */
#include "e.h"
#include "posing.h"

static kiln_context *context;
static unsigned threads;
static e_climb_args climb;
static e_ladder_args ladder;

static void open_refusing_both(const char *text, const char *also, kiln_context_desc desc)
{
    fake_device device = fake_adreno750;
    device.refuses[0] = text;
    device.refuses[1] = also;
    kiln_tensor view = TENSOR(2, 3, 4);
    if (!desc.precision) desc.precision = KILN_PRECISION_F32;
    if (desc.precision != KILN_PRECISION_F32) view.type = KILN_F16;
    desc.compile_threads = threads;
    context = open_as(device, desc);
    climb.src = ladder.src = climb.other = make_tensor(context, view, NULL);
    climb.dst = ladder.dst = make_tensor(context, view, NULL);
}

static void open_refusing(const char *text, kiln_context_desc desc)
{
    open_refusing_both(text, NULL, desc);
}

static void finish(kiln_op *op)
{
    if (op) OK(kiln_op_run(op, NULL));
    kiln_op_destroy(op);
    kiln_tensor_free(&ladder.src);
    kiln_tensor_free(&ladder.dst);
    close_cleanly(context);
}

/* As "steps/variant " for each. */
static bool failures_are(const kiln_op *op, const char *expected)
{
    char got[512] = "";
    for (const kiln_build_failure *f = kiln_op_get_build_failures(op); f; f = f->next) {
        CHECK(strstr(f->message, "the OpenCL compiler refused kiln_"));
        snprintf(got + strlen(got), sizeof got - strlen(got), "%s/%s ", f->steps, f->variant->name);
    }
    if (strcmp(got, expected) != 0) fprintf(stderr, "the failures are '%s'\n", got);
    return !strcmp(got, expected);
}

static void the_next_variant_is_tried(void)
{
    static const char *const cases[][3] = {{NULL, "top", ""},
                                           {"fancy_top", "middle", "ladder/top "},
                                           {"fancy", "default", "ladder/top ladder/middle "}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        open_refusing(cases[i][0], (kiln_context_desc){0});
        kiln_op_destroy(prepare(context, &e_ladder_table, &ladder));
        CHECK(fake_count("clBuildProgram") == i + 1);
        kiln_op *op = prepare(context, &e_ladder_table, &ladder);
        CHECK(fake_count("clBuildProgram") == i + 1);
        CHECK(variant_is(op, cases[i][1]) && failures_are(op, cases[i][2]));
        CHECK(!i || strstr(kiln_op_get_build_failures(op)->message, "the compiler crashed"));
        finish(op);
    }
}

static void drivers_refuse_with_many_codes(void)
{
    static const struct {
        const char *call;
        cl_int error;
        const char *name;
    } cases[] = {{"clBuildProgram", CL_INVALID_BINARY, "CL_INVALID_BINARY"},
                 {"clBuildProgram", CL_INVALID_BUILD_OPTIONS, "CL_INVALID_BUILD_OPTIONS"},
                 {"clCreateKernel", CL_INVALID_KERNEL_DEFINITION, "CL_INVALID_KERNEL_DEFINITION"}};
    kiln_op *op;
    for (size_t i = 0; i < COUNT(cases); i++) {
        open_refusing(NULL, (kiln_context_desc){0});
        fake_fail(cases[i].call, 0, cases[i].error);
        op = prepare(context, &e_ladder_table, &ladder);
        CHECK(variant_is(op, "middle") &&
              strstr(kiln_op_get_build_failures(op)->message, cases[i].name));
        finish(op);
    }

    /* A lack of memory is reported, and not held against the variant. */
    open_refusing(NULL, (kiln_context_desc){0});
    fake_fail("clBuildProgram", 0, CL_OUT_OF_HOST_MEMORY);
    CHECK(kiln_prepare(context, &e_ladder_table, &ladder, NULL, &op) == KILN_ERR_MEMORY);
    op = prepare(context, &e_ladder_table, &ladder);
    CHECK(variant_is(op, "top"));
    finish(op);
}

static void an_error_remains_where_nothing_else_may_run(void)
{
    kiln_op *op;
    open_refusing("fancy_top", (kiln_context_desc){0});
    REFUSED(kiln_prepare(context, &e_ladder_table, &ladder, &(kiln_op_desc){.variant = "top"}, &op),
            KILN_ERR_BUILD, "the compiler crashed");
    finish(NULL);

    open_refusing("rung", (kiln_context_desc){0});
    REFUSED(e_ladder(context, &ladder), KILN_ERR_BUILD,
            "kiln_ladder:\nerror: the compiler crashed");
    REFUSED(e_climb(context, &climb), KILN_ERR_BUILD, "step first: the OpenCL compiler refused");
    finish(NULL);
}

static void steps_fall_back_each_for_itself(void)
{
    kiln_op *op;
    open_refusing("fancy_top", (kiln_context_desc){0});
    OK(kiln_prepare(context, &e_climb_table, &climb, &(kiln_op_desc){.variant = "top"}, &op));
    CHECK(info_of(op).dispatch_count == 2 && failures_are(op, "first/top second + third/top "));
    CHECK(!strcmp(dispatch_of(op, 1).variant->name, "middle"));
    finish(op);

    open_refusing("image2d_t", (kiln_context_desc){0});
    op = prepare(context, &e_climb_table, &climb);
    CHECK(info_of(op).variant->storage == KILN_STORAGE_DENSE && kiln_op_get_build_failures(op));
    finish(op);
}

static void a_fused_node_gives_way_to_its_steps(void)
{
    open_refusing_both("rung", "in_out_value", (kiln_context_desc){.storage = KILN_STORAGE_DENSE});
    kiln_op *op = prepare(context, &e_climb_table, &climb);
    CHECK(info_of(op).dispatch_count == 3);
    CHECK(failures_are(op, "second + third/top second + third/middle second + third/default "));
    finish(op);
}

static void precision_only_rises(void)
{
    open_refusing("half4 rung", (kiln_context_desc){.precision = KILN_PRECISION_F16});
    kiln_op *op = prepare(context, &e_ladder_table, &ladder);
    CHECK(info_of(op).variant->precisions == KILN_BIT(KILN_PRECISION_MIXED));
    finish(op);

    open_refusing("float4 rung", (kiln_context_desc){.precision = KILN_PRECISION_MIXED});
    CHECK(e_ladder(context, &ladder) == KILN_ERR_BUILD);
    finish(NULL);
}

int main(void)
{
    for (threads = 1; threads <= 4; threads += 3) {
        the_next_variant_is_tried();
        drivers_refuse_with_many_codes();
        an_error_remains_where_nothing_else_may_run();
        steps_fall_back_each_for_itself();
        a_fused_node_gives_way_to_its_steps();
        precision_only_rises();
    }
    return 0;
}
