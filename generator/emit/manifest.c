/* Writes NAME.json: each op's arguments and variants, for tools and bindings. */
#include "emit/parts.h"

/* The parts of one op that its variants refer to by number, since many share them. */
typedef struct numbered {
    text items;
    map numbers;
} numbered;

typedef struct writer {
    const library *lib;
    arena *pool;
    numbered layouts, conditions, steps;
    map step_numbers; /* By the address of a node's table. */
} writer;

static size_t number_of(numbered *list, const text *item)
{
    size_t *number = map_get_name(&list->numbers, item->bytes);
    if (number) return *number;
    number = NEW(list->numbers.pool, size_t, 1);
    *number = list->numbers.count;
    map_put_name(&list->numbers, item->bytes, number);
    text_format(&list->items, "%s\n   %s", list->items.size ? "," : "", item->bytes);
    return *number;
}

static void put_key(text *out, const char *key)
{
    text_format(out, "%s\"%s\": ", out->bytes[out->size - 1] == '{' ? "" : ", ", key);
}

/* Left out if it is missing or empty. */
static void put_text(text *out, const char *key, const char *value)
{
    if (!value || !*value) return;
    put_key(out, key);
    text_quote_json(out, value);
}

static void put_flag(text *out, const char *key, bool set)
{
    if (set) text_format(out, ", \"%s\": true", key);
}

static void put_set(text *out, const char *key, const name_set *set, uint64_t members)
{
    if (members)
        text_format(out, ", \"%s\": [\"%s\"]", key, names_join(out->pool, set, members, "\", \""));
}

static void put_parameter(const instance *in, const kiln_variant *v, const kiln_dispatch *d,
                          size_t index, text *out)
{
    const kiln_slot *slot = &d->slots[index];
    text_put(out, index ? ", {" : "{");
    put_text(out, "kind", names_slots.names[slot->kind]);
    if (slot->value != KILN_NO_VALUE) {
        put_text(out, "object", table_value(&in->table, v, slot->value)->name);
        put_text(out, "access", access_name(slot->access));
        const kiln_shader *shader = d->source->shader;
        if (shader)
            text_format(out, ", \"resource\": \"%s\", \"binding\": %d",
                        names_resources.names[shader->resources[index].kind],
                        shader->resources[index].binding);
        text_put(out, "}");
        return;
    }
    text_put(out, ", \"lanes\": [");
    for (const kiln_uniform *u = d->uniforms; u < d->uniforms + d->uniform_count; u++) {
        if (u->slot != index) continue;
        const char *value = code_text(out->pool, in, v, u->code);
        text_put(out, u->byte_offset ? ", " : "");
        text_quote_json(out, u->lane == KILN_LANE_HIGH ? arena_format(out->pool, "high(%s)", value)
                                                       : value);
    }
    text_put(out, "]}");
}

static void put_shader(const kiln_shader *shader, text *out)
{
    if (shader->shared_bytes) text_format(out, ", \"shared_bytes\": %u", shader->shared_bytes);
    put_flag(out, "counts_groups", shader->flags & KILN_SHADER_COUNTS_GROUPS);
    put_flag(out, "uniform_buffer", shader->flags & KILN_SHADER_UNIFORM_BUFFER);
    const uint32_t *shape = shader->matrix;
    if (*shape) text_format(out, ", \"matrix\": [%u, %u, %u]", shape[0], shape[1], shape[2]);
    put_flag(out, "half_sums", shader->flags & KILN_SHADER_HALF_SUMS);
}

static void put_substitutions(const char *const *pairs, text *out)
{
    text_put(out, ", \"substitutions\": {");
    for (size_t i = 0; pairs[i]; i++) {
        text_put(out, i % 2 ? ": " : i ? ", " : "");
        text_quote_json(out, pairs[i]);
    }
    text_put(out, "}");
}

static size_t layout_number(writer *w, const instance *in, const kiln_variant *v,
                            const kiln_dispatch *d)
{
    text out = {.pool = w->pool};
    text_put(&out, "{\"parameters\": [");
    for (size_t i = 0; i < d->slot_count; i++) put_parameter(in, v, d, i, &out);
    text_put(&out, "], \"grid\": [");
    for (size_t i = 0; i < d->axis_count; i++) {
        text_put(&out, i ? ", {" : "{");
        put_text(&out, "axis", d->axes[i].name);
        put_text(&out, "size", code_text(w->pool, in, v, d->axes[i].size));
        if (d->axes[i].step > 1) text_format(&out, ", \"step\": %u", d->axes[i].step);
        text_put(&out, "}");
    }
    text_put(&out, "]");
    for (size_t i = 0; d->workgroup[0] && i < 3; i++) {
        text_put(&out, i ? ", " : ", \"workgroup\": [");
        text_quote_json(&out, code_text(w->pool, in, v, d->workgroup[i]));
        text_put(&out, i == 2 ? "]" : "");
    }
    put_text(&out, "kernel", d->source->kernel);
    put_text(&out, "options", d->source->options);
    if (d->source->substitutions) put_substitutions(d->source->substitutions, &out);
    put_flag(&out, "guarded", d->flags & KILN_DISPATCH_GUARDED);
    put_flag(&out, "once", d->flags & KILN_DISPATCH_ONCE);
    if (d->source->shader) put_shader(d->source->shader, &out);
    text_put(&out, "}");
    return number_of(&w->layouts, &out);
}

static void put_variants(writer *w, const instance *in, text *out);

static size_t step_number(writer *w, const kiln_op_table *table)
{
    const void *key = table;
    size_t *number = map_get(&w->step_numbers, &key, sizeof key);
    if (number) return *number;
    text step = {.pool = w->pool};
    text_put(&step, "{");
    put_text(&step, "op", table->name);
    put_variants(w, instance_find(w->lib->g, table), &step);
    text_put(&step, "}");
    number = NEW(w->pool, size_t, 1);
    map_put(&w->step_numbers, &key, sizeof key, number);
    return *number = number_of(&w->steps, &step);
}

static void put_nodes(writer *w, const kiln_variant *v, text *out)
{
    text_put(out, ", \"nodes\": [");
    for (size_t i = 0; i < v->node_count; i++) {
        const kiln_node *n = &v->nodes[i];
        text_put(out, i ? ",\n    {" : "\n    {");
        put_text(out, "steps", n->steps);
        text_format(out, ", \"implementation\": %zu", step_number(w, n->table));
        if (n->replaces) text_format(out, ", \"replaces\": %d", n->replaces);
        put_flag(out, "view", n->view || n->table->parts);
        text_put(out, "}");
    }
    text_put(out, "]");
}

static void put_variant(writer *w, const instance *in, const kiln_variant *v, text *out)
{
    put_text(out, "name", v->name);
    put_set(out, "classes", &names_classes, v->classes);
    put_set(out, "precisions", &names_precisions, v->precisions);
    put_text(out, "storage", names_storages.names[v->storage]);
    const arg_list *args = &in->args;
    size_t chosen = 0;
    for (size_t i = 0; i < args->count; i++)
        if (args->items[i].type_count > 1 && args->items[i].same_type_as < 0)
            text_format(out, "%s\"%s\"", chosen++ ? ", " : ", \"types\": [",
                        names_types.names[v->formats[i].type]);
    text_put(out, chosen ? "]" : "");
    put_text(out, "params", v->params);
    const kiln_sets sets = kiln_variant_sets(&in->table, v);
    put_set(out, "needs", &names_features, sets.features);
    put_set(out, "quirks", &names_quirks, sets.quirks);
    put_text(out, "family", v->family);
    put_text(out, "model", v->model);
    if (v->when) {
        text condition = {.pool = w->pool};
        text_quote_json(&condition, code_text(w->pool, in, v, v->when));
        text_format(out, ", \"when\": %zu", number_of(&w->conditions, &condition));
    }
    put_text(out, "cost", cost_text(w->pool, in, v));
    for (size_t i = 0; i < v->dispatch_count; i++) {
        const void *source = v->dispatches[i].source;
        text_put(out, i ? ", {" : ", \"dispatches\": [{");
        const char *place = map_get(&w->lib->source_places, &source, sizeof source);
        put_text(out, "source", place);
        if (place)
            text_format(out, ", \"layout\": %zu", layout_number(w, in, v, &v->dispatches[i]));
        text_put(out, i + 1 < v->dispatch_count ? "}" : "}]");
    }
    if (v->node_count) put_nodes(w, v, out);
}

static void put_variants(writer *w, const instance *in, text *out)
{
    text_put(out, out->bytes[out->size - 1] == '{' ? "\"variants\": [" : ",\n  \"variants\": [");
    for (size_t i = 0; i < in->table.variant_count && in->table.variants[i].classes; i++) {
        text_put(out, i ? ",\n   {" : "\n   {");
        put_variant(w, in, &in->table.variants[i], out);
        text_put(out, "}");
    }
    text_put(out, "]");
}

static void put_arg(const arg *a, const kiln_arg *described, const char *field, text *out)
{
    put_text(out, "name", a->name);
    put_text(out, "field", field);
    put_text(out, "type", arg_type_name(out->pool, a));
    if (arg_is_vector(a)) text_format(out, ", \"length\": %d", a->lanes);
    for (size_t i = 0; a->object && i < a->type_count; i++)
        text_format(out, "%s\"%s\"%s", i ? ", " : ", \"of\": [",
                    a->types[i] == TYPE_FLT ? "FLT" : names_types.names[a->types[i]],
                    i + 1 < a->type_count ? "" : "]");
    if (a->object) put_text(out, "access", access_name(a->flags));
    put_flag(out, "const", a->flags & KILN_ARG_CONST);
    put_flag(out, "optional", a->flags & KILN_ARG_OPTIONAL);
    put_flag(out, "owned", a->flags & KILN_ARG_OWNED);
    put_flag(out, "broadcast", a->broadcast);
    if (a->data && !a->object) {
        put_key(out, "default");
        put_default(out, described, true);
    }
    put_text(out, "doc", a->doc);
}

/* OpenCL's keys are the op's own, and each other back end has the same under its name. */
static void put_table(const library *lib, const instance *in, text *out)
{
    const numbered empty = {{.pool = out->pool}, {.pool = out->pool}};
    writer w = {lib, out->pool, empty, empty, empty, {.pool = out->pool}};
    const int backend = in->table.backend;
    if (backend) text_format(out, ",\n  \"%s\": {", names_backends.names[backend]);
    put_variants(&w, in, out);
    if (in->op->pipeline)
        text_format(out, ",\n  \"implementations\": [%s]", text_string(&w.steps.items));
    text_format(out, ",\n  \"conditions\": [%s]", text_string(&w.conditions.items));
    text_format(out, ",\n  \"layouts\": [%s]%s", text_string(&w.layouts.items), backend ? "}" : "");
}

static void put_dims(const kiln_op_table *table, text *out)
{
    for (size_t i = 0; i < table->dim_count; i++) {
        const kiln_dim *dim = &table->dims[i];
        text_put(out, i ? ", {" : ",\n  \"dims\": [{");
        put_text(out, "name", dim->name);
        text_format(out, ", \"min\": %lld, \"max\": %lld", (long long)dim->min,
                    (long long)dim->max);
        if (dim->multiple) text_format(out, ", \"multiple\": %lld", (long long)dim->multiple);
        put_text(out, "input", table->args[dim->value].name);
        if (dim->axis) text_format(out, ", \"axis\": %d", dim->axis);
        text_put(out, i + 1 < table->dim_count ? "}" : "}]");
    }
}

static void put_state(const kiln_op_table *table, text *out)
{
    const string_list names = state_names(out->pool, table);
    for (size_t i = 0; i < names.count; i++) {
        text_put(out, i ? ", " : ",\n  \"state\": [");
        text_quote_json(out, names.items[i]);
    }
    text_put(out, names.count ? "]" : "");
}

static void put_op(const library *lib, const compile_op *first, text *out)
{
    const instance *in = first->instance;
    arena pool = {0};
    text op = {.pool = &pool};
    text_put(&op, "{");
    put_text(&op, "name", in->name);
    put_text(&op, "kind",
             in->op->pipeline      ? "pipeline"
             : in->op->elementwise ? "elementwise"
                                   : "op");
    put_text(&op, "spec", spec_label(lib, in));
    put_text(&op, "doc", in->op->doc);
    text_put(&op, ",\n  \"args\": [");
    const char **fields = field_names(&pool, in);
    for (size_t i = 0; i < in->args.count; i++) {
        text_put(&op, i ? ",\n   {" : "\n   {");
        put_arg(&in->args.items[i], &in->table.args[i], fields[i], &op);
        const int model = in->args.items[i].same_type_as;
        if (model >= 0) put_text(&op, "same_type_as", in->args.items[model].name);
        text_put(&op, "}");
    }
    text_put(&op, "],\n  \"requires\": [");
    for (size_t i = 0; i < in->table.requirement_count; i++) {
        text_put(&op, i ? ", " : "");
        text_quote_json(&op, in->table.requirements[i].text);
    }
    text_put(&op, "]");
    put_dims(&in->table, &op);
    put_state(&in->table, &op);
    for (const compile_op *each = first; each; each = each->next)
        put_table(lib, each->instance, &op);
    text_put(&op, "}");
    text_add(out, op.bytes, op.size);
    arena_free(&pool);
}

void emit_manifest(library *lib)
{
    const char *name = lib->request->name;
    text *out = library_add_file(lib, arena_format(lib->pool, "%s.json", name), NULL, NULL);
    text_format(out, MANIFEST_MARK "\"%s\"", KILN_TABLE_VERSION, name);
    uint32_t backends = 0;
    for (const kiln_op_table *table = lib->result->ops[0].table; table; table = table->next)
        backends |= KILN_BIT(table->backend);
    if (backends != KILN_BIT(KILN_BACKEND_OPENCL))
        put_set(out, "backends", &names_backends, backends);
    text_format(out, ", \"kernel_count\": %zu, \"ops\": [", lib->kernel_count);
    for (size_t i = 0; i < lib->result->op_count; i++) {
        text_put(out, i ? ",\n " : "\n ");
        put_op(lib, &lib->result->ops[i], out);
    }
    text_put(out, "\n]}\n");
}
