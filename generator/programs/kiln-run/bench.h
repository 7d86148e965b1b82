/* Times a prepared op. */
#ifndef KILN_PROGRAMS_KILN_RUN_BENCH_H
#define KILN_PROGRAMS_KILN_RUN_BENCH_H

#include "programs/kiln-run/job.h"

/* Seconds on a clock that never goes back. */
double bench_now(void);
/* The median. Sorts the times. */
double bench_middle(double *times, size_t count);
/* The median wall time of one warm run, from enqueueing to completion. After a run that is not
 * timed, it repeats for about `seconds`, and at least three times. */
bool bench_median(kiln_context *context, kiln_op *op, double seconds, double *microseconds);
/* Prints that time for runs that also upload the inputs and read back the outputs. */
bool bench_print_with_copies(const job *j, kiln_op *op);

#endif
