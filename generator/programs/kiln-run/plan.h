/* Lists the dispatches of a prepared op. */
#ifndef KILN_PROGRAMS_KILN_RUN_PLAN_H
#define KILN_PROGRAMS_KILN_RUN_PLAN_H

#include "kiln.h"

/* Prints a line for each dispatch that every run enqueues. `microseconds` may be NULL; otherwise it
 * has a time for each dispatch of kiln_op_info, which starts its line. */
bool print_plan(const kiln_op *op, const double *microseconds);
/* A step or a value may have any name, and must still keep to its line. */
void print_name(const char *name);

#endif
