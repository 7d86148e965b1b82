/* Whether the caller's outputs share memory with other arguments. */
#ifndef KILN_OVERLAP_H
#define KILN_OVERLAP_H

#include "operand.h"

/* Refuses an output that has a byte in common with another argument, unless it may work in place
 * and is that input's very view of a buffer. Views that only interleave are fine. Allocates
 * nothing. */
kiln_status kiln_check_overlap(const kiln_scope *scope);

#endif
