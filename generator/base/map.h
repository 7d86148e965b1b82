/* A hash table from bytes to pointers, in an arena. It has no order, so output cannot depend on it.
 */
#ifndef KILN_BASE_MAP_H
#define KILN_BASE_MAP_H

#include "base/arena.h"

/* Start from {.pool = ...}. */
typedef struct map {
    arena *pool;
    struct map_entry *entries;
    size_t count, capacity;
} map;

/* NULL if the key is not there. */
void *map_get(const map *table, const void *key, size_t size);
/* Copies the key. */
void map_put(map *table, const void *key, size_t size, void *value);
/* The one copy of these bytes that the map keeps, so that equal arrays have equal addresses.
 * NULL for no bytes. Use a map either for this or with map_put. */
const void *map_intern(map *table, const void *key, size_t size);

void *map_get_name(const map *table, const char *name);
void map_put_name(map *table, const char *name, void *value);

#endif
