/* Narrows an op to a step's types, storages, shapes and literals, and links other steps into it. */
#include "base/bounds.h"
#include "passes/describe.h"
#include "passes/probe.h"
#include "passes/rules.h"
#include "passes/spread.h"
#include "pipeline/plan.h"

typedef struct maker {
    plan *p;
    gen *g;
    instance *in;
    const plan_step *head;
    bool with_layout;         /* False where only shapes matter, so that more steps are alike. */
    kiln_precision precision; /* That of the first step. */
    LIST(int) bound;          /* The plan's value for each argument. */
    LIST(const computed *) formulas; /* And its formula, or NULL. */
    scope known;
} maker;

static void know_literal(maker *m, int index, const arg *a)
{
    scope *in = &m->known;
    for (int i = 0; a->kind == KILN_KIND_SCALAR && i < a->lanes; i++) {
        const void *item = (const int32_t *)a->data + i; /* A vector's have 32 bits. */
        const int64_t value = type_is_real(a->types[0])
                                  ? kiln_code_bits((double)*(const float *)item)
                                  : data_integer((kiln_type)a->types[0], item);
        scope_know(in,
                   a->lanes > 1 ? expr_indexed(in, KILN_OP_ITEM, index, expr_integer(in, i))
                                : expr_leaf(in, KILN_OP_SCALAR, index),
                   value);
    }
    if (a->kind == KILN_KIND_SCALAR) return;
    const kiln_ints *list = a->data;
    scope_know(in, expr_leaf(in, KILN_OP_COUNT, index), list->count);
    for (int i = 0; i < list->count; i++)
        scope_know(in, expr_indexed(in, KILN_OP_ITEM, index, expr_integer(in, i)), list->items[i]);
}

void node_know_layout(const plan *p, const plan_value *value, bool likely, scope *in, int index)
{
    static const kiln_opcode layout[] = {KILN_OP_CONTIGUOUS, KILN_OP_ALIGNMENT, KILN_OP_ALIGNED};
    if (value->view) {
        known_layout known = likely ? value->view->likely : value->view->sure;
        if (p->surveying && known.contiguous == LAYOUT_UNKNOWN) known.contiguous = false;
        parts_know_layout(in, index, &known);
    } else if (value->argument == NONE || likely) {
        rules_know_owned(in, index);
    }
    /* The caller's memory is known only as far as the pipeline's `require` says. */
    const scope whole = {.pool = in->pool, .values = &p->whole->args, .facts = p->whole->facts};
    for (size_t i = 0; value->argument != NONE && i < COUNT_OF(layout); i++) {
        const expr *fact = expr_leaf(&whole, layout[i], value->argument);
        if (expr_known(fact)) scope_know(in, expr_leaf(in, layout[i], index), fact->value);
    }
}

static void know_value(maker *m, int index, const arg *a, const plan_value *value, bool with_shape)
{
    scope *in = &m->known;
    if (!(value->declared.flags & KILN_ARG_OPTIONAL) && !arg_is_made(a))
        scope_know(in, expr_leaf(in, KILN_OP_PRESENT, index), 1);
    if (with_shape) known_shape_teach(&value->shape, in, index);
    if (m->with_layout && value->declared.storage == KILN_STORAGE_DENSE)
        node_know_layout(m->p, value, m->in->conditions_only, in, index);
}

/* A kernel in f32 still has the plan's FLT values as halves. */
static uint8_t memory_type(const maker *m, const plan_value *value)
{
    const uint8_t type = value->declared.types[0];
    return m->precision == m->p->precision ? type : (uint8_t)type_stored(type, m->p->precision);
}

static int append(maker *m, arg a, int number, const computed *formula)
{
    PUSH(&m->p->pool, m->in->args, a);
    PUSH(&m->p->pool, m->bound, number);
    PUSH(&m->p->pool, m->formulas, formula);
    return (int)m->in->args.count - 1;
}

/* Adds the step's argument to the instance, bound to `number`, and gives its index. */
static int add_arg(maker *m, const plan_step *step, size_t own, const char *name, int number)
{
    arg a = step->op->args.items[own];
    const plan_value *value = number == NONE ? NULL : &m->p->values.items[number];
    const bool made = a.object && arg_is_made(&a);
    const computed *formula = step->formulas[own];
    a.name = name;
    a.same_type_as = -1;
    a.types[0] = step->types[own];
    a.type_count = a.type_count > 0;
    if (a.broadcast && (step->literals[own] || formula || (value && !value->declared.object))) {
        const uint8_t type = value                      ? value->declared.types[0]
                             : type_is_real(a.types[0]) ? KILN_F32
                                                        : a.types[0];
        a = (arg){.name = name,
                  .at = a.at,
                  .types = {type},
                  .type_count = 1,
                  .same_type_as = -1,
                  .lanes = 1,
                  .broadcast = true,
                  .used_as = (kiln_type)step->types[own]};
    }
    if (value && arg_has_elements(&a) && step->op->elementwise) a.types[0] = memory_type(m, value);
    if (!a.object) a.data = step->literals[own];
    if (a.object && value) {
        a.flags &= (uint16_t)~KILN_ARG_CONST;
        if (m->with_layout && (made ? step->constant : value->constant)) a.flags |= KILN_ARG_CONST;
        if (m->with_layout) a.bound = value->declared.storage;
        if (node_get(a.keys, "encoding")) a.holds = value->declared.holds;
    }
    a.computed = formula != NULL;
    if (formula && a.kind == KILN_KIND_INTS)
        a.data = arena_copy(&m->g->pool, &(kiln_ints){.count = (int)formula->items.count},
                            sizeof(kiln_ints));
    const int index = append(m, a, number, formula);
    if (!a.object && a.data && !formula) know_literal(m, index, &a);
    if (value && arg_has_elements(&a)) know_value(m, index, &a, value, !made);
    if (!value && a.flags & KILN_ARG_OPTIONAL) {
        scope_know(&m->known, expr_leaf(&m->known, KILN_OP_PRESENT, index), 0);
        scope_know(&m->known, expr_leaf(&m->known, KILN_OP_RANK, index), 0);
        scope_know(&m->known, expr_leaf(&m->known, KILN_OP_COUNT, index), 0);
    }
    return index;
}

/* An output for a chain value that is also wanted outside the chain, or -1. */
static int add_store(maker *m, const group *steps, size_t position)
{
    const plan *p = m->p;
    const int number = steps->chain.items[position];
    const plan_value *value = &p->values.items[number];
    int users = value->user_count + (value->argument != NONE);
    for (size_t i = position + 1; i < steps->steps.count; i++) {
        const plan_step *step = &p->steps.items[steps->steps.items[i]];
        for (size_t j = 0; j < step->op->args.count; j++) users -= step->values[j] == number;
    }
    if (!users || position + 1 == steps->chain.count) return -1;
    const arg kept = {.name = arena_format(&m->g->pool, "link%zu_dst", position),
                      .at = value->declared.at,
                      .object = "tensor",
                      .kind = KILN_KIND_TENSOR,
                      .flags = KILN_ARG_WRITE | (value->constant ? KILN_ARG_CONST : 0),
                      .types = {memory_type(m, value)},
                      .type_count = 1,
                      .same_type_as = -1,
                      .lanes = 1,
                      .max_rank = KILN_MAX_RANK,
                      .axes = AXES_BDHWC,
                      .bound = value->declared.storage};
    const int index = append(m, kept, number, NULL);
    know_value(m, index, &kept, value, true);
    return index;
}

/* An argument for a value that only formulas read. */
static int add_read(maker *m, int number)
{
    const plan_value *value = &m->p->values.items[number];
    const arg *model = &value->declared;
    const arg read = {.name = arena_format(&m->g->pool, "kiln_with%zu", m->in->args.count),
                      .at = model->at,
                      .object = model->object,
                      .kind = model->kind,
                      .flags = model->flags & KILN_ARG_OPTIONAL,
                      .types = {memory_type(m, value)},
                      .type_count = model->type_count,
                      .same_type_as = -1,
                      .lanes = model->lanes,
                      .max_rank = model->kind == KILN_KIND_TENSOR ? KILN_MAX_RANK : model->max_rank,
                      .storage = model->storage,
                      .bound = model->storage};
    return append(m, read, number, NULL);
}

/* In the node's code, each formula takes the place of its argument. */
static void know_formulas(maker *m)
{
    const size_t count = m->formulas.count;
    int *numbers = NULL;
    for (size_t i = 0; i < count; i++) {
        const computed *formula = m->formulas.items[i];
        for (size_t j = 0; formula && j < formula->reads.count; j++) {
            const int read = formula->reads.items[j];
            if (!numbers) numbers = NEW(&m->p->pool, int, m->p->source->values.count);
            if (!numbers[read]) numbers[read] = add_read(m, m->p->placed[read]);
        }
        if (formula) formula_teach(formula, numbers, &m->known, (int)i);
    }
}

static void add_link(maker *m, const group *steps, size_t position)
{
    const plan_step *step = &m->p->steps.items[steps->steps.items[position]];
    const size_t count = step->op->args.count;
    int *values = NEW(&m->p->pool, int, count), *chain = NEW(&m->p->pool, int, count);
    /* An elementwise producer is link 1 itself, so its result is chain value 1. */
    const int first = m->in->op->elementwise != NULL;
    for (size_t i = 0; i < count; i++) {
        chain[i] = NO_CHAIN;
        for (size_t j = 0; j < position; j++)
            if (step->values[i] == steps->chain.items[j]) chain[i] = first + (int)j;
        if (!position)
            values[i] = (int)i;
        else if (chain[i] != NO_CHAIN || (int)i == step->op->output)
            values[i] = m->in->linked;
        else
            values[i] = add_arg(
                m, step, i,
                arena_format(&m->g->pool, "link%zu_%s", position, step->op->args.items[i].name),
                step->values[i]);
    }
    const int store = steps->chain.count ? add_store(m, steps, position) : -1;
    PUSH(&m->p->pool, m->in->links, (op_link){step->op, values, chain, step->types, store});
}

static void narrow(maker *m, const group *steps)
{
    instance *in = m->in;
    const plan_step *head = &m->p->steps.items[steps->steps.items[0]];
    const bool fused = steps->steps.count > 1;
    for (size_t i = 0; i < head->op->args.count; i++) {
        const bool linked = fused && head->values[i] == steps->chain.items[0];
        const int number = linked ? steps->chain.items[steps->chain.count - 1] : head->values[i];
        add_arg(m, head, i, head->op->args.items[i].name, number);
        if (!linked) continue;
        in->linked = (int)i;
        in->produced_type = head->types[i];
        in->args.items[i].types[0] = memory_type(m, &m->p->values.items[number]);
    }
    if (head->op->elementwise) {
        in->linked = head->op->output;
        add_link(m, steps, 0);
    } else if (fused) {
        in->produced_store = add_store(m, steps, 0);
    }
    for (size_t i = 1; i < steps->steps.count; i++) add_link(m, steps, i);
    know_formulas(m);
    in->facts = m->known.facts;
}

static text identity(const maker *m)
{
    const instance *in = m->in;
    text key = {.pool = &m->p->pool};
    const intptr_t head[] = {(intptr_t)in->op,
                             in->linked,
                             in->produced_type,
                             in->produced_store,
                             m->p->surveying,
                             m->with_layout ? (intptr_t)m->p->classes : 0,
                             m->with_layout ? m->precision : 0};
    text_add(&key, head, sizeof head);
    for (size_t i = 0; i < in->args.count; i++) {
        const arg *a = &in->args.items[i];
        const int form[] = {(int)a->kind,
                            a->flags,
                            a->types[0],
                            (int)a->bound,
                            a->lanes,
                            a->computed,
                            m->bound.items[i] == NONE};
        text_add(&key, form, sizeof form);
        if (a->holds.encoding) text_add(&key, a->holds.encoding, strlen(a->holds.encoding) + 1);
    }
    for (const op_link *link = in->links.items; link && link < in->links.items + in->links.count;
         link++) {
        const intptr_t start[] = {(intptr_t)link->op, link->store};
        text_add(&key, start, sizeof start);
        text_add(&key, link->chain, link->op->args.count * sizeof *link->chain);
        text_add(&key, link->types, link->op->args.count);
    }
    m->in->form = map_intern(&m->g->interned, key.bytes, key.size);
    parts_add_identity(&m->head->parts, m->head->parts_when, &key);
    for (size_t i = 0; i < in->facts.count; i++)
        text_add(&key, &in->facts.items[i], offsetof(fact, stands_for));
    return key;
}

/* A rank that is too high would otherwise be lost among the facts. */
static bool check_ranks(const maker *m, origin at)
{
    for (size_t i = 0; i < m->in->args.count; i++) {
        const arg *a = &m->in->args.items[i];
        const plan_value *value =
            m->bound.items[i] == NONE ? NULL : &m->p->values.items[m->bound.items[i]];
        if (value && a->kind == KILN_KIND_TENSOR && value->shape.rank > a->max_rank)
            return fault(&m->g->all, at, "'%s' has rank %lld, but '%s' of %s takes at most %d",
                         value->declared.name, (long long)value->shape.rank, a->name,
                         m->in->op->name, a->max_rank);
    }
    return true;
}

static instance *compile_node(const maker *m, origin at)
{
    gen *g = m->g;
    instance *in = arena_copy(&g->pool, m->in, sizeof *in);
    in->code.pool = in->encoded.pool = &g->pool;
    in->args.items = arena_copy(&g->pool, in->args.items, in->args.count * sizeof(arg));
    in->wanted.classes[m->precision][m->p->storage] = m->p->classes;
    in->counts_on_halves = m->precision == KILN_PRECISION_F16 && in->op->elementwise &&
                           probe_counts_on_halves(g, in->op);
    if (!check_ranks(m, at)) return NULL;
    g->all.note = "in this step";
    g->all.note_at = at;
    const bool ok = instance_describe(g, in) && (!m->with_layout || instance_build_variants(g, in));
    g->all.note = NULL;
    g->all.note_at = 0;
    if (!ok) return NULL;
    parts_encode(g, in, &m->head->parts, m->head->parts_when);
    instance_finish(g, in);
    in->links.count = 0; /* They live in the plan's memory. */
    return in;
}

instance *node_instance(plan *p, const group *steps, bool with_variants, int *bindings)
{
    const plan_step *head = &p->steps.items[steps->steps.items[0]];
    instance draft = {.op = head->op,
                      .name = head->op->name,
                      .dims = p->whole->dims,
                      .dim_names = p->whole->dim_names,
                      .is_node = true,
                      .conditions_only = p->surveying && head->op->standard,
                      .linked = -1,
                      .produced_store = -1};
    maker m = {p,
               p->source->g,
               &draft,
               head,
               with_variants,
               head->in_f32 ? KILN_PRECISION_F32 : p->precision,
               .known = {.pool = &p->pool, .values = &draft.args}};
    narrow(&m, steps);
    if (draft.args.count > LIMIT_ARGUMENTS) {
        fault(&m.g->all, head->at,
              "with the values that its expressions read, this passes the limit of %d arguments",
              LIMIT_ARGUMENTS);
        return NULL;
    }
    if (bindings) memcpy(bindings, m.bound.items, m.bound.count * sizeof *bindings);
    const text key = identity(&m);
    instance *in = map_get(p->instances, key.bytes, key.size);
    if (!in && (in = compile_node(&m, head->at))) map_put(p->instances, key.bytes, key.size, in);
    return in;
}

/* NULL if the step would be wrong. */
static const instance *survey(plan *p, int step, int value, const strided_view *view)
{
    sources *all = &p->source->g->all;
    const strided_view *own = p->values.items[value].view;
    const bool muted = all->muted;
    p->values.items[value].view = view;
    p->surveying = all->muted = true;
    const instance *in = node_instance(p, &(group){.steps = {&step, 1, 1}}, true, NULL);
    p->surveying = false;
    all->muted = muted;
    p->values.items[value].view = own;
    return in;
}

static bool same_variants(const kiln_op_table *a, const kiln_op_table *b)
{
    for (size_t i = 0; a->variant_count == b->variant_count && i < a->variant_count; i++) {
        const kiln_variant *x = &a->variants[i], *y = &b->variants[i];
        if (x->name != y->name || x->classes != y->classes || !x->when != !y->when) return false;
    }
    return a->variant_count == b->variant_count;
}

/* Standard ops take any strides. A user's may count on scratch being contiguous, so it must show
 * that it has no requirement left to fail, and that it leaves all addresses to Kiln. */
bool node_takes_view(plan *p, int step, int value, const strided_view *view)
{
    const plan_step *own = &p->steps.items[step];
    const spec *op = own->op;
    if (!view || (op->standard && op->elementwise)) return true;
    const instance *with = survey(p, step, value, view);
    if (!with || (!op->standard && with->table.requirement_count)) return false;
    for (size_t i = 0; !op->standard && i < op->args.count; i++)
        if (own->values[i] == value && with->exposed[i]) return false;
    /* Elementwise code is no longer flat, which costs less than the move would. */
    if (op->elementwise) return with->table.variant_count > 0;
    const instance *without = survey(p, step, value, NULL);
    return without && same_variants(&with->table, &without->table);
}
