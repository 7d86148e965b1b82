/* Program binaries that outlast the process. Any fault is a miss, never an error. */
#ifndef KILN_CACHE_H
#define KILN_CACHE_H

#include "kiln.h"

typedef struct kiln_cache {
    kiln_cache_callbacks store; /* The caller's, or the folder's. All zero: no cache. */
    struct kiln_cache_folder *folder;
} kiln_cache;

/* What an entry starts with. The binary follows. */
typedef struct kiln_cache_entry {
    uint64_t key, size, checksum;
} kiln_cache_entry;

kiln_status kiln_cache_open(kiln_cache *cache, const kiln_context_desc *desc);
void kiln_cache_close(kiln_cache *cache);
/* A whole and undamaged entry, which the caller frees, or NULL. */
kiln_cache_entry *kiln_cache_load(const kiln_cache *cache, uint64_t key);
/* `entry` has its key, its size and its binary. */
void kiln_cache_store(const kiln_cache *cache, kiln_cache_entry *entry);

#endif
