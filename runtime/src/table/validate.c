#include "validate.h"

#include "base/names.h"
#include "base/number.h"
#include "evaluate.h"
#include "view.h"

static void append_term(const kiln_scope *scope, const kiln_term *term)
{
    int64_t number = 0;
    if (term->kind == KILN_TERM_SHAPE) {
        const kiln_value *value = scope->values[term->code];
        if (value->arg->kind == KILN_KIND_INTS)
            kiln_append_shape((int)value->count, value->items);
        else
            kiln_append_shape(value->view.rank, value->view.shape);
    } else if (kiln_try_evaluate(scope, term->code, 0, &number)) {
        kiln_error_append("undefined");
    } else if (term->kind == KILN_TERM_REAL) {
        kiln_error_append("%g", kiln_code_real(number));
    } else {
        kiln_error_append("%lld", (long long)number);
    }
}

static kiln_status check_requirements(const kiln_scope *scope, bool after_outputs)
{
    for (unsigned i = 0; i < scope->table->requirement_count; i++) {
        const kiln_requirement *requirement = &scope->table->requirements[i];
        if (requirement->after_outputs != after_outputs) continue;
        int64_t holds;
        if (kiln_evaluate(scope, requirement->code, 0, &holds) != KILN_OK)
            (void)kiln_error_prefix(KILN_ERR_ARGUMENT, "the requirement '%s'", requirement->text);
        else if (!holds)
            (void)kiln_fail(KILN_ERR_ARGUMENT, "the requirement '%s' fails", requirement->text);
        else
            continue;
        for (unsigned j = 0; j < requirement->term_count; j++) {
            kiln_error_append("%s %s is ", j ? "," : ":", requirement->terms[j].text);
            append_term(scope, &requirement->terms[j]);
        }
        return KILN_ERR_ARGUMENT;
    }
    return KILN_OK;
}

/* What an output with no rule loses at one end of an axis, which counts from the last. One that can
 * work in place takes each element from the same position of its inputs; any other may depend on
 * all of them. */
static int64_t inherited_margin(const kiln_scope *scope, const kiln_arg *output, int axis, int end)
{
    int64_t widest = 0;
    for (unsigned i = 0; i < scope->table->arg_count; i++) {
        const kiln_tensor *view = &scope->values[i]->view;
        for (int j = 0; j < view->rank && scope->table->args[i].flags & KILN_ARG_READ; j++) {
            if (!view->invalid.before[j] && !view->invalid.after[j]) continue;
            if (!(output->flags & KILN_ARG_IN_PLACE) || view->shape[j] == 1) return INT32_MAX;
            const int32_t margin = (end ? view->invalid.after : view->invalid.before)[j];
            if (j - view->rank == axis && margin > widest) widest = margin;
        }
    }
    return widest;
}

static kiln_status mark_invalid(const kiln_scope *scope, const kiln_arg *arg, kiln_tensor *view)
{
    const bool ruled = arg->invalid_before || arg->invalid_after;
    kiln_margins invalid = {0};
    for (int i = 0; i < view->rank; i++) {
        int64_t left = view->shape[i];
        for (int end = 0; end < 2; end++) {
            const kiln_code code = end ? arg->invalid_after : arg->invalid_before;
            int64_t margin = ruled ? 0 : inherited_margin(scope, arg, i - view->rank, end);
            if (code) KILN_TRY(kiln_evaluate(scope, code, i, &margin));
            margin = margin < 0 ? 0 : margin > left ? left : margin;
            (end ? invalid.after : invalid.before)[i] = (int32_t)margin;
            left -= margin;
        }
    }
    view->invalid = invalid;
    return KILN_OK;
}

static kiln_status apply_shape(const kiln_scope *scope, const kiln_arg *arg, kiln_value *value)
{
    kiln_tensor *view = &value->view;
    int64_t rank, shape[KILN_MAX_RANK] = {0};
    KILN_TRY(kiln_evaluate(scope, arg->rank, 0, &rank));
    if (rank < 0 || rank > (arg->max_rank ? arg->max_rank : KILN_MAX_RANK))
        return kiln_fail(KILN_ERR_ARGUMENT, "cannot have rank %lld", (long long)rank);
    for (int i = 0; i < rank; i++) KILN_TRY(kiln_evaluate(scope, arg->shape, i, &shape[i]));

    if (!value->shaped) {
        view->rank = (int)rank;
        memcpy(view->shape, shape, sizeof shape);
        if (value->arg->kind != KILN_KIND_TENSOR) memset(view->strides, 0, sizeof view->strides);
        value->shaped = true;
        return kiln_value_settle(value);
    }
    if (view->rank == rank && !memcmp(view->shape, shape, (size_t)rank * sizeof *shape))
        return KILN_OK;
    (void)kiln_fail(KILN_ERR_ARGUMENT, "has shape ");
    kiln_append_shape(view->rank, view->shape);
    kiln_error_append(", but must have ");
    kiln_append_shape((int)rank, shape);
    if (value->external && !(arg->flags & KILN_ARG_READ))
        kiln_error_append("; with no shape, the output %s follows the inputs", value->arg->name);
    return KILN_ERR_ARGUMENT;
}

static kiln_status apply_rules(const kiln_scope *scope, unsigned index, bool marking)
{
    const kiln_arg *arg = kiln_scope_arg(scope, index);
    kiln_value *value = scope->values[index];
    int64_t present = value->present;
    if (present && arg->present) KILN_TRY(kiln_evaluate(scope, arg->present, 0, &present));
    if (!present) {
        value->present = false;
        value->view = (kiln_tensor){0};
        value->count = 0;
        return KILN_OK;
    }
    if (arg->rank) KILN_TRY(apply_shape(scope, arg, value));
    const bool written = arg->flags & KILN_ARG_WRITE;
    return marking && written ? mark_invalid(scope, arg, &value->view) : KILN_OK;
}

static kiln_status shape_value(const kiln_scope *scope, unsigned index, bool marking)
{
    return kiln_error_in(apply_rules(scope, index, marking), kiln_scope_arg(scope, index)->name);
}

static kiln_status check_inputs_and_shape_outputs(const kiln_scope *scope, bool marking)
{
    const kiln_op_table *table = scope->table;
    for (unsigned i = 0; i < table->arg_count; i++) {
        const kiln_arg *arg = &table->args[i];
        const int rank = scope->values[i]->view.rank;
        if (arg->kind == KILN_KIND_TENSOR && arg->max_rank && rank > arg->max_rank)
            return kiln_fail(KILN_ERR_ARGUMENT, "%s: has rank %d, but the highest that works is %d",
                             arg->name, rank, arg->max_rank);
    }
    for (unsigned i = 0; kiln_dim_count(table) && i < table->arg_count; i++)
        if ((table->args[i].flags & (KILN_ARG_READ | KILN_ARG_OWNED)) == KILN_ARG_READ)
            KILN_TRY(shape_value(scope, i, false));
    KILN_TRY(check_requirements(scope, false));
    for (unsigned i = 0; i < table->output_count; i++)
        KILN_TRY(shape_value(scope, table->outputs[i], marking));
    return KILN_OK;
}

kiln_status kiln_validate_node(kiln_values *owner, const kiln_scope *pipeline,
                               const kiln_node *node, kiln_scope *out)
{
    KILN_TRY(kiln_scope_of_node(owner, pipeline, node, out));
    kiln_status status = check_inputs_and_shape_outputs(out, !node->replaces);
    if (status == KILN_OK) status = check_requirements(out, true);
    return kiln_error_prefix(status, "step %s", node->steps);
}

kiln_status kiln_validate_variant(kiln_values *owner, const kiln_scope *scope)
{
    const kiln_variant *variant = scope->variant;
    for (unsigned i = 0; i < variant->scratch_count; i++)
        KILN_TRY(shape_value(scope, scope->table->arg_count + i, false));
    for (unsigned i = 0; i < variant->node_count; i++) {
        const kiln_values before = *owner;
        kiln_scope step;
        if (!variant->nodes[i].replaces)
            KILN_TRY(kiln_validate_node(owner, scope, &variant->nodes[i], &step));
        kiln_values_rewind(owner, &before);
    }
    return KILN_OK;
}

kiln_status kiln_refuse_formats(const kiln_scope *scope, uint32_t classes, kiln_status status)
{
    const kiln_op_table *table = scope->table;
    (void)kiln_fail(status, "no variant takes these types and storages together");
    for (unsigned i = 0; i < table->arg_count; i++) {
        const kiln_value *value = scope->values[i];
        if (!value->present || !kiln_kind_has_elements(value->arg->kind)) continue;
        uint32_t types = 0, storages = 0;
        for (uint32_t j = 0; j < table->variant_count; j++) {
            const kiln_variant *variant = &table->variants[j];
            if (!(variant->classes & classes) || !variant->formats) continue;
            types |= KILN_BIT(variant->formats[i].type);
            storages |= KILN_BIT(variant->formats[i].storage);
        }
        kiln_error_append("; %s is %s", table->args[i].name, kiln_type_name(value->view.type));
        if (value->view.storage)
            kiln_error_append(" in %s", kiln_nth_name(kiln_storage_names, value->view.storage));
        if (kiln_type_is_normalised(value->view.type)) kiln_error_append(", which counts as float");
        kiln_error_append(" (generated: ");
        kiln_append_set(kiln_type_names, types);
        kiln_error_append(" in ");
        kiln_append_set(kiln_storage_names, storages);
        kiln_error_append(")");
    }
    return status;
}

kiln_status kiln_validate_args(kiln_values *owner, const kiln_op_table *table, const void *args,
                               kiln_scope *out)
{
    KILN_TRY(kiln_scope_of_args(owner, table, args, out));
    uint32_t first = 0;
    while (first < table->variant_count && !kiln_formats_match(out, &table->variants[first]))
        first++;
    if (first == table->variant_count) return kiln_refuse_formats(out, ~0U, KILN_ERR_ARGUMENT);

    const kiln_values before = *owner;
    kiln_scope scope = *out;
    KILN_TRY(kiln_scope_enter(owner, &scope, &table->variants[first]));
    for (unsigned i = 0; i < table->arg_count; i++) {
        kiln_value *value = scope.values[i];
        if (value->external && value->present && kiln_kind_has_elements(value->arg->kind))
            KILN_TRY(kiln_error_in(kiln_value_settle(value), value->arg->name));
    }
    KILN_TRY(check_inputs_and_shape_outputs(&scope, true));
    if (scope.variant->node_count) KILN_TRY(kiln_validate_variant(owner, &scope));
    KILN_TRY(check_requirements(&scope, true));
    kiln_values_rewind(owner, &before);
    return KILN_OK;
}

kiln_status kiln_validate(const kiln_op_table *table, void *args)
{
    if (!table || !args) return kiln_null_argument();
    KILN_TRY(kiln_table_check(table));
    kiln_values owner = {0};
    kiln_scope scope;
    const kiln_status status = kiln_validate_args(&owner, table, args, &scope);
    for (unsigned i = 0; status == KILN_OK && i < table->arg_count; i++) {
        const kiln_value *value = scope.values[i];
        if (value->external && value->present && value->arg->flags & KILN_ARG_WRITE)
            kiln_view_describe(&value->view, value->arg->kind, (char *)args + value->arg->offset);
    }
    kiln_pool_free(&owner.pool);
    return kiln_error_in(status, table->name);
}
