/* A pipeline's state. It belongs to the op, so it outlasts any plan. */
#ifndef KILN_STATE_H
#define KILN_STATE_H

#include "plan.h"

typedef struct kiln_state {
    struct kiln_state *next;
    const char *name;
    kiln_footprint footprint;
    kiln_tensor view; /* In elements, also for a buffer of vectors. */
} kiln_state;

/* Gives each of the plan's state values its memory, which is made and zeroed the first time. */
kiln_status kiln_bind_state(kiln_plan *plan);
/* Writes zeros after the work that is enqueued, and waits. */
kiln_status kiln_zero_state(const kiln_link *link, const kiln_state *state);
void kiln_free_state(const kiln_link *link, kiln_state *list);

#endif
