/* Which values can stand where another type is wanted. */
#ifndef KILN_LANG_CONVERT_H
#define KILN_LANG_CONVERT_H

#include "lang/unit.h"

/* From the best to the worst, as overloads are ranked. */
typedef enum fit {
    FIT_EXACT,
    FIT_PROMOTED,
    FIT_CONVERTED,
    FIT_SPREAD,   /* A scalar to every lane. */
    FIT_DOUBTFUL, /* Compilers accept it with a warning. */
    FIT_NONE
} fit;

/* The type of an expression that is read. */
ctype convert_read(unit *u, const tree *value);
bool convert_is_null(const tree *value);
/* Whether a pointer into the space `from` can become one into `to`. */
bool convert_space_fits(int to, int from);
/* `from` is what convert_read gave for the value. */
fit convert_fit(ctype to, ctype from, const tree *value);
/* Reports a value that does not fit. The message says "expected TYPE ROLE 'NAME'". */
void convert_check(unit *u, ctype to, const tree *value, const char *role, const lexeme *name);
void convert_check_cast(unit *u, ctype to, const tree *value);
/* How to make one of the other, for the end of a message. May be "". */
const char *convert_advice(unit *u, ctype to, ctype from);

#endif
