#include "passes/knowledge.h"

#include "base/files.h"
#include "passes/native.h"
#include "passes/script.h"

/* The helpers below read a field of the table on top of the stack. They run inside a Lua call, so
 * a template that breaks the form gets an error. */
static const char *string_field(gen *g, lua_State *lua, const char *key)
{
    lua_getfield(lua, -1, key);
    const char *value = gen_intern_name(g, lua_tostring(lua, -1));
    lua_pop(lua, 1);
    return value;
}

static bool boolean_field(lua_State *lua, const char *key)
{
    lua_getfield(lua, -1, key);
    const bool value = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return value;
}

static int member(lua_State *lua, const name_set *set, const char *name)
{
    const int found = name ? names_find(set, name) : 0;
    return found < 0 ? luaL_error(lua, "a template names the unknown %s '%s'", set->what, name)
                     : found;
}

static uint64_t set_field(lua_State *lua, const char *key, const name_set *set)
{
    uint64_t members = 0;
    if (lua_getfield(lua, -1, key) == LUA_TNIL) {
        lua_pop(lua, 1);
        return 0;
    }
    for (int i = 1; lua_geti(lua, -1, i) != LUA_TNIL; i++, lua_pop(lua, 1))
        members |= KILN_WIDE_BIT(member(lua, set, lua_tostring(lua, -1)));
    lua_pop(lua, 2);
    return members;
}

static void read_class(gen *g, lua_State *lua, class_defaults *out)
{
    out->storages = (uint32_t)set_field(lua, "storages", &names_storages);
    out->inner_storages = (uint32_t)set_field(lua, "inner_storages", &names_storages);
    out->precisions = (uint32_t)set_field(lua, "precisions", &names_precisions);
    out->quirks = set_field(lua, "quirks", &names_quirks);
    lua_getfield(lua, -1, "devices");
    for (int i = 1; lua_geti(lua, -1, i) != LUA_TNIL; i++, lua_pop(lua, 1)) {
        sample_device device = {.lacks = set_field(lua, "lacks", &names_features)};
        for (int figure = 0; figure < KILN_FIGURE_END; figure++)
            device.figures[figure] = sandbox_get_integer(lua, names_figures.names[figure]);
        PUSH(&g->pool, out->devices, device);
    }
    lua_pop(lua, 2);
}

static void read_entry(gen *g, lua_State *lua)
{
    const char *is = string_field(g, lua, "is"), *name = string_field(g, lua, "name");
    if (!strcmp(is, "object")) {
        PUSH(&g->pool, g->known.objects,
             (object_type){
                 name, (kiln_kind)member(lua, &names_kinds, string_field(g, lua, "host")),
                 (kiln_storage)member(lua, &names_storages, string_field(g, lua, "storage")),
                 string_field(g, lua, "keys"), string_field(g, lua, "encoding"),
                 sandbox_get_integer(lua, "channel_multiple")});
    } else if (!strcmp(is, "quantised")) {
        PUSH(&g->pool, g->known.quantised,
             (quantised_type){name,
                              (kiln_type)member(lua, &names_types, string_field(g, lua, "type")),
                              boolean_field(lua, "zero_point"), boolean_field(lua, "per_channel")});
    } else if (!strcmp(is, "class")) {
        read_class(g, lua, &g->classes[member(lua, &names_classes, name)]);
    } else if (!strcmp(is, "storage")) {
        g->storage_types[member(lua, &names_storages, name)] =
            (uint32_t)set_field(lua, "types", &names_types);
    } else {
        map_put_name(&g->words, name, g);
    }
}

static int read_catalog(lua_State *lua)
{
    gen *g = lua_touserdata(lua, 1);
    script_push(g, "catalog");
    lua_newtable(lua);
    for (int i = 1; i < KILN_CLASS_END; i++) {
        lua_pushstring(lua, names_classes.names[i]);
        lua_rawseti(lua, -2, i);
    }
    lua_call(lua, 1, 1);
    for (int i = 1; lua_geti(lua, -1, i) != LUA_TNIL; i++, lua_pop(lua, 1)) read_entry(g, lua);
    return 0;
}

static bool load_user_objects(gen *g, const char *include)
{
    if (!file_exists(include)) return fault(&g->all, 0, "no include folder '%s'", include);
    source_depend(&g->all, include);
    static const char *const folders[] = {"classes", "objects"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = path_join(&g->pool, include, folders[i]);
        if (file_exists(folder)) source_depend(&g->all, folder);
        const string_list names = folder_list(&g->pool, folder, ".lua");
        for (size_t j = 0; j < names.count; j++) {
            const int stem = (int)(strlen(names.items[j]) - strlen(".lua"));
            const char *module =
                arena_format(&g->pool, "%s.%.*s", folders[i], stem, names.items[j]);
            if (!sandbox_require(&g->box, module, 0)) return false;
            lua_pop(g->box.lua, 1);
        }
    }
    return true;
}

bool knowledge_load(gen *g)
{
    lua_State *lua = g->box.lua;
    luaL_requiref(lua, "native", native_open, false);
    lua_pop(lua, 1);
    if (!script_load(g, "targets.opencl.kernel")) return false;
    for (size_t i = 0; i < g->request->include_count; i++)
        if (!load_user_objects(g, g->request->includes[i])) return false;
    lua_pushcfunction(lua, read_catalog);
    lua_pushlightuserdata(lua, g);
    return sandbox_call(&g->box, 1, 0, 0);
}
