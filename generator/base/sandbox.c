#include "base/sandbox.h"

#include "base/bounds.h"
#include "base/files.h"

#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS_PER_HOOK = 10000, GRAIN = 16, SMALL = GRAIN * SANDBOX_SIZES };

struct sandbox_chunk {
    const origin *lines;
    size_t line_count;
    bool blamed;
};

sandbox *sandbox_of(lua_State *lua)
{
    void *box = NULL;
    lua_getallocf(lua, &box);
    return box;
}

/* Lua makes and drops millions of small blocks, so those are kept on a list for each size. */
static void *take(sandbox *box, size_t size)
{
    if (size > SMALL) return malloc(size);
    void **list = &box->spare[(size - 1) / GRAIN], *block = *list;
    if (!block) return arena_raw(&box->small_blocks, (size + GRAIN - 1) / GRAIN * GRAIN);
    *list = *(void **)block;
#ifdef __GNUC__
    __builtin_prefetch(*list, 1); /* A spare block has mostly left the cache. */
#endif
    return block;
}

static void give_back(sandbox *box, void *block, size_t size)
{
    if (size > SMALL) {
        free(block);
        return;
    }
    *(void **)block = box->spare[(size - 1) / GRAIN];
    box->spare[(size - 1) / GRAIN] = block;
}

static void *allocate(void *user, void *block, size_t old_size, size_t size)
{
    sandbox *box = user;
    if (!block) old_size = 0;
    /* C code outside any call must not fail, and it allocates little. */
    if (box->depth && size > old_size && box->bytes + (size - old_size) > box->byte_limit)
        return NULL;
    box->bytes += size - old_size;
    if (old_size > SMALL && size > SMALL) return realloc(block, size);
    void *moved = size ? take(box, size) : NULL;
    if (size && !moved) return NULL;
    if (moved && block) memcpy(moved, block, size < old_size ? size : old_size);
    if (block) give_back(box, block, old_size);
    return moved;
}

int sandbox_exceed(lua_State *lua, const char *format, ...)
{
    sandbox *box = sandbox_of(lua);
    va_list values;
    va_start(values, format);
    box->exceeded = arena_vformat(box->all->pool, format, values);
    va_end(values);
    return luaL_error(lua, "%s", box->exceeded);
}

static void count_steps(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    sandbox *box = sandbox_of(lua);
    box->steps += STEPS_PER_HOOK;
    if (box->steps - box->steps_before > box->step_limit)
        sandbox_exceed(lua, "Lua ran past the limit of %lld steps", box->step_limit);
    if (box->steps > box->step_limit * LIMIT_LUA_ROUNDS)
        sandbox_exceed(lua, "Lua ran past the limit of %lld steps in all",
                       box->step_limit * LIMIT_LUA_ROUNDS);
}

/* Counting slows every instruction, so it starts only once a call has proved slow. Lua allows this
 * from a signal handler. */
static void start_counting(void *user)
{
    lua_sethook(((sandbox *)user)->lua, count_steps, LUA_MASKCOUNT, STEPS_PER_HOOK);
}

static void note_memory_error(sandbox *box, int status)
{
    if (status != LUA_ERRMEM) return;
    box->exceeded = arena_format(box->all->pool, "Lua used more than the limit of %zu MiB",
                                 box->byte_limit >> 20);
}

/* pcall, except that it lets a limit or an already reported fault through. */
static int guarded_pcall(lua_State *lua)
{
    sandbox *box = sandbox_of(lua);
    luaL_checkany(lua, 1);
    const int status = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
    note_memory_error(box, status);
    if (status != LUA_OK && (box->exceeded || lua_islightuserdata(lua, -1))) return lua_error(lua);
    lua_pushboolean(lua, status == LUA_OK);
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

/* Finalizers run with hooks off, where no step limit could stop them. */
static int guarded_setmetatable(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checktype(lua, 2, LUA_TTABLE);
    lua_pushliteral(lua, "__gc");
    luaL_argcheck(lua, lua_rawget(lua, 2) == LUA_TNIL, 2, "__gc is not available");
    lua_settop(lua, 2);
    lua_setmetatable(lua, 1);
    return 1;
}

int sandbox_abandon(lua_State *lua)
{
    lua_pushlightuserdata(lua, NULL);
    return lua_error(lua);
}

static bool climbs(const char *path)
{
    return *path == '/' || !strncmp(path, "../", 3) || strstr(path, "/../");
}

const source *sandbox_find(sandbox *box, const char *path, origin at)
{
    if (climbs(path)) return NULL;
    arena pool = {0};
    const source *file = NULL;
    for (size_t i = 0; i < box->include_count && !file; i++) {
        const char *full = path_join(&pool, box->includes[i], path);
        if (file_exists(full)) file = source_read(box->all, full, path, at);
    }
    if (!file) file = source_builtin(box->all, path_join(&pool, "templates", path));
    if (!file && box->home) file = source_builtin(box->all, path_join(&pool, box->home, path));
    arena_free(&pool);
    return file;
}

/* Chunks are named "#n". Returns where a line of one came from, or 0. */
static origin chunk_origin(const sandbox *box, const char *name, long line, bool only_blamed)
{
    const size_t index = *name == '#' ? strtoul(name + 1, NULL, 10) : box->chunks.count;
    if (index >= box->chunks.count || line < 1) return 0;
    const struct sandbox_chunk *chunk = &box->chunks.items[index];
    if (only_blamed && !chunk->blamed) return 0;
    return chunk->lines[((size_t)line < chunk->line_count ? (size_t)line : chunk->line_count) - 1];
}

/* Skips the "#n:line: " that Lua puts first, and gives its origin. */
static const char *split_message(const sandbox *box, const char *message, origin *at)
{
    const char *colon = *message == '#' ? strchr(message, ':') : NULL;
    if (!colon) return message;
    char *end = NULL;
    *at = chunk_origin(box, message, strtol(colon + 1, &end, 10), false);
    return strncmp(end, ": ", 2) ? message : end + 2;
}

/* Lua gives no column. Point at the name that the message quotes, if the line has it. */
static origin point_at_name(const sandbox *box, origin at, const char *message)
{
    const source *file = source_at(box->all, at);
    const char *name = strchr(message, '\'');
    const size_t size = name ? strcspn(++name, "'") : 0;
    if (!file || size < 2) return at;
    const char *line = file->text + (at - file->base);
    for (origin i = 0; line[i] && line[i] != '\n'; i++)
        if (!strncmp(line + i, name, size)) return at + i;
    return at;
}

bool sandbox_load(sandbox *box, const char *code, size_t size, const origin *lines,
                  size_t line_count, bool blamed)
{
    char name[32];
    snprintf(name, sizeof name, "=#%zu", box->chunks.count);
    PUSH(box->all->pool, box->chunks, (struct sandbox_chunk){lines, line_count, blamed});
    if (luaL_loadbufferx(box->lua, code, size, name, "t") == LUA_OK) return true;
    origin at = lines[0];
    const char *message = split_message(box, lua_tostring(box->lua, -1), &at);
    /* "(to close 'for' at line 2)" counts lines of the chunk, so point there instead. */
    const char *opened = strstr(message, " at line ");
    if (opened) at = chunk_origin(box, name + 1, strtol(opened + 9, NULL, 10), false);
    fault(box->all, at, "%.*s%s", (int)(opened ? (size_t)(opened - message) : strlen(message)),
          message, opened ? ")" : "");
    lua_pop(box->lua, 1);
    return false;
}

static int frame_count(lua_State *lua)
{
    enum { DEEPEST = 400 };
    lua_Debug frame;
    int count = 0;
    while (count < DEEPEST && lua_getstack(lua, count, &frame)) count++;
    return count;
}

origin sandbox_caller(sandbox *box)
{
    lua_Debug frame;
    origin at = 0;
    const int own = box->outer_frames ? frame_count(box->lua) - box->outer_frames : 200;
    for (int level = 0; !at && level < own && lua_getstack(box->lua, level, &frame); level++)
        if (lua_getinfo(box->lua, "Sl", &frame))
            at = chunk_origin(box, frame.short_src, frame.currentline, true);
    return at;
}

static int locate_error(lua_State *lua)
{
    sandbox_of(lua)->error_at = sandbox_caller(sandbox_of(lua));
    return 1;
}

bool sandbox_call(sandbox *box, int argument_count, int result_count, origin at)
{
    lua_State *lua = box->lua;
    const int handler = lua_gettop(lua) - argument_count;
    if (box->exceeded) {
        lua_settop(lua, handler - 1);
        return false;
    }
    lua_pushcfunction(lua, locate_error);
    lua_insert(lua, handler);
    if (!box->depth++) {
        box->steps_before = box->steps;
        watchdog_enter(&box->dog, at);
    }
    box->error_at = 0;
    const int outer_frames = box->outer_frames;
    box->outer_frames = frame_count(lua);
    const int status = lua_pcall(lua, argument_count, result_count, handler);
    box->outer_frames = outer_frames;
    if (!--box->depth) {
        watchdog_leave(&box->dog);
        if (lua_gethook(lua)) lua_sethook(lua, NULL, 0, 0);
    }
    lua_remove(lua, handler);
    if (status == LUA_OK) return true;

    note_memory_error(box, status);
    if (box->error_at) at = box->error_at;
    origin thrown = 0;
    if (lua_islightuserdata(lua, -1)) {
        /* Abandoned: the cause is known already. */
    } else if (box->exceeded) {
        fault(box->all, at, "%s", box->exceeded);
    } else {
        const char *message = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "error with no text";
        message = split_message(box, message, &thrown);
        fault(box->all, point_at_name(box, at ? at : thrown, message), "%s", message);
    }
    lua_pop(lua, 1);
    return false;
}

static int require_module(lua_State *lua)
{
    sandbox *box = sandbox_of(lua);
    const char *name = luaL_checkstring(lua, 1);
    lua_settop(lua, 1);
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(lua, 2, name) != LUA_TNIL) return 1;

    const char *path = lua_pushfstring(lua, "%s.lua", luaL_gsub(lua, name, ".", "/"));
    const source *file = sandbox_find(box, path, 0);
    if (!file) {
        if (!sandbox_require(box, "moved", 0)) return sandbox_abandon(lua);
        if (lua_getfield(lua, -1, name) != LUA_TSTRING)
            return luaL_error(lua, "no module '%s' in the template folders", name);
        return sandbox_require(box, lua_tostring(lua, -1), 0) ? 1 : sandbox_abandon(lua);
    }
    origin *lines = NEW(box->all->pool, origin, file->line_starts.count);
    for (size_t i = 0; i < file->line_starts.count; i++) {
        const uint32_t start = file->line_starts.items[i];
        lines[i] = file->base + start + (origin)strspn(file->text + start, " \t");
    }
    if (!sandbox_load(box, file->text, file->size, lines, file->line_starts.count, !file->builtin))
        return sandbox_abandon(lua);
    lua_call(lua, 0, 1);
    if (lua_isnil(lua, -1)) lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, 2, name);
    return 1;
}

bool sandbox_require(sandbox *box, const char *module, origin at)
{
    lua_pushcfunction(box->lua, require_module);
    lua_pushstring(box->lua, module);
    return sandbox_call(box, 1, 1, at);
}

void sandbox_open(sandbox *box)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_UTF8LIBNAME, luaopen_utf8}};
    if (!box->step_limit) box->step_limit = LIMIT_LUA_STEPS;
    if (!box->byte_limit) box->byte_limit = LIMIT_LUA_BYTES;
    watchdog_start(&box->dog, box->all,
                   (int)(LIMIT_LUA_SECONDS * box->step_limit / LIMIT_LUA_STEPS), start_counting,
                   box);
    lua_State *lua = box->lua = lua_newstate(allocate, box);
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
    lua_register(lua, "pcall", guarded_pcall);
    lua_register(lua, "setmetatable", guarded_setmetatable);
    lua_register(lua, "require", require_module);
    lua_gc(lua, LUA_GCINC, 300, 0, 0); /* Collect less often than Lua would. */
    if (sandbox_require(box, "sandbox", 0)) lua_pop(lua, 1);
}

void sandbox_close(sandbox *box)
{
    if (!box->lua) return;
    watchdog_stop(&box->dog);
    lua_close(box->lua);
    arena_free(&box->small_blocks);
    box->lua = NULL;
}
