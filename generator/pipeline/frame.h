/* The names that one pipeline's steps see, and the binding of a step's arguments to them. */
#ifndef KILN_PIPELINE_FRAME_H
#define KILN_PIPELINE_FRAME_H

#include "pipeline/graph.h"

/* An inner pipeline has one for each time that it is a step. */
typedef struct frame {
    graph *whole;
    const spec *pipeline;
    const char *prefix; /* Of the names that its steps and values have in the whole. */
    bool in_f32;
    map names;
} frame;

/* Gives its number. */
int frame_add_value(const frame *in, graph_value value);
void frame_name(frame *in, const char *name, int value, bool writable);
/* Whether a value, a dim or a weight has that name. */
bool frame_has(const frame *in, const char *name);
/* False after a fault, if `given` cannot be the name of the new value for that output. */
bool frame_check_new(const frame *in, const node *given, const char *output, const node **name,
                     int *type);
/* NONE after a fault. */
int frame_find(frame *in, const node *name);
/* NULL after a fault. */
const graph_formula *frame_formula(frame *in, const node *written);
/* The `of` among these keys, or NONE. False after a fault. */
bool frame_read_type(sources *all, const node *keys, int *type);
/* Fills in the step's uses. False after a fault. */
bool frame_bind(frame *in, const graph_step *step, const node *with);

#endif
