/* A Lua state for code from specs: bounded in memory and steps, deterministic, and with no way to
 * reach files but `require`, which looks in the include folders and then in the built-in templates.
 */
#ifndef KILN_BASE_SANDBOX_H
#define KILN_BASE_SANDBOX_H

#include "base/watchdog.h"

#include <lauxlib.h>
#include <lua.h>

#define SANDBOX_SIZES 64

/* Set the fields up to `user`, zero the rest, and do not move it once it is open. */
typedef struct sandbox {
    sources *all;
    const char *const *includes;
    size_t include_count;
    const char *home;     /* A built-in folder to look in after templates/. May be NULL. */
    long long step_limit; /* For one outermost call. Zero: LIMIT_LUA_STEPS. */
    size_t byte_limit;    /* Zero: LIMIT_LUA_BYTES. */
    void *user;

    lua_State *lua;
    size_t bytes;
    arena small_blocks;
    void *spare[SANDBOX_SIZES];
    long long steps, steps_before;
    watchdog dog;
    int depth;
    int outer_frames;     /* Of Lua, under the innermost sandbox_call. Its errors are not theirs. */
    const char *exceeded; /* The limit that was passed. No Lua code runs after that. */
    origin error_at;
    LIST(struct sandbox_chunk) chunks;
} sandbox;

void sandbox_open(sandbox *box);
void sandbox_close(sandbox *box);
sandbox *sandbox_of(lua_State *lua);

/* A file of the template folders, such as "kernels/x.cl". NULL if there is none. */
const source *sandbox_find(sandbox *box, const char *path, origin at);
/* Pushes the compiled code, whose line n came from lines[n - 1], or reports a fault. Errors in code
 * that is not `blamed` are reported at its caller. */
bool sandbox_load(sandbox *box, const char *code, size_t size, const origin *lines,
                  size_t line_count, bool blamed);
/* As lua_pcall. An error becomes a fault at its line, or else at `at`, and leaves no result. */
bool sandbox_call(sandbox *box, int argument_count, int result_count, origin at);
/* The line of blamed code that is running in the innermost sandbox_call, or 0. */
origin sandbox_caller(sandbox *box);
/* Pushes a module, or reports a fault. */
bool sandbox_require(sandbox *box, const char *module, origin at);
/* For a C function: raises an error that Lua code cannot catch. */
int sandbox_exceed(lua_State *lua, const char *format, ...) PRINTF_LIKE(2, 3);
/* For a C function: unwinds to the nearest sandbox_call, which fails with no further message. */
int sandbox_abandon(lua_State *lua);

/* These get or set a field of the table at the top of the stack. */
static inline lua_Integer sandbox_get_integer(lua_State *lua, const char *key)
{
    lua_getfield(lua, -1, key);
    const lua_Integer value = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return value;
}

static inline void sandbox_set_text(lua_State *lua, const char *key, const char *value)
{
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, key);
}

static inline void sandbox_set_integer(lua_State *lua, const char *key, lua_Integer value)
{
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

#endif
