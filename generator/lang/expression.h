/* Parses expressions and initializers. */
#ifndef KILN_LANG_EXPRESSION_H
#define KILN_LANG_EXPRESSION_H

#include "lang/cursor.h"

tree *expression_parse(parser *p);
/* Up to a comma. */
tree *expression_assignment(parser *p);
/* An expression, or a list in braces that has no type yet. */
tree *expression_initializer(parser *p);

#endif
