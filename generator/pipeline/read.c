#include "pipeline/read.h"

#include "base/bounds.h"
#include "pipeline/declare.h"

static bool read_output(frame *in, const node *name, const node *given, output_list *outputs)
{
    sources *all = &in->whole->g->all;
    graph_output out = {.at = name->at, .type = NONE};
    const node *value = given->kind == NODE_MAP ? node_get(given, "value") : given,
               *storage = node_get(given, "storage");
    if (!node_expect(all, name, NODE_SCALAR, "an output's name")) return false;
    if (given->kind == NODE_MAP && (!node_check_keys(all, given, "value of storage") ||
                                    !frame_read_type(all, given, &out.type)))
        return false;
    out.name = name->value.text;
    if (!value || node_is_null(value)) value = name;
    const int fixed = storage ? node_member(all, storage, &names_storages) : KILN_STORAGE_DENSE;
    if (fixed < 0 || (out.value = frame_find(in, value)) == NONE) return false;

    const graph_value *source = &in->whole->values.items[out.value];
    const int input = arg_find(&in->pipeline->args, out.name);
    if (input >= 0 && in->pipeline->args.items[input].flags & KILN_ARG_WRITE && source->modified &&
        !strcmp(value->value.text, out.name))
        return true;
    if (!arg_has_elements(&source->declared) || source->is_absent)
        return fault(all, name->at, "the output '%s' must be a tensor, a buffer or a texture",
                     out.name);
    out.storage =
        source->declared.kind == KILN_KIND_TENSOR ? (kiln_storage)fixed : source->declared.storage;
    for (size_t i = 0; i < outputs->count; i++)
        if (!strcmp(outputs->items[i].name, out.name))
            return fault(all, name->at, "the output '%s' is listed twice", out.name);
    if (outputs->count + in->whole->inputs.count >= LIMIT_ARGUMENTS)
        return fault(all, name->at, "more than the limit of %d arguments", LIMIT_ARGUMENTS);
    PUSH(all->pool, *outputs, out);
    return true;
}

static bool read_outputs(frame *in, output_list *out)
{
    const node *outputs = node_get(in->pipeline->keys, "outputs");
    const bool named = outputs->kind == NODE_MAP;
    bool ok = true;
    for (size_t i = 0; i < (named ? outputs->count : node_count(outputs)); i++)
        ok &= read_output(in, named ? outputs->keys[i] : node_item(outputs, i),
                          named ? outputs->items[i] : node_item(outputs, i), out);
    return ok;
}

/* `outputs` are those of an inner pipeline. */
static bool check_keys(sources *all, const spec *op, const output_list *outputs, const node *with)
{
    bool ok = true;
    for (size_t i = 0; with && i < with->count; i++) {
        const char *key = with->keys[i]->value.text;
        const int index = arg_find(&op->args, key);
        bool known = index >= 0 && !(op->args.items[index].flags & KILN_ARG_OWNED);
        hint meant = {.pool = all->pool, .wrong = key};
        for (size_t j = 0; !known && j < op->args.count; j++)
            hint_offer(&meant, op->args.items[j].name);
        for (size_t j = 0; !known && j < outputs->count; j++) {
            known = !strcmp(outputs->items[j].name, key);
            hint_offer(&meant, outputs->items[j].name);
        }
        if (!known)
            ok = fault(all, with->keys[i]->at, "%s takes no argument '%s'%s", op->name, key,
                       index < 0 ? hint_text(&meant) : "");
    }
    return ok;
}

/* Whether the outer steps may have the value itself, and so perhaps update it. `first` is the first
 * value that the inner steps made. */
static bool is_own_result(const graph *whole, const output_list *outputs, size_t index, int first)
{
    const int number = outputs->items[index].value;
    const graph_value *value = &whole->values.items[number];
    for (size_t i = 0; i < index; i++)
        if (outputs->items[i].value == number) return false;
    return number >= first && !value->is_data && !value->is_state;
}

/* Gives an inner pipeline's output the name that the step has for it. */
static bool export_output(frame *in, const graph_step *entry, const node *with, graph_output out,
                          bool is_own)
{
    graph *whole = in->whole;
    sources *all = &whole->g->all;
    const node *given = node_get(with, out.name), *name = NULL;
    int type = NONE;
    if (arg_find(&entry->op->args, out.name) >= 0)
        return fault(all, out.at, "'%s' is an input too, so a step could not name this output",
                     out.name);
    if (!given)
        return fault(all, with ? with->at : entry->at, "this step must give '%s' of %s", out.name,
                     entry->op->name);
    if (!frame_check_new(in, given, out.name, &name, &type)) return false;
    const bool is_tensor = whole->values.items[out.value].declared.kind == KILN_KIND_TENSOR;
    if (!is_tensor && !is_own)
        return fault(all, out.at, "'%s' would need a copy here, which only tensors can have",
                     out.name);
    const char *label = name->value.text;
    if (!is_own) out.value = declare_copy(in, out.value, NONE, label, out.at);
    const int types[] = {out.type, type};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (is_tensor && out.value != NONE && types[i] != NONE)
            out.value = declare_copy(in, out.value, types[i], label, given->at);
    if (out.value == NONE) return false;
    whole->values.items[out.value].name = arena_format(all->pool, "%s%s", in->prefix, label);
    frame_name(in, label, out.value, true);
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): at most LIMIT_PIPELINE_DEPTH deep. */
static bool read_steps(frame *in);

static bool inline_pipeline(frame *in, const spec *pipeline, const graph_step *entry,
                            const node *with)
{
    graph *whole = in->whole;
    sources *all = &whole->g->all;
    frame inner = {whole, pipeline, arena_format(all->pool, "%s/", entry->name),
                   .in_f32 = entry->in_f32 || pipeline->in_f32};
    if (!declare_inner(&inner, entry)) return false;
    const int first = (int)whole->values.count;
    output_list outputs = {0};
    bool ok = read_steps(&inner) && read_outputs(&inner, &outputs) &&
              check_keys(all, entry->op, &outputs, with);
    for (size_t i = 0; ok && i < outputs.count; i++)
        ok = export_output(in, entry, with, outputs.items[i],
                           is_own_result(whole, &outputs, i, first));
    return ok;
}

static bool read_step(frame *in, const node *written)
{
    gen *g = in->whole->g;
    sources *all = &g->all;
    const node *name = node_get(written, "op"), *with = node_get(written, "with");
    const node *params = node_get(written, "params");
    const spec *op = spec_load(&g->specs, name);
    if (op && op->abstract)
        return fault(all, name->at, "a step must be an op, but '%s' is abstract", op->name);
    if (op && params) op = spec_with_params(&g->specs, op, params);
    if (!op || (!op->pipeline && !check_keys(all, op, &(output_list){0}, with))) return false;

    const char *label = node_text(all, written, "name");
    const graph_step step = {
        op->pipeline ? declare_entry(g, op) : op,
        arena_format(all->pool, "%s%s", in->prefix, label ? label : name->value.text),
        name->at,
        NEW(all->pool, graph_use, op->args.count),
        spec_asks_for_f32(all, written) || in->in_f32,
        op->pipeline ? STEP_ENTRY : STEP_OP};
    if (!frame_bind(in, &step, with)) return false;
    PUSH(all->pool, in->whole->steps, step);
    return !op->pipeline || inline_pipeline(in, op, &step, with);
}

static bool read_steps(frame *in)
{
    const node *steps = node_get(in->pipeline->keys, "steps");
    for (size_t i = 0; i < node_count(steps); i++)
        if (!read_step(in, steps->items[i])) return false;
    return true;
}
/* NOLINTEND(misc-no-recursion) */

bool graph_read(graph *out)
{
    arena *pool = out->used_weights.pool = out->state_names.pool = &out->g->pool;
    frame top = {out, out->pipeline, .prefix = ""};
    output_list outputs = {0};
    if ((out->pipeline->weights && !weights_open(out->g, out->pipeline, &out->weights)) ||
        !declare_whole(&top) || !read_steps(&top) || !read_outputs(&top, &outputs))
        return false;
    out->outputs = outputs;
    for (size_t i = 0; i < out->values.count; i++) {
        PUSH(pool, out->declarations, out->values.items[i].declared);
        out->declarations.items[i].name = out->values.items[i].name;
    }
    return true;
}
