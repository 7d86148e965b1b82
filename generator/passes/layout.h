/* Decides a kernel's parameters. The signature and the table both come from the list made here. */
#ifndef KILN_PASSES_LAYOUT_H
#define KILN_PASSES_LAYOUT_H

#include "passes/build.h"

/* Names the objects, and gives each uniform a name that is its own. */
void layout_begin(build *b);
const char *layout_uniform(build *b, const expr *e, kiln_lane lane, const char *wish,
                           const char *written);
/* Drops what the tokens do not use, and orders and packs the rest. Fills in the dispatch's slots
 * and uniforms, and pushes the same list for Lua. */
bool layout_finish(build *b, const token_list *body, kiln_dispatch *out);
/* Gives the parameters of a kernel that had the same symbols, with this one's values. */
void layout_repeat(build *b, const kiln_dispatch *model, const size_t *packed, kiln_dispatch *out);

#endif
