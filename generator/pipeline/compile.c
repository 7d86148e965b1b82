/* Runs the passes over what a request names. */
#include "pipeline/compile.h"

#include "passes/describe.h"
#include "passes/knowledge.h"
#include "passes/spread.h"
#include "passes/tuning.h"
#include "pipeline/pipeline.h"
#include "pipeline/shaders.h"
#include "spirv/glslang.h"

#include <stdlib.h>

static bool is_standard(const char *name)
{
    return !strncmp(name, "std/", 4) && text_is_identifier(name + 4);
}

static bool is_called(const char *name, const char *given)
{
    return !strcmp(name, given) || (is_standard(name) && !strcmp(name + 4, given));
}

static void omit(gen *g, node_list *names, const char *unwanted)
{
    const size_t before = names->count;
    names->count = 0;
    for (size_t i = 0; i < before; i++)
        if (!is_called(names->items[i]->value.text, unwanted))
            names->items[names->count++] = names->items[i];
    if (names->count == before && !g->all.fault_count)
        fault(&g->all, 0, "no op named '%s' to leave out", unwanted);
}

/* The names of the specs that the request asks for, with the files read. */
static node_list list_specs(gen *g)
{
    const compile_request *request = g->request;
    node_list names = {0};
    for (size_t i = 0; i < request->spec_count; i++) {
        const char *given = request->specs[i];
        if (is_standard(given)) {
            PUSH(&g->pool, names, node_scalar(&g->pool, given, 0));
            continue;
        }
        const bool library = !strcmp(given, "std");
        const size_t known = library ? 0 : g->specs.given.count;
        if (!library) registry_add_file(&g->specs, given);
        const node_list added = registry_names(&g->specs, library, known);
        for (size_t j = 0; j < added.count; j++) PUSH(&g->pool, names, added.items[j]);
    }
    for (size_t i = 0; i < request->omitted_count; i++) omit(g, &names, request->omitted[i]);
    if (!request->only && !(request->only_last && names.count)) return names;

    hint meant = {.pool = &g->pool, .wrong = request->only};
    for (size_t i = names.count; i--;) {
        const char *name = names.items[i]->value.text;
        if (!request->only || is_called(name, request->only))
            return (node_list){names.items + i, 1, 1};
        hint_offer(&meant, name);
    }
    if (!g->all.fault_count)
        fault(&g->all, 0, "no op named '%s'%s", request->only, hint_text(&meant));
    return (node_list){0};
}

/* Adds what an OP=A,B item asks for. */
static void widen(gen *g, const char *list, choices *wanted)
{
    const name_set *const sets[] = {&names_precisions, &names_storages, &names_elements};
    uint32_t *const chosen[] = {&wanted->precisions, &wanted->storages, &wanted->types};
    for (size_t size; (size = strcspn(list, ",")); list += size + (list[size] == ',')) {
        const char *word = arena_copy(&g->pool, list, size);
        size_t i = 0;
        while (i < COUNT_OF(sets) && names_find(sets[i], word) < 0) i++;
        if (i == COUNT_OF(sets))
            fault(&g->all, 0, "'%s' is not a precision, a storage or a type", word);
        else if (*chosen[i])
            *chosen[i] |= KILN_BIT(names_find(sets[i], word));
    }
}

static choices choices_for(gen *g, const spec *op, bool *extra_used)
{
    const compile_request *request = g->request;
    choices wanted = {request->classes, request->precisions, request->storages, request->types};
    for (size_t i = 0; i < request->extra_count; i++) {
        const char *item = request->extras[i];
        if (strncmp(item, op->name, strlen(op->name)) != 0 || item[strlen(op->name)] != '=')
            continue;
        widen(g, item + strlen(op->name) + 1, &wanted);
        extra_used[i] = true;
    }
    return wanted;
}

static instance *compile_op_spec(gen *g, const spec *op, const choices *wanted)
{
    if (op->abstract) {
        fault(&g->all, 0, "'%s' is abstract: it can only be extended", op->name);
        return NULL;
    }
    instance *in = instance_create(g, op);
    in->wanted = gen_targets(g, wanted, false);
    if (!instance_describe(g, in)) return NULL;
    instance_narrow_types(in, wanted->types);
    if (!instance_build_variants(g, in)) return NULL;
    if (!in->table.variant_count && !g->request->may_be_empty) {
        fault(&g->all, op->at,
              "'%s' has no variant for the classes, precisions and storages asked for%s%s",
              op->name, in->refusal ? ": " : "", in->refusal ? in->refusal : "");
        return NULL;
    }
    instance_finish(g, in);
    return in;
}

/* Makes a table for each back end. A fault ends that, since the others would mostly repeat it. */
static bool compile_tables(gen *g, const spec *loaded, const choices *wanted, compile_op *first)
{
    const uint32_t asked = g->request->backends;
    compile_op *op = NULL;
    instance *last = NULL;
    for (int backend = 0; backend < KILN_BACKEND_END; backend++) {
        if (asked ? !(asked & KILN_BIT(backend)) : backend != KILN_BACKEND_OPENCL) continue;
        g->backend = (kiln_backend)backend;
        const char *weights_path = NULL;
        instance *in = loaded->pipeline ? pipeline_compile(g, loaded, wanted, &weights_path)
                                        : compile_op_spec(g, loaded, wanted);
        if (!in) return false;
        compile_op *made = op ? NEW(&g->pool, compile_op, 1) : first;
        *made = (compile_op){&in->table, weights_path, in->op, in, NULL};
        if (op) {
            op->next = made;
            last->table.next = made->table;
        }
        op = made;
        last = in;
    }
    return op != NULL;
}

static bool wants_spirv(const compile_request *request)
{
    return request->backends & KILN_BIT(KILN_BACKEND_VULKAN) && !request->text_only;
}

static bool check_tools(gen *g)
{
    const char *missing = wants_spirv(g->request) ? spirv_missing() : NULL;
    return !missing || fault(&g->all, 0, "%s", missing);
}

static void add_spirv(gen *g, const compile_result *result)
{
    const instance **ops = NEW(&g->pool, const instance *, result->op_count);
    for (size_t i = 0; i < result->op_count; i++)
        ops[i] = instance_find(g, kiln_table_for(result->ops[i].table, KILN_BACKEND_VULKAN));
    shaders_compile(g, ops, result->op_count, UINT32_MAX);
}

static void apply_tuning(void *measured, spec *op)
{
    tuning_apply(measured, op);
}

bool compile(const compile_request *request, compile_result *out)
{
    gen *g = calloc(1, sizeof *g);
    *out = (compile_result){.gen = g};
    if (!g) return false;
    g->request = request;
    g->all.pool = g->words.pool = g->templates.pool = g->interned.pool = g->kernels.pool =
        g->instances.pool = g->data_sizes.pool = g->verdicts.pool = g->refusals.pool =
            g->probes.pool = g->trails.pool = g->weights.pool = &g->pool;
    tuning measured = {.all = &g->all};
    g->specs = (registry){&g->all, &g->known, .amend = apply_tuning, .context = &measured};
    g->box = (sandbox){
        .all = &g->all, .includes = request->includes, .include_count = request->include_count};
    sandbox_open(&g->box);

    const bool ready = check_tools(g) && knowledge_load(g) && tuning_load(&measured, request);
    const node_list names = ready ? list_specs(g) : (node_list){0};
    tuning_check_ops(&measured, &g->specs);
    compile_op *ops = NEW(&g->pool, compile_op, names.count);
    bool *extra_used = NEW(&g->pool, bool, request->extra_count);
    out->ops = ops;
    for (size_t i = 0; i < names.count && !g->box.exceeded; i++) {
        const spec *loaded = spec_load(&g->specs, names.items[i]);
        if (!loaded) continue;
        const choices wanted = choices_for(g, loaded, extra_used);
        if (compile_tables(g, loaded, &wanted, &ops[out->op_count])) out->op_count++;
    }
    for (size_t i = 0; i < request->extra_count && !g->all.fault_count; i++)
        if (!extra_used[i])
            fault(&g->all, 0, "'%s' must be OP=A,B, for one of the ops being generated",
                  request->extras[i]);
    if (!g->all.fault_count && (!names.count || out->op_count < names.count))
        fault(&g->all, 0, "there is no op or pipeline to generate");
    sandbox_close(&g->box);
    if (!g->all.fault_count && wants_spirv(request)) add_spirv(g, out);
    g->request = NULL;
    g->specs.amend = NULL;
    return !g->all.fault_count;
}

bool compile_fixed_shape(const compile_op *op, size_t index, int *rank,
                         int64_t shape[KILN_MAX_RANK])
{
    return instance_fixed_shape(op->instance, index, rank, shape);
}

static bool has_variant(const kiln_op_table *table, const kiln_variant *variant)
{
    for (size_t i = 0; i < table->variant_count; i++)
        if (&table->variants[i] == variant) return true;
    return false;
}

value_source compile_value_source(const compile_op *op, const kiln_variant *variant, size_t value)
{
    while (op->next && !has_variant(op->table, variant)) op = op->next;
    const instance *in = op->instance;
    if (in->op->pipeline) return in->sources.items[variant - op->table->variants][value];
    return (value_source){(int)value, in->args.items[value].name, NULL, in->args.items[value].at};
}

const spec *compile_spec_of(const compile_result *result, const kiln_op_table *table)
{
    return instance_find(result->gen, table)->op;
}

sources *compile_sources(const compile_result *result)
{
    return &result->gen->all;
}

void compile_free(compile_result *result)
{
    if (result->gen) arena_free(&result->gen->pool);
    free(result->gen);
    *result = (compile_result){0};
}
