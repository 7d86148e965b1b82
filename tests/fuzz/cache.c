/* A store that gives back anything but what it was given must be a miss. The input is a binary, and
 * its first bytes also say how to damage the entry. */
#include "device/cache.h"
#include "fuzz.h"

#include <string.h>

typedef struct held {
    const uint8_t *bytes;
    size_t size;
} held;

static size_t load(void *user, const char *key, void *data, size_t capacity)
{
    const held *entry = user;
    (void)key;
    if (data && capacity >= entry->size) memcpy(data, entry->bytes, entry->size);
    return entry->size;
}

static void store(void *user, const char *key, const void *data, size_t size)
{
    (void)key;
    *(held *)user = (held){data, size};
}

static bool hits(const kiln_cache *cache, uint64_t key)
{
    kiln_cache_entry *entry = kiln_cache_load(cache, key);
    const bool hit = entry != NULL;
    free(entry);
    return hit;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    held kept = {data, size};
    const kiln_cache cache = {.store = {load, store, &kept}};
    const uint64_t key = kiln_hash(0, data, size < 8 ? size : 8);
    FUZZ_CHECK(!hits(&cache, key));
    if (size < 3) return 0;

    kiln_cache_entry *entry = malloc(sizeof *entry + size);
    FUZZ_CHECK(entry != NULL);
    *entry = (kiln_cache_entry){.key = key, .size = size};
    memcpy(entry + 1, data, size);
    kiln_cache_store(&cache, entry);
    FUZZ_CHECK(hits(&cache, key) && !hits(&cache, key + 1));
    const size_t at = (size_t)(data[0] << 8 | data[1]) % kept.size;
    ((uint8_t *)entry)[at] ^= data[2];
    FUZZ_CHECK(hits(&cache, key) == !data[2]);
    kept.size = at;
    FUZZ_CHECK(!hits(&cache, key));
    free(entry);
    return 0;
}
