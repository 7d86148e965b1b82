/* Parses __attribute__((...)). */
#ifndef KILN_LANG_ATTRIBUTE_H
#define KILN_LANG_ATTRIBUTE_H

#include "lang/cursor.h"

/* Takes as many as there are. True if one is `overloadable`. */
bool attribute_parse(parser *p);
/* Whether the next lexeme starts assembly. */
bool attribute_is_assembly(const parser *p);
/* After a type is defined. Kiln's own layout of types follows no attribute. */
void attribute_check_layout(const parser *p);

#endif
