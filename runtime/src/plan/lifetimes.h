/* Which dispatches belong to prepare, and when each value's contents matter. */
#ifndef KILN_LIFETIMES_H
#define KILN_LIFETIMES_H

#include "plan.h"

/* Sets each launch's `once`, and each value's lifetime but for its key. */
void kiln_mark_lifetimes(kiln_plan *plan);

#endif
