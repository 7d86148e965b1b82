/* An op: its arguments, and the plan for their shapes. */
#ifndef KILN_OP_H
#define KILN_OP_H

#include "plan/plan.h"

struct kiln_op {
    kiln_context *context; /* NULL if it can only validate. */
    const kiln_op_table *table;
    kiln_op_desc desc;
    kiln_plan *plan;
    bool bound;      /* No binding has failed halfway. */
    bool ready;      /* And no argument has been set since. */
    bool borrowing;  /* It serves the one-call form. */
    int unflushed;   /* Many short runs count toward the flush period as a long one does. */
    cl_event marker; /* The start of its last run, on drivers that need throttling. */
    kiln_op *next;   /* Among its context's idle ops. */
    int64_t args[];  /* The table's args struct, and then the text of desc.variant. */
};

/* Fails with KILN_ERR_STATE unless the op can run. */
kiln_status kiln_check_ready(const kiln_op *op);
void kiln_destroy_ops(kiln_op *list);
/* One of the caller's arguments, or NULL with the error message set. */
const kiln_arg *kiln_find_arg(const kiln_op_table *table, const char *name, kiln_kind kind);

#endif
