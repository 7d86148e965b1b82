#include "helpers.h"

kiln_context *open_context(kiln_context_desc desc)
{
    kiln_context *context;
    kiln_vulkan_register();
    desc.backend = KILN_BACKEND_VULKAN;
    OK(kiln_context_create(&desc, &context));
    return context;
}

void close_context(kiln_context *context)
{
    kiln_context_destroy(context);
    CHECK(!spy.devices && !spy.allocations && !spy.held);
    memset(&spy, 0, sizeof spy);
}

/* SwiftShader cannot write a texel buffer unless the shader names its format. */
bool works(kiln_context *context, kiln_storage storage)
{
    const bool listed = kiln_context_get_info(context)->device->storages & KILN_BIT(storage);
    CHECK(listed || (storage == KILN_STORAGE_IMAGE_BUFFER &&
                     !strcmp(getenv("KILN_TEST_DRIVER"), "swiftshader")));
    return listed;
}

kiln_op *prepare(kiln_context *context, const kiln_op_table *table, const void *args)
{
    kiln_op *op;
    OK(kiln_prepare(context, table, args, NULL, &op));
    return op;
}

kiln_buffer make_ramp(kiln_context *context, size_t length, float first, float step)
{
    float *values = malloc(length * sizeof *values);
    CHECK(values);
    for (size_t i = 0; i < length; i++) values[i] = first + (float)i * step;
    kiln_buffer buffer = {.length = length};
    OK(kiln_buffer_alloc(context, &buffer));
    OK(kiln_buffer_write(context, &buffer, values, length * sizeof *values));
    free(values);
    return buffer;
}

bool is_ramp(kiln_context *context, const kiln_buffer *buffer, float first, float step)
{
    float *values = malloc(buffer->length * sizeof *values);
    CHECK(values);
    OK(kiln_buffer_read(context, buffer, values, buffer->length * sizeof *values));
    size_t i = 0;
    while (i < buffer->length && values[i] == first + (float)i * step) i++;
    if (i < buffer->length)
        fprintf(stderr, "element %zu is %g, not %g\n", i, values[i], first + (float)i * step);
    free(values);
    return i == buffer->length;
}
