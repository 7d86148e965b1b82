#include "passes/include.h"

#include "base/bounds.h"
#include "passes/expand.h"

typedef struct embedder {
    build *b;
    int part;
    token_list *out;
    /* By their text: files that are being embedded, and those whose guard is sure to be set. A
     * header's own guard keeps a second copy from counting, so that is left out. */
    map done;
    int depth;
    int conditions; /* The #if sections that are open, but for guards. */
} embedder;

/* A line that starts with `#`. */
typedef struct directive {
    const token *name, *first; /* Each is the line's last token if it has no more. */
    size_t end;                /* After its line end. */
} directive;

static bool read_directive(const token_list *in, size_t start, directive *out)
{
    const token *tokens = in->items;
    for (out->end = start; out->end < in->count && tokens[out->end++].kind != TOKEN_NEWLINE;)
        continue;
    size_t at = token_skip(tokens, start, out->end - 1);
    if (!token_is(&tokens[at], "#")) return false;
    out->name = &tokens[at = token_skip(tokens, at + 1, out->end - 1)];
    out->first = &tokens[token_skip(tokens, at + 1, out->end - 1)];
    return true;
}

/* How it changes the number of open #if sections. */
static int nesting_of(const directive *line)
{
    return token_is(line->name, "endif")
               ? -1
               : line->name->size > 1 && !strncmp(line->name->text, "if", 2);
}

/* Whether one #ifndef holds all of the file, and its next line defines that name. */
static bool has_guard(const token_list *in)
{
    directive guard, line;
    if (!read_directive(in, token_skip(in->items, 0, in->count - 1), &guard) ||
        !token_is(guard.name, "ifndef") || guard.end == in->count ||
        !read_directive(in, token_skip(in->items, guard.end, in->count - 1), &line) ||
        !token_is(line.name, "define") || line.first->size != guard.first->size ||
        memcmp(line.first->text, guard.first->text, guard.first->size) != 0)
        return false;
    for (int open = 1; line.end < in->count;) {
        if (!read_directive(in, line.end, &line)) continue;
        if (open == 1 && !strncmp(line.name->text, "el", 2)) return false;
        if (!(open += nesting_of(&line)))
            return token_skip(in->items, line.end, in->count) == in->count;
    }
    return false;
}

static bool lex_plain(embedder *e, const snippet *in, token_list *out)
{
    const size_t first = out->count;
    const bool ok = lex(&e->b->g->all, &e->b->pool, in, e->part, out);
    for (size_t i = first; i < out->count; i++) out->items[i].plain = true;
    return ok;
}

/* `#pragma once` means nothing in one source, so it becomes a guard. */
static bool lex_file(embedder *e, const source *file, token_list *out)
{
    arena *pool = &e->b->pool;
    const snippet whole = source_snippet(pool, file);
    token_list own = {0};
    if (!lex_plain(e, &whole, &own) || !lex_plain(e, &(snippet){"\n", 1, NULL, 0}, &own))
        return false;
    directive line = {0};
    for (size_t start = 0; start < own.count; start = line.end) {
        if (!read_directive(&own, start, &line) || !token_is(line.name, "pragma") ||
            !token_is(line.first, "once"))
            continue;
        const unsigned long long hash = kiln_hash(0, file->text, file->size);
        const char *guard =
            arena_format(pool, "#ifndef kiln_once_%llx\n#define kiln_once_%llx\n", hash, hash);
        lex_plain(e, &(snippet){guard, strlen(guard), NULL, 0}, out);
        for (size_t i = 0; i < own.count; i++)
            if (i < start || i >= line.end - 1) PUSH(pool, *out, own.items[i]);
        return lex_plain(e, &(snippet){"#endif\n", strlen("#endif\n"), NULL, 0}, out);
    }
    *out = own;
    return true;
}

static bool embed_lines(embedder *e, const token_list *in);

static bool embed_file(embedder *e, const source *file, origin at)
{
    if (!file->size || map_get(&e->done, file->text, file->size)) return true;
    if (e->depth == LIMIT_NESTING / 2)
        return fault(&e->b->g->all, at, "includes are nested deeper than the limit of %d",
                     LIMIT_NESTING / 2);
    if (e->out->count > LIMIT_KERNEL_BYTES / 4 || e->b->pool.bytes > LIMIT_LUA_BYTES)
        return fault(&e->b->g->all, at, "the kernel passes the limit of %d tokens",
                     LIMIT_KERNEL_BYTES / 4);
    token_list tokens = {0};
    if (!lex_file(e, file, &tokens)) return false;
    const bool guarded = has_guard(&tokens);
    if (guarded) map_put(&e->done, file->text, file->size, e);
    e->conditions -= guarded;
    e->depth++;
    const bool ok = embed_lines(e, &tokens);
    e->depth--;
    e->conditions += guarded;
    if (guarded && e->conditions) map_put(&e->done, file->text, file->size, NULL);
    return ok;
}

/* What stands in the quotes or the angle brackets, or NULL. */
static const char *path_of(arena *pool, const token *first, const token *end)
{
    const token *t = first;
    if (*t->text == '"' && t->size > 2) return arena_copy(pool, t->text + 1, t->size - 2);
    text path = {.pool = pool};
    for (t++; token_is(first, "<") && t < end; t++) {
        if (token_is(t, ">")) return path.bytes;
        text_add(&path, t->text, t->size);
    }
    return NULL;
}

static const source *locate(embedder *e, const token *first, const token *end)
{
    const char *path = path_of(&e->b->pool, first, end);
    return path ? expand_locate(e->b->g, path, first->at) : NULL;
}

/* The driver cannot see the files that Kiln finds, so `__has_include` of one becomes 1. */
static void copy_line(embedder *e, const token *tokens, size_t at, size_t end)
{
    for (; at < end; at++) {
        token t = tokens[at];
        const size_t open = token_is(&t, "__has_include") ? token_skip(tokens, at + 1, end) : end;
        if (open + 1 < end && token_is(&tokens[open], "(") &&
            locate(e, &tokens[token_skip(tokens, open + 1, end - 1)], tokens + end)) {
            while (at + 1 < end && !token_is(&tokens[at], ")")) at++;
            t = (token){TOKEN_LITERAL, t.part, t.plain, t.at, "1", 1};
        }
        PUSH(&e->b->pool, *e->out, t);
    }
}

static bool embed_lines(embedder *e, const token_list *in)
{
    build *b = e->b;
    directive line = {0};
    for (size_t start = 0; start < in->count; start = line.end) {
        const bool is_directive = read_directive(in, start, &line);
        const int faults = b->g->all.fault_count;
        const source *file = is_directive && token_is(line.name, "include")
                                 ? locate(e, line.first, in->items + line.end)
                                 : NULL;
        if (!file) copy_line(e, in->items, start, line.end);
        if (faults != b->g->all.fault_count || (file && !embed_file(e, file, line.first->at)))
            return false;
        if (is_directive) e->conditions += nesting_of(&line);
    }
    return true;
}

/* With -I among the options, each #include is the driver's to find. */
static bool driver_searches(const build *b)
{
    const char *options = text_string(&b->current.options);
    return !strncmp(options, "-I", 2) || strstr(options, " -I");
}

bool include_lex(build *b, const snippet *in, int link, token_list *out)
{
    embedder e = {b, PART_KERNEL + link, out, .done = {.pool = &b->pool}};
    if (driver_searches(b) || !strstr(in->text, "include"))
        return lex(&b->g->all, &b->pool, in, e.part, out);
    token_list tokens = {0};
    return lex(&b->g->all, &b->pool, in, e.part, &tokens) && embed_lines(&e, &tokens);
}

bool include_expand(build *b, const node *written, int link, token_list *out)
{
    snippet expanded;
    lua_pushvalue(b->g->box.lua, -1);
    return expand_snippet(b, written, true, &expanded) && include_lex(b, &expanded, link, out);
}
