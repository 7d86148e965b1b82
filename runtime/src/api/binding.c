/* The calls of kiln_binding.h, which stand in for structs and enumerations. */
#include "kiln_binding.h"

#include "base/names.h"
#include "base/number.h"
#include "by_name.h"
#include "handles.h"
#include "table/view.h"

#include <stdlib.h>

#define NAME(constant, name) name "\0"
#define TYPE_NAME(constant, name, ...) name "\0"

/* In the order of kiln_type, and then those that only images have. */
static const char type_names[] = "unset\0" KILN_TYPES(TYPE_NAME) "unorm8\0unorm16\0";
enum { UNORM8 = KILN_TYPE_END, UNORM16 };

/* Finds a name among items `first` to `end` of a list. */
static kiln_status look_up(const char *what, const char *name, const char *names, unsigned first,
                           unsigned end, unsigned *out)
{
    for (*out = first; *out < end; ++*out)
        if (!strcmp(name, kiln_nth_name(names, *out))) return KILN_OK;
    (void)kiln_fail(KILN_ERR_ARGUMENT, "no %s is named '%s'; there are ", what, name);
    kiln_append_set(names, KILN_WIDE_BIT(end) - KILN_WIDE_BIT(first));
    return KILN_ERR_ARGUMENT;
}

kiln_status kiln_context_create_named(const char *backend, const char *device,
                                      const char *cache_dir, kiln_context **out)
{
    if (out) *out = NULL;
    if (!backend) return kiln_null_argument();
    unsigned number;
    KILN_TRY(
        look_up("back end", backend, KILN_BACKENDS(NAME) "any", 0, KILN_BACKEND_END + 1, &number));
    const kiln_context_desc desc = {.device_name = device,
                                    .cache_dir = cache_dir,
                                    .backend = number < KILN_BACKEND_END ? (kiln_backend)number
                                                                         : KILN_BACKEND_ANY};
    return kiln_context_create(&desc, out);
}

const char *kiln_context_device_name(const kiln_context *context)
{
    return context ? kiln_context_get_info(context)->device->name : NULL;
}

const char *kiln_library_op_name(const kiln_library *library, size_t index)
{
    return library && index < library->op_count ? library->ops[index]->name : NULL;
}

const char *kiln_op_arg_name(const kiln_op *op, size_t index, const char **kind, bool *written)
{
    for (unsigned i = 0; op && i < op->table->arg_count; i++) {
        const kiln_arg *arg = &op->table->args[i];
        if (arg->flags & KILN_ARG_OWNED || index--) continue;
        if (kind) *kind = kiln_nth_name(kiln_kind_names, arg->kind);
        if (written) *written = arg->flags & KILN_ARG_WRITE;
        return arg->name;
    }
    return NULL;
}

static kiln_status create(kiln_context *context, const kiln_tensor *view, kiln_tensor **out)
{
    kiln_tensor *tensor = malloc(sizeof *tensor);
    if (!tensor) return kiln_out_of_memory();
    *tensor = *view;
    const kiln_status status = kiln_tensor_alloc(context, tensor);
    if (status == KILN_OK)
        *out = tensor;
    else
        free(tensor);
    return status;
}

kiln_status kiln_tensor_create(kiln_context *context, const char *type, const char *storage,
                               int rank, const int64_t *shape, kiln_tensor **out)
{
    if (out) *out = NULL;
    if (!out || !type || (!shape && rank)) return kiln_null_argument();
    unsigned of, in = KILN_STORAGE_DENSE;
    KILN_TRY(look_up("type", type, type_names, 1, UNORM16 + 1, &of));
    if (of >= UNORM8) of = of == UNORM8 ? KILN_UNORM8 : KILN_UNORM16;
    if (storage)
        KILN_TRY(look_up("storage", storage, kiln_storage_names, 1, KILN_STORAGE_END, &in));
    kiln_tensor view = {.rank = rank, .type = (kiln_type)of, .storage = (kiln_storage)in};
    for (int i = 0; i < rank && i < KILN_MAX_RANK; i++) view.shape[i] = shape[i];
    return create(context, &view, out);
}

void kiln_tensor_destroy(kiln_tensor *tensor)
{
    kiln_tensor_free(tensor);
    free(tensor);
}

const char *kiln_tensor_type_name(const kiln_tensor *tensor)
{
    return tensor ? kiln_type_name(tensor->type) : NULL;
}

int64_t kiln_tensor_size(const kiln_tensor *tensor, int axis)
{
    return tensor && axis >= 0 && axis < tensor->rank ? tensor->shape[axis] : -1;
}

static const kiln_arg *find(const kiln_op *op, const char *name)
{
    if (op && name) return kiln_find_arg(op->table, name, KILN_ANY_KIND);
    (void)kiln_null_argument();
    return NULL;
}

static kiln_status refuse(const kiln_op *op, const kiln_arg *arg, const char *why)
{
    return kiln_fail(KILN_ERR_ARGUMENT, "%s: %s, of kind %s, %s", op->table->name, arg->name,
                     kiln_nth_name(kiln_kind_names, arg->kind), why);
}

typedef union object {
    kiln_tensor tensor; /* First, as the largest. Each starts with its `mem`. */
    kiln_buffer buffer;
    kiln_texture texture;
} object;

kiln_status kiln_op_set_tensor(kiln_op *op, const char *name, const kiln_tensor *tensor)
{
    const kiln_arg *arg = find(op, name);
    if (!arg) return KILN_ERR_ARGUMENT;
    if (arg->kind <= KILN_KIND_INTS || arg->kind == KILN_KIND_WEIGHTS)
        return refuse(op, arg, "takes no tensor");
    object value = {0};
    if (tensor && (arg->kind == KILN_KIND_TENSOR || arg->kind == KILN_KIND_CUSTOM)) {
        value.tensor = *tensor;
    } else if (tensor && arg->kind == KILN_KIND_BUFFER) {
        const size_t count = (size_t)kiln_tensor_count(tensor);
        if (tensor->storage > KILN_STORAGE_DENSE || count % arg->lanes)
            return refuse(op, arg, "needs a dense tensor of whole vectors");
        value.buffer = (kiln_buffer){tensor->mem, count / arg->lanes, 0, tensor->type};
    } else if (tensor) {
        if (tensor->rank != 3) return refuse(op, arg, "needs a tensor of three axes");
        value.texture.mem = tensor->mem;
        kiln_view_describe(tensor, arg->kind, &value.texture);
    }
    return kiln_op_set(op, name, (kiln_kind)arg->kind, &value);
}

kiln_status kiln_op_create_output(kiln_op *op, const char *name, kiln_tensor **out)
{
    if (!out) return kiln_null_argument();
    *out = NULL;
    const kiln_arg *arg = find(op, name);
    if (!arg) return KILN_ERR_ARGUMENT;
    if (!op->link) return kiln_fail(KILN_ERR_STATE, "%s: has no context", op->table->name);
    if (!(arg->flags & KILN_ARG_WRITE) || arg->flags & KILN_ARG_READ ||
        arg->kind > KILN_KIND_TENSOR)
        return refuse(op, arg, "is not a tensor or a buffer that the op only writes");
    KILN_TRY(kiln_op_set_tensor(op, name, NULL));
    KILN_TRY(kiln_op_validate(op));
    kiln_tensor view = {0};
    kiln_view_load(&view, arg->kind, (const char *)op->args + arg->offset);
    if (arg->kind == KILN_KIND_BUFFER) view.shape[0] *= arg->lanes;
    KILN_TRY(create((kiln_context *)((char *)op->link - offsetof(kiln_context, link)), &view, out));
    return kiln_op_set_tensor(op, name, *out);
}

kiln_status kiln_op_set_numbers(kiln_op *op, const char *name, const double *numbers, size_t count)
{
    if (!numbers && count) return kiln_null_argument();
    const kiln_arg *arg = find(op, name);
    if (!arg) return KILN_ERR_ARGUMENT;
    if (arg->kind > KILN_KIND_INTS) return refuse(op, arg, "takes no numbers");
    const bool is_list = arg->kind == KILN_KIND_INTS;
    const unsigned room = is_list ? KILN_MAX_INTS : kiln_arg_is_vector(arg) ? arg->lanes : 1;
    if (is_list ? count > room : count != room)
        return kiln_fail(KILN_ERR_ARGUMENT, "%s: %s takes %s%u numbers, not %zu", op->table->name,
                         name, is_list ? "at most " : "", room, count);
    const unsigned type = is_list ? KILN_I32 : arg->type, stored = kiln_scalar_type(type);
    for (size_t i = 0; i < count; i++)
        KILN_TRY(kiln_error_prefix(kiln_number_check(kiln_code_bits(numbers[i]), KILN_F32, type),
                                   "%s: %s", op->table->name, name));

    char *items = (char *)op->args + arg->offset;
    if (is_list) {
        *(kiln_ints *)items = (kiln_ints){.count = (int)count};
        items += offsetof(kiln_ints, items);
    }
    for (size_t i = 0; i < count; i++)
        kiln_number_store(stored, items + i * kiln_type_size(stored),
                          kiln_number_convert(kiln_code_bits(numbers[i]), KILN_F32, type));
    op->ready = false;
    return KILN_OK;
}

kiln_status kiln_op_set_weights(kiln_op *op, const void *data, size_t size)
{
    return kiln_op_set(op, "weights", KILN_KIND_WEIGHTS, &(kiln_weights){data, size});
}
