/* Loads an op's variants and their steps. The op's own kernel becomes the last. */
#include "base/bounds.h"
#include "base/classes.h"
#include "spec/spec.h"

#define KERNEL_KEYS                                                                                \
    "grid guard workgroup body template prelude options attributes substitutions largest_literal "

static bool has_code(const node *keys)
{
    return node_get(keys, "body") || node_get(keys, "template") || node_get(keys, "steps");
}

/* `keys` with what it lacks of `names` taken from `from`. */
static const node *inherit(arena *pool, const node *keys, const node *from, const char *names)
{
    for (size_t size; (size = strcspn(names, " ")); names += size + 1) {
        const char *name = arena_copy(pool, names, size);
        if (!node_get(keys, name) && node_get(from, name))
            keys = node_with(pool, keys, name, node_get(from, name));
    }
    return keys;
}

static void check_grid(sources *all, const step_spec *step)
{
    if (!node_expect(all, step->grid, NODE_MAP, "'grid'")) return;
    size_t axes = 0;
    for (size_t i = 0; i < step->grid->count; i++) {
        const node *name = step->grid->keys[i], *size = step->grid->items[i];
        if (!strcmp(name->value.text, "guard")) continue;
        axes++;
        if (!spec_check_name(all, name, "axis")) continue;
        if (spec_name_is_macro(name->value.text))
            fault(all, name->at, "the axis name '%s' is a macro in C; rename it", name->value.text);
        if (size->kind == NODE_MAP) node_check_keys(all, size, "size step");
        if (size->kind == NODE_MAP ? !node_get(size, "size") : node_is_null(size))
            fault(all, name->at, "the axis '%s' needs a size", name->value.text);
    }
    if (!axes || axes > KILN_MAX_AXES)
        fault(all, step->grid->at, "a grid has from 1 to %d axes", KILN_MAX_AXES);
}

static void check_substitutions(sources *all, const node *pairs)
{
    if (!pairs || !node_expect(all, pairs, NODE_MAP, "'substitutions'")) return;
    for (size_t i = 0; i < pairs->count; i++) {
        if (!*pairs->keys[i]->value.text)
            fault(all, pairs->keys[i]->at, "the text to replace is empty");
        node_expect(all, pairs->items[i], NODE_SCALAR, "a replacement");
    }
}

static step_spec load_step(sources *all, const node *keys, const char *name)
{
    step_spec step = {.name = name,
                      .at = keys->at,
                      .grid = node_get(keys, "grid"),
                      .workgroup = node_get(keys, "workgroup"),
                      .body = node_get(keys, "body"),
                      .template_path = node_get(keys, "template"),
                      .prelude = node_get(keys, "prelude"),
                      .options = node_get(keys, "options"),
                      .attributes = node_get(keys, "attributes"),
                      .substitutions = node_get(keys, "substitutions"),
                      .largest_literal = node_get(keys, "largest_literal")};
    step.guard = node_flag(all, step.grid, "guard", node_flag(all, keys, "guard", true));
    if (!step.body == !step.template_path)
        fault(all, keys->at, "a kernel needs exactly one of 'body' and 'template'");
    if (step.grid)
        check_grid(all, &step);
    else
        fault(all, keys->at, "a kernel needs a 'grid', such as {i: dst.length}");
    node_expect(all, step.body, NODE_SCALAR, "'body'");
    node_expect(all, step.template_path, NODE_SCALAR, "'template'");
    node_expect(all, step.prelude, NODE_SCALAR, "'prelude'");
    for (size_t i = 0; i < node_count(step.options); i++)
        node_expect(all, node_item(step.options, i), NODE_SCALAR, "an option");
    for (size_t i = 0; i < node_count(step.attributes); i++)
        node_expect(all, node_item(step.attributes, i), NODE_SCALAR, "an attribute");
    check_substitutions(all, step.substitutions);
    if (node_count(step.workgroup) > 3)
        fault(all, step.workgroup->at, "'workgroup' has at most three sizes");
    return step;
}

static void load_steps(sources *all, const spec *op, const node *keys, variant_spec *out)
{
    const node *steps = node_get(keys, "steps");
    if (!steps) {
        PUSH(all->pool, out->steps, load_step(all, keys, ""));
        return;
    }
    if (!node_expect(all, steps, NODE_LIST, "'steps'")) return;
    if (node_get(keys, "body") || node_get(keys, "template"))
        fault(all, node_key_at(keys, "steps"), "with 'steps', each step has the body or template");
    if (node_get(keys, "substitutions"))
        fault(all, node_key_at(keys, "substitutions"),
              "with 'steps', each step has its own substitutions");
    if (!steps->count || steps->count > LIMIT_NESTING) {
        fault(all, steps->at, "a variant has from 1 to %d steps", LIMIT_NESTING);
        return;
    }
    for (size_t i = 0; i < steps->count; i++) {
        const node *item = steps->items[i], *name = node_get(item, "name");
        if (!node_expect(all, item, NODE_MAP, "a step")) continue;
        node_check_keys(all, item, KERNEL_KEYS "name doc params");
        if (name && !spec_check_name(all, name, "step")) continue;
        step_spec step = load_step(
            all, inherit(all->pool, item, keys, "grid prelude options attributes largest_literal "),
            name ? name->value.text : arena_format(all->pool, "step%zu", i + 1));
        step.params = node_get(item, "params");
        spec_check_names(all, op, step.params, "'params'");
        for (size_t j = 0; j < out->steps.count; j++)
            if (!strcmp(out->steps.items[j].name, step.name))
                fault(all, name ? name->at : item->at, "two steps are named '%s'", step.name);
        PUSH(all->pool, out->steps, step);
    }
}

static variant_spec load_variant(registry *specs, const spec *op, const node *keys,
                                 const char *name)
{
    sources *all = specs->all;
    variant_spec out = {.name = name,
                        .at = keys->at,
                        .needs = node_wide_members(all, node_get(keys, "needs"), &names_features),
                        .padding = node_get(keys, "padding"),
                        .tune = node_get(keys, "tune")};
    node_expect(all, out.padding, NODE_MAP, "'padding'");
    load_steps(all, op, keys, &out);
    /* Only there is a program's binary text. */
    for (size_t i = 0; i < out.steps.count; i++)
        if (out.steps.items[i].substitutions) out.needs |= KILN_WIDE_BIT(KILN_FEATURE_PTX);

    arg_list values = {0};
    for (size_t i = 0; i < op->args.count; i++) PUSH(all->pool, values, op->args.items[i]);
    const node *axes = node_get(op->keys, "axes");
    const int form = axes ? node_member(all, axes, &names_axes) : 0;
    spec_load_args(specs, node_get(keys, "scratch"), ROLE_SCRATCH, (axes_form)(form > 0 ? form : 0),
                   &values);
    for (size_t i = op->args.count; i < values.count; i++)
        PUSH(all->pool, out.scratch, values.items[i]);
    return out;
}

static const node *read_names(sources *all, const node *keys, const char *key)
{
    const node *names = node_get(keys, key);
    for (size_t i = 0; i < node_count(names); i++)
        if (!node_expect(all, node_item(names, i), NODE_SCALAR, "a name")) return NULL;
    return names;
}

/* Zero where the variant names none, and so is for all. */
static uint32_t read_classes(sources *all, const node *keys)
{
    const node *words = read_names(all, keys, "classes");
    class_list list = {0};
    for (size_t i = 0; i < node_count(words); i++) {
        const char *wrong = class_list_add(all->pool, &list, node_item(words, i)->value.text);
        if (wrong) fault(all, node_item(words, i)->at, "%s", wrong);
    }
    return node_count(words) ? class_list_members(list) : 0;
}

bool spec_names_hold(const node *names, const char *name)
{
    for (size_t i = 0; i < node_count(names); i++)
        if (!strcmp(node_item(names, i)->value.text, name)) return true;
    return false;
}

static void add_variant(registry *specs, spec *op, const node *keys)
{
    sources *all = specs->all;
    node_check_keys(all, keys,
                    KERNEL_KEYS "name doc classes families precisions storages needs when params "
                                "cost let scratch steps padding tune replaces retired_params");
    const char *name = node_text(all, keys, "name");
    if (!name) name = arena_format(all->pool, "variant%zu", op->variants.count + 1);
    for (size_t i = 0; i <= op->variants.count; i++)
        if (!strcmp(i < op->variants.count ? op->variants.items[i].name : "default", name))
            fault(all, node_key_at(keys, "name"), "the variant name '%s' is taken", name);

    const bool own_code = has_code(keys);
    variant_spec out =
        load_variant(specs, op,
                     inherit(all->pool, keys, op->keys,
                             own_code ? "grid prelude " : KERNEL_KEYS "steps scratch padding "),
                     name);
    if (!own_code)
        out.needs |= node_wide_members(all, node_get(op->keys, "needs"), &names_features);
    out.classes = read_classes(all, keys);
    out.precisions = node_members(all, node_get(keys, "precisions"), &names_precisions);
    out.storages = node_members(all, node_get(keys, "storages"), &names_storages);
    out.params = node_get(keys, "params");
    out.let = node_get(keys, "let");
    out.cost = node_get(keys, "cost");
    out.replaces = read_names(all, keys, "replaces");
    out.retired_params = read_names(all, keys, "retired_params");
    spec_check_names(all, op, out.params, "'params'");
    spec_check_names(all, op, out.let, "'let'");
    const node *when = node_get(keys, "when"), *families = node_get(keys, "families");
    for (size_t i = 0; i < node_count(when); i++) PUSH(all->pool, out.when, node_item(when, i));

    if (!node_count(families)) PUSH(all->pool, op->variants, out);
    for (size_t i = 0; i < node_count(families); i++) {
        if (!node_expect(all, node_item(families, i), NODE_SCALAR, "a family")) continue;
        spec_check_family(all, node_item(families, i), out.classes);
        out.family = node_item(families, i)->value.text;
        PUSH(all->pool, op->variants, out);
    }
}

static bool add_variants(registry *specs, spec *op, const node *list, int depth, size_t *visited)
{
    sources *all = specs->all;
    if (!list || !node_expect(all, list, NODE_LIST, "'variants'")) return !list;
    for (size_t i = 0; i < list->count; i++) {
        const node *item = list->items[i];
        if (op->variants.count >= LIMIT_LISTED_VARIANTS || ++*visited > LIMIT_VARIANTS)
            return fault(all, list->at, "more than the limit of %d variants",
                         LIMIT_LISTED_VARIANTS);
        if (item->kind != NODE_SCALAR) {
            if (node_expect(all, item, NODE_MAP, "a variant")) add_variant(specs, op, item);
        } else if (depth == LIMIT_NESTING) {
            return fault(all, item->at, "lists of variants take each other in, or go too deep");
        } else if (!add_variants(specs, op, node_get(registry_keys(specs, item), "variants"),
                                 depth + 1, visited)) {
            return false;
        }
    }
    return true;
}

void spec_load_variants(registry *specs, spec *out)
{
    add_variants(specs, out, node_get(out->keys, "variants"), 0, &(size_t){0});
    if (has_code(out->keys))
        PUSH(specs->all->pool, out->variants, load_variant(specs, out, out->keys, "default"));
    else if (!out->variants.count)
        fault(specs->all, out->at, "'%s' needs a 'body', a 'template' or 'elementwise' code",
              out->name);
}
