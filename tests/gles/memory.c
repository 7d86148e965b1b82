/* Every type comes back from every storage as it went in. */
#include "host.h"

#define TYPE_SIZE(constant, name, bytes, ...) [constant] = (bytes),
static const size_t sizes[] = {KILN_TYPES(TYPE_SIZE)};

/* Random, but for reals finite and normal: a GPU may change the others as it samples them. */
static void fill(unsigned char *bytes, size_t size, kiln_type type)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (unsigned char)random_below(type == KILN_BOOL ? 2 : 256);
        if (type <= KILN_F16 && (i + 1) % sizes[type] == 0) bytes[i] = (bytes[i] & 0xbf) | 0x20;
    }
}

static void round_trip(kiln_context *context, kiln_tensor tensor)
{
    const size_t size = (size_t)kiln_tensor_count(&tensor) * sizes[tensor.type];
    unsigned char *written = malloc(size), *read = calloc(1, size);
    fill(written, size, tensor.type);
    OK(kiln_tensor_alloc(context, &tensor));
    OK(kiln_tensor_write(context, &tensor, written, size));
    OK(kiln_tensor_read(context, &tensor, read, size));
    CHECK(!memcmp(written, read, size));
    kiln_tensor_free(&tensor);
    free(written);
    free(read);
}

static void try_storages(kiln_context *context, uint32_t expected)
{
    CHECK(kiln_context_get_info(context)->device->storages == expected);
    for (kiln_storage storage = KILN_STORAGE_DENSE; storage < KILN_STORAGE_END; storage++)
        for (kiln_type type = KILN_F32; type < KILN_TYPE_END; type++) {
            if (!(expected & KILN_BIT(storage))) continue;
            if (sizes[type] == 8 && storage >= KILN_STORAGE_IMAGE_BUFFER) continue;
            const int most = storage == KILN_STORAGE_SINGLE_IMAGE2D ? 4 : 9;
            for (int channels = 1; channels <= most; channels += channels < 3 ? 1 : 6)
                round_trip(context, (kiln_tensor){.rank = 4,
                                                  .shape = {3, 5, 7, channels},
                                                  .type = type,
                                                  .storage = storage});
        }
}

static void test_parts_of_a_buffer(kiln_context *context)
{
    kiln_buffer whole = make_buffer(context, 10, 0);
    const kiln_buffer part = {.mem = whole.mem, .offset = 3, .length = 2};
    CHECK(buffer_is(context, &part, 3, 1));
    OK(kiln_buffer_write(context, &part, (float[]){4, 3}, 2 * sizeof(float)));
    float values[10];
    OK(kiln_buffer_read(context, &whole, values, sizeof values));
    CHECK(values[2] == 2 && values[3] == 4 && values[4] == 3 && values[5] == 5);
    whole.length = 11;
    REFUSED(kiln_buffer_read(context, &whole, values, 44), KILN_ERR_ARGUMENT, "too small");
    kiln_buffer_free(&whole);
}

static void test_mappings(kiln_context *context)
{
    kiln_buffer buffer = make_buffer(context, 10, 0);
    kiln_mapping mapping, second;
    (void)spy_take_count("glCopyBufferSubData");
    OK(kiln_buffer_map(context, &buffer, KILN_MAP_READ, &mapping));
    CHECK(((float *)mapping.data)[9] == 9 && !spy_take_count("glCopyBufferSubData"));
    REFUSED(kiln_buffer_map(context, &buffer, KILN_MAP_READ, &second), KILN_ERR_STATE, "is mapped");
    kiln_buffer_free(&buffer); /* The mapping holds it. */
    OK(kiln_unmap(&mapping));
}

/* Of a device with no extensions. */
static void test_planes(kiln_context *context)
{
    kiln_tensor plane = {.rank = 3, .shape = {1, 3, 1}, .type = KILN_UNORM16};
    REFUSED(kiln_tensor_alloc(context, &plane), KILN_ERR_UNSUPPORTED, "GL_EXT_texture_norm16");
    plane.type = KILN_UNORM8;
    uint8_t found[3];
    OK(kiln_tensor_alloc(context, &plane));
    OK(kiln_tensor_write(context, &plane, "\0\x7f\xff", 3));
    OK(kiln_tensor_read(context, &plane, found, 3));
    CHECK(!memcmp(found, "\0\x7f\xff", 3));
    kiln_tensor_free(&plane);
}

/* More than a read stages at once, and than 65,535 groups of the reader of textures. */
static void test_large(kiln_context *context)
{
    /* As a card, whose buffers are staged. */
    ((kiln_device *)kiln_context_get_info(context)->device)->type = KILN_DEVICE_GPU;
    kiln_buffer buffer = make_buffer(context, 4500000, 0);
    CHECK(buffer_is(context, &buffer, 0, 1));
    kiln_buffer_free(&buffer);
    round_trip(context, (kiln_tensor){.rank = 3,
                                      .shape = {1030, 1030, 4},
                                      .type = KILN_F32,
                                      .storage = KILN_STORAGE_IMAGE2D});
    buffer.length = (size_t)1 << 28;
    REFUSED(kiln_buffer_alloc(context, &buffer), KILN_ERR_UNSUPPORTED, "limit");
}

int main(void)
{
    const uint32_t all = KILN_BIT(KILN_STORAGE_END) - KILN_BIT(KILN_STORAGE_DENSE);
    kiln_context *context = open_own((kiln_context_desc){0});
    try_storages(context, all);
    test_parts_of_a_buffer(context);
    test_mappings(context);
    kiln_context_destroy(context);

    spy.minimal = true;
    context = open_own((kiln_context_desc){0});
    const uint8_t *channels = kiln_context_get_info(context)->device->image_channels;
    CHECK(channels[KILN_F32] == (KILN_BIT(1) | KILN_BIT(4)) && channels[KILN_F16] == KILN_BIT(4));
    CHECK(channels[KILN_U8] == KILN_BIT(4) && !channels[KILN_I64]);
    try_storages(context, all - KILN_BIT(KILN_STORAGE_IMAGE_BUFFER));
    test_planes(context);
    test_large(context);
    kiln_context_destroy(context);
    CHECK(spy.objects == 0);
    return 0;
}
