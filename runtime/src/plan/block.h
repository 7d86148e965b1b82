/* The device memory that a plan owns. */
#ifndef KILN_BLOCK_H
#define KILN_BLOCK_H

#include "plan.h"

/* Adds a block with no memory yet. NULL if out of host memory. */
kiln_block *kiln_add_block(kiln_plan *plan, const kiln_footprint *footprint);
/* Gives a block memory whose contents do not matter, from `old` if that has the like. */
kiln_status kiln_provide_block(const kiln_plan *plan, kiln_block *block, kiln_plan *old);
/* Gives the block of a constant value memory that no other has. */
kiln_status kiln_create_block(kiln_plan *plan, const kiln_value *value);
/* Frees a temporary block, or keeps it as the spare. NULL frees the spare. */
kiln_status kiln_retire_block(kiln_plan *plan, kiln_block *block);
/* Tells that a constant has its contents, for all that is enqueued from now on. Unless it is
 * temporary, any plan of the link may then share it. */
void kiln_lend_block(kiln_plan *plan, kiln_block *block);
/* Gives a constant with no memory that of any with the same key and footprint. */
kiln_status kiln_borrow_block(kiln_plan *plan, kiln_block *block);

#endif
