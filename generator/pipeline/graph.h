/* A pipeline's steps and the values between them, by number, whatever the precision and storage. */
#ifndef KILN_PIPELINE_GRAPH_H
#define KILN_PIPELINE_GRAPH_H

#include "passes/instance.h"
#include "pipeline/weights.h"

#define NONE (-1)

/* A number or a list that a step gives as expressions. */
typedef struct graph_formula {
    const node *written;
    arg_list names;   /* Those in it that are values, */
    LIST(int) values; /* and their numbers. */
} graph_formula;

typedef struct graph_value {
    arg declared; /* An input or a constant as written; else the output that produces it. */
    const char *name;
    int input;        /* Its number among the table's arguments, or NONE. */
    bool is_data;     /* From `data` or the weights: made anew in each form that a step wants. */
    bool fits_halves; /* Of data: it has been checked, and does. */
    bool modified;    /* Some step updates it in place. */
    bool is_state;
    bool is_absent;               /* An optional input of an inner pipeline, left out. */
    const expr *size;             /* Of a dim. */
    const graph_formula *formula; /* Of an inner pipeline's dim, number or list. */
    int original;                 /* It may turn out to be that very value. Else its own number. */
    uint32_t storages; /* That suit its producer, and as many of its users as they can. */
} graph_value;

/* What a step gives for one argument of its op. */
typedef struct graph_use {
    int value;                    /* Or NONE. */
    const node *number;           /* Or a literal, */
    const graph_formula *formula; /* or this. With none, the argument is left out. */
    int type;                     /* Asked for with `of`, or NONE. */
    origin at;
} graph_use;

typedef enum step_role {
    STEP_OP,
    STEP_ENTRY, /* Checks the inputs of an inner pipeline, whose steps follow. */
    STEP_RETYPE /* A cast that is left out where its input has that type already. */
} step_role;

typedef struct graph_step {
    const spec *op;
    const char *name;
    origin at;
    graph_use *uses;
    bool in_f32; /* It has `precision: f32`. */
    step_role role;
} graph_step;

typedef struct graph_output {
    const char *name;
    origin at;
    int value, type; /* The type may be NONE. */
    kiln_storage storage;
} graph_output;
typedef LIST(graph_output) output_list;

typedef struct graph {
    gen *g;
    const spec *pipeline;
    arg_list inputs; /* Those that the caller passes. */
    weights_file weights;
    LIST(graph_value) values;
    LIST(graph_step) steps;
    output_list outputs;
    arg_list declarations; /* Of the values, for expressions. */
    expr_list dims;        /* As in an instance. */
    map used_weights, state_names;
} graph;

const expr *graph_dim_size(const graph *in, const scope *where, size_t index);
/* The storages that a step accepts for that argument. */
uint32_t graph_storages(const spec *op, const arg *a);
/* Whether an elementwise op's code applies selectors to the argument. If so it may want more than
 * a value of its own type. Text is searched, so a false find is possible, and only costs speed. */
bool graph_uses_selectors(arena *pool, const spec *op, const arg *a);

#endif
