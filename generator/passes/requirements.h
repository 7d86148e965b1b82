/* Gathers what validate checks: the `require` list, and what the declarations of inputs fix. */
#ifndef KILN_PASSES_REQUIREMENTS_H
#define KILN_PASSES_REQUIREMENTS_H

#include "passes/build.h"

typedef LIST(kiln_requirement) requirement_list;
/* Those that read no output, or, once outputs have their rules, those that do. What
 * they establish becomes facts of the build. */
bool requirements_read(build *b, bool after_outputs, requirement_list *out);

#endif
