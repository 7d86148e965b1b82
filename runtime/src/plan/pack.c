#include "pack.h"

#include <stdlib.h>

/* Bounds the search: about this many pairs of items are compared in all. */
#define EFFORT 20000000
#define MAX_ROUNDS 200

uint64_t kiln_peak_of(const kiln_item *items, size_t count)
{
    uint64_t peak = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t live = 0;
        for (size_t j = 0; j < count; j++)
            if (items[j].first <= items[i].first && items[i].first <= items[j].last)
                live += items[j].size;
        if (live > peak) peak = live;
    }
    return peak;
}

static int by_priority(const void *left, const void *right)
{
    const kiln_item *a = left, *b = right;
    if (a->priority != b->priority) return a->priority < b->priority ? 1 : -1;
    return (a->first > b->first) - (a->first < b->first);
}

/* Puts each item, in order, at the lowest place that is free for all of its life. */
static uint64_t first_fit(kiln_item *items, size_t count, uint64_t segment)
{
    kiln_item *lowest = NULL;
    uint64_t end = 0;
    for (kiln_item *item = items; item < items + count; item++) {
        uint64_t at = 0;
        for (const kiln_item *other = lowest; other && other->trial < at + item->size;
             other = other->above) {
            if (other->last < item->first || item->last < other->first) continue;
            if (at < other->trial + other->size) at = other->trial + other->size;
            if (at % segment + item->size > segment) at += segment - at % segment;
        }
        item->trial = at;
        if (end < at + item->size) end = at + item->size;
        kiln_item **link = &lowest;
        while (*link && (*link)->trial < at) link = &(*link)->above;
        item->above = *link;
        *link = item;
    }
    return end;
}

/* Largest first is usually as good as can be. Where it is not, items that ended above the peak move
 * up the order by a varying amount, and the best round is kept. */
uint64_t kiln_pack(kiln_item *items, size_t count, uint64_t segment)
{
    if (!count) return 0;
    const uint64_t peak = kiln_peak_of(items, count);
    uint64_t best = UINT64_MAX, effort = 0;
    uint32_t random = 1;
    for (size_t i = 0; i < count; i++) items[i].priority = items[i].size;
    for (int round = 0; round < MAX_ROUNDS && effort < EFFORT && best > peak + peak / 32; round++) {
        qsort(items, count, sizeof *items, by_priority);
        const uint64_t end = first_fit(items, count, segment), top = items->priority;
        for (kiln_item *item = items; item < items + count; item++) {
            if (end < best) item->offset = item->trial;
            random = random * 1664525 + 1013904223;
            if (item->trial + item->size > peak)
                item->priority += 1 + ((top < peak ? top : peak) * (random >> 24) >> 9);
        }
        if (end < best) best = end;
        effort += (uint64_t)count * count;
    }
    return best;
}
