#include "passes/resolve.h"

#include "base/bounds.h"

#include <stdlib.h>

typedef struct resolver {
    build *b;
    int link;
    const token *tokens;
    size_t end;
    token_list *out;
} resolver;

static bool resolve_range(resolver *r, size_t at);

static origin origin_of(const resolver *r, const token *t)
{
    return t->at ? t->at : r->b->at;
}

static size_t after(const resolver *r, size_t at)
{
    return token_skip(r->tokens, at + 1, r->end);
}

static bool is_at(const resolver *r, size_t at, const char *spelling)
{
    return at < r->end && token_is(&r->tokens[at], spelling);
}

static bool is_word_at(const resolver *r, size_t at)
{
    return at < r->end && r->tokens[at].kind == TOKEN_WORD;
}

static const char *spelling(const resolver *r, size_t at)
{
    return arena_copy(&r->b->pool, r->tokens[at].text, r->tokens[at].size);
}

static void add_tokens(build *b, token_list *out, const token_list *tokens)
{
    if (!tokens->count) return;
    RESERVE(&b->pool, *out, tokens->count);
    memcpy(out->items + out->count, tokens->items, tokens->count * sizeof(token));
    out->count += tokens->count;
}

static bool append(build *b, token_list *out, const token_list *tokens, origin at)
{
    if (out->count + tokens->count > LIMIT_KERNEL_BYTES / 4)
        return fault(&b->g->all, at, "the kernel passes the limit of %d tokens",
                     LIMIT_KERNEL_BYTES / 4);
    add_tokens(b, out, tokens);
    return true;
}

static bool assigns(const token *t)
{
    return t->kind == TOKEN_SYMBOL && t->text[t->size - 1] == '=' &&
           (t->size != 2 || !strchr("=!<>", *t->text));
}

/* Whether evaluating the tokens twice, or never, could differ from once. */
static bool has_effects(const token_list *tokens)
{
    for (size_t i = 0; i < tokens->count; i++) {
        const token *t = &tokens->items[i];
        const size_t next = token_skip(tokens->items, i + 1, tokens->count);
        if (assigns(t) || token_is(t, "++") || token_is(t, "--")) return true;
        if (t->kind == TOKEN_WORD && next < tokens->count && token_is(&tokens->items[next], "("))
            return true;
    }
    return false;
}

const char *resolve_fragment(build *b, const token_list *tokens)
{
    PUSH(&b->pool, b->current.fragments, *tokens);
    return arena_format(&b->pool, "`%zu%s`", b->current.fragments.count - 1,
                        has_effects(tokens)  ? "!"
                        : tokens->count == 1 ? "."
                                             : "");
}

bool resolve_generated(build *b, const char *generated, origin at, token_list *out)
{
    const snippet in = {generated, strlen(generated), NULL, at};
    token_list tokens = {0};
    return lex(&b->g->all, &b->pool, &in, PART_GENERATED, &tokens) && resolve(b, 0, &tokens, out);
}

/* Calls the function that is pushed, and resolves its result in place of the token `t`. */
static bool insert_result(resolver *r, int argument_count, const token *t, const token *blamed)
{
    build *b = r->b;
    const origin outer = b->at;
    b->at = origin_of(r, blamed);
    const char *generated = build_call_text(b, argument_count, b->at);
    const bool ok = generated && resolve_generated(b, generated, t->at, r->out);
    b->at = outer;
    return ok;
}

/* Resolves the arguments after the bracket at *at, and leaves *at on the closing one. */
static bool read_arguments(resolver *r, size_t *at, token_lists *arguments)
{
    sources *all = &r->b->g->all;
    const size_t open = *at;
    size_t start = after(r, open), last = open;
    const char opening = *r->tokens[open].text, closing = opening == '(' ? ')' : ']';
    int depth = 0;
    for (size_t i = start; i < r->end; last = i, i = after(r, i)) {
        const token *t = &r->tokens[i];
        if (t->kind != TOKEN_SYMBOL) continue;
        depth += strchr("([{", *t->text) ? 1 : strchr(")]}", *t->text) ? -1 : 0;
        if (depth < 0 ? *t->text != closing : !depth && *t->text == ';') break;
        if (depth > 0 || (!depth && *t->text != ',')) continue;
        if (start == i && (arguments->count || !depth))
            return fault(all, origin_of(r, t), "an argument is missing here");
        token_list argument = {0};
        resolver inner = {r->b, r->link, r->tokens, last + 1, &argument};
        if (start < i && !resolve_range(&inner, start)) return false;
        if (start < i) PUSH(&r->b->pool, *arguments, argument);
        start = after(r, i);
        *at = i;
        if (depth) return true;
    }
    return fault(all, origin_of(r, &r->tokens[open]), "this '%c' is never closed", opening);
}

/* `name` is at the object's name. Returns the index after the call, 0 after a fault, or `name` if
 * no selector follows. */
static size_t resolve_selector(resolver *r, const token *start, size_t name, const arg *object)
{
    build *b = r->b;
    const size_t selector = after(r, after(r, name));
    if (!is_at(r, after(r, name), ".") || !is_word_at(r, selector)) return name;
    size_t at = after(r, selector), type = 0;
    if (is_at(r, at, "<") && is_word_at(r, after(r, at)) && is_at(r, after(r, after(r, at)), ">")) {
        type = after(r, at);
        at = after(r, after(r, type));
    }
    if (!is_at(r, at, "(")) return name;

    /* To a link, what is passed along the chain is a value, and not yet in memory. */
    if (r->link && instance_is_fused(b->in) && object == &b->values.items[b->in->linked]) {
        b->skipped = b->in->declined = true;
        return 0;
    }
    token_lists arguments = {0};
    if (!read_arguments(r, &at, &arguments)) return 0;
    lua_State *lua = build_push(b, "select");
    if (!lua) return 0;
    lua_pushstring(lua, object->name);
    lua_pushstring(lua, spelling(r, selector));
    lua_pushstring(lua, type ? spelling(r, type) : NULL);
    lua_createtable(lua, (int)arguments.count, 0);
    for (size_t i = 0; i < arguments.count; i++) {
        lua_pushstring(lua, resolve_fragment(b, &arguments.items[i]));
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return insert_result(r, 4, start, &r->tokens[selector]) ? at + 1 : 0;
}

/* `name` is at a vector's name, before a '['. Returns the index after the ']', or 0. */
static size_t resolve_item(resolver *r, const token *start, size_t name, const arg *vector)
{
    build *b = r->b;
    size_t at = after(r, name);
    token_lists index = {0};
    if (!read_arguments(r, &at, &index)) return 0;
    if (index.count != 1 || is_at(r, after(r, at), "="))
        return fault(&b->g->all, origin_of(r, &r->tokens[name]),
                     "an item of '%s' takes one index, and cannot be assigned", spelling(r, name));
    text written = {.pool = &b->pool};
    print_plain(index.items->items, index.items->count, &written);
    lua_State *lua = build_push(b, "item");
    if (!lua) return 0;
    lua_pushstring(lua, vector->name);
    lua_pushstring(lua, resolve_fragment(b, index.items));
    lua_pushstring(lua, text_string(&written));
    return insert_result(r, 3, start, &r->tokens[name]) ? at + 1 : 0;
}

/* `at` is at `args`. Returns the index after the use, or 0 after a fault. */
static size_t resolve_use(resolver *r, size_t at)
{
    build *b = r->b;
    const size_t place = after(r, after(r, at));
    const token *start = &r->tokens[at];
    if (!is_word_at(r, place)) {
        fault(&b->g->all, origin_of(r, start), "expected an argument's name after 'args.'");
        return 0;
    }
    const char *name = spelling(r, place);
    const scope in = build_scope(b, r->link);
    const int value = scope_find(&in, name);
    if (value < 0 && !node_get(in.let, name) && !node_get(in.params, name)) {
        fault(&b->g->all, origin_of(r, &r->tokens[place]), "unknown argument '%s'%s", name,
              scope_hint(&in, name));
        return 0;
    }
    if (value >= 0 && b->values.items[value].object) {
        const size_t next = resolve_selector(r, start, place, &b->values.items[value]);
        if (next != place) return next;
    }
    if (value >= 0 && arg_is_vector(&b->values.items[value]) && is_at(r, after(r, place), "["))
        return resolve_item(r, start, place, &b->values.items[value]);
    if (is_at(r, after(r, place), "=") &&
        !(value >= 0 && b->values.items[value].kind == KILN_KIND_CUSTOM)) {
        fault(&b->g->all, origin_of(r, &r->tokens[place]),
              "the argument '%s' cannot be assigned; copy it to a variable", name);
        return 0;
    }
    lua_State *lua = build_push(b, "value");
    if (!lua) return 0;
    lua_pushinteger(lua, r->link);
    lua_pushstring(lua, name);
    return insert_result(r, 2, start, &r->tokens[place]) ? place + 1 : 0;
}

static bool resolve_word(resolver *r, size_t at)
{
    token word = r->tokens[at];
    lua_State *lua = build_push(r->b, "word");
    if (!lua) return false;
    lua_pushstring(lua, spelling(r, at));
    word.text = build_call_text(r->b, 1, origin_of(r, &word));
    if (!word.text) return false;
    word.size = strlen(word.text);
    PUSH(&r->b->pool, *r->out, word);
    return true;
}

static bool resolve_tokens(resolver *r, size_t at)
{
    build *b = r->b;
    for (bool is_member = false; at < r->end;) {
        const token *t = &r->tokens[at];
        const bool is_name = t->kind == TOKEN_WORD && !is_member && !t->plain;
        if (!token_is_blank(t)) is_member = token_is(t, ".") || token_is(t, "->");
        if (is_name && token_is(t, "args") && is_at(r, after(r, at), ".")) {
            if (!(at = resolve_use(r, at))) return false;
            continue;
        }
        if (is_name && map_get(&b->g->words, t->text, t->size)) {
            if (!resolve_word(r, at)) return false;
        } else if (t->kind == TOKEN_FRAGMENT) {
            const size_t index = strtoul(t->text + 1, NULL, 10);
            if (index >= b->current.fragments.count)
                return fault(&b->g->all, origin_of(r, t), "a selector gave a stray '`'");
            if (!append(b, r->out, &b->current.fragments.items[index], origin_of(r, t)))
                return false;
        } else {
            PUSH(&b->pool, *r->out, *t);
        }
        at++;
    }
    return true;
}

static bool resolve_range(resolver *r, size_t at)
{
    if (at >= r->end) return true;
    if (r->b->depth >= LIMIT_NESTING)
        return fault(&r->b->g->all, origin_of(r, &r->tokens[at]),
                     "selectors are nested deeper than the limit of %d", LIMIT_NESTING);
    r->b->depth++;
    const bool ok = resolve_tokens(r, at);
    r->b->depth--;
    return ok;
}

bool resolve(build *b, int link, const token_list *in, token_list *out)
{
    RESERVE(&b->pool, *out, in->count);
    return resolve_range(&(resolver){b, link, in->items, in->count, out}, 0);
}

void resolve_add_definition(build *b, const token_list *resolved)
{
    const token newline = token_first("\n", true);
    kernel *k = &b->current;
    text key = {.pool = &b->pool};
    print_plain(resolved->items, resolved->count, &key);
    if (!key.size || map_get(&k->defined, key.bytes, key.size)) return;
    map_put(&k->defined, key.bytes, key.size, k);
    add_tokens(b, &k->definitions, resolved);
    if (key.bytes[key.size - 1] != '\n') PUSH(&b->pool, k->definitions, newline);
    PUSH(&b->pool, k->definitions, newline);
}

bool resolve_definition(build *b, int link, const token_list *tokens)
{
    token_list resolved = {0};
    if (!resolve(b, link, tokens, &resolved)) return false;
    resolve_add_definition(b, &resolved);
    return true;
}
