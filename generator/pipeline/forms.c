/* Chooses each value's type and storage, and inserts a conversion where a step wants another. */
#include "pipeline/plan.h"

typedef struct placer {
    plan *p;
    gen *g;
    int *placed;     /* For each of the graph's values, the plan's; NONE for data. */
    bool *delivered; /* For each output. */
} placer;

static int add_value(plan *p, const arg *declared, const char *name, uint8_t type,
                     kiln_storage storage)
{
    plan_value value = {.declared = *declared,
                        .shape = {UNKNOWN, {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}},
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
    plan_step step = {op,
                      name,
                      at,
                      NEW(&p->pool, int, count),
                      NEW(&p->pool, uint8_t, count),
                      NEW(&p->pool, const void *, count),
                      false,
                      NULL};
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
        if (step.values[i] == NONE) continue;
        plan_value *value = &p->values.items[step.values[i]];
        const arg *a = &step.op->args.items[i];
        if (a->object && arg_is_made(a)) {
            varies |= value->argument != NONE || p->source->has_in_place;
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
        p->values.items[step.values[i]].shape = known_shape_of(shapes, (int)i);
        p->values.items[step.values[i]].constant = step.constant;
    }
    return shapes != NULL;
}

static bool add_conversion(placer *in, int from, int to, origin at)
{
    plan *p = in->p;
    const arg *source = &p->values.items[from].declared, *result = &p->values.items[to].declared;
    if (source->kind != KILN_KIND_TENSOR)
        return fault(&in->g->all, at,
                     "'%s' would need a copy or a conversion here, which only tensors can have",
                     source->name);
    const spec *cast = registry_load(&in->g->specs, node_scalar(&in->g->pool, "std/cast", 0));
    if (!cast) return false;
    const bool same =
        type_stored(source->types[0], p->precision) == type_stored(result->types[0], p->precision);
    const char *form = !same ? names_types.names[type_stored(result->types[0], p->precision)]
                       : source->storage != result->storage ? names_storages.names[result->storage]
                                                            : result->name;
    plan_step step =
        new_step(p, cast, arena_format(&in->g->pool, "%s to %s", source->name, form), at);
    step.values[0] = from;
    step.types[0] = source->types[0];
    step.values[cast->output] = to;
    step.types[cast->output] = result->types[0];
    return add_step(p, step);
}

/* Data takes any float type and any storage at prepare, with no step. */
static int place_data(placer *in, int number, const arg *wanted, uint8_t type, uint32_t storages)
{
    plan *p = in->p;
    const graph_value *data = &in->p->source->values.items[number];
    const int mark = NONE - 1 - number;
    for (size_t i = 0; i < p->values.count; i++) {
        const plan_value *value = &p->values.items[i];
        if (value->converted_from == mark && has_form(p, value, type, storages) &&
            value->declared.kind == wanted->kind && value->declared.lanes == wanted->lanes)
            return (int)i;
    }
    const int made =
        add_value(p, &data->declared, data->name, type, choose_storage(in, storages, type));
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
    value->converted_from = mark;
    value->constant = true;
    value->shape.rank = a->data_rank;
    for (int i = 0; i < KILN_MAX_RANK; i++)
        value->shape.sizes[i] = i < a->data_rank ? a->data_shape[a->data_rank - 1 - i] : 1;
    return made;
}

/* The value in a form that the argument takes. NONE after a fault. */
static int place_input(placer *in, const graph_use *use, const arg *wanted, uint8_t type,
                       uint32_t storages)
{
    plan *p = in->p;
    const int from = in->placed[use->value];
    if (from == NONE) return place_data(in, use->value, wanted, type, storages);
    if (!arg_has_elements(&p->values.items[from].declared) ||
        has_form(p, &p->values.items[from], type, storages))
        return from;
    const arg source = p->values.items[from].declared;
    if (wanted->flags & KILN_ARG_WRITE) {
        fault(&in->g->all, use->at,
              "'%s' is updated in place, so it must already have this op's type and storage",
              source.name);
        return NONE;
    }
    for (size_t i = 0; i < p->values.count && !p->source->has_in_place; i++)
        if (p->values.items[i].converted_from == from &&
            has_form(p, &p->values.items[i], type, storages))
            return (int)i;
    const int to = add_value(p, &source, source.name, type, choose_storage(in, storages, type));
    p->values.items[to].converted_from = from;
    return add_conversion(in, from, to, use->at) ? to : NONE;
}

static const char *type_name(int type)
{
    return type == TYPE_FLT ? "FLT" : names_types.names[type];
}

/* The argument's type that a value of type `given` can take, or NONE. */
static int accepted_type(const arg *a, int given, bool flexible)
{
    if (!flexible && memchr(a->types, given, a->type_count)) return given;
    if (type_is_real(given) && memchr(a->types, TYPE_FLT, a->type_count)) return TYPE_FLT;
    for (size_t i = 0; i < a->type_count; i++)
        if (a->types[i] == given) return given;
    for (size_t i = 0; i < a->type_count; i++)
        if (type_is_real(given) && type_is_real(a->types[i])) return a->types[i];
    return NONE;
}

/* The type that a step's use brings, or NONE. Data only counts in the second round. */
static int given_type(const placer *in, const graph_use *use, const arg *a, bool *flexible)
{
    *flexible = false;
    if (arg_is_made(a)) return use->type;
    if (use->value == NONE) return NONE;
    const int placed = in->placed[use->value];
    const arg *given = placed == NONE ? &in->p->source->values.items[use->value].declared
                                      : &in->p->values.items[placed].declared;
    *flexible = placed == NONE;
    return arg_has_elements(given) ? given->types[0] : NONE;
}

/* Arguments that share a type take it from the first value that has one of its own. */
static bool choose_types(const placer *in, const graph_step *step, uint8_t *types)
{
    const arg_list *args = &step->op->args;
    bool *chosen = NEW(&in->p->pool, bool, args->count);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < args->count; i++) {
            const arg *a = &args->items[i];
            const size_t root = a->same_type_as < 0 ? i : (size_t)a->same_type_as;
            bool flexible = false;
            const int given =
                arg_has_elements(a) ? given_type(in, &step->uses[i], a, &flexible) : NONE;
            if (given == NONE || flexible != round) continue;
            const int type = chosen[root] ? types[root] : accepted_type(a, given, flexible);
            if (type == given || (type != NONE && type_is_real(type) && type_is_real(given))) {
                types[root] = (uint8_t)type;
                chosen[root] = true;
                continue;
            }
            text listed = {.pool = &in->p->pool};
            for (size_t j = 0; j < (chosen[root] ? 1 : a->type_count); j++)
                text_join(&listed, ", ", type_name(chosen[root] ? type : a->types[j]));
            return fault(&in->g->all, step->uses[i].at,
                         "this is of type %s, but '%s' of %s takes %s%s; std/cast converts",
                         type_name(given), a->name, step->op->name, listed.bytes,
                         chosen[root] ? " here" : "");
        }
    }
    for (size_t i = 0; i < args->count; i++)
        if (args->items[i].same_type_as >= 0) types[i] = types[args->items[i].same_type_as];
    return true;
}

/* A result goes straight into an output that has its form; else it is scratch. */
static int place_result(placer *in, int number, const arg *a, uint8_t type, uint32_t storages)
{
    plan *p = in->p;
    const graph_value *result = &p->source->values.items[number];
    const int made = in->placed[number] =
        add_value(p, a, result->name, type, choose_storage(in, result->storages, type));
    for (size_t i = 0; i < p->source->outputs.count; i++) {
        const graph_output *out = &p->source->outputs.items[i];
        if (out->value != number || !(storages & KILN_BIT(out->storage))) continue;
        if (out->type != NONE &&
            type_stored(out->type, p->precision) != type_stored(type, p->precision))
            continue;
        p->values.items[made].declared.storage = out->storage;
        p->values.items[made].argument = (int)(p->source->inputs.count + i);
        in->delivered[i] = true;
        break;
    }
    return made;
}

static bool place_step(placer *in, const graph_step *written)
{
    const spec *op = written->op;
    plan_step step = new_step(in->p, op, written->name, written->at);
    if (!choose_types(in, written, step.types)) return false;
    for (size_t i = 0; i < op->args.count; i++) {
        const graph_use *use = &written->uses[i];
        const arg *a = &op->args.items[i];
        arg number = {.kind = a->object ? KILN_KIND_SCALAR : a->kind, .types = {step.types[i]}};
        if (use->number && !spec_load_data(&in->g->all, use->number, &number)) return false;
        if (use->number || use->value != NONE) step.literals[i] = number.data;
        if (use->value == NONE) continue;
        const arg *given = &in->p->source->values.items[use->value].declared;
        if (given->kind == KILN_KIND_SCALAR && type_is_real(given->types[0]) &&
            !type_is_real(step.types[i]))
            return fault(&in->g->all, use->at, "'%s' is a float, but '%s' of %s is of type %s here",
                         given->name, a->name, op->name, type_name(step.types[i]));
        step.values[i] = a->object && arg_is_made(a)
                             ? place_result(in, use->value, a, step.types[i], graph_storages(op, a))
                             : place_input(in, use, a, step.types[i], graph_storages(op, a));
        if (step.values[i] == NONE) return false;
    }
    return add_step(in->p, step);
}

/* An output that no step could write directly gets a copy. */
static bool deliver(placer *in, size_t index)
{
    plan *p = in->p;
    const graph_output *out = &p->source->outputs.items[index];
    const arg *declared = &p->source->values.items[out->value].declared;
    int from = in->placed[out->value];
    uint8_t type = from == NONE ? declared->types[0] : p->values.items[from].declared.types[0];
    if (from == NONE) {
        from = place_data(in, out->value, declared, type, KILN_BIT(KILN_STORAGE_DENSE));
        if (type == KILN_F32 && declared->flags & KILN_ARG_WEIGHT) type = TYPE_FLT;
    }
    const int to = add_value(p, declared, out->name, out->type == NONE ? type : (uint8_t)out->type,
                             out->storage);
    p->values.items[to].argument = (int)(p->source->inputs.count + index);
    return add_conversion(in, from, to, out->at);
}

bool plan_lay_out(plan *p)
{
    const graph *source = p->source;
    placer in = {p, source->g, NEW(&p->pool, int, source->values.count),
                 NEW(&p->pool, bool, source->outputs.count)};
    for (size_t i = 0; i < source->values.count; i++) {
        const graph_value *given = &source->values.items[i];
        in.placed[i] = NONE;
        if (given->input == NONE) continue;
        in.placed[i] = add_value(p, &given->declared, given->name, given->declared.types[0],
                                 given->declared.storage);
        plan_value *value = &p->values.items[in.placed[i]];
        value->argument = given->input;
        value->constant = (given->declared.flags & KILN_ARG_CONST) != 0;
        if (arg_has_elements(&given->declared))
            value->shape = known_shape_of(p->whole, given->input);
    }
    for (size_t i = 0; i < source->steps.count; i++)
        if (!place_step(&in, &source->steps.items[i])) return false;
    for (size_t i = 0; i < source->outputs.count; i++)
        if (!in.delivered[i] && !deliver(&in, i)) return false;
    return true;
}
