/* Gives each --in, --set and --out to the argument that it names. */
#ifndef KILN_PROGRAMS_KILN_RUN_ASSIGN_H
#define KILN_PROGRAMS_KILN_RUN_ASSIGN_H

#include "programs/kiln-run/job.h"

/* Whether the caller passes memory for it. */
bool arg_is_object(const kiln_arg *arg);
/* Of the numbers of a scalar, a vector or a list in an args struct. */
int arg_number_type(const kiln_arg *arg);
/* Fills the job's values for its run, and reads the input files. An argument that the run does not
 * name has the words of the last that did. */
bool assign_values(job *j);

#endif
