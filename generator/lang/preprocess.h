/* The preprocessor. Lines of #include are embedded before it, so one that is left is a driver's. */
#ifndef KILN_LANG_PREPROCESS_H
#define KILN_LANG_PREPROCESS_H

#include "lang/unit.h"

/* Obeys the directives, and appends the rest with its macros expanded. */
void preprocess(unit *u, const lexeme_list *in, lexeme_list *out);

#endif
