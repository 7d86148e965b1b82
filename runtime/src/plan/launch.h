/* One dispatch of a plan: its range, its program, and whether it fits the device. */
#ifndef KILN_LAUNCH_H
#define KILN_LAUNCH_H

#include "plan.h"

/* Adds a dispatch to the end of the plan. Unless `compiling`, only the device's limits are checked,
 * and not the kernel's. */
kiln_status kiln_add_launch(kiln_plan *plan, const kiln_scope *scope, const kiln_dispatch *dispatch,
                            bool compiling);
/* Sets `items` and `global` for the whole grid, and refuses one that is too large. */
kiln_status kiln_cover_grid(kiln_launch *launch);
/* The same for a part of it. */
void kiln_set_range(kiln_launch *launch, const kiln_window *window);

#endif
