/* Spares the steps that only move elements: their results lie in their inputs, where the readers
 * take them with strides, or their inputs lie in their result, where the producers put them. */
#include "passes/expand.h"
#include "pipeline/plan.h"

/* Of moves in a row that are decided together. */
enum { MOST_MOVES = 8 };

typedef enum direction { RESULTS_IN_INPUT, INPUTS_IN_RESULT } direction;

typedef struct neighbours {
    int producer; /* Or NONE. */
    LIST(int) readers;
} neighbours;

typedef struct viewer {
    plan *p;
    neighbours *around;      /* For each value. */
    LIST(int) values, steps; /* That have become parts, or have them, in order. */
    LIST(size_t)
    copy_places; /* For each step that was added at the end, the one to put it before. */
    bool failed;
} viewer;

/* What a rule gives for one value of a step. */
typedef struct candidate {
    part place;
    const expr *when;
    const strided_view *view;
} candidate;

static direction direction_of(const spec *op, const view_rule *rule)
{
    return arg_is_made(&op->args.items[rule->part]) ? RESULTS_IN_INPUT : INPUTS_IN_RESULT;
}

static bool has_rules(const spec *op, direction way)
{
    for (size_t i = 0; i < op->views.count; i++)
        if (direction_of(op, &op->views.items[i]) == way) return true;
    return false;
}

/* Whether it is a dense tensor that is there, and has elements. */
static bool may_share(const plan_value *value)
{
    for (int i = 0; i < KILN_MAX_RANK; i++)
        if (expr_is(value->shape.sizes[i], 0)) return false;
    return value->declared.storage == KILN_STORAGE_DENSE &&
           !(value->declared.flags & KILN_ARG_OPTIONAL);
}

/* Elements in the same order need no strides, if the whole lies as scratch does. */
static void take_in_order(const scope *in, const view_rule *rule, bool is_scratch, candidate *out)
{
    const expr *alignment = expr_leaf(in, KILN_OP_ALIGNMENT, rule->whole);
    const expr *lies_so = expr_and(in, expr_leaf(in, KILN_OP_CONTIGUOUS, rule->whole),
                                   expr_with(in, KILN_OP_EQUAL, alignment, KILN_MAX_ALIGNMENT));
    *out = (candidate){{rule->part, rule->whole, .offset = expr_integer(in, 0)},
                       .when = is_scratch ? expr_integer(in, 1) : lies_so};
}

static bool lies_as_scratch(const known_layout *layout)
{
    return layout->contiguous == 1 && layout->alignment == KILN_MAX_ALIGNMENT;
}

/* `sure` and `likely` are the step's scope, told that much of the whole. False if the view is not
 * likely to hold, or to be fast. */
static bool take_with_strides(viewer *v, const scope *sure, const scope *likely,
                              const view_rule *rule, int element_size, candidate *out)
{
    part_reading hoped, real;
    v->failed |= !parts_read(likely, rule, v->p->whole->dims, element_size, &hoped);
    if (v->failed || !hoped.keeps_rows || expr_is(hoped.when, 0)) return false;
    v->failed |= !parts_read(sure, rule, v->p->whole->dims, element_size, &real);
    if (v->failed || expr_is(real.when, 0)) return false;
    const strided_view view = {expr_is(real.when, 1) ? real.if_taken : real.either_way,
                               hoped.if_taken};
    *out = (candidate){real.place, real.when,
                       lies_as_scratch(&view.sure) ? NULL
                                                   : arena_copy(&v->p->pool, &view, sizeof view)};
    return true;
}

static bool read_rule(viewer *v, const plan_step *step, const view_rule *rule, candidate *out)
{
    plan *p = v->p;
    const plan_value *value = &p->values.items[step->values[rule->part]];
    const plan_value *whole = &p->values.items[step->values[rule->whole]];
    const kiln_type type = type_stored(whole->declared.types[0], p->precision);
    /* A caller's constant is read only at prepare. */
    if (!may_share(value) || !may_share(whole) || !step->settled || value->is_state ||
        plan_is_modified(p, value) ||
        (whole->constant && (step->constant || whole->argument != NONE)) ||
        type != type_stored(value->declared.types[0], p->precision))
        return false;
    build b;
    build_open(&b, p->source->g, step->shapes, NULL, NULL, expand_expression);
    b.root.pool = &p->pool;
    scope sure = b.root, likely = b.root;
    node_know_layout(p, whole, false, &sure, rule->whole);
    node_know_layout(p, whole, true, &likely, rule->whole);
    const bool in_order = step->op->view && !whole->view;
    if (in_order) take_in_order(&sure, rule, whole->argument == NONE, out);
    const bool ok =
        in_order || take_with_strides(v, &sure, &likely, rule, names_type_size(type), out);
    build_close(&b);
    return ok;
}

static void undo(viewer *v, size_t value_count, size_t step_count)
{
    while (v->values.count > value_count) {
        plan_value *value = &v->p->values.items[v->values.items[--v->values.count]];
        value->is_part = value->in_output = false;
        value->view = NULL;
    }
    while (v->steps.count > step_count) {
        plan_step *step = &v->p->steps.items[v->steps.items[--v->steps.count]];
        step->parts = (part_list){0};
        step->parts_when = NULL;
    }
}

/* NOLINTBEGIN(misc-no-recursion): at most MOST_MOVES deep. */
static bool spare(viewer *v, int number, direction way, int depth);

static bool writes_an_argument(const plan *p, const plan_step *step)
{
    for (size_t i = 0; i < step->op->args.count; i++)
        if (step->values[i] != NONE && arg_is_made(&step->op->args.items[i]) &&
            p->values.items[step->values[i]].argument != NONE)
            return true;
    return false;
}

/* A step that costs nothing on contiguous elements must not become a copy. */
static bool reader_agrees(viewer *v, int reader, int value, int depth)
{
    const plan_step *step = &v->p->steps.items[reader];
    const strided_view *view = v->p->values.items[value].view;
    if (view && step->op->view && !writes_an_argument(v->p, step))
        return spare(v, reader, RESULTS_IN_INPUT, depth + 1);
    return node_takes_view(v->p, reader, value, view);
}

static bool look_alike(const known_shape *a, const known_shape *b)
{
    for (int i = 0; i < KILN_MAX_RANK; i++)
        if ((a->sizes[i] || b->sizes[i]) && !same_size(a->sizes[i], b->sizes[i])) return false;
    return a->rank == b->rank;
}

/* The value that elementwise steps make this one from. They may be fused into its producer. */
static int chain_start(const viewer *v, int value)
{
    const plan *p = v->p;
    for (;;) {
        const plan_step *step = &p->steps.items[v->around[value].producer];
        int latest = NONE;
        for (size_t i = 0; step->op->elementwise && i < step->op->args.count; i++) {
            const int operand = step->values[i];
            if (operand > latest && operand != value && v->around[operand].producer != NONE &&
                look_alike(&p->values.items[operand].shape, &p->values.items[value].shape))
                latest = operand;
        }
        if (latest == NONE) return value;
        value = latest;
    }
}

/* A move that is made to write a part can no longer be spared by its own result being one. */
static bool producer_agrees(viewer *v, int value, int depth)
{
    const int producer = v->around[value].producer;
    const spec *op = v->p->steps.items[producer].op;
    if (op->view || has_rules(op, RESULTS_IN_INPUT))
        return spare(v, producer, INPUTS_IN_RESULT, depth + 1);
    const strided_view *view = v->p->values.items[value].view;
    const int start = chain_start(v, value);
    return node_takes_view(v->p, producer, value, view) &&
           node_takes_view(v->p, v->around[start].producer, start, view);
}

static void make_part(viewer *v, const plan_step *step, const candidate *taken)
{
    const plan_value *whole = &v->p->values.items[step->values[taken->place.whole]];
    plan_value *value = &v->p->values.items[step->values[taken->place.value]];
    value->is_part = true;
    value->view = taken->view;
    value->in_output = arg_is_made(&step->op->args.items[taken->place.whole]) &&
                       (whole->in_output || whole->argument != NONE);
    PUSH(&v->p->pool, v->values, step->values[taken->place.value]);
}

/* Makes the value a part, if its producer and its readers agree. */
static bool try_part(viewer *v, int number, const candidate *taken, int depth)
{
    const plan_step *step = &v->p->steps.items[number];
    const int index = step->values[taken->place.value];
    const plan_value *value = &v->p->values.items[index];
    if (value->is_part || value->argument != NONE || value->constant) return false;
    const size_t value_count = v->values.count, step_count = v->steps.count;
    make_part(v, step, taken);
    const neighbours *around = &v->around[index];
    /* The caller's output may be memory that kernels cannot read. */
    bool ok = !value->in_output || around->readers.count == 1;
    if (ok && around->producer != number) ok = producer_agrees(v, index, depth);
    for (size_t i = 0; ok && i < around->readers.count; i++)
        ok = around->readers.items[i] == number ||
             reader_agrees(v, around->readers.items[i], index, depth);
    if (!ok) undo(v, value_count, step_count);
    return ok;
}

/* Elementwise steps that read a move's result are fused into it, so it would not be a mere move. */
static bool has_work_after(const viewer *v, const plan_step *step, const part *place)
{
    if (!arg_is_made(&step->op->args.items[place->whole])) return false;
    const neighbours *around = &v->around[step->values[place->whole]];
    return around->readers.count && v->p->steps.items[around->readers.items[0]].op->elementwise;
}

/* Gives the step a new value to be the part, with a copy from or to the one that could not be. A
 * copy that follows its producer may be fused into it. */
static void add_copy(viewer *v, int number, const candidate *taken)
{
    plan *p = v->p;
    const plan_step step = p->steps.items[number];
    const int own = step.values[taken->place.value], copy = (int)p->values.count;
    const int producer = v->around[own].producer;
    const plan_value *model = &p->values.items[own];
    plan_value made = {model->declared, model->shape, model->source, .argument = NONE,
                       .converted_from = NONE};
    made.declared.name = p->values.items[step.values[taken->place.whole]].declared.name;
    made.declared.data = NULL;
    made.declared.weight_offset = 0;
    PUSH(&p->pool, p->values, made);
    step.values[taken->place.value] = copy;
    make_part(v, &step, taken);
    const bool is_result = producer == number;
    p->values.items[own].user_count -= !is_result;
    p->values.items[copy].user_count += !is_result;
    v->failed |= !plan_add_conversion(p, is_result ? copy : own, is_result ? own : copy, step.at);
    PUSH(&p->pool, v->copy_places, (size_t)(producer == NONE ? number : producer + 1));
}

/* One of several parts may be copied, since that moves less than the step would. */
static bool spare(viewer *v, int number, direction way, int depth)
{
    plan *p = v->p;
    const plan_step *step = &p->steps.items[number];
    if (step->parts.count || step->constant || depth == MOST_MOVES) return false;
    const size_t value_count = v->values.count, step_count = v->steps.count;
    const scope plain = {.pool = &p->pool};
    const expr *when = expr_integer(&plain, 1);
    part_list parts = {0};
    candidate taken, copied = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < step->op->views.count; i++) {
        const view_rule *rule = &step->op->views.items[i];
        if (direction_of(step->op, rule) != way || step->values[rule->part] == NONE) continue;
        if (!(ok = step->values[rule->whole] != NONE && read_rule(v, step, rule, &taken))) break;
        PUSH(&p->pool, parts, taken.place);
        when = expr_and(&plain, when, taken.when);
        if (try_part(v, number, &taken, depth)) continue;
        ok = !copied.when && !depth && !has_work_after(v, step, &taken.place);
        copied = taken;
    }
    if (!ok || parts.count == (copied.when != NULL)) {
        undo(v, value_count, step_count);
        return false;
    }
    if (copied.when) add_copy(v, number, &copied);
    p->steps.items[number].parts = parts;
    p->steps.items[number].parts_when = when;
    PUSH(&p->pool, v->steps, number);
    return true;
}
/* NOLINTEND(misc-no-recursion) */

/* Whatever makes the input of a step that keeps the order can write the caller's output as well. */
static void spare_last_copy(viewer *v, int number)
{
    plan *p = v->p;
    plan_step *step = &p->steps.items[number];
    for (size_t i = 0; i < step->op->views.count && !step->parts.count; i++) {
        const view_rule *rule = &step->op->views.items[i];
        const int index = step->values[rule->part];
        const plan_value *value = &p->values.items[index];
        candidate taken;
        if (direction_of(step->op, rule) != INPUTS_IN_RESULT || value->is_part ||
            value->argument != NONE || value->constant || value->is_state ||
            v->around[index].readers.count > 1 ||
            p->steps.items[v->around[index].producer].parts.count ||
            !read_rule(v, step, rule, &taken))
            continue;
        make_part(v, step, &taken);
        PUSH(&p->pool, step->parts, taken.place);
        step->parts_when = taken.when;
    }
}

static neighbours *find_neighbours(plan *p)
{
    neighbours *around = NEW(&p->pool, neighbours, p->values.count);
    for (size_t i = 0; i < p->values.count; i++) around[i].producer = NONE;
    for (size_t i = 0; i < p->steps.count; i++) {
        const plan_step *step = &p->steps.items[i];
        for (size_t j = 0; j < step->op->args.count; j++) {
            if (step->values[j] == NONE) continue;
            if (arg_is_made(&step->op->args.items[j]))
                around[step->values[j]].producer = (int)i;
            else
                PUSH(&p->pool, around[step->values[j]].readers, (int)i);
        }
    }
    return around;
}

static void move_copies(const viewer *v, size_t count)
{
    plan *p = v->p;
    const plan_step *steps = arena_copy(&p->pool, p->steps.items, p->steps.count * sizeof *steps);
    size_t placed = 0;
    for (size_t i = 0; i <= count; i++) {
        for (size_t j = 0; j < v->copy_places.count; j++)
            if (v->copy_places.items[j] == i) p->steps.items[placed++] = steps[count + j];
        if (i < count) p->steps.items[placed++] = steps[i];
    }
}

/* A value's layout is settled before any other comes to lie in it: results from the last, and then
 * inputs from the first. */
bool plan_take_views(plan *p)
{
    viewer v = {p, .around = find_neighbours(p)};
    const int count = (int)p->steps.count;
    for (int i = count; i-- && !v.failed;) {
        const plan_step *step = &p->steps.items[i];
        if (!step->op->view || writes_an_argument(p, step)) spare(&v, i, INPUTS_IN_RESULT, 0);
    }
    for (int i = 0; i < count && !v.failed; i++) spare(&v, i, RESULTS_IN_INPUT, 0);
    for (int i = 0; i < count && !v.failed; i++)
        if (p->steps.items[i].op->view && writes_an_argument(p, &p->steps.items[i]))
            spare_last_copy(&v, i);
    if (v.copy_places.count && !v.failed) move_copies(&v, (size_t)count);
    return !v.failed;
}
