/* A pipeline for one precision and storage: every value has its form, and conversions are steps. */
#ifndef KILN_PIPELINE_PLAN_H
#define KILN_PIPELINE_PLAN_H

#include "passes/parts.h"
#include "pipeline/graph.h"

#define UNKNOWN (-1)

/* As much of a shape as is known at build time. */
typedef struct known_shape {
    int64_t rank;
    /* From the last axis, and 1 before the first. NULL unless fixed, or given by the dims. */
    const expr *sizes[KILN_MAX_RANK];
} known_shape;

/* What a formula comes to. Its expressions read the graph's values. */
typedef struct computed {
    expr_list items; /* One for a scalar. */
    LIST(int) reads;
} computed;

/* How a value lies in another's memory. The two differ where prepare has the last word. */
typedef struct strided_view {
    known_layout sure;
    known_layout likely; /* If the caller's tensors are contiguous, and prepare takes each view. */
} strided_view;

typedef struct plan_value {
    arg declared; /* With its one type, and its storage. */
    known_shape shape;
    value_source source;
    int argument; /* Its number in the pipeline's table, or NONE for scratch. */
    bool constant, is_state;
    int converted_from; /* Or NONE. */
    int user_count;
    bool widened;             /* It is a float, though the op that made it says FLT. */
    bool is_part;             /* It lies in another value, */
    bool in_output;           /* and perhaps, in the end, in one of the caller's outputs. */
    const strided_view *view; /* NULL if it lies as any scratch does. */
} plan_value;

typedef struct plan_step {
    const spec *op;
    const char *name;
    origin at;
    /* For each of the op's arguments: */
    int *values;
    uint8_t *types;
    const void **literals;
    const computed **formulas;
    bool settled;           /* No later step updates one of its values in place. */
    bool constant;          /* It runs once. */
    bool in_f32;            /* FLT is float for it, though the plan is one of halves. */
    bool *keeps_halves;     /* If its inputs alone made it so: its place in the plan's list. */
    instance *shapes;       /* It alone, with no variants. */
    part_list parts;        /* If it has any it needs no dispatch, */
    const expr *parts_when; /* where this holds. */
} plan_step;

/* Requirements of an inner pipeline that are left for validate. */
typedef struct plan_check {
    const char *name;
    instance *node;
    int *values;
} plan_check;

typedef struct plan {
    const graph *source;
    instance *whole; /* The pipeline's own. */
    map *instances;  /* Of nodes, shared by all plans. */
    arena pool;
    kiln_precision precision;
    kiln_storage storage;
    uint32_t classes;
    bool half_outputs;  /* Widened values are rounded on their way into outputs with no `of`. */
    bool *keeps_halves; /* For each of the graph's steps: its op has no kernel in f32. */
    bool has_widened_output, try_again;
    bool surveying;               /* Nodes are made only to see what a view would do to them. */
    const finding_list *mistakes; /* Of the first step whose code is wrong in it. */
    value_source *sources;        /* By the table's numbers. */
    int *placed;                  /* For each of the graph's values, the plan's; NONE for data. */
    LIST(plan_value) values;
    LIST(plan_step) steps;
    LIST(plan_check) checks;
    const computed **numbers; /* For each of the graph's values that has a formula, once used. */
} plan;

/* Steps that run as one dispatch: a producer, then the elementwise steps linked into it. */
typedef struct group {
    LIST(int) steps;
    LIST(int) chain; /* Values: the producer's linked output, then each link's result. */
    bool
        certain; /* No input can broadcast the result larger, and no device has too few bindings. */
    instance *compiled;
} group;
typedef LIST(group) group_list;

/* One of the graph's values as it was placed, or as it was declared if it is data. */
static inline const arg *plan_declaration(const plan *p, int value)
{
    return p->placed[value] == NONE ? &p->source->values.items[value].declared
                                    : &p->values.items[p->placed[value]].declared;
}

static inline bool plan_step_never_runs(const plan_step *step)
{
    return expr_is(step->parts_when, 1);
}

static inline bool plan_is_modified(const plan *p, const plan_value *value)
{
    return p->source->values.items[value->source.number].modified;
}

static inline bool plan_step_updates(const plan_step *step, size_t index)
{
    const arg *a = &step->op->args.items[index];
    return step->values[index] != NONE && a->flags & KILN_ARG_WRITE && !arg_is_made(a);
}

static inline bool same_size(const expr *a, const expr *b)
{
    return a && b && a->hash == b->hash;
}

/* Fills in the step's `types` and `in_f32`, from the values placed so far. False after a fault. */
bool plan_choose_types(plan *p, const graph_step *written, plan_step *out);
/* As a spec spells it. */
const char *plan_type_name(int type);
/* Gives each value its type, storage and known shape. False after a fault. */
bool plan_lay_out(plan *p);
/* Adds a step at the end that copies or converts a tensor. False after a fault. */
bool plan_add_conversion(plan *p, int from, int to, origin at);
/* Lets values lie in one another where that spares a step. False after a fault. */
bool plan_take_views(plan *p);
/* Groups the steps and compiles each group, in an order in which they can run. */
bool plan_fuse(plan *p, group_list *out);

/* The instance for these steps, made once for all that are alike. With no variants unless asked.
 * `bindings`, if given, receives the plan's value for each argument. NULL after a fault. */
instance *node_instance(plan *p, const group *steps, bool with_variants, int *bindings);
/* Whether the step would be right, and keep its variants, if that value of it lay so. */
bool node_takes_view(plan *p, int step, int value, const strided_view *view);
/* Tells the scope how the value lies, which is its argument of that index. */
void node_know_layout(const plan *p, const plan_value *value, bool likely, scope *in, int index);
known_shape known_shape_of(arena *pool, const instance *in, int value);
/* Tells the scope the shape of its value of that index. */
void known_shape_teach(const known_shape *shape, scope *in, int index);
known_shape known_shape_of_data(arena *pool, const arg *data);

/* Gives the step the use's literal or formula, for an argument like `wanted`. A formula that is
 * constant becomes a literal. False after a fault. */
bool formula_bind(plan *p, const graph_use *use, const arg *wanted, plan_step *step, size_t index);
/* Tells the scope the number or list of that index. `numbers` gives the scope's for each value of
 * the graph that it reads. */
void formula_teach(const computed *given, const int *numbers, scope *in, int index);

#endif
