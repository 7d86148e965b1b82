/* What the public handles hold. */
#ifndef KILN_HANDLES_H
#define KILN_HANDLES_H

#include "plan/enqueue.h"

struct kiln_context {
    kiln_op *idle_ops; /* Of the one-call form, the last used first. */
    kiln_lock lock;    /* Guards that list. */
    kiln_link link;    /* Last, since the back end's state follows it. */
};

struct kiln_op {
    kiln_link *link; /* NULL if it can only validate. */
    const kiln_op_table *table;
    kiln_op_desc desc;
    kiln_plan *plan;
    struct kiln_state *state;
    bool bound;     /* No binding has failed halfway. */
    bool ready;     /* And no argument has been set since. */
    bool borrowing; /* It serves the one-call form. */
    kiln_pace pace;
    kiln_op *next;  /* Among its context's idle ops. */
    int64_t args[]; /* The table's args struct, and then the text of desc.variant. */
};

#endif
