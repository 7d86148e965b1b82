/* The Lua module that spells kernels, which the passes call by its functions' names. */
#ifndef KILN_PASSES_SCRIPT_H
#define KILN_PASSES_SCRIPT_H

#include "passes/gen.h"

/* False after a fault. */
bool script_load(gen *g, const char *module);
/* Pushes one of its functions. Call it with sandbox_call. */
lua_State *script_push(gen *g, const char *function);
/* Pushes a YAML node as plain Lua data. */
void script_push_node(lua_State *lua, const node *in);

#endif
