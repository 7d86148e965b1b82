/* Runs templates. Each becomes Lua line for line, so errors keep their lines. */
#ifndef KILN_PASSES_EXPAND_H
#define KILN_PASSES_EXPAND_H

#include "passes/build.h"

/* Runs a template in the environment on top of the stack, which it pops. Its text goes to
 * b->output. Leaves `result_count` results. */
bool expand_into(build *b, const node *written, bool lua_lines, int result_count);
bool expand_push_environment(build *b, int link, const node *params);
/* Pops a function and its arguments, calls it, and gives the text that it emitted. */
bool expand_capture(build *b, int argument_count, origin at, snippet *out);
/* Expands in the environment on top of the stack, which it pops. */
bool expand_snippet(build *b, const node *written, bool lua_lines, snippet *out);
bool expand_expression(const scope *in, const node *written, snippet *out);
/* A file beside the one that `at` is in, or in the template folders. NULL if there is none. */
const source *expand_locate(gen *g, const char *path, origin at);
/* The same as a node. NULL after a fault. */
const node *expand_find(gen *g, const char *path, origin at);

#endif
