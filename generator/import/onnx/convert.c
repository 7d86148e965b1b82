#include "import/onnx/convert.h"

#include "base/names.h"
#include "base/report.h"
#include "import/onnx/view.h"

#include <string.h>

/* What any model may use, whatever its size. */
enum { BASE_ARRAY_BYTES = 512 << 20, BASE_DECODED_BYTES = 128 << 20, LUA_STEPS = 400000000 };

static void set_texts(lua_State *lua, const char *key, string_list texts)
{
    lua_newtable(lua);
    for (size_t i = 0; i < texts.count; i++) {
        lua_pushstring(lua, texts.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, key);
}

static void push_request(lua_State *lua, const onnx_options *options, const import_draft *draft)
{
    lua_newtable(lua);
    sandbox_set_text(lua, "path", draft->model);
    sandbox_set_text(lua, "name", draft->name);
    set_texts(lua, "shapes", options->shapes);
    set_texts(lua, "dims", options->dims);
    set_texts(lua, "constants", options->constants);
    set_texts(lua, "f32_steps", options->f32_steps);
}

/* nearest(name, names) gives the one that is spelt most like it, or nil. */
static int nearest(lua_State *lua)
{
    hint meant = {.pool = session_of(lua)->pool, .wrong = luaL_checkstring(lua, 1)};
    for (lua_Integer i = 1; lua_geti(lua, 2, i) != LUA_TNIL; i++) {
        hint_offer(&meant, lua_tostring(lua, -1));
        lua_pop(lua, 1);
    }
    lua_pushstring(lua, meant.nearest);
    return 1;
}

static void add_native_module(lua_State *lua)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_newtable(lua);
    luaL_setfuncs(lua, buffer_functions, 0);
    luaL_setfuncs(lua, view_functions, 0);
    luaL_setfuncs(lua, decode_functions, 0);
    luaL_setfuncs(lua, load_functions, 0);
    lua_pushcfunction(lua, nearest);
    lua_setfield(lua, -2, "nearest");
    lua_setfield(lua, -2, "onnx.native");
    lua_pop(lua, 1);
}

/* Called from Lua's side with the file, the header and the arrays. Gives whether all went well. */
static int write_arrays(lua_State *lua)
{
    FILE *file = lua_touserdata(lua, 1);
    size_t size = 0;
    const char *header = lua_tolstring(lua, 2, &size);
    bool written = fwrite(header, 1, size, file) == size;
    for (lua_Integer i = 1; written && lua_geti(lua, 3, i) != LUA_TNIL; i++) {
        written = view_write(lua, file);
        lua_pop(lua, 1);
    }
    lua_pushboolean(lua, written);
    return 1;
}

/* The header and the arrays are on top of the stack. */
static bool write_weights(lua_State *lua, const import_draft *draft)
{
    FILE *file = fopen(draft->weights_path, "wb");
    if (!file) return import_cannot_write(draft->weights_path);
    lua_pushcfunction(lua, write_arrays);
    lua_pushlightuserdata(lua, file);
    lua_rotate(lua, -4, 2);
    const bool ran = lua_pcall(lua, 3, 1, 0) == LUA_OK;
    const bool closed = fclose(file) == 0;
    if (!ran) return REPORT_FAILURE("%s: %s", draft->model, lua_tostring(lua, -1));
    return (lua_toboolean(lua, -1) && closed) || import_cannot_write(draft->weights_path);
}

static bool run(sandbox *box, const onnx_options *options, const import_draft *draft)
{
    lua_State *lua = box->lua;
    add_native_module(lua);
    if (!sandbox_require(box, "onnx.import", 0)) return false;
    push_request(lua, options, draft);
    if (!sandbox_call(box, 1, 4, 0))
        return REPORT_FAILURE("%s is too large or too complex to import", draft->model);
    size_t size = 0;
    const char *text = lua_tolstring(lua, -3, &size);
    if (!lua_toboolean(lua, -4)) return REPORT_FAILURE("%s: %s", draft->model, text);
    if (!file_write(draft->spec_path, text, size)) return import_cannot_write(draft->spec_path);
    return write_weights(lua, draft);
}

bool convert(const void *options, import_draft *draft)
{
    arena scratch = {0};
    session state = {.pool = &scratch,
                     .folder = path_folder(&scratch, draft->model),
                     .allowance = BASE_ARRAY_BYTES,
                     .decode_allowance = BASE_DECODED_BYTES};
    sources all = {.pool = &scratch};
    sandbox box = {
        .all = &all, .home = "generator/import", .step_limit = LUA_STEPS, .user = &state};
    sandbox_open(&box);
    const bool converted = run(&box, options, draft);
    sandbox_close(&box);
    for (size_t i = 0; i < state.dependencies.count; i++)
        PUSH(draft->pool, draft->inputs,
             arena_format(draft->pool, "%s", state.dependencies.items[i]));
    arena_free(&scratch);
    return converted;
}
