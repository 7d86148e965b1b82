/* Parses __attribute__((...)). */
#ifndef KILN_LANG_ATTRIBUTE_H
#define KILN_LANG_ATTRIBUTE_H

#include "lang/cursor.h"

/* Takes as many as there are. True if one is `overloadable`. */
bool attribute_parse(parser *p);
/* Whether the next lexeme starts assembly. */
bool attribute_is_assembly(const parser *p);

#endif
