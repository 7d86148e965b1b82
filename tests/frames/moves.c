/* Mappings, transfers that do not block, and fences. */
#include "context.h"

static kiln_context *context;

static void poll_until_done(cl_event event)
{
    for (bool done = false; !done;) OK(kiln_event_poll(event, &done));
    kiln_event_release(event);
}

static kiln_tensor allocate(kiln_tensor tensor, kiln_type type, kiln_storage storage)
{
    tensor.type = type;
    tensor.storage = storage;
    OK(kiln_tensor_alloc(context, &tensor));
    return tensor;
}

/* Between a mapping of [H, W, C] and packed pixels. */
static void exchange(const kiln_tensor *view, unsigned access, uint8_t *packed)
{
    const size_t pixel = bytes_of(view) / (size_t)(view->shape[0] * view->shape[1]);
    kiln_mapping mapping;
    OK(kiln_tensor_map(context, view, access, &mapping));
    for (int y = 0; y < view->shape[0]; y++)
        for (int x = 0; x < view->shape[1]; x++, packed += pixel) {
            uint8_t *at = (uint8_t *)mapping.data + y * mapping.row_bytes + x * mapping.pixel_bytes;
            if (access & KILN_MAP_READ) CHECK(!memcmp(at, packed, pixel));
            if (access == (KILN_MAP_READ | KILN_MAP_WRITE)) packed[0]++;
            if (access & KILN_MAP_WRITE) memcpy(at, packed, pixel);
        }
    OK(kiln_unmap(&mapping));
    CHECK(!mapping.data);
    OK(kiln_unmap(&mapping));
}

static void every_way_agrees(const kiln_tensor *view)
{
    const size_t size = bytes_of(view);
    uint8_t *first = random_bytes(size), *second = random_bytes(size), *found = calloc(1, size);
    exchange(view, KILN_MAP_WRITE, first);
    CHECK(holds(context, view, first));
    exchange(view, KILN_MAP_READ | KILN_MAP_WRITE, first);

    cl_event read, written;
    OK(kiln_tensor_read_async(context, view, found, size, &read));
    OK(kiln_tensor_write_async(context, view, second, size, &written));
    OK(kiln_event_wait(written));
    kiln_event_release(written);
    poll_until_done(read);
    CHECK(!memcmp(found, first, size));
    exchange(view, KILN_MAP_READ, second);
    free(first);
    free(second);
    free(found);
}

static void pictures_move_in_each_form(void)
{
    kiln_tensor views[] = {allocate(TENSOR(33, 67, 3), KILN_U8, KILN_STORAGE_DENSE),
                           allocate(TENSOR(1, 1, 2), KILN_U16, KILN_STORAGE_DENSE),
                           allocate(TENSOR(5, 7, 1), KILN_UNORM8, 0),
                           allocate(TENSOR(5, 7, 2), KILN_UNORM16, 0),
                           allocate(TENSOR(5, 7, 3), KILN_UNORM8, 0),
                           allocate(TENSOR(5, 7, 4), KILN_U8, KILN_STORAGE_IMAGE2D)};
    for (size_t i = 0; i < COUNT(views); i++) {
        every_way_agrees(&views[i]);
        kiln_tensor_free(&views[i]);
    }
}

static void what_lies_around_a_view_is_kept(void)
{
    enum { ROWS = 9, PITCH = 32, TOP = 2, LEFT = 3, HEIGHT = 6, WIDTH = 21 };
    kiln_tensor whole = allocate(TENSOR(ROWS, PITCH), KILN_U8, 0), view = TENSOR(HEIGHT, 7, 3);
    uint8_t *before = random_bytes(bytes_of(&whole)), after[ROWS][PITCH];
    OK(kiln_tensor_write(context, &whole, before, sizeof after));
    view.mem = whole.mem;
    view.type = KILN_U8;
    view.offset = TOP * PITCH + LEFT;
    OK(kiln_tensor_set_pitch(&view, PITCH));
    every_way_agrees(&view);
    view.offset += (int64_t)(HEIGHT - 1) * PITCH;
    view.strides[0] = -PITCH;
    every_way_agrees(&view);

    uint8_t inside[HEIGHT][WIDTH];
    OK(kiln_tensor_read(context, &view, inside, sizeof inside));
    memcpy(after, before, sizeof after);
    for (int y = 0; y < HEIGHT; y++) memcpy(&after[TOP + y][LEFT], inside[HEIGHT - 1 - y], WIDTH);
    CHECK(holds(context, &whole, after));
    kiln_tensor_free(&whole);
    free(before);
}

/* All turns are enqueued before any is waited for, through the same two buffers. */
static void transfers_keep_their_place_among_runs(size_t length, int rounds)
{
    enum { TURNS = 6 };
    f_linger_args args = {
        rounds, {.length = length, .type = KILN_I32}, {.length = length, .type = KILN_I32}};
    OK(kiln_buffer_alloc(context, &args.src));
    OK(kiln_buffer_alloc(context, &args.dst));
    const size_t size = length * sizeof(int);
    int *in = calloc(TURNS, size), *out = calloc(TURNS, size);
    for (size_t i = 0; i < TURNS * length; i++) in[i] = (int)i;
    cl_event reads[TURNS], fence;
    for (size_t turn = 0; turn < TURNS; turn++) {
        kiln_mapping mapping = {0};
        if (turn == 3) {
            OK(kiln_buffer_map(context, &args.src, KILN_MAP_WRITE, &mapping));
            memcpy(mapping.data, in + turn * length, size);
            OK(kiln_unmap(&mapping));
        } else if (turn == 5) {
            OK(kiln_buffer_write(context, &args.src, in + turn * length, size));
        } else {
            OK(kiln_buffer_write_async(context, &args.src, in + turn * length, size, NULL));
        }
        OK(f_linger(context, &args));
        /* With no read between them, only the write itself can keep behind the run. */
        if (turn == 1) OK(kiln_buffer_write_async(context, &args.src, in, size, NULL));
        OK(kiln_buffer_read_async(context, &args.dst, out + turn * length, size, &reads[turn]));
    }
    OK(kiln_context_fence(context, &fence));
    poll_until_done(fence);
    for (int turn = TURNS - 1; turn >= 0; turn--) {
        bool done;
        OK(kiln_event_poll(reads[turn], &done));
        CHECK(done);
        kiln_event_release(reads[turn]);
    }
    for (size_t i = 0; i < TURNS * length; i++) CHECK(out[i] == in[i] + rounds);
    kiln_buffer_free(&args.src);
    kiln_buffer_free(&args.dst);
    free(in);
    free(out);
}

static void the_hosts_own_memory_is_mapped_in_place(void)
{
    _Alignas(4096) static int host[1024] = {5};
    cl_context owner = kiln_context_get_info(context)->context;
    if (!owner) return;
    f_linger_args args = {2, {.length = 1}, {.length = 1, .offset = 16}};
    args.src.mem = args.dst.mem =
        clCreateBuffer(owner, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
    OK(f_linger(context, &args));
    kiln_mapping mapping;
    OK(kiln_buffer_map(context, &args.dst, KILN_MAP_READ, &mapping));
    CHECK(mapping.data == &host[16] && host[16] == 7);
    OK(kiln_unmap(&mapping));
    OK(kiln_context_finish(context));
    kiln_buffer_free(&args.src);
}

static void mistakes_are_refused(void)
{
    kiln_tensor view = allocate(TENSOR(2, 2, 4), KILN_U8, 0), empty = TENSOR(0, 4);
    uint8_t bytes[16];
    kiln_mapping mapping;
    cl_event event;
    bool done;
    REFUSED(kiln_tensor_map(context, &view, 0, &mapping), KILN_ERR_ARGUMENT, "`access`");
    REFUSED(kiln_tensor_read_async(context, &view, bytes, 16, NULL), KILN_ERR_ARGUMENT, "NULL");
    REFUSED(kiln_tensor_write_async(context, &view, bytes, 15, &event), KILN_ERR_ARGUMENT, "16");
    CHECK(!event);
    REFUSED(kiln_event_poll(NULL, &done), KILN_ERR_ARGUMENT, "not an event");
    view.shape[0] = 200;
    REFUSED(kiln_tensor_map(context, &view, KILN_MAP_READ, &mapping), KILN_ERR_ARGUMENT, "small");
    view.storage = KILN_STORAGE_IMAGE3D;
    REFUSED(kiln_tensor_map(context, &view, KILN_MAP_READ, &mapping), KILN_ERR_UNSUPPORTED,
            "image3d can be read and written, but not mapped");
    CHECK(!mapping.data && !mapping.held);
    kiln_tensor_free(&view);

    OK(kiln_tensor_map(context, &empty, KILN_MAP_WRITE, &mapping));
    CHECK(!mapping.data);
    OK(kiln_tensor_read_async(context, &empty, NULL, 0, &event));
    poll_until_done(event);
}

static void check_all(int rounds)
{
    pictures_move_in_each_form();
    what_lies_around_a_view_is_kept();
    transfers_keep_their_place_among_runs(1, rounds);
    transfers_keep_their_place_among_runs(2000, rounds);
    mistakes_are_refused();
}

int main(void)
{
    context = open_context();
    kiln_device *device = (kiln_device *)kiln_context_get_info(context)->device;
    const int rounds =
        device->type == KILN_DEVICE_CPU || strstr(device->name, "Oclgrind") ? 10 : 100000;
    check_all(rounds);
    the_hosts_own_memory_is_mapped_in_place();
    /* Again as a card, whose buffers the host reaches only by copies. */
    device->type = KILN_DEVICE_GPU;
    device->traits &= ~KILN_BIT(KILN_TRAIT_INTEGRATED);
    check_all(rounds);
    kiln_context_destroy(context);
    return 0;
}
