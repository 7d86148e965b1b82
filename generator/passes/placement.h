/* Where a view rule puts a value, in a form that serves the whole range of a pipeline's dims. */
#ifndef KILN_PASSES_PLACEMENT_H
#define KILN_PASSES_PLACEMENT_H

#include "expr/expr.h"

typedef struct placement {
    const expr *when, *offset;
    const expr *strides[KILN_MAX_RANK]; /* From the last axis. NULL for one of size 1. */
    bool steady; /* They will do too where a size that varies happens to be 1. */
} placement;

const expr *placement_stride(const scope *in, const view_rule *rule, int axis);
/* `dims` is as in an instance. False after a fault. */
bool placement_read(const scope *in, const view_rule *rule, expr_list dims, placement *out);

#endif
