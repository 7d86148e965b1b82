/* Arguments by name, for bindings to other languages. */
#ifndef KILN_BY_NAME_H
#define KILN_BY_NAME_H

#include "kiln.h"

#define KILN_ANY_KIND KILN_KIND_END

/* One of the caller's arguments, or NULL with the error message set. */
const kiln_arg *kiln_find_arg(const kiln_op_table *table, const char *name, kiln_kind kind);

#endif
