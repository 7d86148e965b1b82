/* Gives each --in, --set and --out to the argument that it names. */
#ifndef KILN_PROGRAMS_KILN_RUN_ASSIGN_H
#define KILN_PROGRAMS_KILN_RUN_ASSIGN_H

#include "programs/kiln-run/job.h"

/* Whether the caller passes memory for it. */
bool arg_is_object(const kiln_arg *arg);
/* Fills the job's values from its request, and reads the input files. */
bool assign_values(job *j);

#endif
