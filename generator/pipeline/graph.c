/* Reads a pipeline's inputs, steps and outputs, and ties each name to its value. */
#include "pipeline/graph.h"
#include "base/bounds.h"

uint32_t graph_storages(const spec *op, const arg *a)
{
    if (a->storage) return KILN_BIT(a->storage);
    if (op->view) return KILN_BIT(KILN_STORAGE_DENSE);
    return op->storages ? op->storages : KILN_BIT(KILN_STORAGE_END) - KILN_BIT(KILN_STORAGE_DENSE);
}

bool graph_uses_selectors(arena *pool, const spec *op, const arg *a)
{
    const char *use = arena_format(pool, "args.%s.", a->name);
    const node *const parts[] = {op->elementwise, node_get(op->keys, "prelude")};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *at = parts[i] ? parts[i]->value.text : ""; (at = strstr(at, use)); at++)
            if (at[strlen(use)] >= 'A' && at[strlen(use)] <= 'Z') return true;
    return false;
}

static int add_value(graph *in, graph_value value)
{
    const int number = (int)in->values.count;
    PUSH(&in->g->pool, in->values, value);
    map_put_name(&in->by_name, value.name, arena_copy(&in->g->pool, &number, sizeof number));
    return number;
}

/* NONE after a fault. */
static int find_value(graph *in, const node *name)
{
    sources *all = &in->g->all;
    if (!node_expect(all, name, NODE_SCALAR, "a value's name")) return NONE;
    const int *known = map_get_name(&in->by_name, name->value.text);
    if (known) return *known;
    if (map_get_name(&in->weights.tensors, name->value.text)) {
        graph_value weight = {.name = name->value.text, .input = NONE, .is_data = true};
        return weights_tensor(in->g, &in->weights, weight.name, name->at, &weight.declared)
                   ? add_value(in, weight)
                   : NONE;
    }
    hint meant = {.pool = all->pool, .wrong = name->value.text};
    for (size_t i = 0; i < in->values.count; i++) hint_offer(&meant, in->values.items[i].name);
    for (size_t i = 0; i < in->weights.header.entries.count; i++)
        hint_offer(&meant, in->weights.header.entries.items[i].name);
    fault(all, name->at, "no input, weight or earlier step gives '%s'%s", name->value.text,
          hint_text(&meant));
    return NONE;
}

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

static bool read_inputs(graph *in)
{
    sources *all = &in->g->all;
    bool ok = true;
    for (size_t i = 0; i < in->pipeline->args.count; i++) {
        graph_value value = {.declared = in->pipeline->args.items[i], .input = NONE};
        arg *a = &value.declared;
        value.name = a->name;
        value.is_data = a->object && a->data;
        a->same_type_as = -1;
        if (a->kind == KILN_KIND_TENSOR && !node_get(a->keys, "axes")) a->max_rank = KILN_MAX_RANK;
        if (a->kind == KILN_KIND_TENSOR && !a->storage) a->storage = KILN_STORAGE_DENSE;
        if (a->type_count > 1)
            ok = fault(all, node_key_at(a->keys, "of"), "a pipeline's input has one type");
        if (a->object && (a->flags & KILN_ARG_LOCAL || !(a->flags & KILN_ARG_READ)))
            ok = fault(all, a->at,
                       "an input is read, or read and written; results go under 'outputs'");
        if (value.is_data) {
            ok &= shape_constant(all, a);
        } else {
            value.input = (int)in->inputs.count;
            PUSH(all->pool, in->inputs, *a);
        }
        add_value(in, value);
    }
    return ok;
}

static bool read_type(sources *all, const node *keys, int *type)
{
    const node *of = node_get(keys, "of");
    const bool governed = of && of->kind == NODE_SCALAR && !strcmp(of->value.text, "FLT");
    *type = !of ? NONE : governed ? TYPE_FLT : node_member(all, of, &names_types);
    return !of || *type != NONE;
}

static bool bind_output(graph *in, const spec *op, const arg *a, const node *given, graph_use *use)
{
    sources *all = &in->g->all;
    const node *name = given->kind == NODE_MAP ? node_get(given, "name") : given;
    if (given->kind == NODE_MAP &&
        (!node_check_keys(all, given, "name of") || !read_type(all, given, &use->type)))
        return false;
    if (!name || name->kind != NODE_SCALAR)
        return fault(all, given->at, "the output '%s' takes the name of a new value", a->name);
    if (map_get_name(&in->by_name, name->value.text) ||
        map_get_name(&in->weights.tensors, name->value.text))
        return fault(all, name->at, "the value '%s' exists already; each output needs a new name",
                     name->value.text);
    use->value = add_value(in, (graph_value){.declared = *a,
                                             .name = name->value.text,
                                             .input = NONE,
                                             .storages = graph_storages(op, a)});
    return true;
}

static const char *kind_name(const arg *a)
{
    return a->object                   ? a->object
           : a->kind == KILN_KIND_INTS ? "ints"
                                       : names_types.names[a->types[0]];
}

static bool fits(const graph_value *value, const arg *a)
{
    const arg *given = &value->declared;
    if (given->kind == KILN_KIND_SCALAR)
        return a->broadcast || (a->kind == KILN_KIND_SCALAR && a->types[0] == given->types[0]);
    if (value->is_data && a->kind == KILN_KIND_BUFFER) return true;
    return given->kind == a->kind && given->lanes == a->lanes;
}

static bool bind_input(graph *in, const spec *op, const arg *a, const node *given, graph_use *use)
{
    sources *all = &in->g->all;
    double real = 0;
    bool truth = false;
    const bool literal =
        given->kind == NODE_LIST || node_as_real(given, &real) || node_as_boolean(given, &truth);
    if (literal && (!a->object || a->broadcast)) {
        use->number = given;
        return true;
    }
    if ((use->value = find_value(in, given)) == NONE) return false;
    graph_value *value = &in->values.items[use->value];
    if (!fits(value, a))
        return fault(all, given->at, "'%s' has the type %s, but '%s' of %s takes %s", value->name,
                     kind_name(&value->declared), a->name, op->name, kind_name(a));
    if (value->storages & graph_storages(op, a)) value->storages &= graph_storages(op, a);
    if (!a->object || !(a->flags & KILN_ARG_WRITE)) return true;
    value->modified = in->has_in_place = true;
    if (value->declared.flags & KILN_ARG_WRITE && !value->is_data) return true;
    return fault(all, given->at,
                 "%s updates '%s' in place, so that must be an input with 'access: read_write'",
                 op->name, value->name);
}

static bool bind(graph *in, const graph_step *step, const node *with, size_t index)
{
    const arg *a = &step->op->args.items[index];
    const node *given = a->flags & KILN_ARG_OWNED ? NULL : node_get(with, a->name);
    graph_use *use = &step->uses[index];
    *use = (graph_use){.value = NONE, .type = NONE, .at = given ? given->at : step->at};
    if (given)
        return (a->object && arg_is_made(a) ? bind_output : bind_input)(in, step->op, a, given,
                                                                        use);
    if (a->data || a->flags & (KILN_ARG_OWNED | KILN_ARG_OPTIONAL) || node_get(a->keys, "when"))
        return true;
    return fault(&in->g->all, with ? with->at : step->at, "this step must give '%s' of %s", a->name,
                 step->op->name);
}

static bool read_step(graph *in, const node *written)
{
    sources *all = &in->g->all;
    const node *name = node_get(written, "op"), *with = node_get(written, "with");
    const spec *op = spec_load(&in->g->specs, name);
    if (!op) return false;
    if (op->pipeline || op->abstract)
        return fault(all, name->at, "a step must be an op, but '%s' is %s", op->name,
                     op->pipeline ? "a pipeline" : "abstract");
    bool ok = true;
    for (size_t i = 0; with && i < with->count; i++) {
        const char *key = with->keys[i]->value.text;
        const int index = arg_find(&op->args, key);
        if (index < 0 || op->args.items[index].flags & KILN_ARG_OWNED)
            ok = fault(all, with->keys[i]->at, "%s takes no argument '%s'%s", op->name, key,
                       index < 0 ? arg_hint(all->pool, &op->args, key) : "");
    }
    const char *label = node_text(all, written, "name");
    const graph_step step = {op, label ? label : name->value.text, name->at,
                             NEW(all->pool, graph_use, op->args.count),
                             spec_asks_for_f32(all, written)};
    /* Inputs first, so that a step cannot read its own output. */
    for (int outputs = 0; ok && outputs <= 1; outputs++)
        for (size_t i = 0; i < op->args.count; i++)
            if ((op->args.items[i].object && arg_is_made(&op->args.items[i])) == outputs)
                ok &= bind(in, &step, with, i);
    PUSH(all->pool, in->steps, step);
    return ok;
}

static bool read_output(graph *in, const node *name, const node *given)
{
    sources *all = &in->g->all;
    graph_output out = {.at = name->at, .type = NONE};
    const node *value = given->kind == NODE_MAP ? node_get(given, "value") : given,
               *storage = node_get(given, "storage");
    if (!node_expect(all, name, NODE_SCALAR, "an output's name")) return false;
    if (given->kind == NODE_MAP &&
        (!node_check_keys(all, given, "value of storage") || !read_type(all, given, &out.type)))
        return false;
    out.name = name->value.text;
    const int fixed = storage ? node_member(all, storage, &names_storages) : KILN_STORAGE_DENSE;
    if (fixed < 0 ||
        (out.value = find_value(in, value && !node_is_null(value) ? value : name)) == NONE)
        return false;

    const graph_value *source = &in->values.items[out.value];
    if (source->input != NONE && source->modified && !strcmp(source->name, out.name)) return true;
    if (!arg_has_elements(&source->declared))
        return fault(all, name->at, "the output '%s' must be a tensor, a buffer or a texture",
                     out.name);
    out.storage =
        source->declared.kind == KILN_KIND_TENSOR ? (kiln_storage)fixed : source->declared.storage;
    for (size_t i = 0; i < in->outputs.count; i++)
        if (!strcmp(in->outputs.items[i].name, out.name))
            return fault(all, name->at, "the output '%s' is listed twice", out.name);
    if (in->outputs.count + in->inputs.count >= LIMIT_ARGUMENTS)
        return fault(all, name->at, "more than the limit of %d arguments", LIMIT_ARGUMENTS);
    PUSH(all->pool, in->outputs, out);
    return true;
}

bool graph_read(graph *out)
{
    const node *keys = out->pipeline->keys, *weights = node_get(keys, "weights");
    const node *steps = node_get(keys, "steps"), *outputs = node_get(keys, "outputs");
    out->by_name.pool = &out->g->pool;
    if (!read_inputs(out) || (weights && !weights_open(out->g, weights, &out->weights)))
        return false;
    for (size_t i = 0; i < node_count(steps); i++)
        if (!read_step(out, steps->items[i])) return false;
    bool ok = true;
    const bool named = outputs->kind == NODE_MAP;
    for (size_t i = 0; i < (named ? outputs->count : node_count(outputs)); i++)
        ok &= read_output(out, named ? outputs->keys[i] : node_item(outputs, i),
                          named ? outputs->items[i] : node_item(outputs, i));
    return ok;
}
