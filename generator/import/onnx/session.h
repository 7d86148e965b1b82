/* What the importer's C functions share, and each file's part of the Lua module `onnx.native`. */
#ifndef KILN_IMPORT_ONNX_SESSION_H
#define KILN_IMPORT_ONNX_SESSION_H

#include "base/files.h"
#include "base/sandbox.h"

typedef struct session {
    arena *pool;               /* Holds decoded messages until the import ends. */
    const char *folder;        /* The model's own. */
    uint64_t allowance;        /* Bytes that arrays may still take. It grows with each file read. */
    uint64_t decode_allowance; /* The same for decoded messages. */
    string_list dependencies;
} session;

static inline session *session_of(lua_State *lua)
{
    return sandbox_of(lua)->user;
}

/* Raises a Lua error that is just this text, with no place in a script. */
#define session_refuse(lua, ...) (lua_pushfstring(lua, __VA_ARGS__), lua_error(lua))

extern const luaL_Reg buffer_functions[], view_functions[], decode_functions[], load_functions[];

#endif
