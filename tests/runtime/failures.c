/* Fails each OpenCL call and each allocation of a busy program in turn. Nothing may crash or leak,
 * and a step that failed must work when it is tried again. */
#include "heap.h"
#include "posing.h"

static int failures;

#define AT_SECOND_TRY(call)                                                                        \
    do {                                                                                           \
        if ((call) != KILN_OK) {                                                                   \
            CHECK(*kiln_error_message() && ++failures == 1);                                       \
            OK(call);                                                                              \
        }                                                                                          \
    } while (0)

#include "moving.h"

static unsigned char entry[1 << 16];
static size_t entry_size;

/* A cache of one entry, which keeps the first that it is given. */
static size_t load(void *user, const char *key, void *data, size_t capacity)
{
    if (strcmp(user, key) != 0) return 0;
    if (capacity >= entry_size) memcpy(data, entry, entry_size);
    return entry_size;
}

static void store(void *user, const char *key, const void *data, size_t size)
{
    if (entry_size) return;
    CHECK(size <= sizeof entry && strlen(key) < 64);
    memcpy(user, key, strlen(key) + 1);
    memcpy(entry, data, entry_size = size);
}

static void use_ops(kiln_context *context, kiln_tensor *tensors)
{
    t_smooth_args smooth = {.image = tensors[0], .result = tensors[1]};
    kiln_op *op;
    AT_SECOND_TRY(kiln_prepare(context, &t_smooth_table, &smooth, NULL, &op));
    cl_event end, events[4];
    AT_SECOND_TRY(kiln_op_run(op, &(kiln_run_desc){.event = &end, .dispatch_events = events}));
    for (size_t i = 0; i < COUNT(events); i++) CHECK(!clReleaseEvent(events[i]));
    smooth = (t_smooth_args){.image = tensors[1], .result = tensors[0], .gain = 2};
    AT_SECOND_TRY(t_smooth_update(op, &smooth));
    AT_SECOND_TRY(kiln_op_run(op, &(kiln_run_desc){.wait_count = 1, .wait_list = &end}));
    CHECK(!clReleaseEvent(end));
    smooth.image.shape[0] = smooth.result.shape[0] = 1;
    AT_SECOND_TRY(t_smooth_update(op, &smooth));
    kiln_op_destroy(op);

    t_weigh_args weigh = {
        .src = tensors[0], .weights = tensors[2], .bias = tensors[2], .dst = tensors[1]};
    AT_SECOND_TRY(t_weigh(context, &weigh));
    AT_SECOND_TRY(t_weigh(context, &weigh));
    t_paint_args paint = {.src = {.mem = tensors[3].mem, .width = 1}, .dst.mem = tensors[4].mem};
    AT_SECOND_TRY(t_paint(context, &paint));
    kiln_margins padding;
    AT_SECOND_TRY(kiln_query_padding(context, &t_smooth_table, &smooth, "image", &padding));
}

static void busy_program(kiln_storage storage)
{
    static char key[64];
    const kiln_context_desc desc = {.storage = storage, .cache = {load, store, key}};
    kiln_context *context;
    AT_SECOND_TRY(kiln_context_create(&desc, &context));
    const kiln_tensor image = {.rank = 1, .shape = {4}, .storage = KILN_STORAGE_IMAGE2D};
    kiln_tensor tensors[] = {TENSOR(2, 3, 4), TENSOR(2, 3, 4), TENSOR(4), image, image};
    float values[24] = {0};
    for (size_t i = 0; i < COUNT(tensors); i++) {
        const size_t size = (size_t)kiln_tensor_count(&tensors[i]) * sizeof *values;
        AT_SECOND_TRY(kiln_tensor_alloc(context, &tensors[i]));
        AT_SECOND_TRY(kiln_tensor_write(context, &tensors[i], values, size));
        AT_SECOND_TRY(kiln_tensor_read(context, &tensors[i], values, size));
    }
    use_ops(context, tensors);
    move_about(context, &tensors[3]);
    AT_SECOND_TRY(kiln_context_finish(context));
    for (size_t i = 0; i < COUNT(tensors); i++) kiln_tensor_free(&tensors[i]);
    close_cleanly(context);
    CHECK(heap_blocks == 0);
}

static void sweep(kiln_storage storage, bool heap)
{
    size_t noticed = 0, step = 0;
    for (bool reached = true; reached; step++) {
        fake_pose(&fake_mali_g76, 1);
        failures = 0;
        heap_calls = 0;
        heap_failing_call = heap ? step + 1 : 0;
        if (!heap) fake_fail(NULL, step, CL_OUT_OF_RESOURCES);
        busy_program(storage);
        reached = heap ? heap_calls > step : fake_failed();
        noticed += (size_t)failures;
    }
    /* The rest are queries that have a default, and the cache's. */
    CHECK(step > 100 && noticed > step * 2 / 3);
}

int main(void)
{
    sweep(KILN_STORAGE_IMAGE2D, false);
    sweep(KILN_STORAGE_DENSE, true);
    return 0;
}
