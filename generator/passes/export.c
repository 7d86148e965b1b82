#include "passes/export.h"

#include "base/sandbox.h"

#include <lauxlib.h>

typedef struct exporter {
    lua_State *lua;
    /* Places on the stack. Bindings wait in a list, as a chain of calls may be of any length. */
    int plain_types, made, waiting;
    lua_Integer waiting_count;
} exporter;

static void set_flag(lua_State *lua, const char *key, bool value)
{
    if (!value) return;
    lua_pushboolean(lua, true);
    lua_setfield(lua, -2, key);
}

/* Pushes the one table for that address. False if it is not new. */
static bool push_once(const exporter *e, const void *address)
{
    if (lua_rawgetp(e->lua, e->made, address) != LUA_TNIL) return false;
    lua_pop(e->lua, 1);
    lua_newtable(e->lua);
    lua_pushvalue(e->lua, -1);
    lua_rawsetp(e->lua, e->made, address);
    return true;
}

static void push_type(const exporter *e, ctype t);

static void set_type(const exporter *e, const char *key, ctype t)
{
    push_type(e, t);
    lua_setfield(e->lua, -2, key);
}

static void set_members(const exporter *e, const record *of)
{
    lua_State *lua = e->lua;
    sandbox_set_text(lua, "name", of->name);
    set_flag(lua, "union", of->is_union);
    lua_newtable(lua);
    for (size_t i = 0; i < of->members.count; i++) {
        const field *member = &of->members.items[i];
        lua_newtable(lua);
        sandbox_set_text(lua, "name", member->name ? member->name->is->text : NULL);
        sandbox_set_integer(lua, "offset", member->offset);
        set_type(e, "type", member->type);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, "members");
}

static void push_type(const exporter *e, ctype t)
{
    static const char *const kinds[] = {"pointer", "array",   "record", "function",
                                        "image",   "sampler", "event"};
    lua_State *lua = e->lua;
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    if (t.flags & C_ADDRESS_SIZED && t.kind >= C_LONG) t.kind -= C_LONG - C_INT;
    if (t.kind < C_POINTER) {
        lua_pushfstring(lua, t.lanes ? "%s%d" : "%s", ctype_kind_name(t.kind), t.lanes);
        lua_rawget(lua, e->plain_types);
        return;
    }
    if (t.kind != C_RECORD)
        lua_newtable(lua);
    else if (!push_once(e, t.record))
        return;
    const layout bytes = ctype_layout(t);
    sandbox_set_text(lua, "kind", kinds[t.kind - C_POINTER]);
    sandbox_set_integer(lua, "size", bytes.size);
    sandbox_set_integer(lua, "alignment", bytes.alignment ? bytes.alignment : 1);
    if (t.kind == C_POINTER || t.kind == C_ARRAY) set_type(e, "of", *t.of);
    if (t.kind == C_POINTER) set_flag(lua, "shared", t.of->space == SPACE_LOCAL);
    if (t.kind == C_ARRAY) sandbox_set_integer(lua, "length", t.length);
    if (t.kind == C_RECORD) set_members(e, t.record);
    if (t.kind != C_IMAGE) return;
    sandbox_set_text(lua, "name", t.image->text);
    set_flag(lua, "reads", t.flags & C_READS);
    set_flag(lua, "writes", t.flags & C_WRITES);
}

static void push_binding(exporter *e, const binding *b)
{
    if (!push_once(e, b)) return;
    lua_pushlightuserdata(e->lua, (void *)b);
    lua_rawseti(e->lua, e->waiting, ++e->waiting_count);
}

static void set_form(const exporter *e, const signature *form)
{
    if (push_once(e, form)) {
        for (size_t i = 0; i < form->parameters.count; i++) {
            push_type(e, form->parameters.items[i].type);
            lua_rawseti(e->lua, -2, (lua_Integer)i + 1);
        }
        set_type(e, "result", form->result);
    }
    lua_setfield(e->lua, -2, "form");
}

static void push_tree(exporter *e, const tree *t)
{
    static const char *const kinds[] = {
        "literal",    "name",   "call",   "index",       "member", "swizzle", "unary",
        "postfix",    "binary", "assign", "conditional", "cast",   "vector",  "list",
        "designated", "size",   "opaque", "empty",       "block",  "declare", "if",
        "while",      "do",     "for",    "switch",      "label",  "jump"};
    _Static_assert(COUNT_OF(kinds) == T_JUMP + 1, "one name for each kind");
    lua_State *lua = e->lua;
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_createtable(lua, t->first ? 2 : 0, 8);
    sandbox_set_text(lua, "kind", kinds[t->kind]);
    sandbox_set_text(lua, "text", t->at->is->text);
    sandbox_set_integer(lua, "at", t->at->at);
    set_type(e, "type", t->type);
    set_flag(lua, "arrow", t->op == S_ARROW);
    set_flag(lua, "unrolled", t->kind == T_FOR && t->at->unrolled);
    if (t->constancy == KNOWN && t->kind != T_DESIGNATED) {
        sandbox_set_integer(lua, "value", t->value);
        if (t->kind != T_NAME) return;
    }
    if (t->form) set_form(e, t->form);
    if (t->binding) {
        push_binding(e, t->binding);
        lua_setfield(lua, -2, "binding");
    }
    lua_Integer count = 0;
    for (const tree *child = t->first; child; child = child->next) {
        push_tree(e, child);
        lua_rawseti(lua, -2, ++count);
    }
}

/* Fills in the table on top of the stack. */
static void describe_binding(exporter *e, const binding *b)
{
    lua_State *lua = e->lua;
    const bool is_function = b->kind == B_FUNCTION;
    sandbox_set_text(lua, "name", b->name ? b->name->is->text : "");
    set_type(e, "type", b->type);
    set_flag(lua, "shared", b->type.space == SPACE_LOCAL);
    set_flag(lua, "lasting", b->type.space == SPACE_GLOBAL || b->type.space == SPACE_CONSTANT);
    set_flag(lua, "mutable", b->type.space == SPACE_GLOBAL && !(b->type.flags & C_CONST));
    if (b->defined && (is_function || b->type.space > SPACE_PRIVATE)) {
        push_tree(e, b->defined);
        lua_setfield(lua, -2, "defined");
    }
    if (!is_function || !b->defined) return;
    set_form(e, b->type.signature);
    for (size_t i = 0; i < b->type.signature->parameters.count; i++) {
        if (!b->parameters[i]) continue;
        push_binding(e, b->parameters[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

void export_kernel(lua_State *lua, const binding *kernel)
{
    const int top = lua_gettop(lua);
    exporter e = {lua, top, top + 1, top + 2, 0};
    lua_newtable(lua);
    lua_newtable(lua);
    push_binding(&e, kernel);
    for (lua_Integer i = 1; i <= e.waiting_count; i++) {
        lua_rawgeti(lua, e.waiting, i);
        const binding *b = lua_touserdata(lua, -1);
        lua_rawgetp(lua, e.made, b);
        describe_binding(&e, b);
        lua_pop(lua, 2);
    }
}
