/* Initializers and vector literals. */
#ifndef KILN_LANG_INITIALIZER_H
#define KILN_LANG_INITIALIZER_H

#include "lang/unit.h"

/* Checks the value of an object, which `name` may name. Gives its type, with an array's length. */
ctype initializer_check(unit *u, ctype type, tree *value, const lexeme *name);
/* For a T_VECTOR or a T_LIST of that type. */
void initializer_check_lanes(unit *u, ctype vector, tree *list);

#endif
