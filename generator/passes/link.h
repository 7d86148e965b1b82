/* Brings an elementwise op's code into a kernel. Its arguments are renamed by its scope; what its
 * prelude defines is renamed here, so that ops cannot clash and one can be linked twice. */
#ifndef KILN_PASSES_LINK_H
#define KILN_PASSES_LINK_H

#include "passes/build.h"

/* The resolved code of the n-th linked op, with its prelude defined. Pops the environment. */
bool link_code(build *b, int link, token_list *out);

#endif
