#include "passes/expand.h"

#include "base/bounds.h"
#include "base/files.h"
#include "passes/script.h"

static void emit(lua_State *lua, const char *bytes, size_t size, const origin *origins, origin at)
{
    build *b = sandbox_of(lua)->user;
    expansion *out = b ? b->output : NULL;
    if (!out) {
        luaL_error(lua, "no template is being expanded, so no line can be emitted");
        return;
    }
    if (out->bytes.size + size > LIMIT_KERNEL_BYTES)
        sandbox_exceed(lua, "the kernel passes the limit of %d MiB", LIMIT_KERNEL_BYTES >> 20);
    text_add(&out->bytes, bytes, size);
    RESERVE(&b->pool, out->origins, size);
    for (size_t i = 0; i < size; i++)
        out->origins.items[out->origins.count + i] = origins ? origins[i] : at;
    out->origins.count += size;
}

/* The offset in the first argument, checked, since a template can reach these functions. */
static size_t checked_offset(lua_State *lua, int argument, const snippet *in)
{
    const lua_Integer offset = luaL_checkinteger(lua, argument);
    luaL_argcheck(lua, offset >= 0 && (size_t)offset <= in->size, argument, "out of range");
    return (size_t)offset;
}

/* _text(from, to): a part of the template as it stands. */
static int emit_text(lua_State *lua)
{
    const snippet *in = lua_touserdata(lua, lua_upvalueindex(1));
    const size_t from = checked_offset(lua, 1, in), to = checked_offset(lua, 2, in);
    if (from < to)
        emit(lua, in->text + from, to - from, in->origins ? in->origins + from : NULL, in->at);
    return 0;
}

/* _value(offset, value): nothing if a macro was called, which returns no value. */
static int emit_value(lua_State *lua)
{
    const snippet *in = lua_touserdata(lua, lua_upvalueindex(1));
    const size_t offset = checked_offset(lua, 1, in);
    if (lua_isnone(lua, 2)) return 0;
    if (!lua_isstring(lua, 2) && !lua_isboolean(lua, 2) &&
        luaL_getmetafield(lua, 2, "__tostring") == LUA_TNIL)
        return luaL_error(lua, "${...} gave %s, not text or a number", luaL_typename(lua, 2));
    size_t size = 0;
    const char *value = luaL_tolstring(lua, 2, &size);
    if (strlen(value) != size) return luaL_error(lua, "${...} gave text with a zero byte");
    emit(lua, value, size, NULL, snippet_origin(in, offset));
    return 0;
}

/* The offset of the brace that closes the `${` before `at`, past Lua strings. 0 if there is none.
 */
static size_t closing_brace(const char *bytes, size_t at)
{
    char quote = 0;
    for (int depth = 1; bytes[at]; at++) {
        const char c = bytes[at];
        if (quote && c == '\\' && bytes[at + 1])
            at++;
        else if (quote || c == '"' || c == '\'')
            quote = (char)(!quote ? c : c == quote ? 0 : quote);
        else if ((depth += (c == '{') - (c == '}')) == 0)
            return at;
    }
    return 0;
}

/* Translates a line of text, and gives the offset after it. 0 after a fault. */
static size_t translate_text(sources *all, const snippet *in, size_t at, text *code)
{
    size_t from = at;
    for (; in->text[at] && in->text[at] != '\n'; at++) {
        if (in->text[at] != '$' || in->text[at + 1] != '{') continue;
        const size_t close = closing_brace(in->text, at + 2);
        if (!close) {
            fault(all, snippet_origin(in, at), "this '${' is never closed");
            return 0;
        }
        text_format(code, "_text(%zu,%zu)_value(%zu,%.*s)", from, at, at, (int)(close - at - 2),
                    in->text + at + 2);
        at = close;
        from = close + 1;
    }
    at += in->text[at] == '\n';
    text_format(code, "_text(%zu,%zu)\n", from, at);
    return at;
}

static bool load_template(gen *g, const snippet *in, bool lua_lines)
{
    text code = {.pool = &g->pool};
    text_put(&code, "local _ENV, _text, _value = ...; ");
    bool after_lua = false;
    for (size_t at = 0; at < in->size;) {
        const size_t first = at + strspn(in->text + at, " \t");
        const size_t end = first + strcspn(in->text + first, "\n");
        const bool marked = lua_lines && in->text[first] == '%';
        if (marked && in->text[first + 1] == '%') {
            at = translate_text(&g->all, in, first + 1, &code);
        } else if (marked || (after_lua && first == end)) {
            /* A blank line may be inside a Lua statement, or after a `return`. */
            text_format(&code, "%.*s\n", marked ? (int)(end - first - 1) : 0,
                        in->text + first + marked);
            at = end + 1;
            after_lua = true;
            continue;
        } else {
            at = translate_text(&g->all, in, at, &code);
        }
        if (!at) return false;
        after_lua = false;
    }

    LIST(origin) lines = {0};
    for (size_t at = 0; at <= in->size; at += strcspn(in->text + at, "\n") + 1)
        PUSH(&g->pool, lines, snippet_origin(in, at + strspn(in->text + at, " \t")));
    return sandbox_load(&g->box, code.bytes, code.size, lines.items, lines.count, true);
}

/* Replaces the environment on top of the stack by the template and its three arguments. */
static bool push_template(build *b, const node *written, bool lua_lines)
{
    lua_State *lua = b->g->box.lua;
    lua_checkstack(lua, LUA_MINSTACK);
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &written->value) == LUA_TNIL) {
        lua_pop(lua, 1);
        if (!load_template(b->g, &written->value, lua_lines)) {
            lua_pop(lua, 1);
            return false;
        }
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, &written->value);
    }
    lua_insert(lua, -2);
    lua_pushlightuserdata(lua, (void *)&written->value);
    lua_pushcclosure(lua, emit_text, 1);
    lua_pushlightuserdata(lua, (void *)&written->value);
    lua_pushcclosure(lua, emit_value, 1);
    return true;
}

bool expand_into(build *b, const node *written, bool lua_lines, int result_count)
{
    return push_template(b, written, lua_lines) &&
           sandbox_call(&b->g->box, 3, result_count, written->at);
}

bool expand_capture(build *b, int argument_count, origin at, snippet *out)
{
    expansion inner = {.bytes = {.pool = &b->pool}}, *outer = b->output;
    b->output = &inner;
    const bool ok = sandbox_call(&b->g->box, argument_count, 0, at);
    b->output = outer;
    PUSH(&b->pool, inner.origins,
         inner.origins.count ? inner.origins.items[inner.origins.count - 1] : at);
    *out = (snippet){text_string(&inner.bytes), inner.bytes.size, inner.origins.items, at};
    return ok;
}

bool expand_snippet(build *b, const node *written, bool lua_lines, snippet *out)
{
    return push_template(b, written, lua_lines) && expand_capture(b, 3, written->at, out);
}

bool expand_push_environment(build *b, int link, const node *params)
{
    lua_State *lua = build_push(b, "environment");
    if (!lua) return false;
    lua_pushinteger(lua, link);
    script_push_node(lua, params);
    return sandbox_call(&b->g->box, 2, 1, b->in->op->at);
}

bool expand_expression(const scope *in, const node *written, snippet *out)
{
    build *b = in->context;
    int link = (int)b->in->links.count;
    while (link && b->in->links.items[link - 1].values != in->own_values) link--;
    return expand_push_environment(b, link, in->params) && expand_snippet(b, written, false, out);
}

const source *expand_locate(gen *g, const char *path, origin at)
{
    const source *from = source_at(&g->all, at), *file = NULL;
    arena pool = {0};
    if (from && !from->builtin) {
        const char *beside = path_join(&pool, path_folder(&pool, from->path), path);
        if (file_exists(beside))
            file = source_read(&g->all, beside, *path == '/' ? path_name(path) : path, at);
    }
    arena_free(&pool);
    return file ? file : sandbox_find(&g->box, path, at);
}

const node *expand_find(gen *g, const char *path, origin at)
{
    const int faults = g->all.fault_count;
    const source *file = expand_locate(g, path, at);
    if (!file && faults == g->all.fault_count)
        fault(&g->all, at, "no template '%s' beside the spec or in an include folder", path);
    if (!file) return NULL;

    node *made = map_get(&g->templates, &file->base, sizeof file->base);
    if (made) return made;
    made = NEW(&g->pool, node, 1);
    *made = (node){.at = file->base, .value = source_snippet(&g->pool, file)};
    map_put(&g->templates, &file->base, sizeof file->base, made);
    return made;
}
