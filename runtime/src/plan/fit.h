/* Whether a dispatch's parameters are within what kernels may do and the device allows. */
#ifndef KILN_FIT_H
#define KILN_FIT_H

#include "plan.h"

/* Gives each object its footprint, and adds what they take of local memory to *local_bytes. */
kiln_status kiln_check_parameters(const kiln_link *link, const kiln_launch *launch,
                                  uint64_t *local_bytes);
/* `space` is "local" or "constant". */
kiln_status kiln_check_space(const char *space, uint64_t bytes, int64_t limit);

#endif
