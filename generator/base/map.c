#include "base/map.h"

#include "kiln_table.h"

struct map_entry {
    const void *key;
    size_t size;
    uint64_t hash;
    void *value;
};

/* Most keys are short names, whose last bytes kiln_hash would have to copy. */
static inline uint64_t hash_key(const void *key, size_t size)
{
    const unsigned char *bytes = key;
    uint64_t hash = size, last = 0;
    if (size >= sizeof last) {
        hash = kiln_hash(size, key, (size - 1) / sizeof last * sizeof last);
        memcpy(&last, bytes + size - sizeof last, sizeof last);
    } else {
        for (size_t i = 0; i < size; i++) last = last << 8 | bytes[i];
    }
    hash = (hash ^ last) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static struct map_entry *probe(const map *table, const void *key, size_t size, uint64_t hash)
{
    for (size_t i = (size_t)hash;; i++) {
        struct map_entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->key) return entry;
        if (entry->hash == hash && entry->size == size && !memcmp(entry->key, key, size))
            return entry;
    }
}

static struct map_entry *claim(map *table, const void *key, size_t size)
{
    if (2 * table->count >= table->capacity) {
        const map old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 16;
        table->entries = NEW(table->pool, struct map_entry, table->capacity);
        for (size_t i = 0; i < old.capacity; i++) {
            const struct map_entry *entry = &old.entries[i];
            if (entry->key) *probe(table, entry->key, entry->size, entry->hash) = *entry;
        }
    }
    const uint64_t hash = hash_key(key, size);
    struct map_entry *entry = probe(table, key, size, hash);
    if (!entry->key) {
        *entry = (struct map_entry){arena_copy(table->pool, key, size), size, hash, NULL};
        table->count++;
    }
    return entry;
}

void *map_get(const map *table, const void *key, size_t size)
{
    return table->count ? probe(table, key, size, hash_key(key, size))->value : NULL;
}

void map_put(map *table, const void *key, size_t size, void *value)
{
    claim(table, key, size)->value = value;
}

const void *map_intern(map *table, const void *key, size_t size)
{
    return size ? claim(table, key, size)->key : NULL;
}

void *map_get_name(const map *table, const char *name)
{
    return map_get(table, name, strlen(name));
}

void map_put_name(map *table, const char *name, void *value)
{
    map_put(table, name, strlen(name), value);
}
