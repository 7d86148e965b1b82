/* Protocol buffers as Lua tables, with the field names of onnx.proto. Bytes and repeated numbers
 * become buffers. A field that is left out is nil, unless it is repeated. */
#ifndef KILN_IMPORT_ONNX_DECODE_H
#define KILN_IMPORT_ONNX_DECODE_H

#include "import/onnx/buffer.h"

/* Pushes the message of the kind "Model", "Graph" or "Tensor". It keeps no pointer into `bytes`.
 * Pushes nil if they are damaged, or would take too much memory. */
void decode_push(lua_State *lua, const char *kind, const void *bytes, size_t size);

#endif
