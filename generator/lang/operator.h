/* The types that operators give. Each function reports operands that do not suit. */
#ifndef KILN_LANG_OPERATOR_H
#define KILN_LANG_OPERATOR_H

#include "lang/unit.h"

/* Also for T_POSTFIX. */
ctype operator_unary(unit *u, tree *t);
ctype operator_binary(unit *u, const tree *t);
ctype operator_assign(unit *u, const tree *t);
ctype operator_conditional(unit *u, const tree *t);

#endif
