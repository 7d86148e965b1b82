/* The parser's state, and its steps through the lexemes. */
#ifndef KILN_LANG_CURSOR_H
#define KILN_LANG_CURSOR_H

#include "lang/typing.h"

typedef struct parser {
    unit *u;
    const lexeme *at; /* There is one before the first, and there are three W_END after the last. */
    int depth;
    const lexeme *opened;   /* The brace of the innermost block. */
    int errors_before;      /* This statement. */
    const lexeme *unclosed; /* A brace of the kernel's that is paired with one of Kiln's. */
    const lexeme *aligned;  /* An attribute in this statement. */

    /* The grammar is a circle: types hold expressions, and those hold blocks. */
    tree *(*expression)(struct parser *p); /* With no comma. */
    tree *(*block)(struct parser *p);
    ctype (*type_name)(struct parser *p);

    struct body *body; /* Of the function that is being read. */
    binding *function;
} parser;

static inline int peek(const parser *p, int ahead)
{
    return p->at[ahead].is->code;
}

static inline bool take(parser *p, int code)
{
    const bool found = peek(p, 0) == code;
    p->at += found;
    return found;
}

/* Before a complaint about the syntax: stops at a brace that would explain it. */
void cursor_check_braces(parser *p);
/* Stops with "expected WHAT". */
_Noreturn void cursor_refuse(parser *p, const char *what);
/* Takes a symbol of one character. */
void cursor_expect(parser *p, char symbol);
const lexeme *cursor_expect_name(parser *p);
/* From an opening parenthesis to just after its closing one. */
void cursor_skip_group(parser *p);
/* Goes a level down, within the limit. The caller comes back with `p->depth--`. */
void cursor_descend(parser *p);
/* Notes the start of a statement or of a declaration. */
void cursor_begin(parser *p);

#endif
