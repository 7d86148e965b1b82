/* Cuts text into tokens that keep their origin. */
#include "lang/token.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Compilers take Unicode's spaces too, which come with code that is pasted from a page. */
static size_t space_size(const char *at)
{
    static const char *const wide[] = {"\xc2\x85",     "\xc2\xa0",     "\xe1\x9a\x80",
                                       "\xe2\x80\xa8", "\xe2\x80\xa9", "\xe2\x80\xaf",
                                       "\xe2\x81\x9f", "\xe3\x80\x80"};
    if (!(*at & 0x80)) return *at == ' ' || (*at >= '\t' && *at <= '\r' && *at != '\n');
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        if (!strncmp(at, wide[i], strlen(wide[i]))) return strlen(wide[i]);
    return !strncmp(at, "\xe2\x80", 2) && (unsigned char)(at[2] ^ 0x80) <= 0xa ? 3 : 0;
}

static bool is_word(const char *at)
{
    const char c = *at;
    return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z') ||
           (c & 0x80 && !space_size(at));
}

/* Of a preprocessing number, such as 1.5e-3f. */
static size_t number_size(const char *at)
{
    size_t size = 1;
    while (is_word(at + size) || at[size] == '.' ||
           ((at[size] == '+' || at[size] == '-') && strchr("eEpP", at[size - 1])))
        size++;
    return size;
}

/* Of a string, a character, or a comment to the end of the line. 0 if a quote is not closed. */
static size_t size_until(const char *at, char close)
{
    size_t size = 1;
    for (; at[size] && at[size] != close && at[size] != '\n'; size++)
        if (at[size] == '\\' && at[size + 1]) size++;
    return close == '\n' ? size : at[size] == close ? size + 1 : 0;
}

static size_t symbol_size(const char *at)
{
    const bool doubled = at[1] == *at;
    if (doubled && at[2] == (*at == '.' ? '.' : '=') && strchr("<>.", *at)) return 3;
    if (doubled) return strchr("+-<>&|#=", *at) ? 2 : 1;
    return (at[1] == '=' && strchr("!<>+-*/%&|^", *at)) || (*at == '-' && at[1] == '>') ? 2 : 1;
}

token token_first(const char *at, bool generated)
{
    token t = {.kind = TOKEN_SPACE, .text = at, .size = 1};
    if (space_size(at)) {
        for (t.size = 0; space_size(at + t.size);) t.size += space_size(at + t.size);
    } else if (*at == '\n') {
        t.kind = TOKEN_NEWLINE;
    } else if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        t.kind = TOKEN_LITERAL;
        t.size = number_size(at);
    } else if (is_word(at)) {
        t.kind = TOKEN_WORD;
        while (is_word(at + t.size)) t.size++;
    } else if (at[0] == '\\' && at[1 + strspn(at + 1, " \t")] == '\n') {
        t.size = 2 + strspn(at + 1, " \t");
    } else if (at[0] == '/' && at[1] == '/') {
        t.size = size_until(at, '\n');
    } else if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        t.size = end ? (size_t)(end - at) + 2 : 0;
    } else if ((*at == '"' || *at == '\'' || (*at == '`' && generated)) && size_until(at, *at)) {
        t.kind = *at == '`' ? TOKEN_FRAGMENT : TOKEN_LITERAL;
        t.size = size_until(at, *at);
    } else {
        t.kind = TOKEN_SYMBOL;
        t.size = symbol_size(at);
    }
    return t;
}

bool lex(sources *all, arena *pool, const snippet *in, int part, token_list *out)
{
    RESERVE(pool, *out, in->size / 2); /* Code seldom has more tokens. */
    for (size_t at = 0; at < in->size;) {
        token t = token_first(in->text + at, part == PART_GENERATED);
        t.part = (uint8_t)part;
        t.at = snippet_origin(in, at);
        if (!t.size) return fault(all, t.at, "this comment never ends");
        PUSH(pool, *out, t);
        at += t.size;
    }
    return true;
}
