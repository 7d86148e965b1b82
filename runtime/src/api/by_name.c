#include "by_name.h"

#include "base/names.h"
#include "base/number.h"
#include "handles.h"

static size_t size_of(const kiln_arg *arg)
{
    static const uint16_t sizes[] = {[KILN_KIND_BUFFER] = sizeof(kiln_buffer),
                                     [KILN_KIND_TENSOR] = sizeof(kiln_tensor),
                                     [KILN_KIND_TEXTURE] = sizeof(kiln_texture),
                                     [KILN_KIND_CUSTOM] = sizeof(cl_mem),
                                     [KILN_KIND_WEIGHTS] = sizeof(kiln_weights)};
    return arg->kind <= KILN_KIND_INTS ? kiln_plain_size(arg) : sizes[arg->kind];
}

const kiln_op_table *kiln_library_find(const kiln_library *library, const char *name)
{
    for (size_t i = 0; library && name && i < library->op_count; i++)
        if (!strcmp(library->ops[i]->name, name)) return library->ops[i];
    return NULL;
}

const kiln_arg *kiln_find_arg(const kiln_op_table *table, const char *name, kiln_kind kind)
{
    for (unsigned i = 0; i < table->arg_count; i++) {
        const kiln_arg *arg = &table->args[i];
        if (arg->flags & KILN_ARG_OWNED || strcmp(arg->name, name) != 0) continue;
        if (arg->kind == kind || kind == KILN_ANY_KIND) return arg;
        (void)kiln_fail(KILN_ERR_ARGUMENT, "%s: %s is of kind %s, not %s", table->name, name,
                        kiln_nth_name(kiln_kind_names, arg->kind),
                        kiln_nth_name(kiln_kind_names, kind));
        return NULL;
    }
    (void)kiln_fail(KILN_ERR_ARGUMENT, "%s: no argument is named %s; it has:", table->name, name);
    for (unsigned i = 0; i < table->arg_count; i++)
        if (!(table->args[i].flags & KILN_ARG_OWNED)) kiln_error_append(" %s", table->args[i].name);
    return NULL;
}

static const kiln_arg *find(const kiln_op *op, const char *name, kiln_kind kind, const void *value)
{
    if (op && name && value) return kiln_find_arg(op->table, name, kind);
    (void)kiln_null_argument();
    return NULL;
}

static const kiln_arg *find_number(const kiln_op *op, const char *name, const void *value)
{
    const kiln_arg *arg = find(op, name, KILN_KIND_SCALAR, value);
    if (!arg || !kiln_arg_is_vector(arg)) return arg;
    (void)kiln_fail(KILN_ERR_ARGUMENT, "%s: %s is a vector; use kiln_op_set or kiln_op_get",
                    op->table->name, name);
    return NULL;
}

static kiln_status check_number(const kiln_op *op, const kiln_arg *arg, int64_t number,
                                unsigned from, unsigned to)
{
    return kiln_error_prefix(kiln_number_check(number, from, to), "%s: %s", op->table->name,
                             arg->name);
}

static kiln_status set_number(kiln_op *op, const char *name, int64_t number, unsigned type)
{
    const kiln_arg *arg = find_number(op, name, &number);
    if (!arg) return KILN_ERR_ARGUMENT;
    KILN_TRY(check_number(op, arg, number, type, arg->type));
    kiln_number_store(kiln_scalar_type(arg->type), (char *)op->args + arg->offset,
                      kiln_number_convert(number, type, arg->type));
    op->ready = false;
    return KILN_OK;
}

kiln_status kiln_op_set_int(kiln_op *op, const char *name, int64_t value)
{
    return set_number(op, name, value, KILN_I64);
}

kiln_status kiln_op_set_float(kiln_op *op, const char *name, double value)
{
    return set_number(op, name, kiln_code_bits(value), KILN_F32);
}

static int64_t number_of(const kiln_op *op, const kiln_arg *arg)
{
    return kiln_number_load(kiln_scalar_type(arg->type), (const char *)op->args + arg->offset);
}

kiln_status kiln_op_get_int(const kiln_op *op, const char *name, int64_t *out)
{
    const kiln_arg *arg = find_number(op, name, out);
    if (!arg) return KILN_ERR_ARGUMENT;
    *out = kiln_number_convert(number_of(op, arg), arg->type, KILN_I64);
    return check_number(op, arg, number_of(op, arg), arg->type, KILN_I64);
}

kiln_status kiln_op_get_float(const kiln_op *op, const char *name, double *out)
{
    const kiln_arg *arg = find_number(op, name, out);
    if (!arg) return KILN_ERR_ARGUMENT;
    *out = kiln_code_real(kiln_number_convert(number_of(op, arg), arg->type, KILN_F32));
    return KILN_OK;
}

static const kiln_arg *find_object(const kiln_op *op, const char *name, kiln_kind kind,
                                   const void *value)
{
    const kiln_arg *arg = find(op, name, kind, value);
    if (!arg || kind != KILN_KIND_SCALAR || kiln_arg_is_vector(arg)) return arg;
    (void)kiln_fail(KILN_ERR_ARGUMENT, "scalars are set and read as an int or a float");
    return NULL;
}

kiln_status kiln_op_set(kiln_op *op, const char *name, kiln_kind kind, const void *value)
{
    const kiln_arg *arg = find_object(op, name, kind, value);
    if (!arg) return KILN_ERR_ARGUMENT;
    memcpy((char *)op->args + arg->offset, value, size_of(arg));
    op->ready = false;
    return KILN_OK;
}

kiln_status kiln_op_get(const kiln_op *op, const char *name, kiln_kind kind, void *out)
{
    const kiln_arg *arg = find_object(op, name, kind, out);
    if (!arg) return KILN_ERR_ARGUMENT;
    memcpy(out, (const char *)op->args + arg->offset, size_of(arg));
    return KILN_OK;
}

kiln_status kiln_op_validate(kiln_op *op)
{
    return op ? kiln_validate(op->table, op->args) : kiln_null_argument();
}

kiln_status kiln_op_prepare(kiln_op *op)
{
    return op ? kiln_update(op, op->table, op->args) : kiln_null_argument();
}
