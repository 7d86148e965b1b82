/* Turns the keys that give an output or scratch its shape and valid region into expressions. */
#ifndef KILN_PASSES_RULES_H
#define KILN_PASSES_RULES_H

#include "passes/instance.h"

/* Shape rules of an output or of scratch, into `out`. What is constant becomes a fact of `in`.
 * `reads`, if given, is set for each value that they read. */
bool rules_of_value(instance *owner, scope *in, int value, kiln_arg *out, bool *reads);
/* The same for a pipeline's input, if its shape varies with the dims. */
bool rules_of_input(instance *owner, const scope *in, int value, kiln_arg *out);
/* The table's entry, but for rules and offset. */
void rules_plain_arg(gen *g, const arg *a, kiln_arg *out);
/* `amounts` is a number or [before, after]. */
bool rules_margins(const scope *in, const node *amounts, const expr *out[2]);
/* What is true of memory that the runtime makes. */
void rules_know_owned(scope *in, int value);

#endif
