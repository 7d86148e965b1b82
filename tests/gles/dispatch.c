/* Runs ops: their barriers, grids, windows, events and programs, also on the least of devices. */
#include "g.h"
#include "host.h"

enum { WIDTH = 7, CHANNELS = 5, SIZE = 3 * WIDTH * CHANNELS };

static kiln_tensor make_ramp(kiln_context *context)
{
    kiln_tensor tensor = TENSOR(3, WIDTH, CHANNELS);
    tensor.mem = make_buffer(context, SIZE, 0).mem;
    return tensor;
}

/* Whether it is the ramp, moved left by `steps`, plus that many ramps. */
static bool is_shifted(kiln_context *context, const kiln_tensor *tensor, int steps, int ramps)
{
    float values[SIZE];
    OK(kiln_tensor_read(context, tensor, values, sizeof values));
    for (int i = 0; i < SIZE; i++) {
        const int x = i / CHANNELS % WIDTH;
        if (values[i] != (float)(i + ((x + steps) % WIDTH - x) * CHANNELS + ramps * i))
            return false;
    }
    return true;
}

static void run_once(kiln_context *context, const kiln_op_table *table, const void *args,
                     size_t dispatch_count, const char *variant)
{
    kiln_op *op;
    kiln_op_info info;
    OK(kiln_prepare(context, table, args, NULL, &op));
    OK(kiln_op_run(op, NULL));
    OK(kiln_op_get_info(op, &info));
    CHECK(info.dispatch_count == dispatch_count &&
          (!variant || !strcmp(info.variant->name, variant)));
    kiln_op_destroy(op);
}

/* The bits are 2000 for storage buffers, 200 for updates of buffers, 8 for fetches and 20 for
 * images. */
static void test_barriers(kiln_context *context)
{
    kiln_buffer b[3];
    for (int i = 0; i < 3; i++) b[i] = make_buffer(context, 9, 0);
    *spy.trace = 0;
    OK(g_scale(context, &(g_scale_args){.gain = 2, .src = b[0], .dst = b[1]}));
    OK(g_scale(context, &(g_scale_args){.gain = 3, .src = b[0], .dst = b[2]}));
    CHECK(traced("DD")); /* They only read the same. */
    OK(g_scale(context, &(g_scale_args){.gain = 1, .src = b[1], .bias = b[2], .dst = b[0]}));
    CHECK(traced("[2000]D"));
    OK(g_scale(context, &(g_scale_args){.gain = 2, .src = b[2], .dst = b[1]}));
    CHECK(traced("[2000]D")); /* It writes what the last one read. */
    CHECK(buffer_is(context, &b[0], 0, 5) && buffer_is(context, &b[1], 0, 6) && traced("[200]"));
    OK(g_scale(context, &(g_scale_args){.gain = 0, .src = b[0], .dst = b[2]}));
    OK(kiln_buffer_write(context, &b[2], (float[9]){0}, 9 * sizeof(float)));
    CHECK(traced("[2000]D[200]"));
    OK(g_scale(context, &(g_scale_args){.gain = 0, .src = b[0], .dst = b[1]}));
    spy_take_count("glFinish");
    for (int i = 0; i < 2; i++)
        OK(kiln_buffer_write(context, &b[0], (float[9]){0}, 9 * sizeof(float)));
    /* An upload must not overtake a shader that reads. */
    CHECK(traced("D[200]") && spy_take_count("glFinish") == 1);
    for (int i = 0; i < 3; i++) kiln_buffer_free(&b[i]);
}

static void test_pipeline(kiln_context *context, kiln_storage storage, const char *trace)
{
    g_shift_four_args args = {.src = make_ramp(context), .dst = make_ramp(context)};
    kiln_op *op;
    OK(kiln_prepare(context, &g_shift_four_table, &args, &(kiln_op_desc){.storage = storage}, &op));
    *spy.trace = 0;
    spy_take_count("glGetError");
    spy_take_count("glUniform4uiv");
    spy_take_count("eglMakeCurrent");
    OK(kiln_op_run(op, NULL));
    CHECK(traced(trace) && spy_take_count("glUniform4uiv") == 4);
    CHECK(spy_take_count("glGetError") == 2 && spy_take_count("eglMakeCurrent") == 0);
    CHECK(is_shifted(context, &args.dst, 4, 0));

    EGLContext kilns = eglGetCurrentContext(), ours = make_gl_context();
    OK(kiln_op_run(op, NULL));
    CHECK(spy_take_count("eglMakeCurrent") == 2 && eglGetCurrentContext() == ours && ours != kilns);
    destroy_gl_context(ours);
    kiln_op_destroy(op);
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
}

static void test_grid(kiln_context *context, const int size[3], const kiln_window *window,
                      size_t parts)
{
    const size_t count = (size_t)size[0] * (size_t)size[1] * (size_t)size[2];
    int *counts = calloc(count, sizeof *counts);
    g_visit_args args = {.width = size[0], .height = size[1], .depth = size[2]};
    args.counts = (kiln_buffer){.length = count, .type = KILN_I32};
    OK(kiln_buffer_alloc(context, &args.counts));
    OK(kiln_buffer_write(context, &args.counts, counts, count * sizeof *counts));
    kiln_op *op;
    OK(g_visit_prepare(context, &args, &op));
    spy_take_count("glDispatchCompute");
    OK(kiln_op_run(op, &(kiln_run_desc){.window = window}));
    CHECK(spy_take_count("glDispatchCompute") == parts);
    OK(kiln_buffer_read(context, &args.counts, counts, count * sizeof *counts));
    for (int i = 0; i < (int)count; i++) {
        const int at[] = {i % size[0], i / size[0] % size[1]};
        bool inside = true;
        for (int axis = 0; window && axis < 2; axis++) {
            const struct kiln_range range = window->axes[axis];
            inside &= at[axis] >= range.start && at[axis] < range.end &&
                      (at[axis] - range.start) % range.step == 0;
        }
        CHECK(counts[i] == inside);
    }
    kiln_op_destroy(op);
    kiln_buffer_free(&args.counts);
    free(counts);
}

static void test_groups(kiln_context *context, int items, const char *variant)
{
    enum { LENGTH = 1024 };
    g_mirror_args args = {.data = make_buffer(context, LENGTH, 0)};
    run_once(context, &g_mirror_table, &args, 1, variant);
    float values[LENGTH];
    OK(kiln_buffer_read(context, &args.data, values, sizeof values));
    for (int i = 0; i < LENGTH; i++) CHECK((int)values[i] == (i ^ (items - 1)) + LENGTH / items);
    kiln_buffer_free(&args.data);
}

static void test_fusion(kiln_context *context, size_t dispatch_count)
{
    kiln_tensor t[5];
    for (int i = 0; i < 5; i++) t[i] = make_ramp(context);
    const g_shift_and_add_args args = {.src = t[0], .a = t[1], .b = t[2], .c = t[3], .dst = t[4]};
    run_once(context, &g_shift_and_add_table, &args, dispatch_count, NULL);
    CHECK(is_shifted(context, &args.dst, 1, 3));
    for (int i = 0; i < 5; i++) kiln_tensor_free(&t[i]);
}

static void test_events(bool timed)
{
    kiln_context *context = open_own((kiln_context_desc){.profiling = true});
    g_shift_four_args args = {.src = make_ramp(context), .dst = make_ramp(context)};
    kiln_op *op;
    OK(g_shift_four_prepare(context, &args, &op));
    cl_event first, last, each[4];
    OK(kiln_op_run(op, &(kiln_run_desc){.event = &first}));
    OK(kiln_op_run(op, &(kiln_run_desc){NULL, 1, &first, &last, each}));
    uint64_t start, end = 0, before;
    for (int i = 0; timed && i < 4; i++) {
        before = end;
        OK(kiln_event_times(each[i], &start, &end));
        CHECK(before <= start && start < end);
    }
    if (!timed) REFUSED(kiln_event_times(last, &start, &end), KILN_ERR_UNSUPPORTED, "timer_query");
    OK(kiln_event_wait(last));
    for (int i = 0; i < 4; i++) kiln_event_release(each[i]);
    kiln_event_release(last);
    kiln_op_destroy(op);
    kiln_context_destroy(context);
    OK(kiln_event_wait(first));
    kiln_event_release(first);
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
}

/* Returns how many shaders a new context compiles to run an op. */
static size_t compilations(void)
{
    kiln_context *context = open_own((kiln_context_desc){.cache = one_entry_cache()});
    g_scale_args args = {
        .gain = 3, .src = make_buffer(context, 5, 1), .dst = make_buffer(context, 5, 0)};
    spy_take_count("glCompileShader");
    OK(g_scale(context, &args));
    CHECK(buffer_is(context, &args.dst, 3, 3));
    kiln_buffer_free(&args.src);
    kiln_buffer_free(&args.dst);
    kiln_context_destroy(context);
    return spy_take_count("glCompileShader");
}

static void test_cache(void)
{
    CHECK(compilations() == 1);
    CHECK(compilations() == 0 && spy_take_count("glProgramBinary") == 1);
    spy.spoils_binaries = true;
    CHECK(compilations() == 1 && spy_take_count("glProgramBinary") == 1);
    spy.spoils_binaries = false;
}

static void test_refusal(void)
{
    kiln_context *context = open_own((kiln_context_desc){0});
    g_scale_args args = {.src = make_buffer(context, 5, 1), .dst = make_buffer(context, 5, 0)};
    spy.appended = "\nfloat broken() { return no_such_name; }\n";
    REFUSED(g_scale(context, &args), KILN_ERR_BUILD, "no_such_name");
    spy.appended = NULL;
    kiln_buffer_free(&args.src);
    kiln_buffer_free(&args.dst);
    kiln_context_destroy(context);
}

int main(void)
{
    kiln_context *context = open_own((kiln_context_desc){0});
    test_barriers(context);
    test_pipeline(context, KILN_STORAGE_DENSE, "D[2000]D[2000]D[2000]D");
    for (kiln_storage image = KILN_STORAGE_IMAGE_BUFFER; image <= KILN_STORAGE_IMAGE3D; image++)
        test_pipeline(context, image, "D[8]D[28]D[8]D");
    test_groups(context, 256, "wide");
    test_fusion(context, 1);
    kiln_context_destroy(context);
    test_events(true);
    test_cache();
    test_refusal();

    spy.most_groups = 3;
    context = open_own((kiln_context_desc){0});
    test_grid(context, (int[]){13, 6, 4}, NULL, (size_t)3 * 2 * 2);
    test_grid(context, (int[]){40, 6, 4}, &(kiln_window){2, {{3, 31, 2}, {1, 3, 1}}},
              (size_t)3 * 2);
    test_groups(context, 256, "wide");
    kiln_context_destroy(context);

    spy = (spy_state){.objects = spy.objects, .minimal = true};
    context = open_own((kiln_context_desc){0});
    test_grid(context, (int[]){2 * 65535 + 1, 1, 1}, NULL, 2);
    test_groups(context, 128, "default");
    test_fusion(context, 4);
    kiln_context_destroy(context);
    test_events(false);
    CHECK(spy.objects == 0);
    return 0;
}
