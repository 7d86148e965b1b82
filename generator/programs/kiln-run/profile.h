/* What `--bench` prints. */
#ifndef KILN_PROGRAMS_KILN_RUN_PROFILE_H
#define KILN_PROGRAMS_KILN_RUN_PROFILE_H

#include "programs/kiln-run/job.h"

/* Prints the time of each dispatch, and last the median of a whole run. The job's request has
 * `profiling`. */
bool profile_print(const job *j, kiln_op *op);

#endif
