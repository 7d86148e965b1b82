/* `kiln-run --tune`: finds the fastest form of an op, or of each step of a pipeline. */
#ifndef KILN_PROGRAMS_KILN_RUN_TUNE_H
#define KILN_PROGRAMS_KILN_RUN_TUNE_H

#include "programs/kiln-run/job.h"

typedef struct tune_options {
    const char *path, *budget; /* As on the command line. NULL: the default. */
    double seconds;
} tune_options;

/* Fills in the defaults and `seconds`. These return false after reporting why. */
bool tune_settle(tune_options *options);
/* Keeps what it finds in the tuning file, and goes on from where an earlier search there stopped.
 */
bool tune(const job_request *request, const tune_options *options);

#endif
