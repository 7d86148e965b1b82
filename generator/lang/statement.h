/* Parses statements. */
#ifndef KILN_LANG_STATEMENT_H
#define KILN_LANG_STATEMENT_H

#include "lang/cursor.h"

/* The body of p->function, whose parameters are in the innermost scope. */
tree *statement_body(parser *p);
tree *statement_block(parser *p);

#endif
