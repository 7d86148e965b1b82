#include "cache.h"

#include "base/error.h"
#include "base/hash.h"
#include "cache_folder.h"

#include <stdio.h>
#include <stdlib.h>

/* Far above any real binary. It bounds what a damaged store can make us allocate. */
#define MAX_ENTRY ((size_t)256 << 20)

kiln_status kiln_cache_open(kiln_cache *cache, const kiln_context_desc *desc)
{
    cache->store = desc->cache;
    if (!desc->cache_dir || !*desc->cache_dir) return KILN_OK;
    if (desc->cache.load || desc->cache.store)
        return kiln_fail(KILN_ERR_ARGUMENT, "give cache_dir or cache callbacks, not both");
    cache->folder = kiln_folder_create(desc->cache_dir, desc->cache_limit);
    cache->store = (kiln_cache_callbacks){kiln_folder_load, kiln_folder_store, cache->folder};
    return cache->folder ? KILN_OK : kiln_out_of_memory();
}

void kiln_cache_close(kiln_cache *cache)
{
    free(cache->folder);
}

static void name_entry(char name[KILN_ENTRY_NAME_LENGTH + 1], uint64_t key)
{
    (void)snprintf(name, KILN_ENTRY_NAME_LENGTH + 1, "%016llx" KILN_ENTRY_SUFFIX,
                   (unsigned long long)key);
}

static uint64_t checksum(const kiln_cache_entry *entry)
{
    return kiln_hash_bytes(entry->key, entry + 1, (size_t)entry->size);
}

kiln_cache_entry *kiln_cache_load(const kiln_cache *cache, uint64_t key)
{
    if (!cache->store.load) return NULL;
    char name[KILN_ENTRY_NAME_LENGTH + 1];
    name_entry(name, key);
    const size_t size = cache->store.load(cache->store.user, name, NULL, 0);
    if (size <= sizeof(kiln_cache_entry) || size > MAX_ENTRY) return NULL;
    kiln_cache_entry *entry = calloc(1, size);
    if (entry && cache->store.load(cache->store.user, name, entry, size) == size &&
        entry->key == key && entry->size == size - sizeof *entry &&
        entry->checksum == checksum(entry))
        return entry;
    free(entry);
    return NULL;
}

void kiln_cache_store(const kiln_cache *cache, kiln_cache_entry *entry)
{
    char name[KILN_ENTRY_NAME_LENGTH + 1];
    name_entry(name, entry->key);
    entry->checksum = checksum(entry);
    cache->store.store(cache->store.user, name, entry, sizeof *entry + (size_t)entry->size);
}
