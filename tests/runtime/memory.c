/* The caller's memory is used only in ways that OpenCL defines: its flags, address and aliases. */
#include "e.h"
#include "posing.h"

static kiln_context *context;
_Alignas(128) static char host[4096];
static cl_mem made[64];
static size_t made_count;

static cl_mem keep(cl_mem mem)
{
    CHECK(mem && made_count < COUNT(made));
    return made[made_count++] = mem;
}

static cl_mem buffer(cl_mem_flags flags, size_t size, void *at)
{
    return keep(clCreateBuffer(kiln_context_get_info(context)->context, flags, size, at, NULL));
}

static cl_mem in_host(size_t offset, size_t size)
{
    return buffer(CL_MEM_USE_HOST_PTR, size, host + offset);
}

/* Two rows of four pixels, which are 64 bytes each and start 1024 apart. */
static kiln_texture rows_over(cl_mem parent)
{
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                .image_width = 4,
                                .image_height = 2,
                                .image_row_pitch = 1024,
                                .buffer = parent};
    cl_mem image = clCreateImage(kiln_context_get_info(context)->context, 0,
                                 &(cl_image_format){CL_RGBA, CL_FLOAT}, &desc, NULL, NULL);
    return (kiln_texture){.mem = keep(image), .width = 4, .height = 2};
}

static void images_overlap_by_their_rows(void)
{
    cl_mem whole = buffer(CL_MEM_READ_WRITE, 4096, NULL);
    cl_mem part = keep(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                         &(cl_buffer_region){512, 2048}, NULL));
    for (size_t origin = 0; origin <= 512; origin += 512) {
        e_row_args args = {.src = rows_over(origin ? part : whole)};
        for (size_t byte = 0; byte < 4096; byte += 16) {
            args.dst = (kiln_buffer){.mem = whole, .length = 1, .offset = byte / 16};
            const size_t at = byte - origin;
            if (byte >= origin && at < 2048 && at % 1024 < 64)
                REFUSED(e_row(context, &args), KILN_ERR_ARGUMENT, "dst overlaps src");
            else
                OK(e_row(context, &args));
        }
    }
}

static void buffers_overlap_in_the_hosts_memory(void)
{
    t_saxpy_args args = {.x = {.mem = in_host(0, 64), .length = 16},
                         .y = {.mem = in_host(64, 64), .length = 16}};
    OK(t_saxpy(context, &args));
    args.y.mem = in_host(60, 64);
    REFUSED(t_saxpy(context, &args), KILN_ERR_ARGUMENT, "y overlaps x");
    args.x.mem = keep(clCreateSubBuffer(in_host(0, 256), 0, CL_BUFFER_CREATE_TYPE_REGION,
                                        &(cl_buffer_region){128, 64}, NULL));
    OK(t_saxpy(context, &args));
    args.y.mem = in_host(68, 64);
    REFUSED(t_saxpy(context, &args), KILN_ERR_ARGUMENT, "y overlaps x");
}

static void imports_may_share_a_description(void)
{
    const cl_mem_flags imported = CL_MEM_USE_HOST_PTR | 1 << 29; /* CL_MEM_EXT_HOST_PTR_QCOM */
    OK(t_saxpy(context, &(t_saxpy_args){.x = {.mem = buffer(imported, 64, host), .length = 16},
                                        .y = {.mem = buffer(imported, 64, host), .length = 16}}));
}

static void no_image_is_worked_on_in_place(void)
{
    for (kiln_storage storage = KILN_STORAGE_DENSE; storage < KILN_STORAGE_END; storage++) {
        kiln_tensor view = TENSOR(2, 2, 4);
        view.storage = storage;
        t_amplify_args args = {.src = make_tensor(context, view, NULL),
                               .dst = make_tensor(context, view, NULL)};
        cl_mem mems[] = {keep(args.src.mem), keep(args.dst.mem)};
        kiln_op *op = prepare(context, &t_amplify_table, &args);
        const kiln_status expected = storage > KILN_STORAGE_BUFFER ? KILN_ERR_ARGUMENT : KILN_OK;
        /* From the second turn on, the op has seen each handle before. */
        for (int turn = 0; turn < 4; turn++) {
            args.src.mem = args.dst.mem = mems[turn % 2];
            CHECK(t_amplify_update(op, &args) == expected);
            CHECK(!expected || strstr(kiln_error_message(), "give it an image of its own"));
            CHECK((kiln_op_run(op, NULL) == KILN_OK) == !expected);
        }
        CHECK(t_amplify(context, &args) == expected);
        kiln_op_destroy(op);
    }
}

static void flags_must_allow_what_kernels_do(void)
{
    cl_mem plain = buffer(CL_MEM_READ_WRITE, 64, NULL);
    cl_mem input = buffer(CL_MEM_READ_ONLY, 64, NULL), output = buffer(CL_MEM_WRITE_ONLY, 64, NULL);
    e_look_up_args args = {.table = {.mem = input, .length = 1},
                           .dst = {.mem = output, .length = 1}};
    kiln_op *op = prepare(context, &e_look_up_table, &args);
    args =
        (e_look_up_args){.table = {.mem = plain, .length = 1}, .dst = {.mem = input, .length = 1}};
    REFUSED(e_look_up_update(op, &args), KILN_ERR_ARGUMENT,
            "dst: a kernel writes it, but its mem is CL_MEM_READ_ONLY");
    args =
        (e_look_up_args){.table = {.mem = output, .length = 1}, .dst = {.mem = plain, .length = 1}};
    REFUSED(e_look_up_update(op, &args), KILN_ERR_ARGUMENT,
            "table: a kernel reads it, but its mem is CL_MEM_WRITE_ONLY");
    kiln_op_destroy(op);
}

static void alignment_is_the_host_pointers(void)
{
    static const struct {
        size_t offset;
        const char *variant;
    } cases[] = {{64, "by_64"}, {96, "by_slices"}, {48, "by_16"}, {8, "default"}, {128, "by_64"}};
    e_wide_args args = {.x = TENSOR(4)}; /* Its one type is the default. */
    kiln_op *op;
    OK(kiln_op_create(context, &e_wide_table, NULL, &op));
    for (size_t i = 0; i < COUNT(cases); i++) {
        args.x.mem = in_host(cases[i].offset, 32);
        OK(e_wide_update(op, &args));
        CHECK(variant_is(op, cases[i].variant));
    }

    /* Buffers from malloc take turns with no new plan, once the least aligned has been seen. */
    cl_mem ring[] = {in_host(16, 32), in_host(32, 32), in_host(64, 32)};
    for (size_t turn = 0; turn < 6; turn++) {
        args.x.mem = ring[turn % 3];
        OK(e_wide_update(op, &args));
        CHECK(variant_is(op, "by_16"));
    }
    args.x.mem = in_host(4, 32);
    REFUSED(e_wide_update(op, &args), KILN_ERR_ARGUMENT,
            "x: its host pointer must be aligned to 8");
    kiln_op_destroy(op);

    e_row_args vectors = {.src = rows_over(buffer(0, 2048, NULL)),
                          .dst = {.mem = in_host(8, 16), .length = 1}};
    REFUSED(e_row(context, &vectors), KILN_ERR_ARGUMENT, "must be aligned to 16 bytes");
}

static void a_card_reads_through_pinned_memory(void)
{
    enum { LENGTH = (1 << 20) + 5 }; /* Two blocks and a bit. */
    static int32_t values[LENGTH], found[LENGTH];
    for (int32_t i = 0; i < LENGTH; i++) values[i] = i;
    context = open_as(fake_nvidia_h100, (kiln_context_desc){0});
    kiln_buffer view = {.length = LENGTH, .offset = 3, .type = KILN_I32};
    OK(kiln_buffer_alloc(context, &view));
    OK(kiln_buffer_write(context, &view, values, sizeof values));
    static const char *const calls[] = {"clCreateBuffer", "clEnqueueMapBuffer",
                                        "clEnqueueReadBuffer"};
    for (size_t i = 0; i < COUNT(calls); i++) {
        fake_fail(calls[i], 0, CL_OUT_OF_RESOURCES);
        CHECK(kiln_buffer_read(context, &view, found, sizeof found) == KILN_ERR_OPENCL);
    }
    fake_forget();
    for (int turn = 0; turn < 2; turn++) OK(kiln_buffer_read(context, &view, found, sizeof found));
    CHECK(!memcmp(found, values, sizeof found));
    CHECK(fake_count("clCreateBuffer") == 1 && fake_count("clEnqueueReadBuffer") == 6);
    kiln_buffer_free(&view);
    close_cleanly(context);
}

int main(void)
{
    context = open_as(fake_adreno750, (kiln_context_desc){0});
    images_overlap_by_their_rows();
    buffers_overlap_in_the_hosts_memory();
    imports_may_share_a_description();
    no_image_is_worked_on_in_place();
    flags_must_allow_what_kernels_do();
    alignment_is_the_host_pointers();
    while (made_count) CHECK(!clReleaseMemObject(made[--made_count]));
    close_cleanly(context);
    a_card_reads_through_pinned_memory();
    return 0;
}
