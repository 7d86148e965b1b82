/* Has the front end read each distinct kernel, and acts on what it says. */
#ifndef KILN_PASSES_VERIFY_H
#define KILN_PASSES_VERIFY_H

#include "passes/build.h"

/* `key` tells kernels apart. False if the kernel is of no use as it is: then there was a fault, or
 * the build is skipped, and `mistakes` or `learned` may say why. */
bool verify_kernel(build *b, const step_spec *step, const token_list *tokens, const void *key,
                   size_t key_size, const kiln_dispatch *made);
/* Reports a body's mistakes as errors, or else its first as a warning. `where` goes before each
 * message, and `outcome` after the warning. */
void verify_report(gen *g, const finding_list *mistakes, bool as_errors, const char *where,
                   const char *outcome);

#endif
