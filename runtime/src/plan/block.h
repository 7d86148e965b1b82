/* The device memory that a plan owns. */
#ifndef KILN_BLOCK_H
#define KILN_BLOCK_H

#include "plan.h"

/* Adds a block with no memory yet. NULL if out of host memory. */
kiln_block *kiln_add_block(kiln_plan *plan, const kiln_footprint *footprint);
/* Takes the memory of a block of `old` with the same footprint and key, if there is one. */
bool kiln_inherit_block(kiln_block *block, kiln_plan *old);
/* Gives a block memory whose contents do not matter. */
kiln_status kiln_provide_block(const kiln_plan *plan, kiln_block *block, kiln_plan *old);

#endif
