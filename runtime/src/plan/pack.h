/* Lays out items whose lifetimes are known, so that those that are live together do not meet. */
#ifndef KILN_PACK_H
#define KILN_PACK_H

#include <stddef.h>
#include <stdint.h>

typedef struct kiln_item {
    void *owner;
    uint64_t size;
    uint32_t first, last; /* Both are included. */
    uint64_t offset;      /* The result. */

    uint64_t priority, trial;
    struct kiln_item *above;
} kiln_item;

/* The most that is live at once. */
uint64_t kiln_peak_of(const kiln_item *items, size_t count);
/* Sets each offset, and reorders the items. None straddles a multiple of `segment`, and none may be
 * larger. Returns the end of the highest. */
uint64_t kiln_pack(kiln_item *items, size_t count, uint64_t segment);

#endif
