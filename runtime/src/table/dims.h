/* The sizes that vary at run time. */
#ifndef KILN_DIMS_H
#define KILN_DIMS_H

#include "kiln.h"

/* Reads a table's dims from its args struct, and refuses by name one that is out of range. */
kiln_status kiln_read_dims(const kiln_op_table *table, const void *args, int64_t *out);

#endif
