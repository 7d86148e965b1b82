/* NVIDIA's driver reads into ordinary memory at a seventh of the speed that it reads into pinned
 * memory. So a context keeps a block of that, and copies from there. */
#ifndef KILN_OPENCL_PINNED_H
#define KILN_OPENCL_PINNED_H

#include "entries.h"

bool kiln_cl_reads_pinned(const kiln_move *move);
kiln_status kiln_cl_read_pinned(const kiln_move *move);
/* Accepts one that is zero, or not mapped. */
void kiln_cl_release_pinned(const kiln_link *link, kiln_cl_pinned block);

#endif
