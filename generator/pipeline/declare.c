#include "pipeline/declare.h"

/* A constant's `shape` may regroup its numbers. */
static bool shape_constant(sources *all, arg *a)
{
    const node *shape = node_get(a->keys, "shape");
    if (!shape) return true;
    int64_t count = names_type_size(a->data_type);
    bool ok = node_count(shape) <= KILN_MAX_RANK;
    a->data_rank = (int)node_count(shape);
    for (int i = 0; ok && i < a->data_rank; i++)
        ok = node_as_integer(node_item(shape, (size_t)i), &a->data_shape[i]) &&
             a->data_shape[i] > 0 && kiln_code_multiply(count, a->data_shape[i], &count);
    return (ok && count == (int64_t)a->data_size) ||
           fault(all, shape->at, "the shape of '%s' must be plain numbers that match its data",
                 a->name);
}

static graph_value value_of(const arg *declared)
{
    graph_value value = {.declared = *declared, .name = declared->name, .input = NONE};
    arg *a = &value.declared;
    value.is_data = a->object && a->data;
    a->same_type_as = -1;
    if (a->kind == KILN_KIND_TENSOR && !node_get(a->keys, "axes")) a->max_rank = KILN_MAX_RANK;
    if (a->kind == KILN_KIND_TENSOR && !a->storage) a->storage = KILN_STORAGE_DENSE;
    return value;
}

static bool check_input(sources *all, graph_value *value)
{
    arg *a = &value->declared;
    bool ok = true;
    if (a->type_count > 1)
        ok = fault(all, node_key_at(a->keys, "of"), "a pipeline's input has one type");
    if (a->object && (a->flags & KILN_ARG_LOCAL || !(a->flags & KILN_ARG_READ)))
        ok = fault(all, a->at, "an input is read, or read and written; results go under 'outputs'");
    return (!value->is_data || shape_constant(all, a)) && ok;
}

static void add_named(frame *in, graph_value value)
{
    const bool writable = value.declared.flags & KILN_ARG_WRITE && !value.is_data;
    frame_name(in, value.name, frame_add_value(in, value), writable);
}

static graph_value value_of_dim(const dim_spec *dim)
{
    return value_of(
        &(arg){.name = dim->name, .at = dim->at, .types = {KILN_I32}, .type_count = 1, .lanes = 1});
}

/* The runtime knows state by its name, so no two have the same. */
static bool declare_state(frame *in)
{
    graph *whole = in->whole;
    sources *all = &whole->g->all;
    for (size_t i = 0; i < in->pipeline->state.count; i++) {
        graph_value value = value_of(&in->pipeline->state.items[i]);
        const arg *a = &value.declared;
        if (frame_has(in, a->name))
            return fault(all, a->at, "'%s' is already an input, a dim or a weight", a->name);
        if (a->type_count > 1 || a->quantised)
            return fault(all, node_key_at(a->keys, "of"), "state has one plain type");
        value.is_state = true;
        add_named(in, value);
        graph_value *added = &whole->values.items[whole->values.count - 1];
        const char *stem = added->name;
        for (int n = 2; map_get_name(&whole->state_names, added->name); n++)
            added->name = arena_format(all->pool, "%s %d", stem, n);
        map_put_name(&whole->state_names, added->name, whole);
    }
    return true;
}

bool declare_whole(frame *in)
{
    graph *whole = in->whole;
    sources *all = &whole->g->all;
    bool ok = true;
    for (size_t i = 0; i < in->pipeline->args.count; i++) {
        graph_value value = value_of(&in->pipeline->args.items[i]);
        ok &= check_input(all, &value);
        if (!value.is_data) {
            value.input = (int)whole->inputs.count;
            PUSH(all->pool, whole->inputs, value.declared);
        }
        add_named(in, value);
    }
    const scope plain = {.pool = all->pool};
    for (size_t i = 0; i < in->pipeline->dims.count; i++) {
        const dim_spec *dim = &in->pipeline->dims.items[i];
        PUSH(all->pool, whole->dims,
             expr_with(&plain, KILN_OP_DIVIDE, expr_dim(&plain, (int)i, dim->min, dim->max),
                       dim->multiple));
        if (dim->axis) add_named(in, value_of_dim(dim));
        const int number = frame_find(in, node_scalar(all->pool, dim->name, dim->at));
        whole->values.items[number].size = graph_dim_size(whole, &plain, i);
    }
    return ok && declare_state(in);
}

const spec *declare_entry(gen *g, const spec *pipeline)
{
    spec *entry = NEW(&g->pool, spec, 1);
    *entry = (spec){.name = pipeline->name,
                    .at = pipeline->at,
                    .require = pipeline->require,
                    .dims = pipeline->dims};
    for (size_t i = 0; i < pipeline->args.count; i++) {
        graph_value value = value_of(&pipeline->args.items[i]);
        /* Between steps, storages are Kiln's to choose. */
        if (value.declared.kind == KILN_KIND_TENSOR) value.declared.storage = KILN_STORAGE_DEFAULT;
        if (!value.is_data) PUSH(&g->pool, entry->args, value.declared);
    }
    return entry;
}

int declare_copy(const frame *in, int value, int type, const char *name, origin at)
{
    graph *whole = in->whole;
    gen *g = whole->g;
    const spec *op =
        spec_load(&g->specs, node_scalar(&g->pool, type == NONE ? "std/copy" : "std/cast", 0));
    if (!op) return NONE;
    const arg *result = &op->args.items[op->output];
    const int made = frame_add_value(in, (graph_value){.declared = *result,
                                                       .name = name,
                                                       .input = NONE,
                                                       .storages = graph_storages(op, result)});
    if (type != NONE) whole->values.items[made].original = value;
    graph_use *uses = NEW(&g->pool, graph_use, op->args.count);
    uses[0] = (graph_use){.value = value, .type = NONE, .at = at};
    uses[op->output] = (graph_use){.value = made, .type = type, .at = at};
    PUSH(&g->pool, whole->steps,
         (graph_step){op, whole->values.items[made].name, at, uses,
                      .role = type == NONE ? STEP_OP : STEP_RETYPE});
    return made;
}

/* An input that is declared float or half becomes so. */
static bool pass_value(frame *in, const arg *a, const graph_use *use)
{
    int value = use->value;
    if (a->kind == KILN_KIND_TENSOR && !(a->flags & KILN_ARG_WRITE) &&
        (a->types[0] == KILN_F32 || a->types[0] == KILN_F16) &&
        !in->whole->values.items[value].is_data &&
        !(in->whole->values.items[value].declared.flags & KILN_ARG_OPTIONAL))
        value = declare_copy(in, value, a->types[0], a->name, use->at);
    frame_name(in, a->name, value, a->flags & KILN_ARG_WRITE);
    return value != NONE;
}

static bool declare_input(frame *in, const arg *a, const graph_step *entry)
{
    sources *all = &in->whole->g->all;
    graph_value value = value_of(a);
    if (!check_input(all, &value)) return false;
    const graph_use *use = value.is_data ? NULL : &entry->uses[arg_find(&entry->op->args, a->name)];
    if (use && use->value != NONE) return pass_value(in, a, use);
    if (use && a->object) {
        value.is_absent = true;
    } else if (use && !(value.formula = use->formula)) {
        const node *written = use->number ? use->number : node_get(a->keys, "default");
        if (!written) return fault(all, use->at, "this step must give '%s'", a->name);
        value.formula =
            arena_copy(all->pool, &(graph_formula){.written = written}, sizeof(graph_formula));
    }
    add_named(in, value);
    return true;
}

/* It is an axis of whatever the step passes. */
static void declare_inner_dim(frame *in, const dim_spec *dim)
{
    arena *pool = &in->whole->g->pool;
    graph_formula *size = NEW(pool, graph_formula, 1);
    size->written = node_scalar(pool, arena_format(pool, "input.shape[%d]", dim->axis), dim->at);
    PUSH(pool, size->names, (arg){.name = "input"});
    PUSH(pool, size->values, frame_find(in, node_scalar(pool, dim->input, dim->at)));
    graph_value value = value_of_dim(dim);
    value.formula = size;
    add_named(in, value);
}

bool declare_inner(frame *in, const graph_step *entry)
{
    for (size_t i = 0; i < in->pipeline->args.count; i++)
        if (!declare_input(in, &in->pipeline->args.items[i], entry)) return false;
    for (size_t i = 0; i < in->pipeline->dims.count; i++)
        if (in->pipeline->dims.items[i].axis) declare_inner_dim(in, &in->pipeline->dims.items[i]);
    return declare_state(in);
}
