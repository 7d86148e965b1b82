#include "value.h"

#include "base/error.h"
#include "base/number.h"
#include "dims.h"
#include "view.h"

kiln_status kiln_table_check(const kiln_op_table *table)
{
    if (table->version < 1 || table->version > KILN_TABLE_VERSION)
        return kiln_fail(
            KILN_ERR_VERSION,
            "the tables have format version %u, and this runtime reads 1 to %u; regenerate",
            (unsigned)table->version, (unsigned)KILN_TABLE_VERSION);
    for (unsigned i = 0; i < table->arg_count && !table->args_size; i++)
        if (!(table->args[i].flags & KILN_ARG_OWNED))
            return kiln_fail(KILN_ERR_ARGUMENT, "%s is a step of a pipeline, and cannot run alone",
                             table->name);
    return KILN_OK;
}

bool kiln_has_state(const kiln_op_table *table)
{
    const kiln_variant *first = table->variants;
    for (unsigned i = 0; table->variant_count && i < first->scratch_count; i++)
        if (first->scratch[i].flags & KILN_ARG_STATE) return true;
    return false;
}

size_t kiln_plain_size(const kiln_arg *arg)
{
    if (arg->kind == KILN_KIND_INTS) return sizeof(kiln_ints);
    return (size_t)kiln_type_size(kiln_scalar_type(arg->type)) * (arg->lanes ? arg->lanes : 1);
}

bool kiln_value_renew(kiln_value *value, const void *from)
{
    const unsigned type = kiln_scalar_type(value->arg->type);
    bool changed = false;
    for (size_t i = 0; i < value->lanes; i++) {
        const int64_t number =
            kiln_number_load(type, (const char *)from + i * kiln_type_size(type));
        changed |= number != value->items[i];
        value->items[i] = number;
    }
    return changed;
}

/* `from` is as in an args struct, or NULL. */
static void load_plain(kiln_value *value, const void *from)
{
    const kiln_arg *arg = value->arg;
    if (from && arg->kind == KILN_KIND_SCALAR) (void)kiln_value_renew(value, from);
    if (from && arg->kind == KILN_KIND_INTS) {
        const kiln_ints *list = from;
        for (int i = 0; i < KILN_MAX_INTS; i++) value->items[i] = list->items[i];
        value->count = list->count;
    }
}

static kiln_value *declare(kiln_values *owner, const kiln_arg *arg)
{
    const unsigned lanes = arg->lanes ? arg->lanes : 1;
    const size_t items = arg->kind == KILN_KIND_INTS ? KILN_MAX_INTS : lanes;
    char *room =
        kiln_pool_alloc(&owner->pool, owner->room + sizeof(kiln_value) + items * sizeof(int64_t));
    if (!room) return NULL;
    kiln_value *value = (kiln_value *)(room + owner->room);
    value->next = owner->list;
    owner->list = value->base = value;
    value->arg = arg;
    value->view.type = arg->type;
    value->items = (int64_t *)(value + 1);
    value->lanes = lanes;
    value->present = true;
    value->shaping = arg->flags & KILN_ARG_SHAPING;
    load_plain(value, arg->data);
    return value;
}

static kiln_status load(kiln_value *value, const void *from)
{
    const kiln_arg *arg = value->arg;
    kiln_tensor *view = &value->view;
    value->external = true;
    load_plain(value, from);
    for (unsigned i = 0; arg->kind == KILN_KIND_SCALAR && i < value->lanes; i++)
        KILN_TRY(kiln_number_check(value->items[i], arg->type, arg->type)); /* A half is a float. */
    if (value->count < 0 || value->count > KILN_MAX_INTS)
        return kiln_fail(KILN_ERR_ARGUMENT, "a list has from 0 to %d items, not %d", KILN_MAX_INTS,
                         (int)value->count);
    if (arg->kind == KILN_KIND_CUSTOM) {
        view->mem = *(const cl_mem *)from;
        value->count = value->present = view->mem != NULL;
    }
    if (!kiln_kind_has_elements(arg->kind)) return KILN_OK;

    kiln_view_load(view, arg->kind, from);
    KILN_TRY(kiln_view_check_format(view));
    const bool tensor = arg->kind == KILN_KIND_TENSOR;
    const bool output = (arg->flags & (KILN_ARG_READ | KILN_ARG_WRITE)) == KILN_ARG_WRITE;
    const bool unset = kiln_view_is_unset(view, arg->kind);
    value->shaped = !(output && unset);
    if (!output && unset && !view->mem && arg->flags & KILN_ARG_OPTIONAL) {
        *view = (kiln_tensor){0};
        value->present = false;
        return KILN_OK;
    }
    if (!view->type && !(tensor && output)) view->type = arg->type;
    if (!view->type && !output) view->type = KILN_F32;
    if (!view->storage && !output && tensor) view->storage = KILN_STORAGE_DENSE;
    return KILN_OK;
}

static kiln_status open_scope(kiln_values *owner, const kiln_op_table *table, kiln_scope *out)
{
    *out = (kiln_scope){.table = table, .steps = table->name};
    out->values =
        (kiln_value **)kiln_pool_alloc(&owner->pool, table->arg_count * sizeof(kiln_value *));
    return out->values ? KILN_OK : KILN_ERR_MEMORY;
}

kiln_status kiln_scope_of_args(kiln_values *owner, const kiln_op_table *table, const void *args,
                               kiln_scope *out)
{
    KILN_TRY(open_scope(owner, table, out));
    for (unsigned i = 0; i < table->arg_count; i++) {
        const kiln_arg *arg = &table->args[i];
        kiln_value *value = out->values[i] = declare(owner, arg);
        if (!value) return KILN_ERR_MEMORY;
        if (arg->flags & KILN_ARG_OWNED) continue;
        KILN_TRY(kiln_error_in(load(value, (const char *)args + arg->offset), arg->name));
    }
    int64_t *dims = kiln_pool_alloc(&owner->pool, kiln_dim_count(table) * sizeof *dims);
    out->dims = dims;
    return dims ? kiln_read_dims(table, args, dims) : KILN_ERR_MEMORY;
}

kiln_status kiln_scope_of_node(kiln_values *owner, const kiln_scope *pipeline,
                               const kiln_node *node, kiln_scope *out)
{
    KILN_TRY(open_scope(owner, node->table, out));
    out->steps = node->steps;
    out->figures = pipeline->figures;
    out->dims = pipeline->dims;
    for (unsigned i = 0; i < node->table->arg_count; i++) {
        const kiln_arg *arg = &node->table->args[i];
        const bool bound = node->bindings[i] != KILN_NO_VALUE;
        kiln_value *value = bound ? pipeline->values[node->bindings[i]] : declare(owner, arg);
        if (!value) return KILN_ERR_MEMORY;
        if (!bound && arg->kind > KILN_KIND_INTS) value->present = arg->flags & KILN_ARG_OWNED;
        if (arg->flags & KILN_ARG_SHAPING) value->shaping = true;
        out->values[i] = value;
    }
    return KILN_OK;
}

/* The variant decides the format of what the op owns, and the storage of what is not a tensor. */
static kiln_format settled_format(const kiln_value *value, const kiln_arg *arg)
{
    const bool own = value->arg == arg, owned = own && !value->external;
    const bool storage_is_open = owned || (own && arg->kind != KILN_KIND_TENSOR);
    return (kiln_format){owned ? 0 : (uint8_t)value->view.type,
                         storage_is_open ? 0 : (uint8_t)value->view.storage};
}

bool kiln_formats_match(const kiln_scope *scope, const kiln_variant *variant)
{
    for (unsigned i = 0; variant->formats && i < scope->table->arg_count; i++) {
        const kiln_value *value = scope->values[i];
        if (!value->present || !kiln_kind_has_elements(value->arg->kind)) continue;
        const kiln_format has = settled_format(value, &scope->table->args[i]);
        const kiln_format wants = variant->formats[i];
        const bool as_real = kiln_type_is_normalised(has.type) && kiln_type_is_real(wants.type);
        if (has.type && wants.type && has.type != wants.type && !as_real) return false;
        if (has.storage && wants.storage && has.storage != wants.storage) return false;
    }
    return true;
}

kiln_status kiln_scope_enter(kiln_values *owner, kiln_scope *scope, const kiln_variant *variant)
{
    const unsigned args = scope->table->arg_count, count = args + variant->scratch_count;
    kiln_value **values =
        (kiln_value **)kiln_pool_alloc(&owner->pool, count * sizeof(kiln_value *));
    if (!values) return KILN_ERR_MEMORY;
    memcpy((void *)values, (const void *)scope->values, args * sizeof(kiln_value *));
    scope->values = values;
    scope->variant = variant;
    for (unsigned i = 0; i < count; i++) {
        const kiln_arg *arg = kiln_scope_arg(scope, i);
        if (i >= args) values[i] = declare(owner, arg);
        if (!values[i]) return KILN_ERR_MEMORY;
        if (!variant->formats || !kiln_kind_has_elements(arg->kind)) continue;
        const kiln_format has = settled_format(values[i], arg), wants = variant->formats[i];
        if (!has.type && wants.type) values[i]->view.type = wants.type;
        if (!has.storage && wants.storage) values[i]->view.storage = wants.storage;
    }
    return KILN_OK;
}

kiln_status kiln_value_settle(kiln_value *value)
{
    const bool written = value->arg->flags & KILN_ARG_WRITE;
    KILN_TRY(kiln_view_settle(&value->view, value->lanes, written));
    value->count = kiln_tensor_count(&value->view);
    return KILN_OK;
}
