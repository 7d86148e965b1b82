/* `--compare`: finds the step at which halves stop giving what floats give. */
#ifndef KILN_PROGRAMS_KILN_RUN_COMPARE_H
#define KILN_PROGRAMS_KILN_RUN_COMPARE_H

#include "programs/kiln-run/job.h"

/* Runs the request in f32 and then as it is, and prints the error of each result. Fails at the
 * first that is finite only in f32. Writes no output. */
bool compare_with_f32(const job_request *request);

#endif
