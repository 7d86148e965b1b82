/* Views, padding and storages on a real driver. */
#include "helpers.h"

static kiln_context *context;
static float input[MAX_FLOATS];

static void check_row_sum(kiln_tensor src, kiln_tensor dst)
{
    float expected[MAX_FLOATS];
    memcpy(expected, input, sizeof expected);
    sum_rows(&src, expected);
    OK(t_row_sum(context, &(t_row_sum_args){.src = src, .dst = dst}));
    CHECK(tensor_is(context, &dst, expected));
}

/* Ragged channels, more than one plane, and the narrow images of single_image2d. */
static void every_storage_gives_one_answer(void)
{
    const uint32_t usable = kiln_context_get_info(context)->device->storages;
    const int64_t channels[] = {1, 2, 3, 9};
    for (kiln_storage storage = KILN_STORAGE_DENSE; storage < KILN_STORAGE_END; storage++) {
        for (size_t i = 0; i < COUNT(channels); i++) {
            kiln_tensor view = TENSOR(2, 3, 5, channels[i]);
            view.storage = storage;
            view.type = storage == KILN_STORAGE_IMAGE2D && i ? KILN_F16 : KILN_F32;
            if (!(usable & KILN_BIT(storage))) {
                REFUSED(kiln_tensor_alloc(context, &view), KILN_ERR_UNSUPPORTED, "does not work");
                continue;
            }
            kiln_tensor src = make_tensor(context, view, input),
                        dst = make_tensor(context, view, NULL);
            check_row_sum(src, dst);
            kiln_tensor_free(&src);
            kiln_tensor_free(&dst);
        }
    }
}

static void strided_views_touch_only_their_elements(void)
{
    const kiln_tensor planar = {.rank = 3, .shape = {2, 5, 3}, .strides = {5, 1, 10}, .offset = 1};
    const kiln_tensor mirrored = {
        .rank = 3, .shape = {2, 5, 3}, .strides = {15, -3, 1}, .offset = 12};
    kiln_tensor src = make_tensor(context, planar, input),
                dst = make_tensor(context, mirrored, NULL);
    check_row_sum(src, dst);
    CHECK(buffer_item(context, &(kiln_buffer){.mem = src.mem}, 1 + 10) == input[1]);
    kiln_tensor_free(&src);
    kiln_tensor_free(&dst);

    /* Channels 0 to 2 and 3 to 5 of one tensor, whose channel 6 must stay as it is. */
    kiln_buffer both = make_buffer(context, 70, 0);
    src = (kiln_tensor){.mem = both.mem, .rank = 3, .shape = {2, 5, 3}, .strides = {35, 7, 1}};
    dst = src;
    dst.offset = 3;
    OK(kiln_tensor_write(context, &src, input, 30 * sizeof *input));
    check_row_sum(src, dst);
    CHECK(tensor_is(context, &src, input));
    for (size_t i = 6; i < 70; i += 7) CHECK(buffer_item(context, &both, i) == (float)i);
    dst.offset = 2;
    REFUSED(t_row_sum(context, &(t_row_sum_args){.src = src, .dst = dst}), KILN_ERR_ARGUMENT,
            "dst overlaps src");
    REFUSED(t_row_sum(context, &(t_row_sum_args){.src = src, .dst = src}), KILN_ERR_ARGUMENT,
            "dst overlaps src");
    OK(t_amplify(context, &(t_amplify_args){.src = src, .dst = src, .gain = 3}));
    CHECK(buffer_item(context, &both, 7) == 3 * input[3]);
    kiln_buffer_free(&both);
}

/* A CPU works on the host's memory where it is, and faults on a vector that is not aligned. */
static void host_pointers_may_be_unaligned(void)
{
    _Alignas(64) static float host[2][80];
    t_amplify_args args = {.src = TENSOR(4, 16), .dst = TENSOR(4, 16), .gain = 2};
    kiln_op *op, *fussy;
    OK(kiln_op_create(context, &t_amplify_table, NULL, &op));
    OK(kiln_op_create(context, &t_fussy_table, NULL, &fussy));
    for (int skew = 0; skew < 5; skew++) {
        float expected[64];
        for (int i = 0; i < 64; i++) expected[i] = 4 * (host[0][skew + i] = input[skew + i]);
        for (int i = 0; i < 2; i++)
            (i ? &args.dst : &args.src)->mem =
                clCreateBuffer(kiln_context_get_info(context)->context, CL_MEM_USE_HOST_PTR,
                               sizeof expected, host[i] + skew, NULL);
        OK(t_amplify_update(op, &args));
        OK(kiln_op_run(op, NULL));
        OK(t_amplify(context, &(t_amplify_args){.src = args.dst, .dst = args.dst, .gain = 2}));
        CHECK(tensor_is(context, &args.dst, expected));
        OK(t_fussy_update(fussy,
                          &(t_fussy_args){.pick = 7, .out = {.mem = args.dst.mem, .length = 4}}));
        CHECK(variant_is(fussy, skew % 4 == 0 ? "aligned" : "default"));
        kiln_tensor_free(&args.src);
        kiln_tensor_free(&args.dst);
    }
    kiln_op_destroy(op);
    kiln_op_destroy(fussy);
}

static void padding_picks_the_variant(void)
{
    t_row_sum_args args = {.src = TENSOR(1, 3, 4)};
    OK(kiln_query_padding(context, &t_row_sum_table, &args, "src", &args.src.padding));
    const kiln_margins wanted = {.before = {0, 1}, .after = {0, 1}};
    CHECK(!memcmp(&args.src.padding, &wanted, sizeof wanted));
    args.src = make_tensor(context, args.src, NULL);
    args.dst = make_tensor(context, TENSOR(1, 3, 4), NULL);
    CHECK(args.src.offset == 4 && args.src.strides[0] == 20);
    float whole[20];
    for (int i = 0; i < 20; i++) whole[i] = (float)i;
    OK(kiln_buffer_write(context, &(kiln_buffer){.mem = args.src.mem, .length = 20}, whole, 80));

    kiln_op *op = prepare(context, &t_row_sum_table, &args);
    OK(kiln_op_run(op, NULL));
    CHECK(variant_is(op, "padded"));
    CHECK(buffer_item(context, &(kiln_buffer){.mem = args.dst.mem}, 11) == 11 + 15 + 19);
    args.src.padding.after[1] = 0;
    OK(t_row_sum_update(op, &args));
    CHECK(variant_is(op, "default"));
    args.src.padding.after[1] = 2;
    REFUSED(t_row_sum_update(op, &args), KILN_ERR_ARGUMENT, "src: its buffer is too small");
    kiln_op_destroy(op);

    args.src.padding.after[1] = 0;
    REFUSED(
        kiln_prepare(context, &t_row_sum_table, &args, &(kiln_op_desc){.variant = "padded"}, &op),
        KILN_ERR_ARGUMENT, "src: axis 1 needs padding of 1 before and 1 after, but has 1 and 0");
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
}

static void textures_and_owned_data_work(void)
{
    kiln_tensor view = TENSOR(1, 3, 4);
    view.storage = KILN_STORAGE_IMAGE2D;
    kiln_tensor src = make_tensor(context, view, input), dst = make_tensor(context, view, NULL);
    t_paint_args args = {.src = {.mem = src.mem, .width = 3}, .dst.mem = dst.mem};
    for (int extra = 0; extra < 2; extra++) {
        float expected[12];
        for (int i = 0; i < 12; i++) expected[i] = input[i] * (float)(i % 8 + 1 + extra);
        OK(t_paint(context, &args));
        CHECK(tensor_is(context, &dst, expected));
        args.extra = args.src;
    }
    kiln_tensor_free(&src);
    kiln_tensor_free(&dst);
}

int main(void)
{
    context = open_context((kiln_context_desc){0});
    fill_pattern(input, COUNT(input));
    every_storage_gives_one_answer();
    strided_views_touch_only_their_elements();
    host_pointers_may_be_unaligned();
    padding_picks_the_variant();
    textures_and_owned_data_work();
    kiln_context_destroy(context);
    return 0;
}
