/* Enqueues the dispatches of a plan. */
#ifndef KILN_ENQUEUE_H
#define KILN_ENQUEUE_H

#include "plan.h"

/* Keeps the host in step with the driver, from one run to the next and from plan to plan. */
typedef struct kiln_pace {
    int unflushed;   /* Many short runs count toward the flush period as a long one does. */
    cl_event marker; /* The start of the last run, on drivers that need throttling. */
} kiln_pace;

/* Reads no `window`. An empty `wait_list` is NULL. Allocates nothing. */
kiln_status kiln_enqueue_plan(const kiln_plan *plan, kiln_pace *pace, const kiln_run_desc *desc);

#endif
