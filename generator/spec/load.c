/* Loads the top-level keys of ops and pipelines. */
#include "base/bounds.h"
#include "base/files.h"
#include "spec/spec.h"

#define OP_KEYS "kiln op doc args let require params axes storages extends abstract prelude "

/* The arguments as written, with the implicit input first and the implicit output filled in. */
static const node *elementwise_args(sources *all, const node *keys, const char *input, origin at)
{
    arena *pool = all->pool;
    const node *written = node_get(keys, "args");
    if (!node_expect(all, written, NODE_MAP, "'args'")) return NULL;
    const node *tensor = node_with(pool, NULL, "type", node_scalar(pool, "tensor", at));
    const node *in = node_with(pool, tensor, "broadcast", node_scalar(pool, "true", at));
    const node *out = node_with(pool, tensor, "access", node_scalar(pool, "write", at));
    out = node_with(pool, out, "of", node_scalar(pool, input, at));

    const node *args = node_merge(pool, node_with(pool, NULL, input, in), written);
    const node *own = node_get(written, input);
    args =
        node_with(pool, args, input, own && own->kind == NODE_MAP ? node_merge(pool, in, own) : in);
    own = node_get(written, "dst");
    return node_with(pool, args, "dst",
                     own && own->kind == NODE_MAP ? node_merge(pool, out, own) : out);
}

static void read_own_shape(spec *out)
{
    static const char *const sizes[] = {"rank",   "shape", "batch",   "depth",
                                        "height", "width", "channels"};
    const node *keys = out->args.items[out->output].keys, *like = node_get(keys, "like");
    out->reshapes =
        like && like->kind == NODE_SCALAR && arg_find(&out->args, like->value.text) != 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) out->reshapes |= node_get(keys, sizes[i]) != NULL;
    out->states_shape = out->reshapes;
    for (size_t i = 1; like && i < out->args.count; i++)
        out->states_shape |= out->args.items[i].broadcast;
}

static void load_elementwise(registry *specs, spec *out, axes_form axes)
{
    sources *all = specs->all;
    node_check_keys(all, out->keys, OP_KEYS "elementwise input any_width needs options");
    if (!node_expect(all, out->elementwise, NODE_SCALAR, "'elementwise'")) return;
    node_expect(all, node_get(out->keys, "prelude"), NODE_SCALAR, "'prelude'");
    const char *input = node_text(all, out->keys, "input");
    spec_load_args(specs, elementwise_args(all, out->keys, input ? input : "src", out->at),
                   ROLE_ARGUMENT, axes, &out->args);
    out->output = arg_find(&out->args, "dst");
    if (out->output >= 0) read_own_shape(out);
    out->any_width = node_flag(all, out->keys, "any_width", false);
    out->uses_coordinates = strstr(out->elementwise->value.text, "_COORD") != NULL;
    for (size_t i = 0; i < out->args.count; i++) {
        arg *a = &out->args.items[i];
        const bool is_output = (int)i == out->output;
        if ((!i || is_output) && a->kind != KILN_KIND_TENSOR)
            fault(all, a->at, "'%s' of an elementwise op must be a tensor", a->name);
        else if (is_output ? !i || !arg_is_made(a) : a->flags & KILN_ARG_WRITE)
            fault(all, a->at, "an elementwise op writes 'dst' and only reads the rest");
        if (is_output) a->flags |= KILN_ARG_IN_PLACE;
        if ((a->broadcast || is_output) && !out->uses_coordinates) a->max_rank = KILN_MAX_RANK;
    }

    node_list documents = {0};
    if (!specs->elementwise &&
        node_parse(all, source_builtin(all, "templates/kernels/elementwise.yaml"), &documents))
        specs->elementwise = documents.items[0];
    spec kernels = *out;
    kernels.keys = specs->elementwise;
    static const char *const passed[] = {"needs", "options"};
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        if (node_get(out->keys, passed[i]))
            kernels.keys =
                node_with(all->pool, kernels.keys, passed[i], node_get(out->keys, passed[i]));
    out->stands_alone = out->storages || out->reshapes || kernels.keys != specs->elementwise;
    spec_load_variants(specs, &kernels);
    out->variants = kernels.variants;
}

static void load_op(registry *specs, spec *out)
{
    sources *all = specs->all;
    const node *keys = out->keys, *axes = node_get(keys, "axes");
    const int member = axes ? node_member(all, axes, &names_axes) : 0;
    const axes_form form = (axes_form)(member > 0 ? member : 0);
    out->abstract = node_flag(all, keys, "abstract", false);
    out->view = node_flag(all, keys, "view", false);
    out->storages = node_members(all, node_get(keys, "storages"), &names_storages);
    out->let = node_get(keys, "let");
    out->params = node_get(keys, "params");
    out->elementwise = node_get(keys, "elementwise");
    if (out->elementwise) {
        load_elementwise(specs, out, form);
    } else {
        node_check_keys(all, keys,
                        OP_KEYS
                        "variants view views elementwise grid guard workgroup body template "
                        "options attributes substitutions largest_literal "
                        "needs steps scratch padding tune");
        spec_load_args(specs, node_get(keys, "args"), ROLE_ARGUMENT, form, &out->args);
        spec_load_variants(specs, out);
        spec_load_views(all, out);
    }
    spec_check_names(all, out, out->let, "'let'");
    spec_check_names(all, out, out->params, "'params'");
    for (size_t i = 0; i < out->args.count && !out->elementwise; i++)
        if (out->args.items[i].broadcast)
            fault(all, node_key_at(out->args.items[i].keys, "broadcast"),
                  "'broadcast' is only for elementwise ops");
}

bool spec_asks_for_f32(sources *all, const node *keys)
{
    const char *name = node_text(all, keys, "precision");
    if (!name || !strcmp(name, "f32")) return name != NULL;
    return fault(all, node_get(keys, "precision")->at,
                 "'precision' can only be f32; leave it out to follow the context's");
}

const char *spec_weights_path(sources *all, const spec *pipeline)
{
    const node *name = pipeline->weights;
    return path_join(all->pool, path_folder(all->pool, source_at(all, name->at)->path),
                     name->value.text);
}

/* NOLINTBEGIN(misc-no-recursion): at most LIMIT_PIPELINE_DEPTH deep. */

static bool check_nesting(const registry *specs, const node *name, const registry_entry *entry)
{
    text circle = {.pool = specs->all->pool};
    for (size_t i = 0; i < specs->nesting.count; i++)
        if (circle.size || specs->nesting.items[i] == entry->name->value.text)
            text_format(&circle, "%s -> ", specs->nesting.items[i]);
    if (circle.size)
        return fault(specs->all, name->at, "a pipeline cannot be a step of itself: %s%s",
                     circle.bytes, name->value.text);
    return specs->nesting.count + (entry->loaded ? entry->loaded->depth : 0) <
               LIMIT_PIPELINE_DEPTH ||
           fault(specs->all, name->at, "pipelines are nested deeper than the limit of %d",
                 LIMIT_PIPELINE_DEPTH);
}

static bool inherit_weights(sources *all, spec *out, const spec *inner, origin at)
{
    if (!out->weights) out->weights = inner->weights;
    if (!inner->weights || out->weights == inner->weights) return true;
    const char *own = spec_weights_path(all, out), *other = spec_weights_path(all, inner);
    return path_same(own, other) ||
           fault(all, at, "a pipeline has one weights file, but '%s' has '%s' and '%s' has '%s'",
                 out->name, own, inner->name, other);
}

/* If the step is a pipeline, takes what that passes outward. False if it cannot be had. */
static bool load_inner(registry *specs, spec *out, const node *step)
{
    const node *name = node_get(step, "op");
    const registry_entry *entry = registry_find(specs, name);
    if (!entry || !node_get(entry->written, "pipeline")) return entry != NULL;
    const bool failed = entry->loading && !entry->loaded;
    if (!check_nesting(specs, name, entry)) return false;
    if (failed) return fault(specs->all, name->at, "'%s' has a mistake", name->value.text);
    const spec *inner = spec_load(specs, name);
    if (!inner) return false;
    if (node_get(step, "params"))
        return fault(specs->all, node_key_at(step, "params"),
                     "'%s' is a pipeline, which has no params", inner->name);
    if (inner->depth >= out->depth) out->depth = inner->depth + 1;
    out->step_count += inner->step_count;
    spec_inherit_dims(specs->all, out, inner, node_get(step, "with"));
    return inherit_weights(specs->all, out, inner, name->at);
}

static void load_steps(registry *specs, spec *out, const node *steps)
{
    sources *all = specs->all;
    const int faults = all->fault_count;
    out->step_count = steps->count;
    PUSH(all->pool, specs->nesting, out->name);
    for (size_t i = 0; i < steps->count && out->step_count <= LIMIT_STEPS; i++) {
        const node *step = steps->items[i];
        if (!node_expect(all, step, NODE_MAP, "a step")) continue;
        node_check_keys(all, step, "op with name doc precision params");
        node_text(all, step, "name");
        node_expect(all, node_get(step, "with"), NODE_MAP, "'with'");
        if (!node_get(step, "op")) fault(all, step->at, "a step needs an 'op'");
        if (all->fault_count == faults) load_inner(specs, out, step);
    }
    specs->nesting.count--;
    if (out->step_count > LIMIT_STEPS)
        fault(all, steps->at, "more than the limit of %d steps", LIMIT_STEPS);
}

static void load_pipeline(registry *specs, spec *out)
{
    sources *all = specs->all;
    const int faults = all->fault_count;
    node_check_keys(all, out->keys,
                    "kiln pipeline doc precision dims inputs require weights state steps outputs");
    out->in_f32 = spec_asks_for_f32(all, out->keys);
    spec_load_args(specs, node_get(out->keys, "inputs"), ROLE_PIPELINE_INPUT, AXES_BHWC,
                   &out->args);
    spec_load_args(specs, node_get(out->keys, "state"), ROLE_STATE, AXES_BHWC, &out->state);
    spec_load_dims(all, out);
    if (node_text(all, out->keys, "weights")) out->weights = node_get(out->keys, "weights");
    const node *steps = node_get(out->keys, "steps"), *outputs = node_get(out->keys, "outputs");
    if (!outputs || (outputs->kind != NODE_SCALAR && !outputs->count))
        fault(all, out->at, "a pipeline needs 'outputs'");
    if (steps && node_expect(all, steps, NODE_LIST, "'steps'")) load_steps(specs, out, steps);
    if (all->fault_count == faults) spec_place_dims(all, out);
}

const spec *spec_load(registry *specs, const node *name)
{
    sources *all = specs->all;
    registry_entry *entry = registry_find(specs, name);
    if (!entry || entry->loading) return entry ? entry->loaded : NULL;
    entry->loading = true;

    const int faults = all->fault_count;
    spec *out = NEW(all->pool, spec, 1);
    *out = (spec){.name = entry->name->value.text,
                  .at = entry->name->at,
                  .keys = registry_keys(specs, name),
                  .standard = entry->standard,
                  .pipeline = node_get(entry->written, "pipeline") != NULL};
    if (!out->keys) return NULL;
    out->doc = node_text(all, out->keys, "doc");
    out->require = node_get(out->keys, "require");
    (out->pipeline ? load_pipeline : load_op)(specs, out);
    if (all->fault_count == faults && specs->amend) specs->amend(specs->context, out);
    if (all->fault_count == faults) entry->loaded = out;
    return entry->loaded;
}
/* NOLINTEND(misc-no-recursion) */
