/* Parses declarations, and holds each to OpenCL's rules for its place. */
#ifndef KILN_LANG_DECLARATION_H
#define KILN_LANG_DECLARATION_H

#include "lang/cursor.h"

/* Appends a T_DECLARE for each variable, and returns the last child. At the file's scope it stops
 * before a function's body, with p->function set and its parameters in a new scope. */
tree *declaration_parse(parser *p, tree *parent, tree *last);

#endif
