/* What the tuner tries. A candidate is a map of `variant`, and perhaps `params` and `workgroup`. */
#ifndef KILN_PROGRAMS_KILN_RUN_TUNE_CANDIDATES_H
#define KILN_PROGRAMS_KILN_RUN_TUNE_CANDIDATES_H

#include "programs/kiln-run/job.h"
#include "spec/spec.h"

/* Each variant of the job's table as it stands, then each combination of their `tune` values. The
 * order is fixed, so a count says where to resume. False after a fault in a `tune`. */
bool tune_list_candidates(sources *all, const job *j, const spec *op, node_list *out);

/* Work-group sizes are numbered from 0 to below this. */
enum { TUNE_WORKGROUPS = 18 };
/* That size for the op's last kernel. NULL if the kernel fixes its own, or the size suits neither
 * its grid nor the device, or is the one in use. */
const node *tune_workgroup(arena *pool, const job *j, const kiln_op *op, size_t number);

#endif
