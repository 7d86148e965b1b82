/* Fails each call of EGL and GL, and each allocation, of a busy program in turn. Nothing may crash
 * or leak, and a step that failed must work when it is tried again. */
#include "../runtime/heap.h"
#include "g.h"
#include "host.h"

static int failures;

#define AT_SECOND_TRY(call)                                                                        \
    do {                                                                                           \
        const kiln_status first_try = (call);                                                      \
        if (first_try != KILN_OK) {                                                                \
            CHECK(first_try != KILN_ERR_BUILD && *kiln_error_message() && ++failures == 1);        \
            OK(call);                                                                              \
        }                                                                                          \
    } while (0)

#include "../runtime/moving.h"

static const float ramp[8] = {0, 1, 2, 3, 4, 5, 6, 7};

static kiln_tensor make_tensor(kiln_context *context, kiln_storage storage)
{
    kiln_tensor tensor = {.rank = 2, .shape = {2, 4}, .storage = storage};
    AT_SECOND_TRY(kiln_tensor_alloc(context, &tensor));
    AT_SECOND_TRY(kiln_tensor_write(context, &tensor, ramp, sizeof ramp));
    return tensor;
}

static float last_of(kiln_context *context, const kiln_tensor *tensor)
{
    float values[8];
    AT_SECOND_TRY(kiln_tensor_read(context, tensor, values, sizeof values));
    return values[7];
}

/* In a context of Kiln's. */
static void use_buffers(kiln_context *context)
{
    kiln_tensor src = make_tensor(context, KILN_STORAGE_DENSE);
    kiln_tensor dst = make_tensor(context, KILN_STORAGE_DENSE);
    const g_scale_args args = {.gain = 3, .src = {src.mem, 8, 0, 0}, .dst = {dst.mem, 8, 0, 0}};
    kiln_op *op;
    cl_event end, empty;
    uint64_t times[2];
    AT_SECOND_TRY(g_scale_prepare(context, &args, &op));
    AT_SECOND_TRY(kiln_op_run(op, &(kiln_run_desc){.event = &end}));
    AT_SECOND_TRY(
        kiln_op_run(op, &(kiln_run_desc){&(kiln_window){.axis_count = 1}, 1, &end, &empty, NULL}));
    AT_SECOND_TRY(kiln_event_times(end, &times[0], &times[1]));
    kiln_event_release(end);
    kiln_event_release(empty);
    kiln_op_destroy(op);
    CHECK(last_of(context, &dst) == 21);
    kiln_tensor_free(&src);
    kiln_tensor_free(&dst);
}

/* In the caller's. */
static void use_textures(kiln_context *context)
{
    kiln_tensor src = make_tensor(context, KILN_STORAGE_IMAGE2D);
    kiln_tensor dst = make_tensor(context, KILN_STORAGE_IMAGE2D);
    kiln_tensor line = make_tensor(context, KILN_STORAGE_IMAGE_BUFFER);
    g_paint_args args = {.src = {.mem = src.mem, .width = 2}, .tint = {.mem = src.mem, .width = 1}};
    kiln_gles_names names;
    cl_mem buffer;
    AT_SECOND_TRY(kiln_gles_get_names(context, line.mem, &names));
    AT_SECOND_TRY(kiln_gles_wrap_buffer(context, names.buffer, &buffer));
    AT_SECOND_TRY(kiln_gles_get_names(context, dst.mem, &names));
    AT_SECOND_TRY(kiln_gles_wrap_texture(context, names.target, names.texture, &args.dst.mem));
    AT_SECOND_TRY(g_paint(context, &args));
    CHECK(last_of(context, &dst) == 21);
    move_about(context, &dst);
    kiln_gles_release(buffer);
    kiln_gles_release(args.dst.mem);
    kiln_tensor_free(&src);
    kiln_tensor_free(&dst);
    kiln_tensor_free(&line);
}

static void busy_program(bool adopting)
{
    kiln_context_desc desc = {.backend = KILN_BACKEND_GLES, .profiling = true};
    if (!adopting) desc.cache = one_entry_cache();
    kiln_context *context;
    AT_SECOND_TRY((adopting ? kiln_gles_adopt : kiln_context_create)(&desc, &context));
    (adopting ? use_textures : use_buffers)(context);
    AT_SECOND_TRY(kiln_context_finish(context));
    kiln_context_destroy(context);
}

static void sweep(EGLContext ours, bool adopting, bool heap)
{
    busy_program(adopting); /* Fills the cache, and makes the ids of devices, which stay. */
    const size_t lasting_blocks = heap_blocks;
    size_t noticed = 0, step = 0;
    for (bool reached = true; reached; step++) {
        use_gl_context(ours);
        failures = 0;
        heap_calls = spy.calls = 0;
        heap_failing_call = heap ? step + 1 : 0;
        spy.failing_call = heap ? 0 : step + 1;
        busy_program(adopting);
        reached = (heap ? heap_calls : spy.calls) > step;
        noticed += (size_t)failures;
        CHECK(heap_blocks == lasting_blocks && (spy.objects == 0 || !adopting));
        CHECK(spy.egl_objects == 0);
        spy.objects = 0; /* Those of Kiln's own context go with it. */
    }
    heap_failing_call = spy.failing_call = 0;
    printf("%zu of %zu failures were reported\n", noticed, step - 1);
    /* The rest have another way, as the cache and the search for devices do, or come at a release.
     */
    CHECK(step > 15 && noticed > step * 2 / 3);
}

static void test_lost_context(void)
{
    kiln_context *context = open_own((kiln_context_desc){0});
    g_scale_args args = {.src = make_buffer(context, 4, 0), .dst = make_buffer(context, 4, 0)};
    kiln_op *op;
    cl_event event;
    OK(g_scale_prepare(context, &args, &op));
    OK(kiln_op_run(op, &(kiln_run_desc){.event = &event}));
    spy.lost = true;
    REFUSED(kiln_op_run(op, NULL), KILN_ERR_DEVICE_LOST, "lost");
    REFUSED(kiln_event_wait(event), KILN_ERR_DEVICE_LOST, "lost");
    REFUSED(kiln_buffer_read(context, &args.dst, (float[4]){0}, 16), KILN_ERR_DEVICE_LOST, "lost");
    REFUSED(g_mirror(context, &(g_mirror_args){.data = args.dst}), KILN_ERR_DEVICE_LOST, "lost");
    kiln_event_release(event);
    kiln_op_destroy(op);
    kiln_buffer_free(&args.src);
    kiln_buffer_free(&args.dst);
    kiln_context_destroy(context);
    spy.lost = false;
    CHECK(spy.objects == 0 && spy.egl_objects == 0);
}

int main(void)
{
    kiln_gles_register();
    test_lost_context();
    /* A failure can lead to these displays, whose ids are never freed. */
    spy.hidden[0] = "EGL_EXT_platform_device";
    busy_program(false);
    spy.hidden[1] = "EGL_MESA_platform_surfaceless";
    busy_program(false);
    spy.hidden[0] = NULL;
    EGLContext ours = make_gl_context();
    for (int i = 0; i < 4; i++) sweep(ours, i & 1, i & 2);
    destroy_gl_context(ours);
    return 0;
}
