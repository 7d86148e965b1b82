/* Reads the part of an op that no target changes: arguments, shape rules and requirements. */
#ifndef KILN_PASSES_DESCRIBE_H
#define KILN_PASSES_DESCRIBE_H

#include "passes/instance.h"

/* Fills in the table's arguments and requirements, and adds to `facts` what follows from them. */
bool instance_describe(gen *g, instance *in);

#endif
