#include "context.h"

kiln_context *open_context(void)
{
    const char *name = getenv("KILN_TEST_BACKEND");
    kiln_context_desc desc = {0};
    if (name && !strcmp(name, "gles")) desc.backend = KILN_BACKEND_GLES;
    if (name && !strcmp(name, "vulkan")) desc.backend = KILN_BACKEND_VULKAN;
    kiln_context *context;
    OK(kiln_context_create(&desc, &context));
    return context;
}

size_t bytes_of(const kiln_tensor *tensor)
{
    const kiln_type type = tensor->type;
    const bool two = type == KILN_U16 || type == KILN_F16 || type == KILN_UNORM16;
    return (size_t)kiln_tensor_count(tensor) * (type <= KILN_F32 ? 4U : two ? 2U : 1U);
}

uint8_t *random_bytes(size_t count)
{
    uint8_t *bytes = malloc(count);
    CHECK(bytes);
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)random_below(256);
    return bytes;
}

bool holds(kiln_context *context, const kiln_tensor *tensor, const void *expected)
{
    const size_t size = bytes_of(tensor);
    void *found = calloc(1, size);
    OK(kiln_tensor_read(context, tensor, found, size));
    const bool same = !memcmp(found, expected, size);
    free(found);
    return same;
}
