#include "choose.h"

#include "base/names.h"
#include "device/link.h"
#include "launch.h"
#include "programs.h"
#include "table/evaluate.h"
#include "table/validate.h"
#include "table/view.h"

#include <float.h>

typedef struct chooser {
    kiln_plan *plan;
    bool any_padding, compiling;
    const kiln_judge *judge;
    kiln_step forgotten;
} chooser;

/* What rules a variant out before it is tried. A later one is more telling. */
typedef enum obstacle {
    WRONG_CLASS,
    WRONG_FORMATS,
    WRONG_NAME,
    WRONG_MODEL,
    UNUSABLE_STORAGE,
    MISSING_FEATURE,
    NO_OBSTACLE /* But perhaps its `when`. */
} obstacle;

/* The first variant with the most telling obstacle. */
typedef struct nearest_miss {
    obstacle obstacle;
    const kiln_variant *variant;
} nearest_miss;

/* One pass over a table's variants, for an op or for a step. */
typedef struct search {
    kiln_scope *scope;
    const char *name;
    unsigned rank;
    nearest_miss miss;
    kiln_status failure;               /* Of the last variant that suited. */
    const kiln_build_failure *unbuilt; /* The first, which outweighs any other failure. */
} search;

/* A variant's place among those that have a cost. */
typedef struct bid {
    const kiln_variant *variant;
    double cost;
} bid;

#define RANKS 18

static bool differs(const char *wanted, const char *actual)
{
    return wanted && *wanted && (!actual || strcmp(wanted, actual) != 0);
}

/* Whether the variant has this name, or succeeds one that had. */
static bool answers_to(const kiln_op_table *table, const kiln_variant *variant, const char *name)
{
    if (!differs(name, variant->name)) return true;
    for (uint32_t i = table->variant_count; i-- && !table->variants[i].classes;)
        if (!differs(name, table->variants[i].name) &&
            !differs(table->variants[i].params, variant->name))
            return true;
    return false;
}

static uint32_t unusable_storages(const kiln_device *device, const kiln_scope *scope,
                                  const kiln_variant *variant)
{
    const kiln_op_table *table = scope->table;
    uint32_t storages = 0;
    for (unsigned i = 0; variant->formats && i < table->arg_count + variant->scratch_count; i++) {
        const bool scratch = i >= table->arg_count;
        const kiln_arg *arg = scratch ? &variant->scratch[i - table->arg_count] : &table->args[i];
        if (arg->kind == KILN_KIND_TENSOR) storages |= KILN_BIT(variant->formats[i].storage);
    }
    return storages & ~device->storages & ~KILN_BIT(KILN_STORAGE_DEFAULT);
}

/* What a variant needs, and the device does not have. */
static kiln_sets lacking(const kiln_link *link, const kiln_scope *scope,
                         const kiln_variant *variant)
{
    const kiln_sets needs = kiln_variant_sets(scope->table, variant);
    return (kiln_sets){needs.features & ~link->sets.features, needs.quirks & ~link->sets.quirks};
}

static obstacle obstacle_to(const kiln_link *link, const kiln_scope *scope,
                            const kiln_variant *variant, const char *name)
{
    const kiln_device *device = &link->device;
    if (!kiln_formats_match(scope, variant)) return WRONG_FORMATS;
    if (!variant->node_count && !answers_to(scope->table, variant, name)) return WRONG_NAME;
    const kiln_sets lacks = lacking(link, scope, variant);
    if (lacks.quirks || differs(variant->family, device->family) ||
        differs(variant->model, device->model))
        return WRONG_MODEL;
    if (unusable_storages(device, scope, variant)) return UNUSABLE_STORAGE;
    return lacks.features ? MISSING_FEATURE : NO_OBSTACLE;
}

/* Lower is tried sooner: by class, then by precision, then by a pipeline's storage. Generic code
 * serves only where the class has nothing for these formats, or nothing that builds. */
static unsigned rank_of(const kiln_op_desc *desc, const kiln_variant *variant)
{
    unsigned rank = 0;
    if (!(variant->classes & KILN_BIT(desc->device_class)))
        rank = variant->classes & KILN_BIT(KILN_CLASS_GENERIC) ? RANKS / 2 : RANKS;
    if (!(variant->precisions & KILN_BIT(desc->precision))) {
        const uint32_t second = KILN_BIT(
            desc->precision == KILN_PRECISION_MIXED ? KILN_PRECISION_F32 : KILN_PRECISION_MIXED);
        rank += variant->precisions & second ? 3 : 6;
    }
    if (variant->node_count && variant->storage != desc->storage)
        rank += variant->storage <= KILN_STORAGE_DENSE ? 1 : 2;
    return rank;
}

static bool has_variant(const kiln_op_table *table, const char *name)
{
    for (uint32_t i = 0; i < table->variant_count; i++)
        if (!differs(name, table->variants[i].name)) return true;
    return false;
}

/* Of the variants that take these types in a class, each name once. */
static void append_variant_names(const kiln_scope *scope, kiln_class device_class)
{
    const kiln_variant *all = scope->table->variants, *end = all + scope->table->variant_count;
    for (const kiln_variant *v = all; v < end; v++) {
        const kiln_variant *first = all;
        while (first <= v &&
               (differs(v->name, first->name) || !(first->classes & KILN_BIT(device_class)) ||
                !kiln_formats_match(scope, first)))
            first++;
        if (first == v) kiln_error_append(" %s", v->name);
    }
}

static kiln_status explain(const chooser *c, const kiln_scope *scope, nearest_miss miss)
{
    const kiln_op_desc *desc = &c->plan->desc;
    const kiln_device *device = &c->plan->link->device;
    const kiln_status status = KILN_ERR_UNSUPPORTED;
    const char *class_name = kiln_nth_name(kiln_class_names, desc->device_class);
    uint32_t classes = 0;
    switch (miss.obstacle) {
    case WRONG_CLASS:
        for (uint32_t i = 0; i < scope->table->variant_count; i++)
            classes |= scope->table->variants[i].classes;
        (void)kiln_fail(status,
                        "it was not generated for class %s or generic, only for: ", class_name);
        kiln_append_set(kiln_class_names, classes);
        return status;
    case WRONG_FORMATS:
        classes = KILN_BIT(desc->device_class) | KILN_BIT(KILN_CLASS_GENERIC);
        return kiln_error_prefix(kiln_refuse_formats(scope, classes, status), "in class %s",
                                 class_name);
    case WRONG_NAME:
        (void)kiln_fail(status, "no variant named %s ", desc->variant);
        if (has_variant(scope->table, desc->variant))
            kiln_error_append("takes these types in class %s; these do:", class_name);
        else
            kiln_error_append("was generated for the back end %s; there are:",
                              kiln_backend_name(device->backend));
        append_variant_names(scope, miss.variant->classes & KILN_BIT(desc->device_class)
                                        ? desc->device_class
                                        : KILN_CLASS_GENERIC);
        return status;
    case WRONG_MODEL: return kiln_fail(status, "no variant is meant for %s", device->name);
    case UNUSABLE_STORAGE:
        (void)kiln_fail(status, "%s cannot use storage ", device->name);
        kiln_append_set(kiln_storage_names, unusable_storages(device, scope, miss.variant));
        return kiln_end_lack(c->plan->link);
    case MISSING_FEATURE:
        (void)kiln_fail(status, "%s lacks a feature that it needs: ", device->name);
        kiln_append_set(kiln_feature_names, lacking(c->plan->link, scope, miss.variant).features);
        return kiln_end_lack(c->plan->link);
    default: return kiln_fail(status, "no variant's `when` holds for these arguments");
    }
}

static kiln_status check_padding(const chooser *c, const kiln_scope *scope)
{
    for (unsigned i = 0; i < scope->variant->padding_count; i++) {
        const kiln_padding_rule *rule = &scope->variant->paddings[i];
        kiln_value *value = scope->values[rule->value];
        int64_t before, after;
        int axis;
        KILN_TRY(kiln_padding_wanted(scope, rule, &axis, &before, &after));
        if (axis < 0 || (c->any_padding && value->external)) continue;
        const kiln_margins *has = &value->view.padding;
        if (before > has->before[axis] || after > has->after[axis])
            return kiln_fail(KILN_ERR_ARGUMENT,
                             "%s: axis %d needs padding of %lld before and %lld after, but has %d "
                             "and %d",
                             value->arg->name, axis, (long long)before, (long long)after,
                             (int)has->before[axis], (int)has->after[axis]);
    }
    return KILN_OK;
}

kiln_status kiln_padding_wanted(const kiln_scope *scope, const kiln_padding_rule *rule, int *axis,
                                int64_t *before, int64_t *after)
{
    const kiln_value *value = scope->values[rule->value];
    *axis = rule->axis < 0 ? value->view.rank + rule->axis : rule->axis;
    *before = *after = 0;
    if (!value->count || value->view.storage > KILN_STORAGE_DENSE) {
        *axis = -1;
        return KILN_OK;
    }
    if (rule->before) KILN_TRY(kiln_evaluate(scope, rule->before, 0, before));
    if (rule->after) KILN_TRY(kiln_evaluate(scope, rule->after, 0, after));
    if (*axis >= 0 && *axis < value->view.rank) return KILN_OK;
    *axis = -1;
    if (*before <= 0 && *after <= 0) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT, "%s: needs padding on axis %d, which it does not have",
                     value->arg->name, rule->axis);
}

/* Keeps the message, or gives NULL if out of memory. The plan lists each variant of a step once,
 * and not the pipeline's variant that failed with it. */
static const kiln_build_failure *note_failure(kiln_plan *plan, const kiln_scope *scope)
{
    const size_t size = strlen(kiln_error_message()) + 1;
    kiln_build_failure *made = kiln_pool_alloc(&plan->values.pool, sizeof *made + size);
    if (!made) return NULL;
    *made = (kiln_build_failure){NULL, scope->steps, scope->variant,
                                 memcpy(made + 1, kiln_error_message(), size)};
    const kiln_build_failure **link = &plan->failures;
    while (*link && ((*link)->variant != made->variant || (*link)->steps != made->steps))
        link = &((kiln_build_failure *)*link)->next;
    if (!*link && !made->variant->node_count) *link = made;
    return made;
}

/* A failed build is no reason to compute with less precision than was asked for. */
static bool may_replace(const kiln_op_desc *desc, const kiln_variant *failed,
                        const kiln_variant *variant)
{
    return variant->precisions & (failed->precisions | (2 * KILN_BIT(desc->precision) - 1));
}

/* Sets any *cost, which is the highest if it cannot be computed or is NaN. Running out of memory
 * goes to `failure`. */
static bool suits(const chooser *c, search *s, const kiln_variant *variant, double *cost)
{
    const kiln_op_desc *desc = &c->plan->desc;
    if (rank_of(desc, variant) != s->rank) return false;
    if (s->unbuilt && !may_replace(desc, s->unbuilt->variant, variant)) return false;
    const obstacle found = obstacle_to(c->plan->link, s->scope, variant, s->name);
    if (found > s->miss.obstacle) s->miss = (nearest_miss){found, variant};
    if (found != NO_OBSTACLE) return false;
    const kiln_values before = c->plan->values;
    kiln_scope scope = *s->scope;
    int64_t when = kiln_scope_enter(&c->plan->values, &scope, variant) == KILN_OK, bits;
    if (!when) s->failure = KILN_ERR_MEMORY;
    if (when && variant->when && kiln_try_evaluate(&scope, variant->when, 0, &when)) when = 0;
    if (when && cost) {
        const bool fails =
            kiln_try_evaluate(&scope, kiln_variant_cost(scope.table, variant), 0, &bits);
        *cost = !fails && kiln_code_real(bits) < DBL_MAX ? kiln_code_real(bits) : DBL_MAX;
    }
    kiln_values_rewind(&c->plan->values, &before);
    return when;
}

static bool is_before(bid a, bid b)
{
    return a.cost < b.cost || (a.cost <= b.cost && a.variant < b.variant);
}

/* Moves `last`, which starts at zero, to the variant that follows it by cost. False if there is
 * none. */
static bool next_cheapest(const chooser *c, search *s, bid *last)
{
    const kiln_op_table *table = s->scope->table;
    bid best = {0};
    for (uint32_t i = 0; i < table->variant_count; i++) {
        bid made = {&table->variants[i], 0};
        if (!kiln_variant_cost(table, made.variant) || !suits(c, s, made.variant, &made.cost))
            continue;
        if ((!last->variant || is_before(*last, made)) && (!best.variant || is_before(made, best)))
            best = made;
    }
    *last = best;
    return best.variant && s->failure != KILN_ERR_MEMORY;
}

/* What a plan with a range keeps of a node, or else a place to forget it. */
static kiln_step *step_of(chooser *c, const kiln_scope *pipeline, const kiln_node *node)
{
    if (!c->plan->range) return &c->forgotten;
    return &c->plan->range->steps[node - pipeline->variant->nodes];
}

static bool alias_view(const kiln_scope *scope)
{
    kiln_value *input = scope->values[0], *output = scope->values[scope->table->outputs[0]];
    if (output->external || output->view.storage > KILN_STORAGE_DENSE ||
        output->view.type != input->view.type || input->lanes != output->lanes ||
        !kiln_view_contiguous(&input->view) || kiln_value_alignment(input) != KILN_MAX_ALIGNMENT)
        return false;
    output->base = input->base;
    output->start = input->start;
    return true;
}

/* Gives the node's parts their places. False if it needs its dispatch. In a range, one that is
 * empty may not stay so. */
static bool place_parts(const chooser *c, const kiln_scope *scope)
{
    const kiln_op_table *table = scope->table;
    int64_t holds = 1;
    if (table->version < 4 || !table->parts ||
        (table->parts_when && kiln_try_evaluate(scope, table->parts_when, 0, &holds)) || !holds)
        return false;
    /* What follows cannot fail: unless it is a constant, the condition has computed it. */
    for (const kiln_part *part = table->parts; part < table->parts + table->part_count; part++) {
        kiln_value *value = scope->values[part->value], *whole = scope->values[part->whole];
        if (c->plan->range ? !value->present : !value->count) continue;
        (void)kiln_try_evaluate(scope, part->offset, 0, &value->start);
        value->start += whole->start;
        value->base = whole->base;
        for (int i = 0, last = value->view.rank - 1; i <= last; i++)
            if (part->strides[i])
                (void)kiln_try_evaluate(scope, part->strides[i], 0, &value->view.strides[last - i]);
    }
    return true;
}

/* An input that lies in an output is written before its node is reached, and that output may lie
 * in a later one. So these are placed first, and from the end. */
static kiln_status place_inputs(chooser *c, const kiln_scope *pipeline)
{
    for (unsigned i = pipeline->variant->node_count; i--;) {
        const kiln_node *node = &pipeline->variant->nodes[i];
        const kiln_op_table *table = node->table;
        kiln_step *step = step_of(c, pipeline, node);
        step->roles = 0;
        if (table->version < 4 || !table->parts || table->parts->whole != *table->outputs ||
            step->plain)
            continue;
        kiln_scope scope;
        KILN_TRY(kiln_scope_of_node(&c->plan->values, pipeline, node, &scope));
        if (place_parts(c, &scope)) step->roles = KILN_STEP_PLACES_EARLY;
    }
    return KILN_OK;
}

/* NOLINTBEGIN(misc-no-recursion): a pipeline's nodes are chosen as the pipeline is. */
static kiln_status choose(chooser *c, kiln_scope *scope, const char *name);

/* In a pipeline, a variant's name is only a preference, since most steps will not have it. So is
 * what a judge says. */
static kiln_status choose_for_node(chooser *c, kiln_scope *scope)
{
    const char *name = c->plan->desc.variant;
    chooser lenient = *c;
    lenient.judge = NULL;
    kiln_status status = name ? choose(&lenient, scope, name) : KILN_ERR_UNSUPPORTED;
    if (c->judge && kiln_can_go_on(status)) status = choose(c, scope, NULL);
    if (kiln_can_go_on(status)) status = choose(&lenient, scope, NULL);
    return kiln_error_prefix(status, "step %s", scope->steps);
}

static kiln_status add_node(chooser *c, const kiln_scope *pipeline, const kiln_node *node,
                            bool optional)
{
    kiln_step *step = step_of(c, pipeline, node);
    kiln_scope scope;
    KILN_TRY(kiln_validate_node(&c->plan->values, pipeline, node, &scope));
    if (!step->plain && place_parts(c, &scope)) {
        step->roles |= KILN_STEP_PLACES;
    } else if (!step->plain && node->view && alias_view(&scope)) {
        step->roles |= KILN_STEP_ALIASES;
    } else {
        KILN_TRY(choose_for_node(c, &scope));
        step->roles |= KILN_STEP_RUNS | (optional ? KILN_STEP_OPTIONAL : 0);
    }
    return KILN_OK;
}

static bool can_run_alone(const kiln_node *nodes, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (!nodes[i].replaces && !nodes[i].table->variant_count) return false;
    return true;
}

static kiln_status add_nodes(chooser *c, const kiln_scope *scope)
{
    const kiln_node *nodes = scope->variant->nodes;
    const unsigned count = scope->variant->node_count;
    KILN_TRY(place_inputs(c, scope));
    for (unsigned start = 0; start < count; start++) {
        if (nodes[start].replaces) continue;
        /* The node that covers the most steps from here comes first, and the step itself last. */
        for (unsigned i = count - 1;; i--) {
            if (i != start + nodes[i].replaces) continue;
            const bool optional = i > start && can_run_alone(nodes + start, i - start);
            if (optional && (c->plan->desc.unfused || step_of(c, scope, &nodes[i])->plain))
                continue;
            const kiln_status status = add_node(c, scope, &nodes[i], optional);
            if (optional && kiln_can_go_on(status)) continue;
            KILN_TRY(status);
            start = i;
            break;
        }
    }
    return KILN_OK;
}

static kiln_status try_variant(chooser *c, kiln_scope *scope, const kiln_variant *variant)
{
    KILN_TRY(kiln_scope_enter(&c->plan->values, scope, variant));
    KILN_TRY(kiln_validate_variant(&c->plan->values, scope));
    KILN_TRY(check_padding(c, scope));
    for (unsigned i = 0; i < variant->dispatch_count; i++)
        KILN_TRY(kiln_add_launch(c->plan, scope, &variant->dispatches[i], c->compiling));
    return add_nodes(c, scope);
}

/* Nothing is compiled for a variant until all of it is known to fit the device's limits. */
static kiln_status rehearse_and_try(chooser *c, kiln_scope *scope, const kiln_variant *variant)
{
    kiln_launch *last = c->plan->last;
    if (c->judge || (c->compiling && (variant->node_count || variant->dispatch_count > 1))) {
        const kiln_values before = c->plan->values;
        kiln_scope trial = *scope;
        chooser rehearsal = {.plan = c->plan, .any_padding = c->any_padding};
        kiln_status status = try_variant(&rehearsal, &trial, variant);
        kiln_launch *first = last ? last->next : c->plan->first;
        if (status == KILN_OK && c->judge && !c->judge->accepts(c->judge, &trial, first))
            status = KILN_ERR_UNSUPPORTED;
        if (status == KILN_OK && !c->compiling) {
            *scope = trial;
            return KILN_OK;
        }
        if (status == KILN_OK) kiln_build_ahead(c->plan, first);
        kiln_drop_launches_after(c->plan, last);
        kiln_values_rewind(&c->plan->values, &before);
        KILN_TRY(status);
    }
    const kiln_status status = try_variant(c, scope, variant);
    if (status != KILN_OK) kiln_drop_launches_after(c->plan, last);
    return status;
}

/* Whether the search is over, with `failure` as its result. */
static bool settles(chooser *c, search *s, const kiln_variant *variant)
{
    s->failure = rehearse_and_try(c, s->scope, variant);
    if (s->failure == KILN_ERR_BUILD) {
        const kiln_build_failure *noted = note_failure(c->plan, s->scope);
        if (!noted) s->failure = KILN_ERR_MEMORY;
        if (!s->unbuilt) s->unbuilt = noted;
    }
    return !kiln_can_go_on(s->failure);
}

static bool settles_at_rank(chooser *c, search *s)
{
    const kiln_op_table *table = s->scope->table;
    bool weighed = false;
    for (uint32_t i = 0; i < table->variant_count && s->failure != KILN_ERR_MEMORY; i++) {
        const kiln_variant *variant = &table->variants[i];
        const bool has_cost = kiln_variant_cost(table, variant);
        if ((has_cost && weighed) || !suits(c, s, variant, NULL)) continue;
        if (!has_cost && settles(c, s, variant)) return true;
        weighed |= has_cost;
        for (bid tried = {0}; has_cost && next_cheapest(c, s, &tried);)
            if (settles(c, s, tried.variant)) return true;
    }
    return s->failure == KILN_ERR_MEMORY;
}

static kiln_status choose(chooser *c, kiln_scope *scope, const char *name)
{
    search s = {.scope = scope, .name = name};
    for (; s.rank < RANKS; s.rank++) {
        if (s.rank == RANKS / 2 && !s.unbuilt && s.miss.obstacle > WRONG_FORMATS) break;
        if (settles_at_rank(c, &s)) return s.failure;
    }
    if (s.unbuilt) return kiln_fail(KILN_ERR_BUILD, "%s", s.unbuilt->message);
    return s.failure != KILN_OK ? s.failure : explain(c, scope, s.miss);
}
/* NOLINTEND(misc-no-recursion) */

kiln_status kiln_choose(kiln_plan *plan, kiln_purpose purpose)
{
    chooser c = {.plan = plan,
                 .any_padding = purpose == KILN_CHOOSE_PADDING,
                 .compiling = purpose == KILN_CHOOSE_PROGRAMS};
    return choose(&c, &plan->scope, plan->desc.variant);
}

kiln_status kiln_choose_step(kiln_plan *plan, const kiln_node *node, bool compiling,
                             const kiln_judge *judge, kiln_scope *out)
{
    KILN_TRY(kiln_validate_node(&plan->values, &plan->scope, node, out));
    return choose_for_node(&(chooser){.plan = plan, .compiling = compiling, .judge = judge}, out);
}
