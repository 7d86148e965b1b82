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
    a_constant_buffer_counts_whole();
    return 0;
}
