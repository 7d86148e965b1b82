/* Links runs of elementwise steps into their producers. A group runs where its last step stood. */
#include "base/bounds.h"
#include "passes/probe.h"
#include "pipeline/plan.h"

/* Keeps a fused kernel well inside the parameters and images that every device allows. */
enum { MOST_LINKS = 32, MOST_LINKED_OBJECTS = 7 };
/* The storage buffers, and again the storage images, that GLES and Vulkan promise a shader. */
enum { PROMISED_BINDINGS = 4 };

typedef enum growth { NEVER, PERHAPS, SURELY } growth;

/* Whether broadcasting with `other` makes `base` larger. */
static growth grows(const known_shape *base, const known_shape *other)
{
    growth result = NEVER;
    if (other->rank != 0 && (other->rank == UNKNOWN || base->rank == UNKNOWN)) result = PERHAPS;
    if (base->rank != UNKNOWN && other->rank > base->rank) return SURELY;
    for (int i = 0; i < KILN_MAX_RANK; i++) {
        const expr *own = base->sizes[i], *size = other->sizes[i];
        if (expr_is(size, 1) || same_size(own, size) || (own && (own->low > 1 || own->high < 1)))
            continue;
        if (expr_is(own, 1) && size) return SURELY;
        result = PERHAPS;
    }
    return result;
}

static bool in_chain(const group *made, int value)
{
    for (size_t i = 0; i < made->chain.count; i++)
        if (made->chain.items[i] == value) return true;
    return false;
}

static bool is_result(const plan_step *step, size_t index)
{
    const arg *a = &step->op->args.items[index];
    return a->object && a->flags & KILN_ARG_WRITE && step->values[index] != NONE;
}

static bool updates_in_place(const plan_step *step)
{
    for (size_t i = 0; i < step->op->args.count; i++)
        if (plan_step_updates(step, i)) return true;
    return false;
}

static bool produces(const plan_step *step, int value)
{
    for (size_t i = 0; i < step->op->args.count; i++)
        if (step->values[i] == value && is_result(step, i)) return true;
    return false;
}

static bool comes_from(const plan *p, const group *made, int value)
{
    return value != NONE &&
           (in_chain(made, value) || produces(&p->steps.items[made->steps.items[0]], value));
}

/* A value's shape is there only once its step has its place, so a formula that reads it counts. */
static bool depends_on(const plan *p, const plan_step *step, const group *made)
{
    for (size_t i = 0; i < step->op->args.count; i++) {
        const computed *formula = step->formulas[i];
        for (size_t j = 0; formula && j < formula->reads.count; j++)
            if (comes_from(p, made, p->placed[formula->reads.items[j]])) return true;
        if (comes_from(p, made, step->values[i])) return true;
    }
    return false;
}

static bool has_value(const plan_step *step, int value)
{
    for (size_t i = 0; i < step->op->args.count; i++)
        if (step->values[i] == value) return true;
    return false;
}

/* If so, the group cannot run after the step. */
static bool updates_input(const plan *p, const plan_step *step, const group *made)
{
    for (size_t i = 0; i < step->op->args.count; i++)
        for (size_t j = 0; plan_step_updates(step, i) && j < made->steps.count; j++)
            if (has_value(&p->steps.items[made->steps.items[j]], step->values[i])) return true;
    return false;
}

/* With one for each value that a formula reads. */
static size_t argument_count(const plan_step *step)
{
    size_t count = step->op->args.count;
    for (size_t i = 0; i < step->op->args.count; i++)
        if (step->formulas[i]) count += step->formulas[i]->reads.count;
    return count;
}

/* Linked code is expanded with FLT as float, which code that counts on halves does not survive. */
static bool stands_alone(const plan *p, const spec *op)
{
    return op->stands_alone || (p->precision == KILN_PRECISION_F16 && op->elementwise &&
                                probe_counts_on_halves(p->source->g, op));
}

/* SURELY if the step cannot be linked at all. Adds the objects that it would bring. */
static growth link_growth(plan *p, const group *made, const arg *produced, const plan_step *step,
                          int *objects)
{
    const plan_step *head = &p->steps.items[made->steps.items[0]];
    const spec *op = step->op;
    if (!op->elementwise || stands_alone(p, op) || step->constant != head->constant) return SURELY;
    const plan_value *result = &p->values.items[step->values[op->output]];
    if (!(graph_storages(head->op, produced) & KILN_BIT(result->declared.storage))) return SURELY;

    growth worst = NEVER;
    bool continues = false, joins = false;
    for (size_t i = 0; i < op->args.count; i++) {
        const arg *a = &op->args.items[i];
        const int value = step->values[i];
        const bool chained = in_chain(made, value), is_output = (int)i == op->output;
        /* Its expressions would see the producer's output, under that one's names for the axes. */
        if ((chained || is_output) &&
            (graph_uses_selectors(&p->pool, op, a) || (op->let && a->axes != produced->axes)))
            return SURELY;
        if (chained ? !a->broadcast : value != NONE && produces(head, value)) return SURELY;
        joins |= chained;
        continues |= value == made->chain.items[made->chain.count - 1];
        if (chained || is_output || !a->object ||
            (value != NONE && !p->values.items[value].declared.object) || step->literals[i] ||
            step->formulas[i])
            continue;
        ++*objects;
        const growth own =
            a->broadcast && value != NONE
                ? grows(&p->values.items[made->chain.items[0]].shape, &p->values.items[value].shape)
                : NEVER;
        if (own > worst) worst = own;
    }
    const plan_value *last = &p->values.items[made->chain.items[made->chain.count - 1]];
    *objects += last->user_count > 1 || last->argument != NONE || !continues;
    if (!joins) return SURELY;
    /* Prepare compares only the last result's shape, so any growth must reach that one. */
    if (!continues && (worst != NEVER || !made->certain)) return SURELY;
    return *objects > MOST_LINKED_OBJECTS ? SURELY : worst;
}

/* The longest chain from one output of the step. `certain[n]` is for its first n + 1 steps. */
static group longest_chain(plan *p, int start, size_t output, const bool *taken, bool *certain)
{
    const plan_step *head = &p->steps.items[start];
    const arg *produced = &head->op->args.items[output];
    group made = {.certain = true};
    PUSH(&p->pool, made.steps, start);
    PUSH(&p->pool, made.chain, head->values[output]);
    int objects = 0;
    size_t args = argument_count(head);
    for (size_t i = (size_t)start + 1; i < p->steps.count && made.steps.count <= MOST_LINKS; i++) {
        const plan_step *step = &p->steps.items[i];
        if (updates_input(p, step, &made)) break;
        if (!depends_on(p, step, &made)) continue;
        const growth risk = taken[i] ? SURELY : link_growth(p, &made, produced, step, &objects);
        if (risk == SURELY || (args += argument_count(step)) > LIMIT_ARGUMENTS / 2) break;
        certain[made.steps.count] = made.certain = made.certain && risk == NEVER;
        PUSH(&p->pool, made.steps, (int)i);
        PUSH(&p->pool, made.chain, step->values[step->op->output]);
    }
    return made;
}

static bool fits_every_device(const kiln_shader *shader)
{
    int counts[KILN_RESOURCE_END] = {0};
    for (size_t i = 0; shader && i < shader->resource_count; i++)
        counts[shader->resources[i].kind]++;
    return counts[KILN_RESOURCE_BUFFER] <= PROMISED_BINDINGS &&
           counts[KILN_RESOURCE_IMAGE] + counts[KILN_RESOURCE_IMAGE_BUFFER] <= PROMISED_BINDINGS;
}

static bool runs_on_every_device(const kiln_op_table *table)
{
    for (size_t i = 0; i < table->variant_count; i++)
        for (size_t j = 0; j < table->variants[i].dispatch_count; j++)
            if (!fits_every_device(table->variants[i].dispatches[j].source->shader)) return false;
    return true;
}

/* Only the kernels know whether they can take the links, so a chain is shortened until they do. */
static bool compile_group(plan *p, int start, const bool *taken, group *out)
{
    const plan_step *head = &p->steps.items[start];
    const bool takes_links = !head->op->view && !head->parts.count && !updates_in_place(head);
    for (size_t i = 0; i < head->op->args.count && takes_links; i++) {
        const arg *a = &head->op->args.items[i];
        if (!is_result(head, i) || a->kind != KILN_KIND_TENSOR || node_get(a->keys, "when"))
            continue;
        if (head->op->elementwise &&
            (stands_alone(p, head->op) || graph_uses_selectors(&p->pool, head->op, a)))
            continue;
        bool certain[MOST_LINKS + 2];
        for (*out = longest_chain(p, start, i, taken, certain); out->steps.count > 1;
             out->chain.count = --out->steps.count) {
            const plan_value *last = &p->values.items[out->chain.items[out->chain.count - 1]];
            if (!node_takes_view(p, start, out->chain.items[0], last->view)) continue;
            if (!(out->compiled = node_instance(p, out, true, NULL))) return false;
            const kiln_op_table *table = &out->compiled->table;
            out->certain = certain[out->steps.count - 1] && runs_on_every_device(table);
            if (table->variant_count) return true;
        }
    }
    *out = (group){.certain = true};
    PUSH(&p->pool, out->steps, start);
    return (out->compiled = node_instance(p, out, !plan_step_never_runs(head), NULL)) != NULL;
}

bool plan_fuse(plan *p, group_list *out)
{
    bool *taken = NEW(&p->pool, bool, p->steps.count);
    group *ending_at = NEW(&p->pool, group, p->steps.count);
    for (size_t i = 0; i < p->steps.count; i++) {
        group made;
        if (!taken[i] && !compile_group(p, (int)i, taken, &made)) return false;
        if (!taken[i]) {
            for (size_t j = 0; j < made.steps.count; j++) taken[made.steps.items[j]] = true;
            ending_at[made.steps.items[made.steps.count - 1]] = made;
        }
        if (ending_at[i].steps.count) PUSH(&p->pool, *out, ending_at[i]);
    }
    return true;
}
