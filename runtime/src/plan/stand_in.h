/* A later step may read a pipeline's output, which is undefined if the caller made that
 * CL_MEM_WRITE_ONLY. Kernels then work on a stand-in, which each run copies in and out. */
#ifndef KILN_STAND_IN_H
#define KILN_STAND_IN_H

#include "plan.h"

/* Makes the memory of each value that `needs_stand_in`. */
kiln_status kiln_make_stand_ins(kiln_plan *plan, kiln_plan *old);
/* Enqueues the copies from the caller's memory, or else back to it. */
kiln_status kiln_copy_stand_ins(const kiln_plan *plan, bool back);

#endif
