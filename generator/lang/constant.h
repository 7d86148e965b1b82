/* Literals, and the values of integer expressions that are known when the kernel is compiled. */
#ifndef KILN_LANG_CONSTANT_H
#define KILN_LANG_CONSTANT_H

#include "lang/unit.h"

/* Gives a T_LITERAL its type and value. */
void constant_read(unit *u, tree *literal);
/* Sets the constancy and the value of a typed expression from those of its children. */
void constant_fold(tree *t);

#endif
