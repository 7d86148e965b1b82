/* Finds out, by building an op, whether its code still works when FLT is float. */
#ifndef KILN_PASSES_PROBE_H
#define KILN_PASSES_PROBE_H

#include "passes/gen.h"

/* True if it is wrong in `mixed`, or has values of half there. Reports no mistake of the op's. */
bool probe_counts_on_halves(gen *g, const spec *op);

#endif
