/* Several runs of one prepared op: `--then` on the command line starts the next. */
#ifndef KILN_PROGRAMS_KILN_RUN_RUNS_H
#define KILN_PROGRAMS_KILN_RUN_RUNS_H

#include "programs/kiln-run/job.h"

/* Notes where each run's words start, while the request's lists take those of all. */
typedef struct run_cutter {
    job_request *request;
    arena pool;
    LIST(job_run) later;
} run_cutter;

/* What `--then` and `--reset` do. They take a run_cutter. */
void runs_start_next(void *cutter);
void runs_reset(void *cutter);
/* Leaves the request the first run's words, and gives it the other runs. */
void runs_cut(run_cutter *cutter);

/* Takes the job and its op to the next run. Earlier outputs wait for job_commit. */
bool runs_advance(job *j, kiln_op *op);

#endif
