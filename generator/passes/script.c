#include "passes/script.h"

bool script_load(gen *g, const char *module)
{
    if (!sandbox_require(&g->box, module, 0)) return false;
    lua_rawsetp(g->box.lua, LUA_REGISTRYINDEX, g);
    return true;
}

lua_State *script_push(gen *g, const char *function)
{
    lua_State *lua = g->box.lua;
    lua_checkstack(lua, 2 * LUA_MINSTACK);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, g);
    lua_getfield(lua, -1, function);
    lua_remove(lua, -2);
    return lua;
}

void script_push_node(lua_State *lua, const node *in)
{
    int64_t integer = 0;
    double real = 0;
    bool truth = false;
    lua_checkstack(lua, 3);
    if (!in || in->kind != NODE_SCALAR) {
        lua_newtable(lua);
        for (size_t i = 0; in && i < in->count; i++) {
            if (in->kind == NODE_MAP)
                lua_pushstring(lua, in->keys[i]->value.text);
            else
                lua_pushinteger(lua, (lua_Integer)i + 1);
            script_push_node(lua, in->items[i]);
            lua_rawset(lua, -3);
        }
    } else if (node_as_integer(in, &integer)) {
        lua_pushinteger(lua, integer);
    } else if (node_as_real(in, &real)) {
        lua_pushnumber(lua, real);
    } else if (node_as_boolean(in, &truth)) {
        lua_pushboolean(lua, truth);
    } else {
        lua_pushstring(lua, node_is_null(in) ? NULL : in->value.text);
    }
}
