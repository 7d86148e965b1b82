/* Finds whole words and whole numbers in what a driver says. */
#ifndef KILN_WORDS_H
#define KILN_WORDS_H

#include "kiln_types.h"

#define KILN_MATCH_NUMBERS 3

typedef struct kiln_match {
    const char *start, *end;
    int numbers[KILN_MATCH_NUMBERS]; /* One for each '#', then zeros. */
} kiln_match;

/* Looks for `pattern` between word boundaries, ignoring case. Patterns are in lower case:
 *
 *   ' '  whatever parts two words, "(TM)" and "(R)" included
 *   '#'  a number
 *   '*'  the rest of the word, if there is any
 *   '|'  or else
 *
 * Returns the place of the first alternative that is found, counting from 1, or 0 for none. An
 * empty alternative is never found. `out` may be NULL. */
KILN_API int kiln_find_words(const char *text, const char *pattern, kiln_match *out);

/* Whether `name` is among those that spaces part in `list`, which may be NULL. */
KILN_API bool kiln_listed(const char *list, const char *name);

/* Whatever the locale. */
static inline char kiln_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Copies `text`, which may be NULL, without its outer spaces, cut to fit. */
KILN_API void kiln_copy_trimmed(char *out, size_t size, const char *text);

#endif
