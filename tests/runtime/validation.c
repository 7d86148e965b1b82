/* What validate fills in and refuses. Calls no driver. */
#include "helpers.h"

static kiln_status validate_view(kiln_tensor src, kiln_tensor dst)
{
    return t_row_sum_validate(&(t_row_sum_args){.src = src, .dst = dst});
}

static void outputs_are_filled_in(void)
{
    t_shrink_args args = t_shrink_defaults();
    args.src = TENSOR(2, 7, 5);
    args.src.type = KILN_F16;
    args.src.storage = KILN_STORAGE_IMAGE2D;
    OK(t_shrink_validate(&args));
    CHECK(args.dst.rank == 3 && args.dst.shape[1] == 4 && kiln_tensor_count(&args.dst) == 40);
    CHECK(args.dst.type == KILN_F16 && args.dst.storage == KILN_STORAGE_IMAGE2D);
    OK(t_shrink_validate(&args));

    args.step = 3;
    REFUSED(t_shrink_validate(&args), KILN_ERR_ARGUMENT,
            "shrink: dst: has shape (2, 4, 5), but must have (2, 3, 5)");
    args.dst = (kiln_tensor){0};
    args.step = 0;
    REFUSED(t_shrink_validate(&args), KILN_ERR_ARGUMENT, "division by zero");
    CHECK(args.dst.rank == 0 && args.dst.type == 0);

    t_scalars_args scalars = t_scalars_defaults();
    OK(t_scalars_validate(&scalars));
    CHECK(scalars.out.length == 8 && scalars.out.type == KILN_I64);
    scalars.picks.count = 11;
    REFUSED(t_scalars_validate(&scalars), KILN_ERR_ARGUMENT, "picks");

    t_offset_sum_args sum = {.image = TENSOR(1, 3, 4), .extra = TENSOR(5, 1, 1)};
    OK(t_offset_sum_validate(&sum));
    CHECK(sum.result.shape[0] == 5 && sum.result.shape[1] == 3 && sum.result.shape[2] == 4);
    sum = (t_offset_sum_args){.image = TENSOR(1, 3, 4), .extra = TENSOR(5)};
    REFUSED(t_offset_sum_validate(&sum), KILN_ERR_ARGUMENT, "offset_sum: step ");
}

static void messages_show_the_values(void)
{
    t_saxpy_args args = {.x.length = 3, .y.length = 4};
    REFUSED(t_saxpy_validate(&args), KILN_ERR_ARGUMENT,
            "saxpy: the requirement 'x.length == y.length' fails: x.length is 3, y.length is 4");
    args.x = (kiln_buffer){.length = 4, .type = KILN_I32};
    REFUSED(t_saxpy_validate(&args), KILN_ERR_ARGUMENT, "x is int (generated: float");

    t_offset_sum_args rankless = {.image = {.shape = {3, 4}}};
    REFUSED(t_offset_sum_validate(&rankless), KILN_ERR_ARGUMENT, "has a shape but rank 0");

    kiln_op_table newer = t_saxpy_table;
    newer.version++;
    REFUSED(kiln_validate(&newer, &args), KILN_ERR_VERSION, "this runtime reads 1 to");
    REFUSED(kiln_validate(&t_saxpy_table, NULL), KILN_ERR_ARGUMENT, "NULL");
}

static void bad_views_are_refused(void)
{
    const kiln_tensor unset = {0}, small = TENSOR(2, 3);
    const struct {
        kiln_tensor view;
        const char *why;
    } cases[] = {
        {TENSOR(1 << 16, 1 << 15), "31 bits"},
        {TENSOR(INT64_MAX, INT64_MAX, 2), "31 bits"},
        {{.rank = 2, .shape = {2, 3}, .offset = INT32_MAX - 4}, "31 bits"},
        {{.rank = 2, .shape = {3, 3}, .strides = {1 << 30, 1}}, "31 bits"},
        {{.rank = 2, .shape = {3, 3}, .strides = {INT64_MIN, 1}}, "31 bits"},
        {{.rank = 2, .shape = {1 << 29, 1}, .storage = KILN_STORAGE_BUFFER}, "31 bits"},
        {TENSOR(2, -1), "negative size"},
        {{.rank = 2, .shape = {2, 3}, .offset = -1}, "negative offset"},
        {{.rank = 2, .shape = {2, 3}, .strides = {-3, 1}, .offset = 2}, "before the start"},
        {{.rank = 2, .shape = {2, 3}, .padding.before = {1}}, "before the start"},
        {{.rank = 1, .shape = {4}, .strides = {2}, .storage = KILN_STORAGE_BUFFER}, "strides"},
        {{.rank = 1, .shape = {4}, .offset = 4, .storage = KILN_STORAGE_IMAGE2D}, "offset"},
        {{.rank = 6}, "rank 6"},
        {{.rank = -1}, "rank -1"},
        {TENSOR(1, 1, 1, 1, 1), "rank 5"},
        {{.rank = 1, .shape = {4}, .type = 99}, "type"},
        {{.rank = 1, .shape = {4}, .type = 256 + KILN_F32}, "type"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        REFUSED(validate_view(cases[i].view, unset), KILN_ERR_ARGUMENT, cases[i].why);
    OK(validate_view(TENSOR(INT32_MAX), unset));

    const kiln_tensor repeated = {.rank = 2, .shape = {2, 3}, .strides = {0, 1}};
    const kiln_tensor folded = {.rank = 2, .shape = {2, 3}, .strides = {2, 1}};
    OK(validate_view(repeated, small));
    REFUSED(validate_view(small, repeated), KILN_ERR_ARGUMENT,
            "dst: the view of shape (2, 3) is written");
    REFUSED(validate_view(small, folded), KILN_ERR_ARGUMENT, "overlap");
    REFUSED(t_saxpy_validate(&(t_saxpy_args){.x.length = SIZE_MAX, .y.length = SIZE_MAX}),
            KILN_ERR_ARGUMENT, "x: ");
}

static void valid_regions_follow_the_inputs(void)
{
    t_row_sum_args sum = {.src = TENSOR(4, 9, 3)};
    sum.src.invalid = (kiln_margins){.before = {1, 2}};
    OK(t_row_sum_validate(&sum));
    const kiln_margins grown = {.before = {1, 3}, .after = {0, 1}};
    CHECK(!memcmp(&sum.dst.invalid, &grown, sizeof grown));

    t_shrink_args shrink = {.src = sum.dst, .step = 2};
    OK(t_shrink_validate(&shrink));
    CHECK(shrink.dst.invalid.before[0] == 4);

    t_smooth_args smooth = {.image = TENSOR(4, 20, 3)};
    OK(t_smooth_validate(&smooth));
    CHECK(smooth.result.invalid.before[1] == 4 && smooth.result.invalid.after[1] == 4);
    CHECK(smooth.result.invalid.before[0] == 0);
}

static void arguments_go_by_name(void)
{
    CHECK(kiln_library_find(&t_library, "scalars") == &t_scalars_table);
    CHECK(!kiln_library_find(&t_library, "scalar"));
    kiln_op *op;
    OK(kiln_op_create(NULL, &t_scalars_table, NULL, &op));
    int64_t integer;
    double real;
    CHECK(kiln_op_get_int(op, "tiny", &integer) == KILN_OK && integer == -3);
    CHECK(kiln_op_get_float(op, "coarse", &real) == KILN_OK && real == 0.5);
    REFUSED(kiln_op_get_int(op, "coarse", &integer), KILN_ERR_ARGUMENT, "does not fit");
    OK(kiln_op_set_float(op, "small", 9));
    CHECK(kiln_op_get_float(op, "small", &real) == KILN_OK && real == 9);
    OK(kiln_op_set_int(op, "wide", INT64_MIN));
    CHECK(kiln_op_get_int(op, "wide", &integer) == KILN_OK && integer == INT64_MIN);
    OK(kiln_op_set_float(op, "huge", 0x1p63));
    REFUSED(kiln_op_get_int(op, "huge", &integer), KILN_ERR_ARGUMENT, "does not fit");

    REFUSED(kiln_op_set_int(op, "tiny", 128), KILN_ERR_ARGUMENT,
            "tiny: 128 does not fit the type char");
    REFUSED(kiln_op_set_int(op, "natural", -1), KILN_ERR_ARGUMENT, "does not fit");
    REFUSED(kiln_op_set_int(op, "huge", -1), KILN_ERR_ARGUMENT, "does not fit");
    REFUSED(kiln_op_set_int(op, "flag", 2), KILN_ERR_ARGUMENT, "does not fit");
    REFUSED(kiln_op_set_float(op, "small", 1.5), KILN_ERR_ARGUMENT, "does not fit");
    REFUSED(kiln_op_set_float(op, "wide", 1e19), KILN_ERR_ARGUMENT, "does not fit");
    REFUSED(kiln_op_set_float(op, "coarse", 1e6), KILN_ERR_ARGUMENT, "does not fit");
    REFUSED(kiln_op_set_int(op, "tinny", 1), KILN_ERR_ARGUMENT, "it has: flag tiny");
    REFUSED(kiln_op_set_int(op, "out", 1), KILN_ERR_ARGUMENT, "of kind buffer");

    kiln_buffer out;
    OK(kiln_op_validate(op));
    CHECK(kiln_op_get(op, "out", KILN_KIND_BUFFER, &out) == KILN_OK && out.length == 8);
    REFUSED(kiln_op_prepare(op), KILN_ERR_STATE, "no context");
    REFUSED(kiln_op_run(op, NULL), KILN_ERR_STATE, "not prepared");
    kiln_op_destroy(op);
}

static void a_pitch_sets_every_stride(void)
{
    kiln_tensor frames = TENSOR(2, 4, 5, 3), plane = TENSOR(4, 5);
    REFUSED(kiln_tensor_set_pitch(&frames, 64), KILN_ERR_ARGUMENT, "with its type set");
    frames.type = KILN_U16;
    REFUSED(kiln_tensor_set_pitch(&frames, 28), KILN_ERR_ARGUMENT, "must hold a row of 30,");
    REFUSED(kiln_tensor_set_pitch(&frames, 33), KILN_ERR_ARGUMENT, "whole elements of 2");
    kiln_tensor image = {.rank = 3, .shape = {4, 10, 3}, .type = KILN_UNORM8};
    REFUSED(kiln_tensor_set_pitch(&image, 64), KILN_ERR_ARGUMENT, "an image has none");
    image.type = KILN_U8;
    REFUSED(kiln_tensor_set_pitch(&image, (size_t)1 << 31), KILN_ERR_ARGUMENT, "2^31");
    CHECK(!frames.strides[3]);
    OK(kiln_tensor_set_pitch(&frames, 64));
    CHECK(!memcmp(frames.strides, (int64_t[]){128, 32, 3, 1, 0}, sizeof frames.strides));
    plane.type = KILN_U8;
    OK(kiln_tensor_set_pitch(&plane, 5));
    OK(kiln_tensor_set_pitch(&plane, 8));
    CHECK(plane.strides[0] == 8 && plane.strides[1] == 1);
    plane.storage = KILN_STORAGE_IMAGE2D;
    REFUSED(kiln_tensor_set_pitch(&plane, 8), KILN_ERR_ARGUMENT, "dense");
}

static void outputs_follow_a_new_size(void)
{
    t_shrink_args args = t_shrink_defaults();
    args.src = TENSOR(2, 7, 5);
    OK(t_shrink_validate(&args));
    OK(kiln_tensor_set_pitch(&args.dst, 128));
    args.dst.offset = 8;
    OK(kiln_revalidate(&t_shrink_table, &args));
    CHECK(args.dst.shape[1] == 4 && args.dst.strides[0] == 32 && args.dst.offset == 8);

    args.src.shape[1] = 20;
    args.step = 0;
    REFUSED(kiln_revalidate(&t_shrink_table, &args), KILN_ERR_ARGUMENT, "division by zero");
    CHECK(args.dst.shape[1] == 4 && args.dst.strides[0] == 32);
    args.step = 2;
    OK(kiln_revalidate(&t_shrink_table, &args));
    CHECK(args.dst.shape[1] == 10 && !args.dst.strides[0] && args.dst.offset == 8);

    args.dst.padding.before[0] = 1;
    args.src.shape[0] = 3;
    OK(kiln_revalidate(&t_shrink_table, &args));
    CHECK(args.dst.shape[0] == 3 && !args.dst.offset && args.dst.padding.before[0] == 1);

    t_scalars_args scalars = t_scalars_defaults();
    scalars.out.length = 3;
    OK(kiln_revalidate(&t_scalars_table, &scalars));
    CHECK(scalars.out.length == 8);
}

int main(void)
{
    a_pitch_sets_every_stride();
    outputs_follow_a_new_size();
    outputs_are_filled_in();
    messages_show_the_values();
    bad_views_are_refused();
    valid_regions_follow_the_inputs();
    arguments_go_by_name();
    return 0;
}
