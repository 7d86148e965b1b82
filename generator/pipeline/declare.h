/* Gives a frame the names that its pipeline declares: inputs, dims and state. */
#ifndef KILN_PIPELINE_DECLARE_H
#define KILN_PIPELINE_DECLARE_H

#include "pipeline/frame.h"

/* Each gives false after a fault. For the outermost pipeline: */
bool declare_whole(frame *in);
/* For an inner one, given the step that checks its inputs, once that is bound. */
bool declare_inner(frame *in, const graph_step *entry);
/* The op of such a step. It has the inputs that a caller passes, and no code. */
const spec *declare_entry(gen *g, const spec *pipeline);
/* Adds a step that copies the tensor. With a type, it converts, and only if it must. Gives the
 * result, or NONE after a fault. */
int declare_copy(const frame *in, int value, int type, const char *name, origin at);

#endif
