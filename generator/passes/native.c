#include "passes/native.h"

#include "base/bounds.h"
#include "passes/expand.h"
#include "passes/include.h"
#include "passes/link.h"
#include "passes/recall.h"
#include "passes/resolve.h"
#include "passes/script.h"

static build *current(lua_State *lua)
{
    build *b = sandbox_of(lua)->user;
    if (!b)
        luaL_error(lua, "this can be called only while a template is expanded");
    else if (b->pool.bytes > LIMIT_LUA_BYTES)
        sandbox_exceed(lua, "the template's work passes the limit of %d MiB",
                       LIMIT_LUA_BYTES >> 20);
    return b;
}

static build *current_variant(lua_State *lua)
{
    build *b = current(lua);
    if (!b->variant) luaL_error(lua, "this is known only inside a variant or a kernel");
    return b;
}

static build *current_kernel(lua_State *lua)
{
    build *b = current(lua);
    if (!b->current.by_name.pool) luaL_error(lua, "this can be called only inside a kernel");
    return b;
}

static int check_link(lua_State *lua, const build *b)
{
    const lua_Integer link = luaL_checkinteger(lua, 1);
    luaL_argcheck(lua, link >= 0 && (size_t)link <= b->in->links.count, 1, "no such link");
    return (int)link;
}

static int check_member(lua_State *lua, int argument, const name_set *set)
{
    const char *name = luaL_checkstring(lua, argument);
    const int member = names_find(set, name);
    if (member >= 0) return member;
    return luaL_error(lua, "unknown %s '%s'%s", set->what, name,
                      hint_among(&current(lua)->pool, name, set->names, (size_t)set->count));
}

static void set_boolean(lua_State *lua, const char *key, bool value)
{
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, key);
}

static void set_type(lua_State *lua, const build *b, uint8_t type)
{
    sandbox_set_text(lua, "element", names_types.names[type_stored(type, b->goal.precision)]);
    set_boolean(lua, "governed", type == TYPE_FLT);
}

/* Answers (link, text) with a uniform's name, a number or nil. */
static int push_answer(lua_State *lua, build *b, const char *wish, kiln_lane lane)
{
    question asked = {check_link(lua, b), luaL_checkstring(lua, 2), sandbox_caller(&b->g->box),
                      wish, lane};
    if (!asked.at) asked.at = b->at;
    answer given;
    if (!recall_ask(b, &asked, &given)) return sandbox_abandon(lua);
    if (!given.number)
        lua_pushstring(lua, given.name);
    else if (given.number->real)
        lua_pushnumber(lua, kiln_code_real(given.number->value));
    else
        lua_pushinteger(lua, given.number->value);
    return 1;
}

static int native_known(lua_State *lua)
{
    return push_answer(lua, current(lua), NULL, ANY_LANE);
}

static int native_uniform(lua_State *lua)
{
    build *b = current_kernel(lua);
    const kiln_lane lane =
        lua_isnoneornil(lua, 4) ? ANY_LANE : (kiln_lane)check_member(lua, 4, &names_lanes);
    if (b->current.symbols.count > LIMIT_UNIFORMS)
        return luaL_error(lua, "the kernel passes the limit of %d uniforms", LIMIT_UNIFORMS);
    return push_answer(lua, b, luaL_optstring(lua, 3, luaL_checkstring(lua, 2)), lane);
}

static int native_value(lua_State *lua)
{
    build *b = current(lua);
    const int index = arg_find(&b->values, luaL_checkstring(lua, 1));
    if (index < 0) return 0;
    const arg *a = &b->values.items[index];
    lua_createtable(lua, 0, 24);
    sandbox_set_text(lua, "name", a->name);
    sandbox_set_text(lua, "kind", a->object ? a->object : names_kinds.names[a->kind]);
    set_boolean(lua, "const", a->flags & KILN_ARG_CONST);
    set_boolean(lua, "readable", a->flags & KILN_ARG_READ);
    set_boolean(lua, "writable", a->flags & KILN_ARG_WRITE);
    set_boolean(lua, "scratch", (size_t)index >= b->in->args.count);
    set_boolean(lua, "filled", b->filled[index]);
    set_boolean(lua, "linked", index == b->in->linked);
    set_boolean(lua, "of_link",
                (size_t)index >= b->in->op->args.count && (size_t)index < b->in->args.count);
    if (a->kind == KILN_KIND_SCALAR)
        set_type(lua, b, a->types[0] == TYPE_FLT ? KILN_F32 : a->types[0]);
    sandbox_set_integer(lua, "lanes", a->lanes);
    set_boolean(lua, "array", arg_is_vector(a) && node_get(a->keys, "length"));
    if (!a->object) return 1;
    if (arg_has_elements(a) && b->variant) {
        set_type(lua, b, b->goal.types[index]);
        sandbox_set_text(lua, "storage", names_storages.names[b->goal.formats[index].storage]);
    }
    sandbox_set_text(lua, "axes", names_axes.names[a->axes]);
    sandbox_set_text(lua, "quantised", a->quantised ? a->quantised->name : NULL);
    lua_newtable(lua);
    for (size_t i = 0; a->keys && i < a->keys->count; i++) {
        if (!strcmp(a->keys->keys[i]->value.text, "data")) continue;
        script_push_node(lua, a->keys->items[i]);
        lua_setfield(lua, -2, a->keys->keys[i]->value.text);
    }
    lua_setfield(lua, -2, "keys");
    return 1;
}

static void push_link(lua_State *lua, const build *b, const op_link *link)
{
    const spec *op = link->op;
    lua_newtable(lua);
    sandbox_set_text(lua, "op", op->name);
    sandbox_set_text(lua, "axes", names_axes.names[op->args.items[0].axes]);
    sandbox_set_text(lua, "store", link->store < 0 ? NULL : b->values.items[link->store].name);
    const bool lanewise = !(b->lessons.mixing >> (link - b->in->links.items + 1) & 1);
    set_boolean(lua, "lanewise", lanewise);
    set_boolean(lua, "any_width", op->any_width && lanewise);
    set_boolean(lua, "states_shape", op->states_shape);
    set_boolean(lua, "reshapes", op->reshapes);
    set_boolean(lua, "coordinates", op->uses_coordinates);
    script_push_node(lua, op->params);
    lua_setfield(lua, -2, "params");
    for (size_t i = 0; i < op->args.count; i++) {
        const arg *own = &op->args.items[i];
        lua_newtable(lua);
        sandbox_set_text(lua, "name", own->name);
        sandbox_set_text(lua, "value", b->values.items[link->values[i]].name);
        set_boolean(lua, "operand", own->broadcast);
        if (link->chain[i] != NO_CHAIN) sandbox_set_integer(lua, "chain", link->chain[i]);
        if (own->kind == KILN_KIND_TENSOR)
            set_type(lua, b, link->types ? link->types[i] : b->goal.types[link->values[i]]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static int native_links(lua_State *lua)
{
    const build *b = current_variant(lua);
    const instance *in = b->in;
    lua_newtable(lua);
    set_type(lua, b, in->produced_type);
    sandbox_set_text(lua, "store",
                     in->produced_store < 0 ? NULL : b->values.items[in->produced_store].name);
    sandbox_set_text(lua, "output", in->linked < 0 ? NULL : b->values.items[in->linked].name);
    set_boolean(lua, "elementwise", in->op->elementwise != NULL);
    for (size_t i = 0; i < in->links.count; i++) {
        push_link(lua, b, &in->links.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int native_link_code(lua_State *lua)
{
    build *b = current_kernel(lua);
    const int link = check_link(lua, b);
    luaL_argcheck(lua, link > 0, 1, "no such link");
    lua_settop(lua, 2);
    token_list code = {0};
    if (!link_code(b, link, &code)) return sandbox_abandon(lua);
    bool has_out_value = false;
    for (size_t i = 0; i < code.count; i++) has_out_value |= token_is(&code.items[i], "out_value");
    lua_pushstring(lua, resolve_fragment(b, &code));
    lua_pushboolean(lua, has_out_value);
    return 2;
}

static int native_define(lua_State *lua)
{
    build *b = current_kernel(lua);
    const char *generated = arena_format(&b->pool, "%s", luaL_checkstring(lua, 1));
    token_list resolved = {0};
    if (!resolve_generated(b, generated, 0, &resolved)) return sandbox_abandon(lua);
    resolve_add_definition(b, &resolved);
    return 0;
}

static int native_prelude(lua_State *lua)
{
    build *b = current_kernel(lua);
    const int link = check_link(lua, b);
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_settop(lua, 2);
    snippet emitted;
    token_list tokens = {0};
    if (!expand_capture(b, 0, sandbox_caller(&b->g->box), &emitted) ||
        !include_lex(b, &emitted, link, &tokens))
        return sandbox_abandon(lua);
    if (b->current.held_preludes)
        PUSH(&b->pool, *b->current.held_preludes, tokens);
    else if (!resolve_definition(b, link, &tokens))
        return sandbox_abandon(lua);
    return 0;
}

static int native_include(lua_State *lua)
{
    build *b = current(lua);
    const char *path = luaL_checkstring(lua, 1);
    if (*path == '/' || strstr(path, "../"))
        return luaL_error(lua, "'%s' is outside the template folders; add an --include", path);
    if (b->depth >= LIMIT_NESTING / 2)
        return luaL_error(lua, "includes are nested deeper than the limit of %d",
                          LIMIT_NESTING / 2);
    const node *file = expand_find(b->g, path, sandbox_caller(&b->g->box));
    lua_settop(lua, 2);
    b->depth++;
    const bool ok = file && expand_into(b, file, true, LUA_MULTRET);
    b->depth--;
    return ok ? lua_gettop(lua) - 1 : sandbox_abandon(lua);
}

static int native_declares(lua_State *lua)
{
    const uint64_t feature = KILN_WIDE_BIT(check_member(lua, 1, &names_features));
    lua_pushboolean(lua, (current_variant(lua)->variant->needs & feature) != 0);
    return 1;
}

static int native_need(lua_State *lua)
{
    current_variant(lua)->needs |= KILN_WIDE_BIT(check_member(lua, 1, &names_features));
    return 0;
}

static int native_needs(lua_State *lua)
{
    build *b = current_variant(lua);
    lua_pushstring(lua, names_join(&b->pool, &names_features, b->needs, " "));
    return 1;
}

static int native_quirk(lua_State *lua)
{
    build *b = current_variant(lua);
    const uint64_t quirk = KILN_WIDE_BIT(check_member(lua, 1, &names_quirks));
    b->asked_quirks |= quirk;
    lua_pushboolean(lua, (b->goal.quirks & quirk) != 0);
    return 1;
}

static int native_skip(lua_State *lua)
{
    build *b = current_variant(lua);
    b->in->refusal = gen_intern_name(b->g, luaL_checkstring(lua, 1));
    b->in->declined |= lua_toboolean(lua, 2) != 0;
    b->skipped = true;
    return sandbox_abandon(lua);
}

static int native_expose(lua_State *lua)
{
    build *b = current(lua);
    const int index = arg_find(&b->in->args, luaL_checkstring(lua, 1));
    if (index >= 0) b->in->exposed[index] = true;
    return 0;
}

static int native_hint(lua_State *lua)
{
    arena pool = {0};
    hint meant = {.pool = &pool, .wrong = luaL_checkstring(lua, 1)};
    luaL_checktype(lua, 2, LUA_TTABLE);
    for (int i = 1; lua_rawgeti(lua, 2, i) == LUA_TSTRING; i++, lua_pop(lua, 1))
        hint_offer(&meant, lua_tostring(lua, -1));
    const char *result = arena_format(sandbox_of(lua)->all->pool, "%s", hint_text(&meant));
    arena_free(&pool);
    lua_pushstring(lua, result);
    return 1;
}

static int native_backend(lua_State *lua)
{
    const build *b = sandbox_of(lua)->user;
    lua_pushstring(lua, b ? names_backends.names[b->g->backend] : NULL);
    return 1;
}

int native_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"known", native_known},
                                         {"uniform", native_uniform},
                                         {"value", native_value},
                                         {"links", native_links},
                                         {"link_code", native_link_code},
                                         {"define", native_define},
                                         {"prelude", native_prelude},
                                         {"include", native_include},
                                         {"declares", native_declares},
                                         {"need", native_need},
                                         {"needs", native_needs},
                                         {"quirk", native_quirk},
                                         {"skip", native_skip},
                                         {"hint", native_hint},
                                         {"backend", native_backend},
                                         {"expose", native_expose},
                                         {NULL, NULL}};
    lua_newtable(lua);
    luaL_setfuncs(lua, functions, 0);
    return 1;
}
