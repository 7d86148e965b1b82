#include "outline.h"

#include "base/error.h"
#include "base/number.h"
#include "symbolic.h"
#include "table/validate.h"
#include "table/view.h"

static void require_code(kiln_tape *tape, const kiln_scope *scope, kiln_code code)
{
    if (code) kiln_tape_require(tape, kiln_follow(tape, scope, code, 0, NULL));
}

/* The caller may move a view, and give other strides if it has its own. */
static void take_layout(kiln_tape *tape, const kiln_value *value)
{
    kiln_form *form = kiln_form_of(value);
    const kiln_tensor *view = &value->view;
    static const kiln_margins none = {0};
    const bool given = value->external && !kiln_lifetime_of(value)->constant;
    if (given) form->input = kiln_tape_input(tape, KILN_ON_LAYOUTS, view->offset);
    form->strided =
        value->external && view->storage <= KILN_STORAGE_DENSE &&
        (!kiln_view_contiguous(view) || memcmp(&view->padding, &none, sizeof none) != 0);
    for (int i = 0; form->strided && i < view->rank; i++)
        form->strides[i] = given ? kiln_tape_input(tape, KILN_ON_LAYOUTS, view->strides[i])
                                 : kiln_tape_constant(tape, view->strides[i]);
}

/* As kiln_value_settle. An image has just one size, and so has what is read only at prepare. */
static void settle(kiln_tape *tape, const kiln_value *value, const kiln_ref *shape)
{
    kiln_form *form = kiln_form_of(value);
    const kiln_tensor *view = &value->view;
    const bool fixed =
        value->external ? kiln_lifetime_of(value)->constant : kiln_storage_is_image(view->storage);
    kiln_ref stride = KILN_REF_ONE, span = KILN_REF_ONE;
    form->count = KILN_REF_ONE;
    for (int i = view->rank - 1; i >= 0; i--) {
        const kiln_ref size = form->shape[i] =
            fixed ? kiln_tape_constant(tape, kiln_tape_pin(tape, shape[i])) : shape[i];
        kiln_tape_require(tape, kiln_tape_apply(tape, KILN_OP_LESS_EQUAL, KILN_REF_ZERO, size));
        form->strides[i] = stride;
        stride = kiln_tape_apply(tape, KILN_OP_MULTIPLY, stride,
                                 kiln_tape_apply(tape, KILN_OP_MAX, size, KILN_REF_ONE));
        form->count = kiln_tape_apply(tape, KILN_OP_MULTIPLY, form->count, size);
        const int lanes = i == view->rank - 1 && view->storage > KILN_STORAGE_DENSE ? 4 : 1;
        const kiln_ref units = kiln_tape_with(tape, KILN_OP_CEIL_DIVIDE, size, lanes);
        span = kiln_tape_apply(tape, KILN_OP_MULTIPLY, span,
                               kiln_tape_with(tape, KILN_OP_MULTIPLY, units, lanes));
    }
    kiln_tape_require_at_most(tape, kiln_tape_apply(tape, KILN_OP_MAX, span, stride),
                              INT32_MAX / value->lanes);
    if (kiln_tape_varies(tape, span))
        form->bytes = kiln_tape_with(tape, KILN_OP_MULTIPLY, span,
                                     (int64_t)value->lanes * kiln_type_size(view->type));
    take_layout(tape, value);
    form->traced = true;
}

/* The first rule gives a value its form, and any other is a condition. With none, it is fixed. */
static void shape_value(kiln_tape *tape, const kiln_scope *scope, unsigned index)
{
    const kiln_arg *arg = kiln_scope_arg(scope, index);
    const kiln_value *value = scope->values[index];
    const kiln_form *form = kiln_form_of(value);
    if (arg->present) (void)kiln_tape_pin(tape, kiln_follow(tape, scope, arg->present, 0, NULL));
    if (!value->present || !kiln_kind_has_elements(arg->kind) || (form->traced && !arg->rank))
        return;
    if (arg->rank) (void)kiln_tape_pin(tape, kiln_follow(tape, scope, arg->rank, 0, NULL));
    kiln_ref shape[KILN_MAX_RANK];
    for (int i = 0; i < value->view.rank; i++) {
        shape[i] = arg->rank ? kiln_follow(tape, scope, arg->shape, i, NULL)
                             : kiln_tape_constant(tape, value->view.shape[i]);
        if (form->traced)
            kiln_tape_require(tape, kiln_tape_apply(tape, KILN_OP_EQUAL, shape[i], form->shape[i]));
    }
    if (!form->traced) settle(tape, value, shape);
}

static void shape_scratch(kiln_tape *tape, const kiln_scope *scope)
{
    for (unsigned i = 0; i < scope->variant->scratch_count; i++)
        if (scope->variant->scratch[i].rank) shape_value(tape, scope, scope->table->arg_count + i);
}

static void check_requirements(kiln_tape *tape, const kiln_scope *scope)
{
    for (unsigned i = 0; i < scope->table->requirement_count; i++)
        require_code(tape, scope, scope->table->requirements[i].code);
}

/* What has no rule keeps the caller's shape. */
static void validate(kiln_tape *tape, const kiln_scope *scope)
{
    const kiln_op_table *table = scope->table;
    for (unsigned i = 0; i < table->arg_count; i++)
        if (!table->args[i].rank) shape_value(tape, scope, i);
    for (unsigned i = 0; i < table->output_count; i++) shape_value(tape, scope, table->outputs[i]);
    check_requirements(tape, scope);
}

void kiln_outline_step(kiln_tape *tape, const kiln_scope *scope)
{
    const kiln_variant *variant = scope->variant;
    validate(tape, scope);
    require_code(tape, scope, variant->when);
    shape_scratch(tape, scope);
    for (unsigned i = 0; i < variant->padding_count; i++) {
        const kiln_padding_rule *rule = &variant->paddings[i];
        const kiln_tensor *view = &scope->values[rule->value]->view;
        const int axis = rule->axis < 0 ? view->rank + rule->axis : rule->axis;
        const bool has_axis = axis >= 0 && axis < view->rank;
        if (!scope->values[rule->value]->present || view->storage > KILN_STORAGE_DENSE) continue;
        for (int end = 0; end < 2; end++) {
            const kiln_code code = end ? rule->after : rule->before;
            if (!code) continue;
            kiln_tape_require_at_most(
                tape, kiln_follow(tape, scope, code, 0, NULL),
                has_axis ? (end ? view->padding.after : view->padding.before)[axis] : 0);
        }
    }
}

static void place_parts(kiln_tape *tape, const kiln_scope *scope)
{
    const kiln_op_table *table = scope->table;
    require_code(tape, scope, table->parts_when);
    for (const kiln_part *part = table->parts; part < table->parts + table->part_count; part++) {
        const kiln_value *value = scope->values[part->value];
        kiln_form *form = kiln_form_of(value);
        if (!value->present) continue;
        const kiln_ref start =
            kiln_tape_apply(tape, KILN_OP_ADD, kiln_form_of(scope->values[part->whole])->start,
                            kiln_follow(tape, scope, part->offset, 0, NULL));
        form->start =
            kiln_tape_varies(tape, start) ? kiln_tape_both(tape, form->count, start) : start;
        for (int i = 0, last = value->view.rank - 1; i <= last; i++) {
            if (!part->strides[i]) continue;
            form->strides[last - i] = kiln_follow(tape, scope, part->strides[i], 0, NULL);
            form->strided = true;
        }
    }
}

static void alias_view(kiln_tape *tape, const kiln_scope *scope)
{
    const kiln_value *input = scope->values[0];
    const kiln_ref alignment = kiln_follow_property(tape, KILN_OP_ALIGNMENT, input);
    kiln_tape_require(tape, kiln_follow_property(tape, KILN_OP_CONTIGUOUS, input));
    kiln_tape_require(tape, kiln_tape_with(tape, KILN_OP_EQUAL, alignment, KILN_MAX_ALIGNMENT));
    kiln_form_of(scope->values[scope->table->outputs[0]])->start = kiln_form_of(input)->start;
}

/* In the order that choose.c takes. */
typedef enum pass { VALIDATING, PLACING_EARLY, PLACING, PASS_COUNT } pass;

static kiln_status outline_node(kiln_plan *plan, pass now, unsigned index)
{
    kiln_size_range *range = plan->range;
    kiln_tape *tape = &range->tape;
    kiln_step *step = &range->steps[index];
    const kiln_node *node = &plan->scope.variant->nodes[index];
    if (now == VALIDATING      ? node->replaces
        : now == PLACING_EARLY ? !(step->roles & KILN_STEP_PLACES_EARLY)
                               : !step->roles)
        return KILN_OK;
    const kiln_values before = plan->values;
    kiln_scope scope;
    KILN_TRY(kiln_validate_node(&plan->values, &plan->scope, node, &scope));
    if (now != PLACING_EARLY) validate(tape, &scope);
    if (now == PLACING_EARLY || (now == PLACING && step->roles & KILN_STEP_PLACES))
        place_parts(tape, &scope);
    if (now == PLACING && step->roles & KILN_STEP_ALIASES) alias_view(tape, &scope);
    kiln_values_rewind(&plan->values, &before);
    kiln_ref *guard = now == VALIDATING ? &range->valid : &step->guard;
    *guard = kiln_tape_both(tape, *guard, kiln_tape_take(tape));
    return KILN_OK;
}

static void take_arguments(kiln_tape *tape, const kiln_scope *scope)
{
    const kiln_op_table *table = scope->table;
    for (unsigned i = 0; i < table->dim_count; i++)
        if (table->args[table->dims[i].value].kind == KILN_KIND_SCALAR)
            kiln_form_of(scope->values[table->dims[i].value])->input = KILN_REF_DIMS + i;
    for (unsigned i = 0; i < table->arg_count; i++) {
        const kiln_value *value = scope->values[i];
        kiln_form *form = kiln_form_of(value);
        if (value->arg->kind != KILN_KIND_SCALAR || !value->external || form->input) continue;
        form->input = kiln_tape_input(tape, KILN_ON_SCALARS, value->items[0]);
        for (unsigned j = 1; j < value->lanes; j++)
            (void)kiln_tape_input(tape, KILN_ON_SCALARS, value->items[j]);
    }
    for (unsigned i = 0; i < table->arg_count && !tape->exhausted; i++)
        if (table->args[i].flags & KILN_ARG_READ) shape_value(tape, scope, i);
}

kiln_status kiln_outline_pipeline(kiln_plan *plan)
{
    kiln_size_range *range = plan->range;
    kiln_tape *tape = &range->tape;
    const kiln_scope *scope = &plan->scope;
    const unsigned count = range->step_count = scope->variant->node_count;
    KILN_TRY(kiln_tape_open(tape, scope->dims, scope->table->dim_count));
    take_arguments(tape, scope);
    if (tape->exhausted) return kiln_out_of_memory();
    for (unsigned i = 0; i < scope->table->output_count; i++)
        if (scope->table->args[scope->table->outputs[i]].rank)
            shape_value(tape, scope, scope->table->outputs[i]);
    shape_scratch(tape, scope);
    range->valid = kiln_tape_take(tape);
    for (unsigned i = 0; i < count; i++) range->steps[i].guard = KILN_REF_ONE;
    for (pass now = VALIDATING; now < PASS_COUNT; now++)
        for (unsigned i = 0; i < count; i++)
            KILN_TRY(outline_node(plan, now, now == PLACING_EARLY ? count - 1 - i : i));
    check_requirements(tape, scope);
    range->valid = kiln_tape_both(tape, range->valid, kiln_tape_take(tape));
    return tape->exhausted ? kiln_out_of_memory() : KILN_OK;
}

void kiln_refresh_values(const kiln_plan *plan)
{
    if (!plan->range || !plan->range->stale) return;
    const kiln_tape *tape = &plan->range->tape;
    plan->range->stale = false;
    for (unsigned i = 0; i < plan->scope.table->dim_count; i++)
        plan->scope.dims[i] = kiln_tape_value(tape, KILN_REF_DIMS + i);
    for (kiln_value *value = plan->values.list; value; value = value->next) {
        const kiln_form *form = kiln_form_of(value);
        if (value->arg->kind == KILN_KIND_SCALAR && form->input)
            value->items[0] = kiln_tape_value(tape, form->input);
        if (!form->traced) continue;
        for (int i = 0; i < value->view.rank; i++) {
            value->view.shape[i] = kiln_tape_value(tape, form->shape[i]);
            value->view.strides[i] = kiln_tape_value(tape, form->strides[i]);
        }
        value->count = kiln_tape_value(tape, form->count);
        value->start = kiln_tape_value(tape, form->start);
    }
}
