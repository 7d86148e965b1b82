/* Parses and types preprocessed OpenCL C. */
#ifndef KILN_LANG_PARSE_H
#define KILN_LANG_PARSE_H

#include "lang/unit.h"

/* Gives the last kernel that is defined, or NULL. The list's first lexeme is not part of the code.
 * Adds to the list, which the tree points into. */
binding *parse_file(unit *u, lexeme_list *in);
/* The condition of an #if. */
const tree *parse_condition(unit *u, const lexeme_list *in, const lexeme *directive);

#endif
