/* Replaces `args.name` and `args.object.Selector<T>(...)` by the code that Lua gives for them. */
#ifndef KILN_PASSES_RESOLVE_H
#define KILN_PASSES_RESOLVE_H

#include "passes/build.h"

/* Replaces each use of `args.` and each of the templates' words. */
bool resolve(build *b, int link, const token_list *in, token_list *out);
bool resolve_generated(build *b, const char *generated, origin at, token_list *out);
/* Text that stands for these tokens, until it is resolved. */
const char *resolve_fragment(build *b, const token_list *tokens);
/* Resolves the tokens and puts them before the kernel, unless the same are there already. */
bool resolve_definition(build *b, int link, const token_list *tokens);
void resolve_add_definition(build *b, const token_list *resolved);

#endif
