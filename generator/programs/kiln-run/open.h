/* Makes a job ready to run. */
#ifndef KILN_PROGRAMS_KILN_RUN_OPEN_H
#define KILN_PROGRAMS_KILN_RUN_OPEN_H

#include "programs/kiln-run/job.h"

/* As job_create, then uploads the inputs and makes room for the outputs. If no output is asked for,
 * an input needs only a shape, and gets made-up data. */
bool job_open(const job_request *request, job *out);

#endif
