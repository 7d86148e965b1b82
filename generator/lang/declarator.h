/* Parses types: the specifiers that start a declaration, and the declarators after them. */
#ifndef KILN_LANG_DECLARATOR_H
#define KILN_LANG_DECLARATOR_H

#include "lang/cursor.h"

typedef struct specifiers {
    ctype type;
    const lexeme *storage;  /* typedef, static or extern. */
    const lexeme *function; /* inline or kernel. */
    bool is_kernel, overloadable;
} specifiers;

/* Whether a type starts that many lexemes ahead. */
bool declarator_starts_type(const parser *p, int ahead);
/* The same at the start of a statement, where a name before another must be meant as a type. */
bool declarator_starts_declaration(const parser *p);
specifiers declarator_specifiers(parser *p);
/* The name is NULL if the declarator has none. */
field declarator_parse(parser *p, ctype base);
/* A type with no name, as in a cast. */
ctype declarator_type_name(parser *p);

#endif
