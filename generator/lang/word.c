#include "lang/word.h"

static int code_of(const char *spelling)
{
    const token t = token_first(spelling, false);
    if (t.kind == TOKEN_WORD) return W_NAME;
    if (t.kind != TOKEN_LITERAL) return *spelling;
    return *spelling == '"' ? W_STRING : *spelling == '\'' ? W_CHARACTER : W_NUMBER;
}

word *word_of(words *all, const char *bytes, size_t size)
{
    word **single = size == 1 && !(*bytes & 0x80) ? &all->single[(int)*bytes] : NULL;
    word *found = single ? *single : map_get(&all->by_text, bytes, size);
    if (found) return found;
    found = NEW(all->pool, word, 1);
    found->text = arena_copy(all->pool, bytes, size);
    found->code = code_of(found->text);
    if (found->code == W_NAME) PUSH(all->pool, all->names, found);
    if (single)
        *single = found;
    else
        map_put(&all->by_text, bytes, size, found);
    return found;
}

void words_open(words *all)
{
#define ENTRY(code, spellings) {code, spellings},
    static const struct {
        int code;
        const char *spellings;
    } fixed[] = {LANG_SYMBOLS(ENTRY) LANG_KEYWORDS(ENTRY)};
    all->by_text.pool = all->pool;
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        for (const char *at = fixed[i].spellings; *at; at += *at == ' ') {
            const size_t size = strcspn(at, " ");
            word_of(all, at, size)->code = fixed[i].code;
            at += size;
        }
    }
}

void words_read(words *all, arena *pool, const token_list *tokens, lexeme_list *out)
{
    bool spaced = false, starts_line = true;
    for (const token *t = tokens->items; t && t < tokens->items + tokens->count; t++) {
        if (token_is_blank(t)) {
            spaced |= *t->text != '\\';
            starts_line |= t->kind == TOKEN_NEWLINE;
            continue;
        }
        PUSH(pool, *out,
             (lexeme){word_of(all, t->text, t->size), t->at, t->part, t->plain, spaced, starts_line,
                      .painted = false});
        spaced = starts_line = false;
    }
}
