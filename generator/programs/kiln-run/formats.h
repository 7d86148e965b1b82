/* Picks the element types and storages to run in, among those that an op was generated for. */
#ifndef KILN_PROGRAMS_KILN_RUN_FORMATS_H
#define KILN_PROGRAMS_KILN_RUN_FORMATS_H

#include "programs/kiln-run/job.h"

/* Sets the type and storage of each object's view to what is nearest to the job's files. */
bool choose_formats(job *j);

#endif
