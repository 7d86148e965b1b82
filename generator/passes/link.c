#include "passes/link.h"

#include "passes/include.h"
#include "passes/resolve.h"

/* Notes the macros, and the functions, variables and types at file scope. */
static void find_defined(const token_list *prelude, map *names)
{
    const token *tokens = prelude->items;
    int depth = 0;
    bool directive = false, initializer = false, in_enum = false;
    const token *last = tokens;
    for (size_t i = 0; i < prelude->count; i++) {
        const token *t = &tokens[i];
        const size_t place = token_skip(tokens, i + 1, prelude->count);
        const token *next = place < prelude->count ? &tokens[place] : t;
        if (t->kind == TOKEN_NEWLINE || token_is(t, "#")) directive = t->kind != TOKEN_NEWLINE;
        if (directive) {
            if (token_is(t, "define")) map_put(names, next->text, next->size, names);
        } else if (token_is(t, "enum") ||
                   (in_enum && (token_is(t, "}") || token_is(t, "(") || token_is(t, ";")))) {
            in_enum = t->kind == TOKEN_WORD || (depth && token_is(t, "("));
            depth += token_is(t, "(") - token_is(t, "}");
        } else if (in_enum && t->kind == TOKEN_WORD && depth == 1) {
            if (token_is(last, "{") || token_is(last, ",")) map_put(names, t->text, t->size, names);
        } else if (t->kind == TOKEN_SYMBOL) {
            depth += strchr("([{", *t->text) ? 1 : strchr(")]}", *t->text) ? -1 : 0;
            if (!depth && (token_is(t, "=") || token_is(t, ";"))) initializer = *t->text == '=';
        } else if (t->kind == TOKEN_WORD && !depth && !initializer && next->kind == TOKEN_SYMBOL &&
                   strchr("(=[;{", *next->text) && strncmp(t->text, "__", 2) != 0 &&
                   !token_is(t, "struct") && !token_is(t, "union")) {
            map_put(names, t->text, t->size, names);
        }
        if (!token_is_blank(t)) last = t;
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

/* Labels belong to the whole function, which other links share. */
static void find_labels(const token_list *code, map *names)
{
    for (size_t i = 0; i < code->count; i++) {
        const token *next = &code->items[token_skip(code->items, i + 1, code->count - 1)];
        if (token_is(&code->items[i], "goto")) map_put(names, next->text, next->size, names);
    }
}

static void add_text(build *b, int link, const char *written, token_list *out)
{
    lex(&b->g->all, &b->pool, &(snippet){written, strlen(written), NULL, 0}, PART_KERNEL + link,
        out);
}

/* Its braces tell the front end where the link's code is, and its macros end with it. */
static bool resolve_block(build *b, int link, const token_list *code, token_list *out)
{
    add_text(b, link, "{\n", out);
    if (!resolve(b, link, code, out)) return false;
    if (out->items[out->count - 1].kind != TOKEN_NEWLINE) add_text(b, link, "\n", out);
    for (size_t i = 0; i < code->count; i++) {
        const size_t word = token_skip(code->items, i + 1, code->count - 1);
        const token *name = &code->items[token_skip(code->items, word + 1, code->count - 1)];
        if (token_is(&code->items[i], "#") && token_is(&code->items[word], "define") &&
            name->kind == TOKEN_WORD)
            add_text(b, link, arena_format(&b->pool, "#undef %.*s\n", (int)name->size, name->text),
                     out);
    }
    add_text(b, link, "}", out);
    return true;
}

bool link_code(build *b, int link, token_list *out)
{
    const spec *op = b->in->links.items[link - 1].op;
    const node *prelude = node_get(op->keys, "prelude");
    token_lists preludes = {0};
    token_list own = {0}, code = {0};
    b->current.held_preludes = &preludes;
    bool ok = !prelude || include_expand(b, prelude, link, &own);
    PUSH(&b->pool, preludes, own);
    ok = ok && include_expand(b, op->elementwise, link, &code);
    b->current.held_preludes = NULL;
    lua_pop(b->g->box.lua, 1);

    map names = {.pool = &b->pool};
    b->current.link_count++;
    b->current.linked |= UINT64_C(1) << link;
    if (!b->lessons.own_names) {
        for (size_t i = 0; i < preludes.count; i++) find_defined(&preludes.items[i], &names);
        find_labels(&code, &names);
        b->current.renamed |= names.count > 0;
    }
    for (size_t i = 0; ok && i < preludes.count; i++) {
        rename_defined(b, &names, &preludes.items[i]);
        ok = resolve_definition(b, link, &preludes.items[i]);
    }
    rename_defined(b, &names, &code);
    for (size_t i = 0; ok && i < code.count; i++)
        if (token_is(&code.items[i], "return"))
            ok = fault(&b->g->all, code.items[i].at,
                       "elementwise code cannot return; it updates in_out_value");
    return ok && resolve_block(b, link, &code, out);
}
