/* Loops over the strided arrays of array.lua. */
#ifndef KILN_IMPORT_ONNX_VIEW_H
#define KILN_IMPORT_ONNX_VIEW_H

#include "import/onnx/buffer.h"

#include <stdio.h>

/* Appends the elements of the array on top of the stack, in row-major order. False, with errno
 * set, if that fails. */
bool view_write(lua_State *lua, FILE *file);

#endif
