/* The tuner's search for one op with one set of arguments. */
#ifndef KILN_PROGRAMS_KILN_RUN_TUNE_SEARCH_H
#define KILN_PROGRAMS_KILN_RUN_TUNE_SEARCH_H

#include "programs/kiln-run/job.h"

/* Starts no candidate after `deadline`, on the clock of bench_now. Prints each, and the outcome, on
 * standard error. Clears *finished if some are left. */
bool tune_search(const job *j, const char *path, double deadline, bool *finished);

#endif
