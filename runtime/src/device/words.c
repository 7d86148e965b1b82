#include "words.h"

#include <string.h>

#define LARGEST_NUMBER 99999999

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool in_word(char c)
{
    return is_digit(c) || (kiln_lower(c) >= 'a' && kiln_lower(c) <= 'z');
}

static const char *skip_gap(const char *text)
{
    for (; *text && !in_word(*text); text++) {
        if (*text != '(') continue;
        if (kiln_lower(text[1]) == 'r' && text[2] == ')')
            text += 2;
        else if (kiln_lower(text[1]) == 't' && kiln_lower(text[2]) == 'm' && text[3] == ')')
            text += 3;
    }
    return text;
}

static const char *read_number(const char *text, int *out)
{
    for (; is_digit(*text); text++)
        *out = *out > LARGEST_NUMBER / 10 ? LARGEST_NUMBER : *out * 10 + (*text - '0');
    return text;
}

/* Matches the first alternative of `pattern` at the very start of `text`. */
static bool match_here(const char *text, const char *pattern, kiln_match *match)
{
    *match = (kiln_match){.start = text};
    int *number = match->numbers;
    for (; *pattern && *pattern != '|'; pattern++) {
        const char *before = text;
        switch (*pattern) {
        case '*':
            while (in_word(*text)) text++;
            continue;
        case ' ': text = skip_gap(text); break;
        case '#': text = read_number(text, number++); break;
        default: text += kiln_lower(*text) == *pattern;
        }
        if (text == before) return false;
    }
    match->end = text;
    return text != match->start && !in_word(*text);
}

int kiln_find_words(const char *text, const char *pattern, kiln_match *out)
{
    for (int place = 1;; place++) {
        for (const char *at = text; *at; at++) {
            kiln_match match;
            if ((at != text && in_word(at[-1])) || !match_here(at, pattern, &match)) continue;
            if (out) *out = match;
            return place;
        }
        pattern = strchr(pattern, '|');
        if (!pattern) return 0;
        pattern++;
    }
}

bool kiln_listed(const char *list, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = list; at && length && (at = strstr(at, name)) != NULL; at += length)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
    return false;
}

void kiln_copy_trimmed(char *out, size_t size, const char *text)
{
    static const char spaces[] = " \t\r\n";
    if (!text) text = "";
    text += strspn(text, spaces);
    size_t length = strlen(text);
    if (length >= size) length = size - 1;
    while (length && strchr(spaces, text[length - 1])) length--;
    memcpy(out, text, length);
    out[length] = 0;
}
