/* Gives each value its type and storage, and inserts a conversion where a step wants another. */
#include "pipeline/plan.h"

typedef struct placer {
    plan *p;
    gen *g;
    bool *delivered;  /* For each output. */
    const char *step; /* That is being placed, */
    origin at;        /* and its place, or that of the output. */
} placer;

/* Adds a form of the graph's value of that number. */
static int add_value(const placer *in, int number, const arg *declared, uint8_t type,
                     kiln_storage storage)
{
    plan *p = in->p;
    const char *name = p->source->values.items[number].name;
    plan_value value = {.declared = *declared,
                        .shape = {.rank = UNKNOWN},
                        .source = {number, name, in->step, in->at},
                        .argument = NONE,
                        .converted_from = NONE};
    value.declared.name = name;
    value.declared.types[0] = type;
    value.declared.type_count = declared->type_count > 0;
    value.declared.storage = storage;
    PUSH(&p->pool, p->values, value);
    return (int)p->values.count - 1;
}

static kiln_storage choose_storage(const placer *in, uint32_t allowed, uint8_t type)
{
    const kiln_type stored = type_stored(type, in->p->precision);
    if (allowed & KILN_BIT(in->p->storage) &&
        in->g->storage_types[in->p->storage] & KILN_BIT(stored))
        return in->p->storage;
    int storage = KILN_STORAGE_DENSE;
    while (!(allowed & KILN_BIT(storage))) storage++;
    return (kiln_storage)storage;
}

static bool has_form(const plan *p, const plan_value *value, uint8_t type, uint32_t storages)
{
    return type_stored(value->declared.types[0], p->precision) == type_stored(type, p->precision) &&
           storages & KILN_BIT(value->declared.storage);
}

static plan_step new_step(plan *p, const spec *op, const char *name, origin at)
{
    const size_t count = op->args.count;
    plan_step step = {.op = op,
                      .name = name,
                      .at = at,
                      .values = NEW(&p->pool, int, count),
                      .types = NEW(&p->pool, uint8_t, count),
                      .literals = NEW(&p->pool, const void *, count),
                      .formulas = NEW(&p->pool, const computed *, count)};
    for (size_t i = 0; i < count; i++) {
        step.values[i] = NONE;
        step.types[i] = op->args.items[i].types[0];
        if (!op->args.items[i].object) step.literals[i] = op->args.items[i].data;
    }
    return step;
}

/* Adds a step whose values are bound, and works out what is known of its results. */
static bool add_step(plan *p, plan_step step)
{
    bool reads = false, varies = false;
    for (size_t i = 0; i < step.op->args.count; i++) {
        varies |= step.formulas[i] != NULL;
        if (step.values[i] == NONE) continue;
        plan_value *value = &p->values.items[step.values[i]];
        const arg *a = &step.op->args.items[i];
        if (a->object && arg_is_made(a)) {
            varies |= value->argument != NONE || value->is_part || plan_is_modified(p, value);
        } else {
            value->user_count++;
            reads = true;
            varies |= !value->constant;
        }
    }
    step.constant = reads && !varies;
    PUSH(&p->pool, p->steps, step);
    group alone = {0};
    PUSH(&p->pool, alone.steps, (int)p->steps.count - 1);
    instance *shapes = p->steps.items[p->steps.count - 1].shapes =
        node_instance(p, &alone, false, NULL);
    for (size_t i = 0; shapes && i < step.op->args.count; i++) {
        const arg *a = &step.op->args.items[i];
        if (!a->object || !arg_is_made(a) || a->flags & KILN_ARG_OWNED) continue;
        const scope known = {.pool = &p->pool, .values = &shapes->args, .facts = shapes->facts};
        const expr *present = expr_leaf(&known, KILN_OP_PRESENT, (int)i);
        if (step.values[i] == NONE ? expr_is(present, 1) : expr_is(present, 0))
            return fault(&p->source->g->all, step.at, "with these arguments %s %s the output '%s'",
                         step.op->name,
                         present->value ? "has, so this step must name," : "does not have",
                         a->name);
        if (step.values[i] == NONE) continue;
        if (!shapes->described[i].rank)
            return fault(&p->source->g->all, step.at,
                         "%s gives its output '%s' no shape, so it cannot be a step; add 'like' or "
                         "'shape' to it",
                         step.op->name, a->name);
        p->values.items[step.values[i]].shape = known_shape_of(&p->pool, shapes, (int)i);
        p->values.items[step.values[i]].constant = step.constant;
    }
    return shapes != NULL;
}

bool plan_add_conversion(plan *p, int from, int to, origin at)
{
    gen *g = p->source->g;
    const arg *source = &p->values.items[from].declared, *result = &p->values.items[to].declared;
    if (source->kind != KILN_KIND_TENSOR)
        return fault(&g->all, at,
                     "'%s' would need a copy or a conversion here, which only tensors can have",
                     source->name);
    const spec *cast = spec_load(&g->specs, node_scalar(&g->pool, "std/cast", 0));
    if (!cast) return false;
    const bool same =
        type_stored(source->types[0], p->precision) == type_stored(result->types[0], p->precision);
    const char *form = !same ? names_types.names[type_stored(result->types[0], p->precision)]
                       : source->storage != result->storage ? names_storages.names[result->storage]
                                                            : result->name;
    plan_step step = new_step(p, cast, arena_format(&g->pool, "%s to %s", source->name, form), at);
    step.values[0] = from;
    step.types[0] = source->types[0];
    step.values[cast->output] = to;
    step.types[cast->output] = result->types[0];
    return add_step(p, step);
}

static int add_data(const placer *in, int number, const arg *wanted, uint8_t type,
                    uint32_t storages)
{
    plan *p = in->p;
    const int made = add_value(in, number, &p->source->values.items[number].declared, type,
                               choose_storage(in, storages, type));
    plan_value *value = &p->values.items[made];
    arg *a = &value->declared;
    if (wanted->kind == KILN_KIND_BUFFER) {
        int64_t count = 1;
        for (int i = 0; i < a->data_rank; i++) count *= a->data_shape[i];
        a->kind = KILN_KIND_BUFFER;
        a->lanes = wanted->lanes;
        a->data_rank = a->max_rank = 1;
        a->data_shape[0] = count / a->lanes;
    }
    value->constant = true;
    value->shape = known_shape_of_data(&p->pool, a);
    return made;
}

/* Data takes any float type and any storage at prepare, with no step. */
static int place_data(placer *in, int number, const arg *wanted, uint8_t type, uint32_t storages)
{
    plan *p = in->p;
    graph_value *data = &p->source->values.items[number];
    if (type_stored(type, p->precision) == KILN_F16)
        data->fits_halves = data->fits_halves || weights_check_halves(in->g, &p->source->weights,
                                                                      &data->declared, in->at);
    const int mark = NONE - 1 - number;
    for (size_t i = 0; i < p->values.count; i++) {
        const plan_value *value = &p->values.items[i];
        if (value->converted_from == mark && has_form(p, value, type, storages) &&
            value->declared.kind == wanted->kind && value->declared.lanes == wanted->lanes)
            return (int)i;
    }
    const int made = add_data(in, number, wanted, type, storages);
    p->values.items[made].converted_from = mark;
    return made;
}

/* The value in a form that the argument takes. NONE after a fault. */
static int place_input(placer *in, const graph_use *use, const arg *wanted, uint8_t type,
                       uint32_t storages)
{
    plan *p = in->p;
    const int from = p->placed[use->value];
    if (from == NONE) return place_data(in, use->value, wanted, type, storages);
    const bool suits = !arg_has_elements(&p->values.items[from].declared) ||
                       has_form(p, &p->values.items[from], type, storages);
    /* An update leaves the value's other forms out of date. */
    for (size_t i = 0; wanted->flags & KILN_ARG_WRITE && i < p->values.count; i++)
        if (p->values.items[i].converted_from == from) p->values.items[i].converted_from = NONE;
    if (suits) return from;
    const arg source = p->values.items[from].declared;
    if (wanted->flags & KILN_ARG_WRITE) {
        const bool has_type = has_form(p, &p->values.items[from], type, ~0U);
        fault(&in->g->all, use->at,
              "'%s' is updated in place, so nothing can convert it for this op: %s %s", source.name,
              has_type ? "it cannot be in the storage" : "its type must be",
              has_type ? names_storages.names[source.storage] : plan_type_name(type));
        return NONE;
    }
    for (size_t i = 0; i < p->values.count; i++)
        if (p->values.items[i].converted_from == from &&
            has_form(p, &p->values.items[i], type, storages))
            return (int)i;
    const int to = add_value(in, use->value, &source, type, choose_storage(in, storages, type));
    p->values.items[to].converted_from = from;
    return plan_add_conversion(in->p, from, to, use->at) ? to : NONE;
}

static uint8_t output_type(const plan *p, const graph_output *out, const plan_value *value)
{
    if (out->type != NONE) return (uint8_t)out->type;
    const bool rounded =
        p->half_outputs && value->widened && value->declared.kind == KILN_KIND_TENSOR;
    return rounded ? TYPE_FLT : value->declared.types[0];
}

/* A result goes straight into an output that has its form; else it is scratch. */
static int place_result(placer *in, int number, const arg *a, uint8_t type, bool widened,
                        uint32_t storages)
{
    plan *p = in->p;
    const graph_value *result = &p->source->values.items[number];
    const int made = p->placed[number] =
        add_value(in, number, a, type, choose_storage(in, result->storages, type));
    plan_value *value = &p->values.items[made];
    value->widened = widened;
    for (size_t i = 0; i < p->source->outputs.count; i++) {
        const graph_output *out = &p->source->outputs.items[i];
        if (out->value != number || !(storages & KILN_BIT(out->storage)) ||
            !has_form(p, value, output_type(p, out, value), ~0U))
            continue;
        value->declared.storage = out->storage;
        value->argument = (int)(p->source->inputs.count + i);
        in->delivered[i] = true;
        break;
    }
    return made;
}

/* The type in which the step's kernels have that argument. */
static uint8_t own_type(const plan_step *step, size_t index)
{
    return step->in_f32 && step->types[index] == TYPE_FLT ? KILN_F32 : step->types[index];
}

/* What a result is to be, where `of` overrules the step's precision. */
static uint8_t result_type(const plan_step *step, size_t index, const graph_use *use)
{
    const bool overruled = step->types[index] == TYPE_FLT &&
                           step->op->args.items[index].kind == KILN_KIND_TENSOR &&
                           (use->type == TYPE_FLT || use->type == KILN_F32);
    return overruled ? (uint8_t)use->type : own_type(step, index);
}

/* Elementwise code has floats, whether memory holds those or halves, so it needs no conversion. */
static bool takes_any_float(plan *p, const plan_step *step, size_t index)
{
    const spec *op = step->op;
    const arg *a = &op->args.items[index];
    return op->elementwise && (a->broadcast || (int)index == op->output) &&
           (step->types[index] == TYPE_FLT || step->types[index] == KILN_F32) &&
           !graph_uses_selectors(&p->pool, op, a);
}

static int place_argument(placer *in, const plan_step *step, size_t index, const graph_use *use)
{
    plan *p = in->p;
    const arg *a = &step->op->args.items[index];
    const uint32_t storages = graph_storages(step->op, a);
    const bool flexible = takes_any_float(p, step, index);
    uint8_t type = own_type(step, index);
    if (a->object && arg_is_made(a)) {
        const uint8_t wanted = result_type(step, index, use);
        if (flexible || type_stored(wanted, p->precision) == type_stored(type, p->precision))
            return place_result(in, use->value, a, wanted, wanted != step->types[index], storages);
        return add_value(in, use->value, a, type, choose_storage(in, storages, type));
    }
    const arg *given = plan_declaration(p, use->value);
    if (flexible && !(given->flags & KILN_ARG_WEIGHT) &&
        (p->placed[use->value] != NONE || given->types[0] == KILN_F32))
        type = given->types[0];
    return place_input(in, use, a, type, storages);
}

/* Converts each result that the step could not give in the type that its `of` asks for. */
static bool convert_results(placer *in, const graph_step *written, const plan_step *step)
{
    for (size_t i = 0; i < step->op->args.count; i++) {
        const graph_use *use = &written->uses[i];
        const arg *a = &step->op->args.items[i];
        if (use->value == NONE || !a->object || !arg_is_made(a) ||
            in->p->placed[use->value] != NONE)
            continue;
        const uint8_t type = result_type(step, i, use);
        const int to = place_result(in, use->value, a, type, type != TYPE_FLT, ~0U);
        if (!plan_add_conversion(in->p, step->values[i], to, use->at)) return false;
    }
    return true;
}

/* Numbers and lists, written out or as formulas. */
static bool bind_numbers(plan *p, const graph_step *written, plan_step *step)
{
    for (size_t i = 0; i < written->op->args.count; i++) {
        const graph_use *use = &written->uses[i];
        const arg *a = &written->op->args.items[i];
        const arg wanted = {.kind = a->object ? KILN_KIND_SCALAR : a->kind,
                            .types = {step->types[i]},
                            .lanes = a->lanes};
        if (use->value != NONE) step->literals[i] = NULL;
        if ((use->number || use->formula) && !formula_bind(p, use, &wanted, step, i)) return false;
    }
    return true;
}

/* The step is no part of the plan. It gives what it learns of shapes to the values, and leaves a
 * check if it has requirements that may fail. */
static bool place_entry(placer *in, const graph_step *written, plan_step *step)
{
    plan *p = in->p;
    const size_t count = step->op->args.count, value_count = p->values.count;
    for (size_t i = 0; i < count; i++) {
        const int given = written->uses[i].value;
        if (given == NONE) continue;
        step->values[i] = p->placed[given] != NONE
                              ? p->placed[given]
                              : add_data(in, given, &step->op->args.items[i], step->types[i], ~1U);
        step->types[i] = p->values.items[step->values[i]].declared.types[0];
    }
    int *bound = NEW(&p->pool, int, UINT8_MAX + 1), number = (int)p->steps.count;
    PUSH(&p->pool, p->steps, *step);
    instance *checks = node_instance(p, &(group){.steps = {&number, 1, 1}}, false, bound);
    p->steps.count--;
    p->values.count = value_count;
    for (size_t i = 0; checks && i < count; i++) {
        if (bound[i] >= (int)value_count) bound[i] = NONE;
        if (bound[i] != NONE && arg_has_elements(&step->op->args.items[i]))
            p->values.items[bound[i]].shape = known_shape_of(&p->pool, checks, (int)i);
    }
    if (checks && checks->table.requirement_count)
        PUSH(&p->pool, p->checks, (plan_check){step->name, checks, bound});
    return checks != NULL;
}

/* If the cast has nothing to do, its result is its input. */
static bool skip_retype(plan *p, const graph_step *written)
{
    const int from = p->placed[written->uses[0].value];
    const graph_use *result = &written->uses[written->op->output];
    if (!has_form(p, &p->values.items[from], (uint8_t)result->type, ~0U)) return false;
    p->placed[result->value] = from;
    return true;
}

static bool place_step(placer *in, const graph_step *written)
{
    const spec *op = written->op;
    in->step = written->name;
    in->at = written->at;
    if (written->role == STEP_RETYPE && skip_retype(in->p, written)) return true;
    plan_step step = new_step(in->p, op, written->name, written->at);
    if (!plan_choose_types(in->p, written, &step) || !bind_numbers(in->p, written, &step))
        return false;
    if (written->role == STEP_ENTRY) return place_entry(in, written, &step);
    for (size_t i = 0; i < op->args.count; i++) {
        const graph_use *use = &written->uses[i];
        if (use->value != NONE && (step.values[i] = place_argument(in, &step, i, use)) == NONE)
            return false;
    }
    return add_step(in->p, step) && convert_results(in, written, &step);
}

/* An output that no step could write directly gets a copy. */
static bool deliver(placer *in, size_t index)
{
    plan *p = in->p;
    const graph_output *out = &p->source->outputs.items[index];
    const arg *declared = &p->source->values.items[out->value].declared;
    in->step = NULL;
    in->at = out->at;
    int from = p->placed[out->value];
    if (from == NONE)
        from =
            place_data(in, out->value, declared, declared->types[0], KILN_BIT(KILN_STORAGE_DENSE));
    uint8_t type = output_type(p, out, &p->values.items[from]);
    if (out->type == NONE && type == KILN_F32 && declared->flags & KILN_ARG_WEIGHT) type = TYPE_FLT;
    const int to = add_value(in, out->value, declared, type, out->storage);
    p->values.items[to].declared.name = out->name;
    p->values.items[to].widened = p->values.items[from].widened && type == KILN_F32;
    p->values.items[to].argument = (int)(p->source->inputs.count + index);
    return plan_add_conversion(in->p, from, to, out->at);
}

static void mark_settled(plan *p)
{
    bool *updated = NEW(&p->pool, bool, p->values.count);
    for (size_t i = p->steps.count; i--;) {
        plan_step *step = &p->steps.items[i];
        step->settled = true;
        for (size_t j = 0; j < step->op->args.count; j++) {
            if (step->values[j] == NONE) continue;
            updated[step->values[j]] |= plan_step_updates(step, j);
            step->settled &= !updated[step->values[j]];
        }
    }
}

bool plan_lay_out(plan *p)
{
    const graph *source = p->source;
    placer in = {p, source->g, .delivered = NEW(&p->pool, bool, source->outputs.count)};
    p->placed = NEW(&p->pool, int, source->values.count);
    p->numbers = NEW(&p->pool, const computed *, source->values.count);
    for (size_t i = 0; i < source->values.count; i++) {
        const graph_value *given = &source->values.items[i];
        p->placed[i] = NONE;
        if (given->input == NONE && !given->is_state) continue;
        p->placed[i] = add_value(&in, (int)i, &given->declared, given->declared.types[0],
                                 given->declared.storage);
        plan_value *value = &p->values.items[p->placed[i]];
        value->argument = given->input;
        value->constant = (given->declared.flags & KILN_ARG_CONST) != 0;
        value->is_state = given->is_state;
        if (given->is_state)
            value->shape = known_shape_of_data(&p->pool, &given->declared);
        else if (arg_has_elements(&given->declared))
            value->shape = known_shape_of(&p->pool, p->whole, given->input);
    }
    for (size_t i = 0; i < source->steps.count; i++)
        if (!place_step(&in, &source->steps.items[i])) return false;
    for (size_t i = 0; i < source->outputs.count; i++)
        if (!in.delivered[i] && !deliver(&in, i)) return false;
    mark_settled(p);
    return true;
}
