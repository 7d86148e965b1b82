/* Brings an elementwise op's code into a kernel. Its arguments are renamed by its scope; what its
 * prelude defines is renamed here, so that ops do not clash and one can be linked twice. That is
 * done on tokens and may miss a name, so the front end has the last word on whether ops are kept
 * apart. */
#ifndef KILN_PASSES_LINK_H
#define KILN_PASSES_LINK_H

#include "passes/build.h"

/* The n-th linked op's code as a resolved block, with its prelude defined. Pops the environment. */
bool link_code(build *b, int link, token_list *out);

#endif
