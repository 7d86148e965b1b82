/* Tokens of OpenCL C. Together they hold every byte of the text, comments and spaces too. */
#ifndef KILN_LANG_TOKEN_H
#define KILN_LANG_TOKEN_H

#include "base/source.h"
#include "base/text.h"

#include <string.h>

typedef enum token_kind {
    TOKEN_SPACE, /* Also comments, and a backslash with its line end. */
    TOKEN_NEWLINE,
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_SYMBOL,
    TOKEN_FRAGMENT /* `n`: stands for tokens that Lua was given and has put back. */
} token_kind;

/* Whose code a token is. The n-th linked op's is PART_KERNEL + n. */
enum { PART_GENERATED, PART_KERNEL, PART_LIMIT = 64 };

typedef struct token {
    uint8_t kind; /* token_kind. */
    uint8_t part;
    bool plain; /* From an #include, where none of Kiln's words has a meaning. */
    origin at;
    const char *text;
    size_t size;
} token;
typedef LIST(token) token_list;

/* The token that the text starts with. Its size is 0 for a comment that never ends. Only text that
 * Lua `generated` can hold fragments. */
token token_first(const char *at, bool generated);
/* Appends the tokens of the text. False after a fault. */
bool lex(sources *all, arena *pool, const snippet *in, int part, token_list *out);

/* Writes the tokens as they are. */
void print_plain(const token *tokens, size_t count, text *out);
/* Writes the tokens, with a #line wherever the compiler would otherwise lose the spec's lines. */
void print_tokens(const sources *all, const token_list *tokens, text *out);

static inline bool token_is(const token *t, const char *spelling)
{
    return t->size == strlen(spelling) && !memcmp(t->text, spelling, t->size);
}

static inline bool token_is_blank(const token *t)
{
    return t->kind == TOKEN_SPACE || t->kind == TOKEN_NEWLINE;
}

/* The index of the first token from `at` on that is not blank, or `end`. */
static inline size_t token_skip(const token *tokens, size_t at, size_t end)
{
    while (at < end && token_is_blank(&tokens[at])) at++;
    return at < end ? at : end;
}

#endif
