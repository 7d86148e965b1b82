/* Macros: their definitions, and their expansion. */
#ifndef KILN_LANG_MACRO_H
#define KILN_LANG_MACRO_H

#include "lang/unit.h"

/* `at` is the name, and the rest of the line follows. */
void macro_define(unit *u, const lexeme *at, const lexeme *end);
void macro_undefine(unit *u, const lexeme *name);
/* Whether the kernel or the language defines it. */
bool macro_is_defined(unit *u, const lexeme *name);
/* Appends the lexemes with their macros expanded. `cut` says that a directive follows. */
void macro_expand(unit *u, const lexeme *at, const lexeme *end, bool cut, lexeme_list *out);
/* Takes back what the unit defined and undefined. */
void macro_restore(unit *u);

#endif
