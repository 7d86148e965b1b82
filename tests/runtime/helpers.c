#include "helpers.h"

kiln_context *open_context(kiln_context_desc desc)
{
    kiln_context *context;
    OK(kiln_context_create(&desc, &context));
    return context;
}

kiln_op *prepare(kiln_context *context, const kiln_op_table *table, const void *args)
{
    kiln_op *op;
    OK(kiln_prepare(context, table, args, NULL, &op));
    return op;
}

kiln_op_info info_of(const kiln_op *op)
{
    kiln_op_info info;
    OK(kiln_op_get_info(op, &info));
    return info;
}

kiln_dispatch_info dispatch_of(const kiln_op *op, size_t index)
{
    kiln_dispatch_info info;
    OK(kiln_op_get_dispatch(op, index, &info));
    return info;
}

bool variant_is(const kiln_op *op, const char *name)
{
    return !strcmp(info_of(op).variant->name, name);
}

cl_uint references_to(cl_mem mem)
{
    cl_uint count;
    CHECK(!clGetMemObjectInfo(mem, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

kiln_buffer make_buffer(kiln_context *context, size_t length, float first)
{
    float values[MAX_FLOATS];
    CHECK(length <= MAX_FLOATS);
    for (size_t i = 0; i < length; i++) values[i] = first + (float)i;
    kiln_buffer buffer = {.length = length};
    OK(kiln_buffer_alloc(context, &buffer));
    OK(kiln_buffer_write(context, &buffer, values, length * sizeof *values));
    return buffer;
}

float buffer_item(kiln_context *context, const kiln_buffer *buffer, size_t index)
{
    const kiln_buffer item = {.mem = buffer->mem, .length = 1, .offset = buffer->offset + index};
    float value;
    OK(kiln_buffer_read(context, &item, &value, sizeof value));
    return value;
}

void fill_pattern(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) values[i] = (float)(i * 7 % 11) - 5;
}

static size_t count_of(const kiln_tensor *tensor)
{
    const int64_t count = kiln_tensor_count(tensor);
    CHECK(count >= 0 && count <= MAX_FLOATS);
    return (size_t)count;
}

kiln_tensor make_tensor(kiln_context *context, kiln_tensor tensor, const float *values)
{
    OK(kiln_tensor_alloc(context, &tensor));
    if (!values) return tensor;
    const size_t count = count_of(&tensor);
    uint16_t halves[MAX_FLOATS];
    for (size_t i = 0; i < count; i++) halves[i] = kiln_half_from_float(values[i]);
    if (tensor.type == KILN_F16)
        OK(kiln_tensor_write(context, &tensor, halves, count * sizeof *halves));
    else
        OK(kiln_tensor_write(context, &tensor, values, count * sizeof *values));
    return tensor;
}

bool tensor_is(kiln_context *context, const kiln_tensor *tensor, const float *expected)
{
    const size_t count = count_of(tensor);
    const bool half = tensor->type == KILN_F16;
    union {
        float floats[MAX_FLOATS];
        uint16_t halves[MAX_FLOATS];
    } got;
    OK(kiln_tensor_read(context, tensor, &got, count * (half ? 2 : 4)));
    for (size_t i = 0; i < count; i++) {
        const float value = half ? kiln_half_to_float(got.halves[i]) : got.floats[i];
        if (value == expected[i]) continue;
        fprintf(stderr, "element %zu is %g, not %g\n", i, value, expected[i]);
        return false;
    }
    return true;
}

void sum_rows(const kiln_tensor *shape, float *values)
{
    const size_t count = count_of(shape), channels = (size_t)shape->shape[shape->rank - 1];
    const size_t width = (size_t)shape->shape[shape->rank - 2];
    float in[MAX_FLOATS];
    memcpy(in, values, count * sizeof *in);
    for (size_t i = 0; i < count; i++) {
        const size_t x = i / channels % width;
        values[i] += (x ? in[i - channels] : 0) + (x + 1 < width ? in[i + channels] : 0);
    }
}
