/* Allocation and transfers, where memory is shared and on a card. */
#include "helpers.h"

#define MIB ((size_t)1 << 20)

static kiln_buffer allocate(kiln_context *context, size_t bytes)
{
    kiln_buffer buffer = {.length = bytes / sizeof(float)};
    OK(kiln_buffer_alloc(context, &buffer));
    return buffer;
}

static void check_storage(kiln_context *context, kiln_storage storage, kiln_type type, int channels)
{
    kiln_tensor tensor = TENSOR(2, 3, 5, channels);
    tensor.storage = storage;
    tensor.type = type;
    uint8_t in[2 * 3 * 5 * 9 * 4], out[sizeof in] = {0};
    const size_t size = (size_t)kiln_tensor_count(&tensor) * (type == KILN_F32   ? 4
                                                              : type == KILN_F16 ? 2
                                                                                 : 1);
    for (size_t i = 0; i < size; i++) in[i] = (uint8_t)random_below(100);
    OK(kiln_tensor_alloc(context, &tensor));
    OK(kiln_tensor_write(context, &tensor, in, size));
    OK(kiln_tensor_read(context, &tensor, out, size));
    CHECK(!memcmp(in, out, size));
    kiln_tensor_free(&tensor);
}

static void every_storage_keeps_its_contents(bool card)
{
    spy.card = card;
    kiln_context *context = open_context((kiln_context_desc){0});
    kiln_buffer large = make_ramp(context, 9 * MIB / 4 + 3, 0, 1);
    CHECK(is_ramp(context, &large, 0, 1));
    CHECK(is_ramp(context, &(kiln_buffer){large.mem, 5, MIB + 1, 0}, MIB + 1, 1));
    /* Three pieces each way, and the short read. */
    CHECK(CALLS(CmdCopyBuffer) == (card ? 7 : 0));
    CHECK(!card || (spy.bytes[SPY_LOCAL] > 9 * MIB && spy.bytes[SPY_HOST] == 8 * MIB &&
                    !spy.bytes[SPY_WINDOW] && CALLS(AllocateMemory) == 3));
    kiln_buffer_free(&large);

    for (kiln_storage storage = KILN_STORAGE_DENSE; storage < KILN_STORAGE_END; storage++) {
        if (!works(context, storage)) continue;
        check_storage(context, storage, KILN_F32, 9);
        check_storage(context, storage, KILN_F16, 2);
        check_storage(context, storage, KILN_U8, 1);
    }
    close_context(context);
}

/* Work reaches the device only when something waits for it. */
static void transfers_wait_only_when_asked(bool card)
{
    enum { LENGTH = 3 << 20 }; /* More than a small block. */
    static float values[LENGTH], found[LENGTH];
    spy.card = card;
    kiln_context *context = open_context((kiln_context_desc){0});
    kiln_buffer buffer = allocate(context, sizeof values), token = {buffer.mem, 1, 7, 0};
    spy.holding = true;
    size_t allocations = 0;
    for (int frame = 1; frame <= 3; frame++) {
        cl_event read;
        bool done;
        values[LENGTH - 1] = (float)frame;
        OK(kiln_buffer_write_async(context, &buffer, values, sizeof values, NULL));
        OK(kiln_buffer_read_async(context, &buffer, found, sizeof found, &read));
        OK(kiln_buffer_write(context, &token, &(float){-1}, sizeof(float)));
        OK(kiln_event_poll(read, &done));
        /* Shared memory that is idle is written in place. */
        CHECK(!done && spy.held == (card ? 3 : 2) && CALLS(CmdUpdateBuffer) == (size_t)frame);
        OK(kiln_event_wait(read));
        kiln_event_release(read);
        CHECK(found[LENGTH - 1] == (float)frame && found[7] == 0);

        const size_t copies = CALLS(CmdCopyBuffer);
        kiln_mapping mapping;
        OK(kiln_buffer_map(context, &token, KILN_MAP_READ, &mapping));
        CHECK(*(float *)mapping.data == -1 && CALLS(CmdCopyBuffer) == copies + card);
        OK(kiln_unmap(&mapping));
        if (frame == 1) allocations = CALLS(AllocateMemory);
    }
    CHECK(CALLS(AllocateMemory) == allocations);
    kiln_buffer_free(&buffer);
    close_context(context);
}

static void ranges_are_shared_and_reused(void)
{
    kiln_context *context = open_context((kiln_context_desc){0});
    static kiln_buffer buffers[200];
    for (size_t round = 0; round < 1000; round++) {
        const size_t i = round < COUNT(buffers) ? round : (size_t)random_below(COUNT(buffers));
        kiln_buffer_free(&buffers[i]);
        buffers[i] = make_ramp(context, 1 + (size_t)random_below(10000), (float)i, 1);
    }
    for (size_t i = 0; i < COUNT(buffers); i++) CHECK(is_ramp(context, &buffers[i], (float)i, 1));
    CHECK(CALLS(AllocateMemory) == 1); /* For 20 MB, of which 4 are live at once. */

    for (size_t i = 0; i < COUNT(buffers); i++) {
        kiln_buffer_free(&buffers[i]);
        buffers[i] = allocate(context, MIB);
    }
    CHECK(spy.allocations <= 10 && spy.bytes[0] < 300 * MIB);
    for (size_t i = 0; i < COUNT(buffers); i++) kiln_buffer_free(&buffers[i]);
    CHECK(spy.bytes[0] <= 16 * MIB);

    /* Images lie apart from buffers, whatever the device's granularity. */
    const size_t before = CALLS(AllocateMemory);
    for (int i = 0; i < 3; i++) check_storage(context, KILN_STORAGE_IMAGE2D, KILN_F32, 4);
    CHECK(CALLS(AllocateMemory) == before + 1);
    close_context(context);
}

static void exhaustion_is_a_status(void)
{
    spy.budget = 5 * MIB; /* Less than a block. */
    kiln_context *context = open_context((kiln_context_desc){0});
    kiln_buffer first = allocate(context, 3 * MIB), second = {.length = first.length};
    REFUSED(kiln_buffer_alloc(context, &second), KILN_ERR_MEMORY,
            "vkAllocateMemory failed: VK_ERROR_OUT_OF_DEVICE_MEMORY");

    /* What is freed behind work in flight is waited for, and an empty block is given up. */
    spy.holding = true;
    kiln_tensor image = {.rank = 1, .shape = {4}, .storage = KILN_STORAGE_IMAGE2D};
    OK(kiln_tensor_alloc(context, &image));
    kiln_buffer_free(&first);
    CHECK(spy.held == 1 && spy.bytes[0] > 3 * MIB);
    second = allocate(context, 4 * MIB);
    kiln_buffer_free(&second);
    kiln_tensor_free(&image);
    close_context(context);

    spy.max_allocations = 2;
    context = open_context((kiln_context_desc){0});
    first = allocate(context, 9 * MIB);
    second.length = first.length;
    REFUSED(kiln_buffer_alloc(context, &second), KILN_ERR_MEMORY, "allows only 2 allocations");
    kiln_buffer_free(&first);
    close_context(context);
}

static void memory_outlives_its_context(void)
{
    kiln_context *context = open_context((kiln_context_desc){0});
    kiln_buffer buffer = make_ramp(context, 4, 0, 1);
    kiln_context_destroy(context);
    context = open_context((kiln_context_desc){0});
    float values[4];
    REFUSED(kiln_buffer_read(context, &buffer, values, sizeof values), KILN_ERR_ARGUMENT,
            "another context");
    CHECK(spy.devices == 2);
    kiln_buffer_free(&buffer);
    close_context(context);
}

int main(void)
{
    every_storage_keeps_its_contents(false);
    every_storage_keeps_its_contents(true);
    transfers_wait_only_when_asked(false);
    transfers_wait_only_when_asked(true);
    ranges_are_shared_and_reused();
    exhaustion_is_a_status();
    memory_outlives_its_context();
    return 0;
}
