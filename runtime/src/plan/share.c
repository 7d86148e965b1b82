#include "share.h"

#include "base/error.h"
#include "base/number.h"
#include "block.h"
#include "pack.h"
#include "table/view.h"

#include <stdlib.h>

static int by_first_use(const void *left, const void *right)
{
    const kiln_item *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* An image must have its tensor's very size, but an image buffer may be longer. */
static bool can_reuse(const kiln_block *block, const kiln_value *value)
{
    kiln_footprint wanted = kiln_home_of(value)->footprint;
    if (wanted.storage == KILN_STORAGE_IMAGE_BUFFER) wanted.size[0] = block->footprint.size[0];
    return block->shared && block->last < kiln_lifetime_of(value)->first &&
           !memcmp(&wanted, &block->footprint, sizeof wanted);
}

/* For images, and for buffers that must start at the start of their memory. */
static kiln_status share_whole_blocks(kiln_plan *plan, kiln_item *items, size_t count)
{
    qsort(items, count, sizeof *items, by_first_use);
    for (size_t i = 0; i < count; i++) {
        kiln_value *value = items[i].owner;
        kiln_home *home = kiln_home_of(value);
        kiln_block *block = plan->blocks;
        while (block && !can_reuse(block, value)) block = block->next;
        if (!block) block = kiln_add_block(plan, &home->footprint);
        if (!block) return KILN_ERR_MEMORY;
        if (block->footprint.size[0] < home->footprint.size[0]) block->footprint = home->footprint;
        block->shared = true;
        block->last = kiln_lifetime_of(value)->last;
        home->block = block;
    }
    return KILN_OK;
}

static kiln_status share_arenas(kiln_plan *plan, kiln_item *items, size_t count, uint64_t limit)
{
    const uint64_t end = kiln_pack(items, count, limit);
    for (uint64_t start = 0; start < end; start += limit) {
        kiln_block *arena =
            kiln_add_block(plan, &(kiln_footprint){{0, 1, 1}, .storage = KILN_STORAGE_DENSE});
        if (!arena) return KILN_ERR_MEMORY;
        arena->shared = arena->arena = true;
        for (size_t i = 0; i < count; i++) {
            kiln_value *value = items[i].owner;
            const uint64_t offset = items[i].offset - start;
            if (items[i].offset < start || offset >= limit) continue;
            kiln_home_of(value)->block = arena;
            value->view.offset =
                (int64_t)(offset / kiln_type_size(value->view.type) / value->lanes);
            if (arena->footprint.size[0] < offset + items[i].size)
                arena->footprint.size[0] = offset + items[i].size;
        }
    }
    return KILN_OK;
}

static bool is_shared(const kiln_value *value)
{
    const kiln_lifetime *lifetime = kiln_lifetime_of(value);
    return lifetime->in_run && !lifetime->constant && !value->external &&
           !(value->arg->flags & KILN_ARG_STATE);
}

/* An offset in an arena must fit an int, even when it counts bytes. A shader binds all of it. */
static uint64_t largest_arena(const kiln_device *device)
{
    const uint64_t bytes = device->max_allocation < INT32_MAX ? device->max_allocation : INT32_MAX;
    return device->max_bound_size && device->max_bound_size < bytes ? device->max_bound_size
                                                                    : bytes;
}

static uint64_t arena_unit(const kiln_link *link)
{
    const size_t wanted = link->backend->part_of_memory ? link->device.base_alignment : 0;
    return wanted > KILN_MAX_ALIGNMENT ? wanted : KILN_MAX_ALIGNMENT;
}

static kiln_status give_memory(kiln_plan *plan, kiln_value *value)
{
    const kiln_driver *backend = plan->link->backend;
    const kiln_home *home = kiln_home_of(value);
    kiln_tensor *view = &value->view;
    view->mem = home->block->mem;
    if (!home->block->arena || !backend->part_of_memory) return KILN_OK;
    /* With no footprint, it is never handed on to the next plan. */
    kiln_block *part = kiln_add_block(plan, &(kiln_footprint){0});
    if (!part) return KILN_ERR_MEMORY;
    const uint64_t start = (uint64_t)view->offset * kiln_type_size(view->type) * value->lanes;
    KILN_TRY(backend->part_of_memory(view->mem, start, home->footprint.size[0], &part->mem));
    view->mem = part->mem;
    view->offset = 0;
    return KILN_OK;
}

kiln_status kiln_share_memory(kiln_plan *plan, kiln_plan *old)
{
    size_t count = 0;
    for (const kiln_value *value = plan->values.list; value; value = value->next)
        count += is_shared(value);
    if (!count) return KILN_OK;
    kiln_item *items = calloc(count, sizeof *items);
    if (!items) return kiln_out_of_memory();

    const uint64_t unit = arena_unit(plan->link);
    const uint64_t limit = largest_arena(&plan->link->device) & ~(unit - 1);
    size_t packed = 0, whole = count;
    for (kiln_value *value = plan->values.list; value; value = value->next) {
        if (!is_shared(value)) continue;
        const kiln_home *home = kiln_home_of(value);
        const kiln_lifetime *lifetime = kiln_lifetime_of(value);
        const uint64_t size = (kiln_footprint_bytes(&home->footprint) + unit - 1) & ~(unit - 1);
        const bool alone = home->alone || kiln_storage_is_image(value->view.storage) ||
                           size > limit ||
                           unit % ((uint64_t)kiln_type_size(value->view.type) * value->lanes);
        items[alone ? --whole : packed++] = (kiln_item){
            .owner = value, .size = size, .first = lifetime->first, .last = lifetime->last};
    }
    plan->info.peak_live_bytes = kiln_peak_of(items, count);
    kiln_status status = share_whole_blocks(plan, items + whole, count - whole);
    if (status == KILN_OK) status = share_arenas(plan, items, packed, limit);
    free(items);
    KILN_TRY(status);

    for (kiln_block *block = plan->blocks; block; block = block->next) {
        if (!block->shared) continue;
        KILN_TRY(kiln_error_prefix(kiln_provide_block(plan, block, old), "intermediates"));
        plan->info.shared_bytes += kiln_footprint_bytes(&block->footprint);
    }
    for (kiln_value *value = plan->values.list; value; value = value->next)
        if (is_shared(value)) KILN_TRY(give_memory(plan, value));
    return KILN_OK;
}
