#include "block.h"

#include "device/memory.h"

kiln_block *kiln_add_block(kiln_plan *plan, const kiln_footprint *footprint)
{
    kiln_block *block = kiln_pool_alloc(&plan->values.pool, sizeof *block);
    if (!block) return NULL;
    block->footprint = *footprint;
    block->next = plan->blocks;
    plan->blocks = block;
    return block;
}

bool kiln_inherit_block(kiln_block *block, kiln_plan *old)
{
    for (kiln_block *from = old ? old->blocks : NULL; from && !block->mem; from = from->next) {
        if (from->key != block->key ||
            memcmp(&from->footprint, &block->footprint, sizeof block->footprint) != 0)
            continue;
        block->mem = from->mem;
        from->mem = NULL;
    }
    return block->mem != NULL;
}

kiln_status kiln_provide_block(const kiln_plan *plan, kiln_block *block, kiln_plan *old)
{
    if (kiln_inherit_block(block, old)) return KILN_OK;
    return kiln_memory_create(plan->link, &block->footprint, NULL, &block->mem);
}
