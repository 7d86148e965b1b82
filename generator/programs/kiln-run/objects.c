#include "programs/kiln-run/objects.h"

#include "base/names.h"
#include "programs/kiln-run/assign.h"

#include <math.h>
#include <string.h>

static void *field_of(const job *j, const kiln_arg *arg)
{
    return (char *)j->args + arg->offset;
}

static bool store_numbers(const kiln_arg *arg, array *given, void *field)
{
    const bool is_list = arg->kind == KILN_KIND_INTS;
    const int type = arg_number_type(arg), lanes = kiln_arg_is_vector(arg) ? arg->lanes : 1;
    if (!given->data) {
        if (!arg->data)
            return REPORT_FAILURE("%s has no default; give --set %s=%s", arg->name, arg->name,
                                  is_list || lanes > 1 ? "A,B,..." : "VALUE");
        memcpy(field, arg->data,
               is_list ? sizeof(kiln_ints) : (size_t)lanes * element_types[type].size);
        return true;
    }
    if (is_list ? given->count > KILN_MAX_INTS : given->count != (size_t)lanes)
        return REPORT_FAILURE("%s takes %s%d number%s, not %zu", arg->name, is_list ? "up to " : "",
                              is_list ? KILN_MAX_INTS : lanes, is_list || lanes > 1 ? "s" : "",
                              given->count);
    if (!array_convert(given, type, arg->name)) return false;
    if (is_list) {
        ((kiln_ints *)field)->count = (int)given->count;
        field = ((kiln_ints *)field)->items;
    }
    memcpy(field, given->data, array_size(type, &given->shape));
    return true;
}

/* Counted from the last, which is 0. */
static size_t size_from_end(const array_shape *shape, int axis)
{
    return axis < shape->rank ? (size_t)shape->sizes[shape->rank - 1 - axis] : 1;
}

static size_t count_of(const array_shape *shape)
{
    return array_size(KILN_U8, shape);
}

static void store_object(const kiln_arg *arg, const job_value *value, void *field)
{
    const kiln_tensor *view = &value->view;
    const array_shape *shape = &value->shape;
    if (arg->kind == KILN_KIND_CUSTOM) {
        *(cl_mem *)field = view->mem;
    } else if (arg->kind == KILN_KIND_TENSOR) {
        kiln_tensor *tensor = field;
        *tensor =
            (kiln_tensor){view->mem, shape->rank, .type = view->type, .storage = view->storage};
        memcpy(tensor->shape, shape->sizes, sizeof tensor->shape);
    } else if (arg->kind == KILN_KIND_BUFFER) {
        const size_t length = value->has_shape ? count_of(shape) / arg->lanes : 0;
        *(kiln_buffer *)field = (kiln_buffer){view->mem, length, .type = view->type};
    } else if (value->has_shape) {
        *(kiln_texture *)field =
            (kiln_texture){view->mem, size_from_end(shape, 1), size_from_end(shape, 2),
                           (size_from_end(shape, 0) + 3) / 4, view->type};
    } else {
        *(kiln_texture *)field = (kiln_texture){.type = view->type};
    }
}

static kiln_type object_type(const kiln_arg *arg, const void *field)
{
    if (arg->kind == KILN_KIND_TENSOR) return ((const kiln_tensor *)field)->type;
    if (arg->kind == KILN_KIND_BUFFER) return ((const kiln_buffer *)field)->type;
    return ((const kiln_texture *)field)->type;
}

array_shape object_shape(const kiln_arg *arg, const void *field)
{
    if (arg->kind == KILN_KIND_TENSOR) {
        const kiln_tensor *tensor = field;
        array_shape shape = {.rank = tensor->rank};
        memcpy(shape.sizes, tensor->shape, sizeof shape.sizes);
        return shape;
    }
    if (arg->kind == KILN_KIND_BUFFER) {
        const kiln_buffer *buffer = field;
        return (array_shape){arg->lanes > 1 ? 2 : 1, {(int64_t)buffer->length, arg->lanes}};
    }
    const kiln_texture *t = field;
    return (array_shape){3,
                         {t->height ? (int64_t)t->height : 1, (int64_t)t->width,
                          4 * (t->depth ? (int64_t)t->depth : 1)}};
}

/* Every kind of object is laid out as some tensor is, so one allocator serves them all. */
static bool allocate(job *j, const kiln_arg *arg, job_value *value)
{
    const array_shape *shape = &value->shape;
    kiln_tensor *view = &value->view;
    if (arg->kind == KILN_KIND_BUFFER && count_of(shape) % arg->lanes)
        return REPORT_FAILURE("%s holds vectors of %d, which %zu elements do not fill", arg->name,
                              arg->lanes, count_of(shape));
    if (arg->kind == KILN_KIND_TEXTURE && count_of(shape) != size_from_end(shape, 0) *
                                                                 size_from_end(shape, 1) *
                                                                 size_from_end(shape, 2))
        return REPORT_FAILURE("%s is a texture: its shape is height, width and channels",
                              arg->name);

    view->rank = shape->rank;
    memcpy(view->shape, shape->sizes, sizeof view->shape);
    if (arg->kind == KILN_KIND_BUFFER && view->storage > KILN_STORAGE_DENSE) {
        /* A linear in an image is a column of slices. */
        view->rank = 1;
        view->shape[0] = (int64_t)count_of(shape);
    }
    if (kiln_tensor_alloc(j->context, view) != KILN_OK)
        return REPORT_FAILURE("%s: %s", arg->name, kiln_error_message());
    store_object(arg, value, field_of(j, arg));
    return true;
}

/* Floats in 0..1. Integers are 0 or 1, so that they can serve as indices. */
static bool make_up(array *out, int type, const array_shape *shape, const char *name)
{
    if (!array_alloc(out, type, shape, name)) return false;
    uint32_t state = 1;
    for (size_t i = 0; i < out->count; i++) {
        state = state * 1664525U + 1013904223U;
        array_set(out, i, element_types[type].kind == 'f' ? state * 0x1p-32 : state >> 31);
    }
    return true;
}

/* What is too low for a half is likely a mask, such as -1e9, which works as minus infinity too. */
static void lower_masks(array *a, const char *path, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < a->count; i++) {
        const double value = array_get(a, i);
        if (!isfinite(value) || (float)value > -BEYOND_HALVES) continue;
        array_set(a, i, -(double)INFINITY);
        count++;
    }
    if (count)
        report_as("warning",
                  "%s: %zu elements are below -65504, and become -inf; to keep them, "
                  "declare '%s' float, as `kiln import --f32` does",
                  path, count, name);
}

static bool settle_input(job *j, size_t index)
{
    const kiln_arg *arg = &j->table->args[index];
    job_value *value = &j->values[index];
    array *host = &value->host;
    array_shape fixed = {0};
    const bool is_fixed = compile_fixed_shape(j->op, index, &fixed.rank, fixed.sizes);

    if (!host->data) {
        if (!value->has_shape && is_fixed) value->shape = fixed;
        if (job_writes(j->request) || !(value->has_shape || is_fixed))
            return REPORT_FAILURE("%s needs --in %s=FILE%s", j->table->name, arg->name,
                                  job_writes(j->request) ? "" : ", or a shape by --set");
        return make_up(host, (int)value->view.type, &value->shape, arg->name);
    }
    if (!value->has_shape) value->shape = host->shape;
    if (count_of(&value->shape) != host->count)
        return REPORT_FAILURE("%s: the %zu elements of %s do not have the shape given by --set",
                              arg->name, host->count, value->input);
    /* A picture is a batch of one. */
    while (host->normalized && is_fixed && value->shape.rank < fixed.rank) {
        int64_t *sizes = value->shape.sizes;
        memmove(sizes + 1, sizes, (size_t)value->shape.rank++ * sizeof *sizes);
        sizes[0] = 1;
    }
    if (value->view.type == KILN_F16 && element_types[host->type].kind == 'f')
        lower_masks(host, value->input, arg->name);
    return array_convert(host, (int)value->view.type, value->input);
}

static bool upload(job *j, size_t index)
{
    job_value *value = &j->values[index];
    if (!settle_input(j, index)) return false;
    value->has_shape = true;
    const size_t size = array_size(value->host.type, &value->shape);
    const bool ok = allocate(j, &j->table->args[index], value) &&
                    succeeded(kiln_tensor_write(j->context, &value->view, value->host.data, size));
    array_free(&value->host);
    return ok;
}

static bool bind_before_validation(job *j, size_t index)
{
    const kiln_arg *arg = &j->table->args[index];
    job_value *value = &j->values[index];
    if (arg->flags & KILN_ARG_OWNED) return true;
    if (arg->kind == KILN_KIND_WEIGHTS) {
        if (!j->weights.data && !file_map(j->op->weights_path, &j->weights)) return false;
        *(kiln_weights *)field_of(j, arg) = (kiln_weights){j->weights.data, j->weights.size};
        return true;
    }
    if (!arg_is_object(arg)) return store_numbers(arg, &value->host, field_of(j, arg));

    const bool given = value->host.data || value->has_shape;
    if (arg->kind == KILN_KIND_CUSTOM && !given)
        return REPORT_FAILURE("%s needs --in %s=FILE, or a shape by --set", j->table->name,
                              arg->name);
    if (value->host.data ||
        (arg->flags & KILN_ARG_READ && (given || !(arg->flags & KILN_ARG_OPTIONAL))))
        return upload(j, index);
    const bool from_steps = j->table->variants[0].node_count > 0;
    if (arg->flags & KILN_ARG_WRITE && !arg->rank && !given && !from_steps)
        return REPORT_FAILURE("the spec leaves the shape of %s open; give it as --set %s=2x3",
                              arg->name, arg->name);
    /* An output with a `when` stays blank: validation gives it a type only if it exists. */
    if (!arg->present) store_object(arg, value, field_of(j, arg));
    return true;
}

static bool bind_after_validation(job *j, size_t index)
{
    const kiln_arg *arg = &j->table->args[index];
    job_value *value = &j->values[index];
    if (!arg_is_object(arg) || (arg->flags & (KILN_ARG_READ | KILN_ARG_WRITE)) != KILN_ARG_WRITE ||
        value->input)
        return true;
    if (arg->present && !object_type(arg, field_of(j, arg)))
        return !value->output ||
               REPORT_FAILURE("%s does not give %s for these arguments", j->table->name, arg->name);
    if (!value->has_shape) value->shape = object_shape(arg, field_of(j, arg));
    value->has_shape = true;
    return allocate(j, arg, value);
}

bool bind_values(job *j)
{
    for (size_t i = 0; i < j->table->arg_count; i++)
        if (!bind_before_validation(j, i)) return false;
    if (!succeeded(kiln_validate(j->table, j->args))) return false;
    for (size_t i = 0; i < j->table->arg_count; i++)
        if (!bind_after_validation(j, i)) return false;
    return true;
}
