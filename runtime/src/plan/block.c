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

static bool same_footprint(const kiln_block *a, const kiln_block *b)
{
    return !memcmp(&a->footprint, &b->footprint, sizeof a->footprint);
}

kiln_status kiln_provide_block(const kiln_plan *plan, kiln_block *block, kiln_plan *old)
{
    for (kiln_block *from = old ? old->blocks : NULL; from; from = from->next) {
        if (from->key || !from->mem || !same_footprint(from, block)) continue;
        block->mem = from->mem;
        from->mem = NULL;
        return KILN_OK;
    }
    return kiln_memory_create(plan->link, &block->footprint, NULL, &block->mem);
}

void kiln_lend_block(kiln_plan *plan, kiln_block *block)
{
    kiln_link *link = plan->link;
    block->lender = plan;
    if (block->temporary) return;
    const kiln_block *twin = plan->blocks;
    while (twin && (twin == block || twin->temporary || twin->mem != block->mem)) twin = twin->next;
    if (twin) return;
    plan->info.persistent_bytes += kiln_footprint_bytes(&block->footprint);
    kiln_lock_take(&link->lock);
    block->next_lent = link->constants;
    link->constants = block;
    kiln_lock_give(&link->lock);
}

kiln_status kiln_borrow_block(kiln_plan *plan, kiln_block *block)
{
    kiln_link *link = plan->link;
    if (block->mem) return KILN_OK;
    kiln_lock_take(&link->lock);
    const kiln_block *from = link->constants;
    while (from && !(from->key == block->key && same_footprint(from, block)))
        from = from->next_lent;
    const kiln_status status = from ? link->backend->retain_memory(from->mem) : KILN_OK;
    if (from && status == KILN_OK) block->mem = from->mem;
    kiln_lock_give(&link->lock);
    if (block->mem) kiln_lend_block(plan, block);
    return status;
}
