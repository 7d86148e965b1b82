/* Takes one step of a variant through the passes: expand, lex, resolve, lay out, verify, print. */
#ifndef KILN_PASSES_KERNEL_H
#define KILN_PASSES_KERNEL_H

#include "passes/build.h"

/* False after a fault, or if the variant is skipped. */
bool kernel_build(build *b, const step_spec *step, kiln_dispatch *out);

#endif
