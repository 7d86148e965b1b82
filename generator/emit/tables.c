/* Writes the tables as C. Within a file, equal arrays are written once. */
#include "emit/modules.h"
#include "emit/parts.h"
#include "passes/host.h"

typedef struct writer {
    const library *lib;
    arena *pool;
    text *out;
    map by_text, by_address;
    /* With a file for each op: the header that holds each distinct line and piece once. */
    text *lines;
    map line_names, piece_names, fields;
    modules spirv;
} writer;

/* Defines `static const TYPE name[] = BODY`, unless the file has the same, and gives its name. */
static const char *define(writer *w, const char *type, const char *stem, const text *body,
                          bool braces)
{
    if (!body->size) return NULL;
    const char *key = arena_format(w->pool, "%s %s", type, body->bytes);
    char *name = map_get_name(&w->by_text, key);
    if (name) return name;
    name = arena_format(w->pool, "%s%zu", stem, w->by_text.count);
    map_put_name(&w->by_text, key, name);
    text_format(w->out, "static const %s %s[] =%s%s%s;\n", type, name, braces ? " {" : "",
                body->bytes, braces ? "}" : "");
    return name;
}

static void put_string(text *out, const char *string)
{
    text_quote_c(out, string, strlen(string));
}

/* Fields that are zero are left out, so that a struct can grow. */
static void put_field(text *out, const char *field, const char *code)
{
    if (code)
        text_format(out, "%s.%s = %s", out->bytes[out->size - 1] == '{' ? "" : ", ", field, code);
}

static void put_integer(text *out, const char *field, uint64_t value)
{
    if (value)
        put_field(
            out, field,
            arena_format(out->pool, value >> 31 ? "%lluu" : "%llu", (unsigned long long)value));
}

static void put_text(text *out, const char *field, const char *string)
{
    if (!string) return;
    put_field(out, field, "");
    put_string(out, string);
}

static void put_array(text *out, const char *field, const char *counter, const char *name,
                      size_t count)
{
    put_field(out, field, name);
    put_integer(out, counter, count);
}

static void open_item(text *out)
{
    text_put(out, out->size ? ",\n    {" : "\n    {");
}

/* One that no field has. */
static char *macro_name(writer *w, char letter, size_t number)
{
    char *name = arena_format(w->lib->pool, "%c%zu", letter, number);
    while (map_get_name(&w->fields, name)) name = arena_format(w->lib->pool, "%s_", name);
    return name;
}

static const char *line_name(writer *w, const char *line, size_t size)
{
    char *name = map_get(&w->line_names, line, size);
    if (name) return name;
    name = macro_name(w, 'L', w->line_names.count);
    map_put(&w->line_names, line, size, name);
    text_format(w->lines, "#define %s ", name);
    text_quote_c(w->lines, line, size);
    text_put(w->lines, "\n");
    return name;
}

/* Gives a name that stands for its text. */
static const char *write_piece(writer *w, const char *piece)
{
    char *name = map_get(&w->piece_names, &piece, sizeof piece);
    if (name) return name;
    text body = {.pool = w->pool};
    for (size_t at = 0, size, count = 0; piece[at]; at += size, count++) {
        size = strcspn(piece + at, "\n");
        size += piece[at + size] == '\n';
        text_put(&body, !w->lines ? "\n" : count % 16 == 15 ? " \\\n" : " ");
        if (w->lines)
            text_put(&body, line_name(w, piece + at, size));
        else
            text_quote_c(&body, piece + at, size);
    }
    if (w->lines) {
        name = macro_name(w, 'P', w->piece_names.count);
        text_format(w->lines, "#define %s%s\n", name, body.bytes);
    } else {
        name = arena_format(w->lib->pool, "%s", define(w, "char", "text", &body, false));
    }
    map_put(&w->piece_names, &piece, sizeof piece, name);
    return name;
}

/* Notes or recalls the name of something that is reached more than once. */
static const char *remember(writer *w, const void *address, const char *name)
{
    if (name) map_put(&w->by_address, &address, sizeof address, (void *)name);
    return map_get(&w->by_address, &address, sizeof address);
}

static const char *write_shader(writer *w, const kiln_source *source, bool as_spirv)
{
    const kiln_shader *shader = source->shader;
    text resources = {.pool = w->pool}, body = {.pool = w->pool};
    for (size_t i = 0; i < shader->resource_count; i++)
        text_format(&resources, "%s{%d,%d}", i ? "," : "", shader->resources[i].kind,
                    shader->resources[i].binding);
    text_format(&body, "{.vector_count = %d", shader->vector_count);
    put_integer(&body, "flags", shader->flags);
    put_integer(&body, "shared_bytes", shader->shared_bytes);
    const uint32_t *shape = shader->matrix;
    if (*shape) text_format(&body, ", .matrix = {%u,%u,%u}", shape[0], shape[1], shape[2]);
    put_array(&body, "resources", "resource_count",
              define(w, "kiln_resource", "resources", &resources, true), shader->resource_count);
    if (as_spirv) put_field(&body, "spirv", modules_add(&w->spirv, source, shader->spirv));
    if (as_spirv && shader->flags & (KILN_SHADER_STORES_8 | KILN_SHADER_STORES_16))
        put_field(&body, "narrow", modules_add(&w->spirv, source, shader->narrow));
    text_put(&body, "}");
    return define(w, "kiln_shader", "shader", &body, true);
}

static const char *write_substitutions(writer *w, const char *const *texts)
{
    if (!texts) return NULL;
    text body = {.pool = w->pool};
    for (; *texts; texts++) {
        put_string(&body, *texts);
        text_put(&body, ", ");
    }
    text_put(&body, "NULL");
    return define(w, "char *const", "substitutions", &body, true);
}

static const char *write_source(writer *w, const kiln_source *source, bool as_spirv)
{
    if (remember(w, source, NULL)) return remember(w, source, NULL);
    text pieces = {.pool = w->pool}, body = {.pool = w->pool};
    const size_t piece_count = as_spirv ? 0 : source->piece_count;
    for (size_t i = 0; i < piece_count; i++)
        text_join(&pieces, ", ", write_piece(w, source->pieces[i]));
    text_put(&body, "{");
    put_text(&body, "kernel", source->kernel);
    put_text(&body, "options", source->options);
    put_array(&body, "pieces", "piece_count", define(w, "char *const", "pieces", &pieces, true),
              piece_count);
    if (source->shader) put_field(&body, "shader", write_shader(w, source, as_spirv));
    put_field(&body, "substitutions", write_substitutions(w, source->substitutions));
    text_put(&body, "}");
    return remember(w, source, define(w, "kiln_source", "source", &body, true));
}

static void put_dispatch(writer *w, const kiln_dispatch *d, bool as_spirv, text *out)
{
    text slots = {.pool = w->pool}, uniforms = {.pool = w->pool}, axes = {.pool = w->pool};
    for (size_t i = 0; i < d->slot_count; i++)
        text_format(&slots, "%s{%d, %d, %d}", i ? ", " : "", d->slots[i].kind, d->slots[i].access,
                    d->slots[i].value);
    for (size_t i = 0; i < d->uniform_count; i++) {
        const kiln_uniform *u = &d->uniforms[i];
        text_format(&uniforms, "%s{%u,%d,%d,%d}", i ? "," : "", u->code, u->slot, u->byte_offset,
                    u->lane);
    }
    for (size_t i = 0; i < d->axis_count; i++)
        text_format(&axes, "%s{\"%s\", %u, %u}", i ? ", " : "", d->axes[i].name, d->axes[i].size,
                    d->axes[i].step);
    open_item(out);
    put_text(out, "name", d->name);
    put_field(out, "source", write_source(w, d->source, as_spirv));
    put_integer(out, "flags", d->flags);
    put_array(out, "slots", "slot_count", define(w, "kiln_slot", "slots", &slots, true),
              d->slot_count);
    put_array(out, "uniforms", "uniform_count",
              define(w, "kiln_uniform", "uniforms", &uniforms, true), d->uniform_count);
    put_array(out, "axes", "axis_count", define(w, "kiln_axis", "axes", &axes, true),
              d->axis_count);
    if (d->workgroup[0])
        put_field(out, "workgroup",
                  arena_format(w->pool, "{%u, %u, %u}", d->workgroup[0], d->workgroup[1],
                               d->workgroup[2]));
    text_put(out, "}");
}

/* A vector's has no braces. */
static void put_initializer(text *out, const kiln_arg *a)
{
    if (a->kind == KILN_KIND_SCALAR) {
        const kiln_type type = (kiln_type)a->type;
        for (int i = 0; i < a->lanes; i++) {
            text_put(out, i ? ", " : "");
            put_number(out, type, (const char *)a->data + (ptrdiff_t)i * names_type_size(type));
        }
        return;
    }
    const kiln_ints *list = a->data;
    text_format(out, "{%d, {", list->count);
    for (int i = 0; i < list->count || !i; i++)
        text_format(out, "%s%d", i ? ", " : "", list->items[i]);
    text_put(out, "}}");
}

static const char *write_data(writer *w, const kiln_arg *a)
{
    text body = {.pool = w->pool};
    const bool object = a->flags & KILN_ARG_OWNED;
    const kiln_type type = (kiln_type)a->data_type;
    const size_t *size = map_get(&w->lib->g->data_sizes, &a->data, sizeof a->data);
    if (!object) put_initializer(&body, a);
    for (size_t at = 0, n = 0; object && at < *size; at += (size_t)names_type_size(type), n++) {
        text_put(&body, !n ? "" : n % 8 ? ", " : ",\n    ");
        put_number(&body, type, (const char *)a->data + at);
    }
    return define(w, host_field_of(object ? &(kiln_arg){.type = a->data_type} : a).type, "data",
                  &body, true);
}

/* `prefix` names the args struct; NULL where there is none. */
static const char *write_args(writer *w, const kiln_arg *args, size_t count, const char *prefix,
                              const char **fields)
{
    text body = {.pool = w->pool};
    for (size_t i = 0; i < count; i++) {
        const kiln_arg *a = &args[i];
        open_item(&body);
        put_text(&body, "name", a->name);
        put_field(&body, "kind", names_kinds.constants[a->kind]);
        put_field(&body, "type", names_types.constants[a->type]);
        put_integer(&body, "lanes", a->lanes);
        put_integer(&body, "max_rank", a->max_rank);
        put_integer(&body, "flags", a->flags);
        if (prefix && fields[i])
            put_field(&body, "offset",
                      arena_format(w->pool, "offsetof(%s_args, %s)", prefix, fields[i]));
        put_integer(&body, "present", a->present);
        put_integer(&body, "rank", a->rank);
        put_integer(&body, "shape", a->shape);
        put_integer(&body, "invalid_before", a->invalid_before);
        put_integer(&body, "invalid_after", a->invalid_after);
        if (a->data) put_field(&body, "data", write_data(w, a));
        if (a->flags & KILN_ARG_OWNED)
            put_field(&body, "data_type", names_types.constants[a->data_type]);
        put_integer(&body, "weight_offset", a->weight_offset);
        text_put(&body, "}");
    }
    return define(w, "kiln_arg", "args", &body, true);
}

static const char *write_numbers(writer *w, const char *stem, const uint16_t *numbers, size_t count)
{
    text body = {.pool = w->pool};
    for (size_t i = 0; i < count; i++) text_format(&body, "%s%d", i ? ", " : "", numbers[i]);
    return define(w, "uint16_t", stem, &body, true);
}

static void put_table(writer *w, const instance *in, const char *prefix, text *out);

/* A node's table, or an op's for a further back end. */
static const char *write_table(writer *w, const kiln_op_table *table, const char *prefix)
{
    if (remember(w, table, NULL)) return remember(w, table, NULL);
    text body = {.pool = w->pool};
    put_table(w, instance_find(w->lib->g, table), prefix, &body);
    const char *stem = prefix ? names_backends.names[table->backend] : "step";
    return remember(w, table, define(w, "kiln_op_table", stem, &body, true));
}

static const char *write_nodes(writer *w, const kiln_variant *v)
{
    text body = {.pool = w->pool};
    for (const kiln_node *n = v->nodes; n && n < v->nodes + v->node_count; n++) {
        open_item(&body);
        put_text(&body, "steps", n->steps);
        put_field(&body, "table", write_table(w, n->table, NULL));
        put_field(&body, "bindings",
                  write_numbers(w, "bindings", n->bindings, n->table->arg_count));
        put_integer(&body, "replaces", n->replaces);
        put_integer(&body, "view", n->view);
        text_put(&body, "}");
    }
    return define(w, "kiln_node", "nodes", &body, true);
}

static void put_variant(writer *w, const kiln_op_table *table, const kiln_variant *v, text *out)
{
    text formats = {.pool = w->pool}, paddings = {.pool = w->pool}, dispatches = {.pool = w->pool};
    for (size_t i = 0; i < (size_t)table->arg_count + v->scratch_count; i++)
        text_format(&formats, "%s{%d,%d}", i ? "," : "", v->formats[i].type, v->formats[i].storage);
    for (const kiln_padding_rule *p = v->paddings; p && p < v->paddings + v->padding_count; p++)
        text_format(&paddings, "%s{%d, %d, %u, %u}", paddings.size ? ", " : "", p->value, p->axis,
                    p->before, p->after);
    for (size_t i = 0; i < v->dispatch_count; i++)
        put_dispatch(w, &v->dispatches[i], table->backend == KILN_BACKEND_VULKAN, &dispatches);
    open_item(out);
    put_text(out, "name", v->name);
    put_text(out, "params", v->params);
    put_integer(out, "classes", v->classes);
    put_integer(out, "precisions", v->precisions);
    put_integer(out, "needs", v->needs);
    put_integer(out, "quirks", v->quirks);
    put_text(out, "family", v->family);
    put_text(out, "model", v->model);
    put_integer(out, "storage", v->storage);
    put_integer(out, "when", v->when);
    put_field(out, "formats", define(w, "kiln_format", "formats", &formats, true));
    put_array(out, "scratch", "scratch_count",
              write_args(w, v->scratch, v->scratch_count, NULL, NULL), v->scratch_count);
    put_array(out, "paddings", "padding_count",
              define(w, "kiln_padding_rule", "paddings", &paddings, true), v->padding_count);
    put_array(out, "dispatches", "dispatch_count",
              define(w, "kiln_dispatch", "dispatches", &dispatches, true), v->dispatch_count);
    put_array(out, "nodes", "node_count", write_nodes(w, v), v->node_count);
    text_put(out, "}");
}

static const char *write_requirements(writer *w, const kiln_op_table *table)
{
    text body = {.pool = w->pool};
    for (size_t i = 0; i < table->requirement_count; i++) {
        const kiln_requirement *r = &table->requirements[i];
        text terms = {.pool = w->pool};
        for (size_t j = 0; j < r->term_count; j++) {
            text_put(&terms, j ? ", {" : "{");
            put_string(&terms, r->terms[j].text);
            text_format(&terms, ", %d, %u}", r->terms[j].kind, r->terms[j].code);
        }
        open_item(&body);
        put_text(&body, "text", r->text);
        put_integer(&body, "code", r->code);
        put_integer(&body, "after_outputs", r->after_outputs);
        put_array(&body, "terms", "term_count", define(w, "kiln_term", "terms", &terms, true),
                  r->term_count);
        text_put(&body, "}");
    }
    return define(w, "kiln_requirement", "requirements", &body, true);
}

static const char *write_costs(writer *w, const kiln_op_table *table)
{
    text body = {.pool = w->pool};
    for (size_t i = 0; table->costs && i < table->variant_count; i++)
        text_format(&body, "%s%u,", i % 20 ? "" : "\n    ", table->costs[i]);
    return define(w, "kiln_code", "costs", &body, true);
}

static const char *write_parts(writer *w, const kiln_op_table *table)
{
    text body = {.pool = w->pool};
    for (size_t i = 0; i < table->part_count; i++) {
        const kiln_part *part = &table->parts[i];
        text_format(&body, "%s{%d, %d, %u, {", i ? ", " : "", part->value, part->whole,
                    part->offset);
        for (size_t j = 0; j < KILN_MAX_RANK; j++)
            text_format(&body, "%s%u", j ? ", " : "", part->strides[j]);
        text_put(&body, "}}");
    }
    return define(w, "kiln_part", "parts", &body, true);
}

static const char *write_dims(writer *w, const kiln_op_table *table)
{
    text body = {.pool = w->pool};
    for (const kiln_dim *dim = table->dims; dim && dim < table->dims + table->dim_count; dim++) {
        open_item(&body);
        put_text(&body, "name", dim->name);
        put_integer(&body, "min", (uint64_t)dim->min);
        put_integer(&body, "max", (uint64_t)dim->max);
        put_integer(&body, "multiple", (uint64_t)dim->multiple);
        put_integer(&body, "value", dim->value);
        text_format(&body, ", .axis = %d}", dim->axis);
    }
    return define(w, "kiln_dim", "dims", &body, true);
}

static void put_table(writer *w, const instance *in, const char *prefix, text *out)
{
    const kiln_op_table *table = &in->table;
    text variants = {.pool = w->pool}, sets = {.pool = w->pool}, code = {.pool = w->pool};
    for (size_t i = 0; i < table->variant_count; i++)
        put_variant(w, table, &table->variants[i], &variants);
    for (size_t i = 0; table->sets && i < table->variant_count; i++)
        text_format(&sets, "\n    {%#llx, %#llx},", (unsigned long long)table->sets[i].features,
                    (unsigned long long)table->sets[i].quirks);
    for (size_t i = 0; i < in->code.size; i++)
        text_format(&code, "%s%d,", i % 40 ? "" : "\n    ", table->code[i]);
    text_put(out, "{");
    put_integer(out, "version", table->version);
    put_text(out, "name", table->name);
    if (prefix) put_field(out, "args_size", arena_format(w->pool, "sizeof(%s_args)", prefix));
    put_array(out, "args", "arg_count",
              write_args(w, table->args, table->arg_count, prefix, field_names(w->pool, in)),
              table->arg_count);
    put_array(out, "outputs", "output_count",
              write_numbers(w, "outputs", table->outputs, table->output_count),
              table->output_count);
    put_array(out, "requirements", "requirement_count", write_requirements(w, table),
              table->requirement_count);
    put_array(out, "variants", "variant_count",
              define(w, "kiln_variant", "variants", &variants, true), table->variant_count);
    put_field(out, "code", define(w, "uint8_t", "code", &code, true));
    put_integer(out, "weights_size", table->weights_size);
    put_integer(out, "weights_hash", table->weights_hash);
    put_field(out, "sets", define(w, "kiln_sets", "sets", &sets, true));
    if (table->backend) put_field(out, "backend", names_backends.constants[table->backend]);
    if (table->next) put_field(out, "next", write_table(w, table->next, prefix));
    put_array(out, "parts", "part_count", write_parts(w, table), table->part_count);
    put_integer(out, "parts_when", table->parts_when);
    put_field(out, "costs", write_costs(w, table));
    put_array(out, "dims", "dim_count", write_dims(w, table), table->dim_count);
    text_put(out, "}");
}

/* An input's view as far as the spec fixes it, if that is wholly or but for dims. */
static void put_fixed_view(const instance *in, size_t index, const char *field, text *out)
{
    const kiln_arg *a = &in->table.args[index];
    int rank = 0;
    int64_t shape[KILN_MAX_RANK] = {0};
    const bool tensor = a->kind == KILN_KIND_TENSOR;
    if ((!tensor && a->kind != KILN_KIND_BUFFER) || !(a->flags & KILN_ARG_READ)) return;
    const bool fixed = instance_fixed_shape(in, index, &rank, shape);
    if (fixed && !tensor)
        text_format(out, "%s.%s.length = %lld", out->size ? ", " : "", field, (long long)shape[0]);
    for (int i = 0; (fixed || a->rank) && tensor && i < rank; i++) {
        if (!i) text_format(out, "%s.%s.rank = %d", out->size ? ", " : "", field, rank);
        text_format(out, ", .%s.shape[%d] = %lld", field, i, (long long)shape[i]);
    }
    if (tensor && a->type > KILN_F32)
        text_format(out, "%s.%s.type = %s", out->size ? ", " : "", field,
                    names_types.constants[a->type]);
}

static void write_op(writer *w, const instance *in)
{
    const kiln_op_table *table = &in->table;
    const char *name = arena_format(w->pool, "%s_%s", w->lib->request->name, in->name);
    text_format(w->out, "\n" OP_HEADING "\n\n", in->name);
    put_each_name(w->out, "#undef @\n", exposed_names(w->lib, in));
    text body = {.pool = w->pool}, defaults = {.pool = w->pool};
    put_table(w, in, name, &body);
    text_format(w->out, "const kiln_op_table %s_table = %s;\n\n", name, body.bytes);

    const char **fields = field_names(w->pool, in);
    for (size_t i = 0; i < table->arg_count; i++) {
        const kiln_arg *a = &table->args[i];
        if (a->kind == KILN_KIND_SCALAR)
            text_format(
                w->out,
                "_Static_assert(sizeof(((%s_args *)0)->%s) == %zu, \"the table's width\");\n", name,
                fields[i], host_field_of(a).size);
        if (fields[i]) put_fixed_view(in, i, fields[i], &defaults);
        if (!a->data || !fields[i]) continue;
        const bool is_array = kiln_arg_is_vector(a);
        text_format(&defaults, "%s.%s = %s", defaults.size ? ", " : "", fields[i],
                    is_array ? "{" : "");
        put_initializer(&defaults, a);
        text_put(&defaults, is_array ? "}" : "");
    }
    text_format(w->out, "\n%s_args %s_defaults(void)\n{\n    return (%s_args){%s};\n}\n", name,
                name, name, defaults.size ? defaults.bytes : "0");
    put_with_name(
        w->out,
        "\nkiln_status @(kiln_context *context, const @_args *args)\n"
        "{\n    return kiln_call(context, &@_table, args);\n}\n"
        "\nkiln_status @_validate(@_args *args)\n"
        "{\n    return kiln_validate(&@_table, args);\n}\n"
        "\nkiln_status @_prepare(kiln_context *context, const @_args *args, kiln_op **out)\n"
        "{\n    return kiln_prepare(context, &@_table, args, NULL, out);\n}\n"
        "\nkiln_status @_prepare_with(kiln_context *context, const @_args *args,\n"
        "    const kiln_op_desc *desc, kiln_op **out)\n"
        "{\n    return kiln_prepare(context, &@_table, args, desc, out);\n}\n"
        "\nkiln_status @_update(kiln_op *op, const @_args *args)\n"
        "{\n    return kiln_update(op, &@_table, args);\n}\n",
        name);
}

static text *open_file(library *lib, const char *stem, const char *from)
{
    text *out = library_add_file(lib, arena_format(lib->pool, "%s.c", stem), from, "");
    text_format(out, "#include \"%s.h\"\n\n#include <math.h>\n", lib->request->name);
    return out;
}

static void open_modules(writer *w, library *lib, const char *stem)
{
    if (kiln_table_for(lib->result->ops[0].table, KILN_BACKEND_VULKAN))
        w->spirv = modules_open(lib, stem, w->out);
}

void emit_tables(library *lib)
{
    const char *name = lib->request->name;
    text *shared = open_file(lib, name, library_spec_labels(lib));
    arena pool = {0};
    const map empty = {.pool = &pool}, lasting = {.pool = lib->pool};
    writer w = {lib,
                &pool,
                shared,
                empty,
                empty,
                .line_names = lasting,
                .piece_names = lasting,
                .fields = lasting};
    const string_list exposed = exposed_names(lib, NULL);
    for (size_t i = 0; i < exposed.count; i++) map_put_name(&w.fields, exposed.items[i], &w);
    if (lib->request->single_source)
        open_modules(&w, lib, name);
    else
        w.lines = library_add_file(
            lib, arena_format(lib->pool, "%s_lines.h", name), library_spec_labels(lib),
            arena_format(lib->pool,
                         "\n * The lines of the kernels' sources. To read those, see %s/.",
                         source_forms[lib->result->ops[0].table->backend].folder));
    for (size_t i = 0; i < lib->result->op_count; i++) {
        const instance *in = lib->result->ops[i].instance;
        if (!lib->request->single_source) {
            arena_free(&pool);
            modules_close(lib, &w.spirv);
            const char *stem = arena_format(lib->pool, "%s_%s", name, in->name);
            w.out = open_file(lib, stem, spec_label(lib, in));
            open_modules(&w, lib, stem);
            text_format(w.out, "\n#include \"%s_lines.h\"\n", name);
            w.by_text = w.by_address = empty;
        }
        write_op(&w, in);
    }
    arena_free(&pool);
    modules_close(lib, &w.spirv);
    text_put(shared, "\nstatic const kiln_op_table *const ops[] = {\n");
    for (size_t i = 0; i < lib->result->op_count; i++)
        text_format(shared, "    &%s_%s_table,\n", name, lib->result->ops[i].table->name);
    text_format(
        shared,
        "};\nconst kiln_library %s_library = {.name = \"%s\", .op_count = %zu, .ops = ops};\n",
        name, name, lib->result->op_count);
}
