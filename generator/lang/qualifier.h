/* Combines the keywords of a type, which may come in any order. */
#ifndef KILN_LANG_QUALIFIER_H
#define KILN_LANG_QUALIFIER_H

#include "lang/unit.h"

/* Starts from zero. */
typedef struct type_words {
    const lexeme *base, *sign, *size, *restricted, *access;
    ctype named; /* What `base` stands for. */
    bool long_long, has_unknown;
    ctype qualifiers;
} type_words;

/* For a keyword from K_CONST on, or one of access. */
void qualifier_add(unit *u, type_words *seen, const lexeme *keyword);
/* For a type, or for `short`, `long`, `signed` or `unsigned` with no type. */
void qualifier_add_type(unit *u, type_words *seen, const lexeme *at, ctype type);
/* `at` is where the type is missing, if it is. */
ctype qualifier_finish(unit *u, const type_words *seen, const lexeme *at);

#endif
