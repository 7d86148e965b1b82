#include "block.h"

#include "device/memory.h"

#define LARGE_BYTES ((uint64_t)64 << 10)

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
    block->borrowed = from && status == KILN_OK;
    if (block->borrowed) block->mem = from->mem;
    kiln_lock_give(&link->lock);
    if (block->mem) kiln_lend_block(plan, block);
    return status;
}

/* Among constants that stay, memory that is freed leaves holes in the heap of a CPU's driver. */
static bool is_worth_reuse(const kiln_plan *plan, const kiln_block *block)
{
    const uint64_t bytes = block->footprint.size[0];
    return block->temporary && !block->borrowed && !block->footprint.channels &&
           bytes >= LARGE_BYTES && bytes <= plan->scope.table->weights_size / 8;
}

kiln_status kiln_create_block(kiln_plan *plan, const kiln_value *value)
{
    const kiln_home *home = kiln_home_of(value);
    kiln_block *block = home->block, *spare = plan->spare;
    if (!spare || home->alone || !is_worth_reuse(plan, block) ||
        spare->footprint.size[0] < block->footprint.size[0])
        return kiln_memory_create(plan->link, &block->footprint, kiln_binding_of(value)->given,
                                  &block->mem);
    block->footprint = spare->footprint;
    block->mem = spare->mem;
    spare->mem = NULL;
    plan->spare = NULL;
    return KILN_OK;
}

kiln_status kiln_retire_block(kiln_plan *plan, kiln_block *block)
{
    kiln_block *freed = block;
    if (!block || (is_worth_reuse(plan, block) &&
                   (!plan->spare || plan->spare->footprint.size[0] < block->footprint.size[0]))) {
        freed = plan->spare;
        plan->spare = block;
    }
    if (!freed) return KILN_OK;
    kiln_memory_release(plan->link->backend, &freed->mem);
    /* The driver keeps that memory until its last dispatch is done. */
    return kiln_footprint_bytes(&freed->footprint) < LARGE_BYTES
               ? KILN_OK
               : plan->link->backend->finish(plan->link);
}
