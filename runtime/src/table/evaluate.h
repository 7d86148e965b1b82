/* Runs the bytecode of kiln_code.h. */
#ifndef KILN_EVALUATE_H
#define KILN_EVALUATE_H

#include "value.h"

/* `axis` is loop index 0. Allocates nothing. */
kiln_status kiln_evaluate(const kiln_scope *scope, kiln_code code, int axis, int64_t *out);
/* The same, but leaves the error message alone. Returns what went wrong, or NULL. */
const char *kiln_try_evaluate(const kiln_scope *scope, kiln_code code, int axis, int64_t *out);
/* The largest power of two, up to KILN_MAX_ALIGNMENT, in a value's byte offset. */
int64_t kiln_value_alignment(const kiln_value *value);

#endif
