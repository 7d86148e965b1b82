/* A kernel's parameters stay within each limit that the device reports. */
#include "e.h"
#include "posing.h"

/* With the variant forced, the refusal must say why. */
static void check_greedy(fake_device device, int n, const char *name, const char *why)
{
    kiln_context *context = open_as(device, (kiln_context_desc){0});
    e_greedy_args args = {.n = n, .dst = make_buffer(context, 1, 0)};
    kiln_op *op = prepare(context, &e_greedy_table, &args);
    CHECK(variant_is(op, why ? "default" : name));
    CHECK(!why || fake_count("clBuildProgram") == 1);
    kiln_op_destroy(op);
    if (why)
        REFUSED(
            kiln_prepare(context, &e_greedy_table, &args, &(kiln_op_desc){.variant = name}, &op),
            KILN_ERR_UNSUPPORTED, why);
    kiln_buffer_free(&args.dst);
    close_cleanly(context);
}

/* The variant fits at that limit, and not at one less. */
#define CHECK_LIMIT(field, limit, n, name, why)                                                    \
    do {                                                                                           \
        fake_device device = fake_adreno750;                                                       \
        device.field = limit;                                                                      \
        check_greedy(device, n, name, NULL);                                                       \
        device.field--;                                                                            \
        check_greedy(device, n, name, why);                                                        \
    } while (0)

static void counts_are_limited(void)
{
    CHECK_LIMIT(max_constants, 2, 1, "constants",
                "2 constant buffers, past the device's limit of 1");
    /* A pointer, the gap after it, and 17 vectors for the uniforms and the grid. */
    CHECK_LIMIT(max_parameter_bytes, 288, 10, "uniforms", "288 bytes of parameters");
    CHECK_LIMIT(max_read_images, 2, 2, "images", "2 images to read");
    CHECK_LIMIT(max_write_images, 2, 2, "images", "2 images to write");
    CHECK_LIMIT(max_read_write_images, 2, 3, "both_ways", "2 writable images");
}

static void optional_images_are_not_assumed(void)
{
    fake_device device = fake_adreno750;
    device.no_read_write_formats = true;
    check_greedy(device, 3, "both_ways", "a: the device has no read-write images of 4 channels");
    check_greedy(device, 2, "images", NULL);

    device = fake_powervr_ge8320;
    check_greedy(device, 4, "layers", "cannot use storage image2d_array");
    device.extensions = "cles_khr_2d_image_array_writes";
    check_greedy(device, 4, "layers", NULL);
}

static void arrays_that_cannot_be_written_are_still_read(void)
{
    kiln_context *context = open_as(fake_powervr_ge8320, (kiln_context_desc){0});
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                .image_width = 1,
                                .image_height = 1,
                                .image_array_size = 1};
    e_layers_args args = {.src.width = 1, .first = make_buffer(context, 4, 0), .writing = true};
    args.first.length = 1;
    for (int i = 0; i < 2; i++)
        (i ? &args.dst : &args.src)->mem =
            clCreateImage(kiln_context_get_info(context)->context, 0,
                          &(cl_image_format){CL_RGBA, CL_FLOAT}, &desc, NULL, NULL);
    kiln_op *op;
    REFUSED(
        kiln_prepare(context, &e_layers_table, &args, &(kiln_op_desc){.variant = "writes"}, &op),
        KILN_ERR_UNSUPPORTED, "dst: the device cannot write image arrays");
    OK(e_layers(context, &args));
    CHECK(!clReleaseMemObject(args.src.mem) && !clReleaseMemObject(args.dst.mem));
    kiln_buffer_free(&args.first);
    close_cleanly(context);
}

static void a_step_that_has_one_value_twice_gets_no_image(void)
{
    kiln_context *context =
        open_as(fake_adreno750, (kiln_context_desc){.storage = KILN_STORAGE_IMAGE2D});
    e_pile_on_itself_args args = {.src = make_tensor(context, TENSOR(2, 4), NULL),
                                  .dst = make_tensor(context, TENSOR(2, 4), NULL)};
    kiln_op *op = prepare(context, &e_pile_on_itself_table, &args);
    CHECK(info_of(op).variant->storage == KILN_STORAGE_DENSE);
    CHECK(strstr(kiln_error_message(), "cannot write an image that it has twice"));
    kiln_op_destroy(op);
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
    close_cleanly(context);
}

static void a_constant_buffer_counts_whole(void)
{
    fake_device device = fake_unknown_gpu;
    device.constant_memory = 1024;
    kiln_context *context = open_as(device, (kiln_context_desc){0});
    kiln_buffer small = make_buffer(context, 256, 0), large = make_buffer(context, 257, 0);
    e_look_up_args args = {.table = {.mem = small.mem, .length = 4},
                           .dst = make_buffer(context, 1, 0)};
    kiln_op *op = prepare(context, &e_look_up_table, &args);
    args.table.mem = large.mem;
    REFUSED(e_look_up_update(op, &args), KILN_ERR_UNSUPPORTED,
            "table: 1028 bytes pass the device's 1024 of constant memory");
    kiln_op_destroy(op);
    kiln_buffer_free(&small);
    kiln_buffer_free(&large);
    kiln_buffer_free(&args.dst);
    close_cleanly(context);
}

int main(void)
{
    counts_are_limited();
    optional_images_are_not_assumed();
    arrays_that_cannot_be_written_are_still_read();
    a_step_that_has_one_value_twice_gets_no_image();
    a_constant_buffer_counts_whole();
    return 0;
}
