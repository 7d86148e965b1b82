/* The parts of a value: elements, members and lanes. */
#ifndef KILN_LANG_MEMBER_H
#define KILN_LANG_MEMBER_H

#include "lang/unit.h"

ctype member_index(unit *u, tree *t);
/* Makes a T_MEMBER of a vector a T_SWIZZLE, whose `value` is 1 if it names a lane twice. */
ctype member_select(unit *u, tree *t);
/* The place of the member that is, or that holds, the named one, whose type goes to `type`. -1
 * after an error. */
int member_find(unit *u, ctype whole, const lexeme *name, ctype *type);

#endif
