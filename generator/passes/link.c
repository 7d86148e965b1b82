/* Brings an elementwise op's code into a kernel. Its arguments are renamed by its scope; what its
 * prelude defines is renamed here, so that ops cannot clash and one can be linked twice. */
#include "passes/build.h"

/* Notes the macros, and the functions, variables and types at file scope. */
static void find_defined(const token_list *prelude, map *names)
{
    const token *tokens = prelude->items;
    int depth = 0;
    bool directive = false, initializer = false;
    for (size_t i = 0; i < prelude->count; i++) {
        const token *t = &tokens[i];
        const size_t place = token_skip(tokens, i + 1, prelude->count);
        const token *next = place < prelude->count ? &tokens[place] : t;
        if (t->kind == TOKEN_NEWLINE || token_is(t, "#")) directive = t->kind != TOKEN_NEWLINE;
        if (directive) {
            if (token_is(t, "define")) map_put(names, next->text, next->size, names);
        } else if (t->kind == TOKEN_SYMBOL) {
            depth += strchr("([{", *t->text) ? 1 : strchr(")]}", *t->text) ? -1 : 0;
            if (!depth && (token_is(t, "=") || token_is(t, ";"))) initializer = *t->text == '=';
        } else if (t->kind == TOKEN_WORD && !depth && !initializer && next->kind == TOKEN_SYMBOL &&
                   strchr("(=[;{", *next->text) && strncmp(t->text, "__", 2) != 0 &&
                   !token_is(t, "struct") && !token_is(t, "union") && !token_is(t, "enum")) {
            map_put(names, t->text, t->size, names);
        }
    }
}

static void rename_defined(build *b, const map *names, token_list *tokens)
{
    bool is_member = false;
    for (token *t = tokens->items; t && t < tokens->items + tokens->count; t++) {
        if (t->kind == TOKEN_WORD && !is_member && map_get(names, t->text, t->size)) {
            t->text = arena_format(&b->pool, "kiln_%.*s_%d", (int)t->size, t->text,
                                   b->current.link_count);
            t->size = strlen(t->text);
        }
        if (!token_is_blank(t)) is_member = token_is(t, ".") || token_is(t, "->");
    }
}

static bool expand_tokens(build *b, const node *written, token_list *out)
{
    snippet expanded;
    lua_pushvalue(b->g->box.lua, -1);
    return expand_snippet(b, written, true, &expanded) &&
           lex(&b->g->all, &b->pool, &expanded, false, out);
}

bool link_code(build *b, int link, token_list *out)
{
    const spec *op = b->in->links.items[link - 1].op;
    const node *prelude = node_get(op->keys, "prelude");
    token_lists preludes = {0};
    token_list own = {0}, code = {0};
    b->current.held_preludes = &preludes;
    bool ok = !prelude || expand_tokens(b, prelude, &own);
    PUSH(&b->pool, preludes, own);
    ok = ok && expand_tokens(b, op->elementwise, &code);
    b->current.held_preludes = NULL;
    lua_pop(b->g->box.lua, 1);

    map names = {.pool = &b->pool};
    b->current.link_count++;
    for (size_t i = 0; i < preludes.count; i++) find_defined(&preludes.items[i], &names);
    for (size_t i = 0; ok && i < preludes.count; i++) {
        rename_defined(b, &names, &preludes.items[i]);
        ok = resolve_definition(b, link, &preludes.items[i]);
    }
    rename_defined(b, &names, &code);
    return ok && resolve(b, link, &code, out);
}
