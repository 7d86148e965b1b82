/* Compiles a pipeline: one plan for each precision and storage, each a list of nodes. */
#include "pipeline/pipeline.h"

#include "base/files.h"
#include "passes/describe.h"
#include "passes/rules.h"
#include "passes/verify.h"
#include "pipeline/plan.h"
#include "pipeline/read.h"

typedef struct assembler {
    plan *p;
    gen *g;
    uint16_t *numbers; /* For each of the plan's values, its number in the table. */
    LIST(kiln_node) nodes;
    bool *awaited;            /* For each of the plan's values: its step has no node yet. */
    const plan_step *refused; /* A step with no kernel in this plan, */
    const char *refusal;      /* and why. */
    bool is_wrong;            /* It has none because its code is wrong. */
} assembler;

/* Whether prepare may give the step's result its input's memory, having none of its own. */
static bool may_alias(const plan *p, const plan_step *step)
{
    for (size_t i = 0; i < step->op->args.count; i++)
        if (step->values[i] != NONE && arg_is_made(&step->op->args.items[i]) &&
            p->values.items[step->values[i]].is_part)
            return false;
    return step->op->view && !step->parts.count && step->settled;
}

static const uint16_t *bindings_of(const assembler *a, const instance *in, const int *bound)
{
    uint16_t bindings[UINT8_MAX + 1];
    for (size_t i = 0; i < in->args.count; i++) {
        bindings[i] = bound[i] == NONE ? KILN_NO_VALUE : a->numbers[bound[i]];
        if (in->described[i].flags & KILN_ARG_SHAPING && bound[i] != NONE)
            a->p->whole->shaping[bindings[i]] = true;
    }
    return GEN_INTERN(a->g, bindings, in->args.count);
}

static bool add_node(assembler *a, const group *steps, bool with_variants)
{
    plan *p = a->p;
    int bound[UINT8_MAX + 1];
    instance *in = node_instance(p, steps, with_variants, bound);
    if (!in) return false;
    const plan_step *head = &p->steps.items[steps->steps.items[0]];
    if (in->mistakes && !p->mistakes) p->mistakes = in->mistakes;
    if (with_variants && !in->table.variant_count) {
        a->is_wrong |= in->mistakes != NULL;
        a->refused = head;
        a->refusal = in->refusal;
        /* Floats spread only to ops that work in f32. */
        if (head->keeps_halves) p->try_again = *head->keeps_halves = true;
    }
    text names = {.pool = &p->pool};
    for (size_t i = 0; i < steps->steps.count; i++)
        text_join(&names, " + ", p->steps.items[steps->steps.items[i]].name);
    PUSH(&a->g->pool, a->nodes,
         (kiln_node){
             gen_intern_name(a->g, text_string(&names)), &in->table, bindings_of(a, in, bound),
             (uint16_t)(steps->steps.count > 1 ? steps->steps.count : 0), may_alias(p, head)});
    return true;
}

static bool add_group(assembler *a, const group *steps)
{
    const bool keep = !steps->certain || a->g->request->keep_unfused;
    for (size_t i = 0; steps->steps.count > 1 && i < steps->steps.count; i++)
        if (!add_node(a, &(group){.steps = {steps->steps.items + i, 1, 1}}, keep)) return false;
    return add_node(a, steps, !plan_step_never_runs(&a->p->steps.items[steps->steps.items[0]]));
}

static void mark_awaited(assembler *a, const group *steps, bool awaited)
{
    for (size_t i = 0; i < steps->steps.count; i++) {
        const plan_step *step = &a->p->steps.items[steps->steps.items[i]];
        for (size_t j = 0; j < step->op->args.count; j++)
            if (step->values[j] != NONE && arg_is_made(&step->op->args.items[j]))
                a->awaited[step->values[j]] = awaited;
    }
}

/* A check is a node whose one variant suits all, and has no dispatch. */
static void add_check(assembler *a, const plan_check *check)
{
    instance *in = check->node;
    const kiln_variant idle = {.name = "default",
                               .params = "",
                               .classes = KILN_BIT(KILN_CLASS_END) - KILN_BIT(1),
                               .precisions = KILN_BIT(KILN_PRECISION_END) - KILN_BIT(1),
                               .storage = KILN_STORAGE_DENSE,
                               .formats = NEW(&a->g->pool, kiln_format, in->args.count)};
    in->table.variants = arena_copy(&a->g->pool, &idle, sizeof idle);
    in->table.variant_count = 1;
    PUSH(&a->g->pool, a->nodes,
         (kiln_node){.steps = gen_intern_name(a->g, check->name),
                     .table = &in->table,
                     .bindings = bindings_of(a, in, check->values)});
}

/* Each comes as soon as its values have their shapes, and so before the steps that count on it. */
static void add_due_checks(assembler *a)
{
    plan *p = a->p;
    size_t kept = 0;
    for (size_t i = 0; i < p->checks.count; i++) {
        const plan_check check = p->checks.items[i];
        bool waits = false;
        for (size_t j = 0; j < check.node->args.count; j++)
            waits |= check.values[j] != NONE && a->awaited[check.values[j]];
        if (waits)
            p->checks.items[kept++] = check;
        else
            add_check(a, &check);
    }
    p->checks.count = kept;
}

static bool add_groups(assembler *a, const group_list *groups)
{
    a->awaited = NEW(&a->p->pool, bool, a->p->values.count);
    for (size_t i = 0; i < groups->count; i++) mark_awaited(a, &groups->items[i], true);
    for (size_t i = 0; i < groups->count; i++) {
        add_due_checks(a);
        if (!add_group(a, &groups->items[i])) return false;
        mark_awaited(a, &groups->items[i], false);
    }
    add_due_checks(a);
    return true;
}

static void describe_scratch(plan *p, const plan_value *value, kiln_arg *out)
{
    arg declared = value->declared;
    const bool is_data = value->converted_from < NONE;
    declared.types[0] = (uint8_t)type_stored(declared.types[0], p->precision);
    if (declared.kind == KILN_KIND_TENSOR) declared.max_rank = KILN_MAX_RANK;
    if (!is_data)
        declared.flags = KILN_ARG_OWNED | KILN_ARG_READ | KILN_ARG_WRITE |
                         (value->constant ? KILN_ARG_CONST : 0) |
                         (value->is_state ? KILN_ARG_STATE : 0);
    rules_plain_arg(p->source->g, &declared, out);
    if (!is_data && !value->is_state) return;

    const scope in = {.pool = &p->pool};
    const expr *shape = expr_integer(&in, 1), *axis = expr_leaf(&in, KILN_OP_INDEX, 0);
    for (int i = 0; i < declared.data_rank; i++) {
        const expr *size = expr_integer(&in, declared.data_shape[i]);
        shape = i ? expr_select(&in, expr_with(&in, KILN_OP_EQUAL, axis, i), size, shape) : size;
    }
    out->rank = instance_encode(p->whole, expr_integer(&in, declared.data_rank));
    out->shape = instance_encode(p->whole, shape);
}

/* Numbers the values, and gives the variant their formats and its scratch. */
static bool add_values(assembler *a, kiln_variant *out)
{
    plan *p = a->p;
    arg_list *args = &p->whole->args;
    if (args->count + p->values.count >= KILN_NO_VALUE)
        return fault(&a->g->all, p->whole->op->at, "the pipeline passes the limit of %d values",
                     KILN_NO_VALUE);
    kiln_format *formats = NEW(&a->g->pool, kiln_format, args->count + p->values.count);
    kiln_arg *scratch = NEW(&a->g->pool, kiln_arg, p->values.count);
    p->sources = NEW(&a->g->pool, value_source, args->count + p->values.count);
    a->numbers = NEW(&p->pool, uint16_t, p->values.count);
    for (size_t i = 0; i < p->values.count; i++) {
        const plan_value *value = &p->values.items[i];
        const size_t number =
            value->argument == NONE ? args->count + out->scratch_count : (size_t)value->argument;
        a->numbers[i] = (uint16_t)number;
        p->sources[number] = value->source;
        if (value->argument == NONE) describe_scratch(p, value, &scratch[out->scratch_count++]);
        if (!arg_has_elements(&value->declared)) continue;
        formats[number] =
            (kiln_format){(uint8_t)type_stored(value->declared.types[0], p->precision),
                          (uint8_t)value->declared.storage};
        /* An output with no `of` has the type that its step gives. */
        const size_t output = number - p->source->inputs.count;
        if (output >= p->source->outputs.count || p->source->outputs.items[output].type != NONE)
            continue;
        args->items[number].types[0] = p->whole->described[number].type =
            value->widened ? TYPE_FLT : value->declared.types[0];
        p->has_widened_output |= value->widened && p->precision != KILN_PRECISION_F32 &&
                                 value->declared.kind == KILN_KIND_TENSOR;
    }
    out->formats = formats;
    out->scratch = scratch;
    return true;
}

/* Leaves `out` with no nodes if a step cannot run in this plan. */
static bool assemble(plan *p, kiln_variant *out)
{
    assembler a = {.p = p, .g = p->source->g};
    group_list groups = {0};
    if (!plan_lay_out(p) || !plan_take_views(p) || !plan_fuse(p, &groups) || !add_values(&a, out) ||
        !add_groups(&a, &groups))
        return false;
    if (p->try_again || a.is_wrong) return true;
    const uint32_t asked = a.g->request->storages;
    if (a.refused && p->storage != KILN_STORAGE_DENSE &&
        (!asked || asked & KILN_BIT(KILN_STORAGE_DENSE) || a.g->request->may_be_empty))
        return true;
    if (a.refused)
        return fault(&a.g->all, a.refused->at,
                     "%s has no variant for these arguments in %s and %s%s%s", a.refused->op->name,
                     names_precisions.names[p->precision], names_storages.names[p->storage],
                     a.refusal ? ": " : "", a.refusal ? a.refusal : "");
    out->name = "default";
    out->params = p->half_outputs ? "outputs=half" : "";
    out->classes = p->classes;
    out->precisions = KILN_BIT(p->precision);
    out->needs = p->precision == KILN_PRECISION_F16 ? KILN_BIT(KILN_FEATURE_FP16) : 0;
    out->storage = (uint8_t)p->storage;
    out->nodes = a.nodes.items;
    out->node_count = (uint16_t)a.nodes.count;
    return true;
}

typedef struct plan_list {
    LIST(kiln_variant) made;
    const finding_list *mistakes[KILN_PRECISION_END]; /* Of a step that cost it a plan. */
} plan_list;

/* Where an op's FLT output has become float, a second plan serves callers who pass halves. */
static bool add_plan(plan blank, plan_list *plans)
{
    gen *g = blank.source->g;
    blank.keeps_halves = NEW(&g->pool, bool, blank.source->steps.count);
    for (;;) {
        plan p = blank;
        kiln_variant made = {0};
        const bool ok = assemble(&p, &made);
        arena_free(&p.pool);
        if (ok && p.try_again) continue;
        if (!made.node_count && p.mistakes) plans->mistakes[p.precision] = p.mistakes;
        if (!made.node_count) return ok;
        PUSH(&g->pool, plans->made, made);
        PUSH(&g->pool, p.whole->sources, p.sources);
        if (!p.has_widened_output) return true;
        blank.half_outputs = true;
    }
}

/* As an op does, a pipeline loses a precision in which a step is wrong. False after a fault. */
static bool report_mistakes(gen *g, const spec *pipeline, const plan_list *plans)
{
    uint32_t served = 0;
    for (size_t i = 0; i < plans->made.count; i++) served |= plans->made.items[i].precisions;
    for (int precision = 1; precision < KILN_PRECISION_END; precision++) {
        if (!plans->mistakes[precision]) continue;
        const bool lost = !(served & KILN_BIT(precision));
        const bool is_error = !served || (lost && g->request->precisions);
        const char *where = arena_format(&g->pool, "in %s: ", names_precisions.names[precision]);
        verify_report(g, plans->mistakes[precision], is_error, served ? where : "",
                      arena_format(&g->pool, "'%s' is left out there%s", pipeline->name,
                                   lost ? "" : " in some storages"));
        if (is_error) return false;
    }
    return true;
}

/* From here on, each dim stands for the axis or the scalar that gives it. */
static void describe_dims(const graph *source, instance *in)
{
    arena *pool = &source->g->pool;
    const dim_list *written = in->dim_names = &source->pipeline->dims;
    kiln_dim *dims = written->count ? NEW(pool, kiln_dim, written->count) : NULL;
    scope known = {.pool = pool, .values = &in->args};
    for (size_t i = 0; i < written->count; i++) {
        const dim_spec *dim = &written->items[i];
        dims[i] = (kiln_dim){.name = dim->name,
                             .min = dim->min,
                             .max = dim->max,
                             .multiple = dim->multiple > 1 ? dim->multiple : 0,
                             .value = (uint16_t)arg_find(&in->args, dim->input),
                             .axis = (int8_t)dim->axis};
        in->shaping[dims[i].value] = true;
        scope_equate(&known, expr_dim_source(&known, dim), graph_dim_size(source, &known, i));
    }
    in->facts = known.facts;
    in->dims = source->dims;
    in->table.dims = dims;
    in->table.dim_count = (uint8_t)written->count;
}

/* The args struct has the inputs, then the outputs, then the weights. */
static instance *create_whole(const graph *source)
{
    gen *g = source->g;
    spec *face = arena_copy(&g->pool, source->pipeline, sizeof *face);
    face->args = source->inputs;
    instance *in = instance_create(g, face);
    for (size_t i = 0; i < source->outputs.count; i++) {
        const graph_output *out = &source->outputs.items[i];
        const arg *model = &source->values.items[out->value].declared;
        PUSH(&g->pool, in->args,
             (arg){.name = out->name,
                   .at = out->at,
                   .object = model->object,
                   .kind = model->kind,
                   .flags = KILN_ARG_WRITE,
                   .types = {(uint8_t)(out->type == NONE ? TYPE_FLT : out->type)},
                   .type_count = 1,
                   .same_type_as = -1,
                   .lanes = model->lanes,
                   .max_rank = model->kind == KILN_KIND_TENSOR ? KILN_MAX_RANK : model->max_rank,
                   .storage = out->storage});
    }
    if (source->weights.path)
        PUSH(&g->pool, in->args,
             (arg){.name = "weights",
                   .at = face->at,
                   .kind = KILN_KIND_WEIGHTS,
                   .same_type_as = -1,
                   .lanes = 1,
                   .doc = arena_format(&g->pool, "The bytes of %s, whole",
                                       path_name(source->weights.path))});
    in->table.weights_size = source->weights.size;
    in->table.weights_hash = source->weights.hash;
    describe_dims(source, in);
    return instance_describe(g, in) ? in : NULL;
}

instance *pipeline_compile(gen *g, const spec *pipeline, const choices *asked,
                           const char **weights_path)
{
    graph source = {.g = g, .pipeline = pipeline};
    instance *whole = graph_read(&source) ? create_whole(&source) : NULL;
    if (!whole) return NULL;
    if (!source.steps.count && !source.outputs.count) {
        fault(&g->all, pipeline->at, "the pipeline does nothing");
        return NULL;
    }
    *weights_path = source.weights.path;

    choices fixed = *asked;
    if (pipeline->in_f32) fixed.precisions = KILN_BIT(KILN_PRECISION_F32);
    const targets wanted = gen_targets(g, &fixed, true);
    map instances = {.pool = &g->pool};
    plan_list plans = {0};
    for (int precision = 1; precision < KILN_PRECISION_END; precision++) {
        for (int storage = 1; storage < KILN_STORAGE_END; storage++) {
            if (!wanted.classes[precision][storage]) continue;
            const plan blank = {.source = &source,
                                .whole = whole,
                                .instances = &instances,
                                .precision = (kiln_precision)precision,
                                .storage = (kiln_storage)storage,
                                .classes = wanted.classes[precision][storage]};
            if (!add_plan(blank, &plans)) return NULL;
        }
    }
    if (!report_mistakes(g, pipeline, &plans)) return NULL;
    whole->table.variants = plans.made.items;
    whole->table.variant_count = (uint32_t)plans.made.count;
    instance_finish(g, whole);
    return whole;
}
