/* Cuts a template's text into tokens, and embeds each file that an #include names. */
#ifndef KILN_PASSES_INCLUDE_H
#define KILN_PASSES_INCLUDE_H

#include "passes/build.h"

/* For the code of link number `link`, or 0. A file that is not found keeps its line, which the
 * front end reports unless an #if skips it. False after a fault. */
bool include_lex(build *b, const snippet *in, int link, token_list *out);
/* The same for a template, in the environment on top of the stack, which stays there. */
bool include_expand(build *b, const node *written, int link, token_list *out);

#endif
