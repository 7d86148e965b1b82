/* Gives Lua a kernel's typed tree, in the form that templates/targets/glsl/tree.d.lua describes. */
#ifndef KILN_PASSES_EXPORT_H
#define KILN_PASSES_EXPORT_H

#include "lang/tree.h"

#include <lua.h>

/* Pushes the kernel, with all that it names. On top of the stack is a table of the types that have
 * no parts, by name. Call it from Lua, as it may raise an error. */
void export_kernel(lua_State *lua, const binding *kernel);

#endif
