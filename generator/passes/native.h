/* The `native` module: what Lua may ask of the build in progress. templates/native.d.lua
 * describes each function. */
#ifndef KILN_PASSES_NATIVE_H
#define KILN_PASSES_NATIVE_H

#include "base/sandbox.h"

/* Pushes the module. */
int native_open(lua_State *lua);

#endif
