/* Fails each Vulkan call and each allocation of a busy program in turn. Nothing may crash, hang or
 * leak, and a step that failed must work when it is tried again, unless the device is lost. */
#include "host.h" /* Before the spy, which hides Vulkan's prototypes. */

#include "../runtime/heap.h"
#include "helpers.h"
#include "v.h"

static int failures;
static bool lost;

static bool tries_again(kiln_status status)
{
    if (status == KILN_OK) return false;
    CHECK(*kiln_error_message() && ++failures == 1);
    lost = status == KILN_ERR_DEVICE_LOST;
    CHECK(lost || status == KILN_ERR_MEMORY);
    return !lost;
}

/* Once the device is lost, only the clean-up runs. */
#define AT_SECOND_TRY(call)                                                                        \
    do {                                                                                           \
        if (!lost && tries_again(call)) OK(call);                                                  \
    } while (0)

#include "../runtime/moving.h"

static void store(void *user, const char *key, const void *data, size_t size)
{
    CHECK(!user && key && data && size);
}

static void use_buffers(kiln_context *context, kiln_buffer *b)
{
    kiln_op *op = NULL;
    cl_event end = NULL, each[3] = {0};
    uint64_t times[2];
    AT_SECOND_TRY(v_diamond_prepare(context, &(v_diamond_args){b[0], b[1]}, &op));
    AT_SECOND_TRY(kiln_op_run(op, &(kiln_run_desc){.event = &end, .dispatch_events = each}));
    AT_SECOND_TRY(kiln_event_times(each[1], &times[0], &times[1]));
    AT_SECOND_TRY(v_diamond_update(op, &(v_diamond_args){b[1], b[0]}));
    AT_SECOND_TRY(kiln_op_run(op, NULL));
    kiln_op_destroy(op);
    kiln_event_release(end);
    for (size_t i = 0; i < COUNT(each); i++) kiln_event_release(each[i]);

    /* A run that fails must not have been enqueued, or this would add up wrongly. */
    AT_SECOND_TRY(v_wide_saxpy(context, &(v_wide_saxpy_args){2, b[1], b[0]}));
    AT_SECOND_TRY(v_weigh(context, &(v_weigh_args){b[0], {b[1].mem, 1, 1, 0}, b[2]}));
    float got[4];
    AT_SECOND_TRY(kiln_buffer_read(context, &b[2], got, sizeof got));
    for (int i = 0; i < 4 && !lost; i++) CHECK(got[i] == (float)((i + 1) * 15 * 7));
}

static void use_images(kiln_context *context, kiln_storage storage)
{
    if (lost || !works(context, storage)) return;
    kiln_tensor t[2] = {{.rank = 1, .shape = {4}, .storage = storage}};
    t[1] = t[0];
    float values[4] = {1, 2, 3, 4};
    for (int i = 0; i < 2; i++) AT_SECOND_TRY(kiln_tensor_alloc(context, &t[i]));
    AT_SECOND_TRY(kiln_tensor_write(context, &t[0], values, sizeof values));
    AT_SECOND_TRY(v_add_const(context, &(v_add_const_args){t[0], t[0], t[1]}));
    AT_SECOND_TRY(kiln_tensor_read(context, &t[1], values, sizeof values));
    CHECK(lost || values[3] == 8);
    for (int i = 0; i < 2; i++) kiln_tensor_free(&t[i]);
}

static void busy_program(void)
{
    const kiln_context_desc desc = {
        .backend = KILN_BACKEND_VULKAN, .profiling = true, .cache.store = store};
    kiln_context *context = NULL;
    kiln_buffer b[3] = {{.length = 4}, {.length = 4}, {.length = 4}};
    spy.card = true;
    AT_SECOND_TRY(kiln_context_create(&desc, &context));
    for (int i = 0; i < 3; i++) AT_SECOND_TRY(kiln_buffer_alloc(context, &b[i]));
    AT_SECOND_TRY(kiln_buffer_write(context, &b[0], (float[]){1, 2, 3, 4}, 16));
    use_buffers(context, b);
    move_about(context, &(kiln_tensor){.mem = b[2].mem, .rank = 1, .shape = {4}});
    use_images(context, KILN_STORAGE_IMAGE2D);
    use_images(context, KILN_STORAGE_IMAGE_BUFFER);
    /* Enough for the fences to be used again, and some is left in flight. */
    for (int i = 0; i < 64 && !lost; i++) {
        const size_t failing = spy.failing_call, calls = spy.fallible_calls;
        const bool spared = i > 2 && i < 61; /* Those would only repeat the others. */
        if (spared) spy.failing_call = 0;
        AT_SECOND_TRY(v_wide_saxpy(context, &(v_wide_saxpy_args){2, b[1], b[0]}));
        spy.failing_call = failing;
        if (spared) spy.fallible_calls = calls;
    }
    for (int i = 0; i < 3; i++) kiln_buffer_free(&b[i]);
    kiln_context_destroy(context);
}

static kiln_vulkan_device callers;
static kiln_vulkan_memory texels;

static void guest_program(void)
{
    kiln_context *context = NULL;
    kiln_op *op = NULL;
    kiln_vulkan_recording *recording = NULL;
    kiln_buffer wrapped = {0}, x = {.length = 4}, y = x;
    AT_SECOND_TRY(kiln_vulkan_adopt(&callers, NULL, &context));
    AT_SECOND_TRY(kiln_vulkan_wrap(context, &texels, &wrapped.mem));
    AT_SECOND_TRY(kiln_buffer_alloc(context, &x));
    AT_SECOND_TRY(kiln_buffer_alloc(context, &y));
    AT_SECOND_TRY(v_wide_saxpy_prepare(context, &(v_wide_saxpy_args){1, x, y}, &op));
    VkCommandBuffer commands = host_begin();
    AT_SECOND_TRY(kiln_vulkan_record(op, commands, &recording));
    CHECK(lost || CALLS(CmdDispatch) == 1);
    host_submit(commands);
    AT_SECOND_TRY(kiln_context_finish(context));
    CHECK(!vkQueueWaitIdle(callers.queue));
    kiln_vulkan_release(recording);
    kiln_op_destroy(op);
    kiln_buffer_free(&wrapped);
    kiln_buffer_free(&x);
    kiln_buffer_free(&y);
    kiln_context_destroy(context);
}

/* With VK_SUCCESS, it is the host's heap that fails. */
static void sweep(void (*program)(void), VkResult failure, size_t least_steps)
{
    lost = false;
    program();
    close_context(NULL);
    const size_t kept = heap_blocks; /* The device's id. */
    size_t noticed = 0, step = 0;
    for (bool reached = true; reached;) {
        failures = lost = false;
        heap_calls = 0;
        *(failure ? &spy.failing_call : &heap_failing_call) = ++step;
        spy.failure = failure;
        program();
        reached = (failure ? spy.fallible_calls : heap_calls) >= step;
        noticed += (size_t)failures;
        close_context(NULL);
        CHECK(heap_blocks == kept);
    }
    heap_failing_call = 0;
    printf("%zu failures, of which %zu were reported\n", step - 1, noticed);
    /* The rest are the cache's, polls, and allocations that worked at Kiln's own second try. */
    CHECK(step > least_steps && noticed > step * 2 / 3);
}

static void a_loss_is_final(void)
{
    kiln_context *context = open_context((kiln_context_desc){0});
    v_saxpy_args args = {1, make_ramp(context, 4, 0, 1), make_ramp(context, 4, 0, 1)};
    OK(v_saxpy(context, &args));
    spy.failing_call = spy.fallible_calls + 1;
    spy.failure = VK_ERROR_DEVICE_LOST;
    for (int i = 0; i < 2; i++) {
        REFUSED(kiln_context_finish(context), KILN_ERR_DEVICE_LOST, "VK_ERROR_DEVICE_LOST");
        REFUSED(v_saxpy(context, &args), KILN_ERR_DEVICE_LOST, "VK_ERROR_DEVICE_LOST");
    }
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
    close_context(context);
}

static void runs_leave_the_heap_alone(void)
{
    kiln_context *context = open_context((kiln_context_desc){0});
    kiln_buffer ring[12];
    for (size_t i = 0; i < COUNT(ring); i++) ring[i] = make_ramp(context, 4, 0, 0);
    kiln_op *op = prepare(context, &v_wide_saxpy_table, &(v_wide_saxpy_args){0, ring[0], ring[1]});
    cl_event end;
    OK(kiln_op_run(op, &(kiln_run_desc){.event = &end}));
    const size_t calls = heap_calls, blocks = heap_blocks;
    for (size_t i = 0; i < 200; i++) {
        kiln_event_release(end);
        OK(v_wide_saxpy_update(op, &(v_wide_saxpy_args){(float)i, ring[0], ring[1 + i % 11]}));
        OK(kiln_op_run(op, &(kiln_run_desc){.event = &end}));
    }
    CHECK(heap_calls == calls && heap_blocks == blocks);
    kiln_event_release(end);
    kiln_op_destroy(op);
    for (size_t i = 0; i < COUNT(ring); i++) kiln_buffer_free(&ring[i]);
    close_context(context);
}

int main(void)
{
    a_loss_is_final();
    runs_leave_the_heap_alone();
    const VkResult results[] = {VK_ERROR_OUT_OF_DEVICE_MEMORY, VK_ERROR_DEVICE_LOST, VK_SUCCESS};
    for (size_t i = 0; i < COUNT(results); i++) sweep(busy_program, results[i], 100);

    void *unused;
    callers = host_start(NULL);
    texels = host_create((kiln_vulkan_memory){.storage = KILN_STORAGE_IMAGE_BUFFER,
                                              .usage = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT,
                                              .format = VK_FORMAT_R32G32B32A32_SFLOAT,
                                              .size = 16},
                         &unused);
    for (size_t i = 0; i < COUNT(results); i++) sweep(guest_program, results[i], 15);
    host_stop();
    return 0;
}
