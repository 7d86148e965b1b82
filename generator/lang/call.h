/* Calls: their arguments, and the choice among overloads. */
#ifndef KILN_LANG_CALL_H
#define KILN_LANG_CALL_H

#include "lang/unit.h"

/* Gives the result's type, and sets `binding` if the function is the kernel's own. */
ctype call_type(unit *u, tree *call);

#endif
