/* Hands a file's header to import.lua, as a gguf.Request. */
#include "import/gguf/import.h"

#include "base/builtin.h"
#include "base/gguf.h"
#include "base/report.h"

#include <errno.h>
#include <string.h>

static void set_settings(lua_State *lua, const gguf_header *header)
{
    lua_newtable(lua);
    for (size_t i = 0; i < header->settings.count; i++) {
        const gguf_setting *each = &header->settings.items[i];
        switch (each->kind) {
        case GGUF_INTEGER: lua_pushinteger(lua, each->integer); break;
        case GGUF_REAL: lua_pushnumber(lua, each->real); break;
        case GGUF_BOOLEAN: lua_pushboolean(lua, each->integer != 0); break;
        case GGUF_TEXT: lua_pushstring(lua, each->text); break;
        case GGUF_LIST: lua_newtable(lua), sandbox_set_integer(lua, "length", each->integer); break;
        }
        lua_setfield(lua, -2, each->key);
    }
    lua_setfield(lua, -2, "settings");
}

static void set_tensors(lua_State *lua, const gguf_header *header)
{
    lua_newtable(lua);
    for (size_t i = 0; i < header->tensors.count; i++) {
        const gguf_tensor *each = &header->tensors.items[i];
        lua_newtable(lua);
        sandbox_set_text(lua, "format", each->format.name);
        sandbox_set_integer(lua, "bytes", each->rows * each->row_bytes);
        lua_newtable(lua);
        for (int axis = 0; axis < each->rank; axis++) {
            lua_pushinteger(lua, each->shape[axis]);
            lua_rawseti(lua, -2, axis + 1);
        }
        lua_setfield(lua, -2, "shape");
        lua_setfield(lua, -2, each->name);
    }
    lua_setfield(lua, -2, "tensors");
}

static void set_architectures(lua_State *lua)
{
    static const char folder[] = "generator/import/gguf/architectures/";
    lua_newtable(lua);
    for (size_t i = 0; i < builtin_file_count; i++) {
        if (strncmp(builtin_files[i].path, folder, strlen(folder)) != 0) continue;
        const char *file = path_name(builtin_files[i].path);
        lua_pushlstring(lua, file, strcspn(file, "."));
        lua_rawseti(lua, -2, luaL_len(lua, -2) + 1);
    }
    lua_setfield(lua, -2, "architectures");
}

static bool read_header(sandbox *box, const char *path, gguf_header *out)
{
    gguf_formats formats = {0};
    if (!gguf_load_formats(box, 0, &formats)) return false;
    if (file_exists(path) && !file_is_regular(path))
        return REPORT_FAILURE("%s is not a regular file", path);
    FILE *file = fopen(path, "rb");
    if (!file) return REPORT_FAILURE("cannot read %s: %s", path, strerror(errno));
    const char *wrong = gguf_read(box->all->pool, file, &formats, out);
    fclose(file);
    return !wrong || REPORT_FAILURE("%s %s", path, wrong);
}

static bool run(sandbox *box, const gguf_options *options, const import_draft *draft)
{
    lua_State *lua = box->lua;
    gguf_header header = {0};
    if (!read_header(box, draft->model, &header) || !sandbox_require(box, "gguf.import", 0))
        return false;
    lua_newtable(lua);
    sandbox_set_text(lua, "name", draft->name);
    sandbox_set_text(lua, "weights", path_from(draft->pool, draft->out, draft->model));
    if (options->context) sandbox_set_integer(lua, "context", options->context);
    if (options->prompt) sandbox_set_integer(lua, "prompt", options->prompt);
    set_settings(lua, &header);
    set_tensors(lua, &header);
    set_architectures(lua);
    if (!sandbox_call(box, 1, 3, 0)) return false;

    size_t size = 0;
    const char *text = lua_tolstring(lua, -2, &size), *caution = lua_tostring(lua, -1);
    if (!lua_toboolean(lua, -3)) return REPORT_FAILURE("%s: %s", draft->model, text);
    if (caution) report_as("warning", "%s: %s", draft->model, caution);
    return file_write(draft->spec_path, text, size) || import_cannot_write(draft->spec_path);
}

static bool convert(const void *options, import_draft *draft)
{
    arena scratch = {0};
    sources all = {.pool = &scratch};
    sandbox box = {.all = &all, .home = "generator/import"};
    sandbox_open(&box);
    const bool converted = run(&box, options, draft);
    sandbox_close(&box);
    arena_free(&scratch);
    PUSH(draft->pool, draft->inputs, draft->model);
    return converted;
}

bool import_gguf(const import_request *request, const gguf_options *options)
{
    return import_run(&(importer){.convert = convert}, request, options);
}
