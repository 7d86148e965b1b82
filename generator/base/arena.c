#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 64 << 10 };

struct arena_chunk {
    struct arena_chunk *previous;
    alignas(max_align_t) char bytes[];
};

static char *add_chunk(arena *pool, size_t size)
{
    struct arena_chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk) {
        fputs("kiln: error: out of memory\n", stderr);
        exit(1);
    }
    pool->bytes += size;
    chunk->previous = pool->chunks;
    pool->chunks = chunk;
    return chunk->bytes;
}

void *arena_raw(arena *pool, size_t size)
{
    size = (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (size > CHUNK_BYTES / 4) return add_chunk(pool, size);
    if (!pool->next || size > (size_t)(pool->end - pool->next)) {
        pool->next = add_chunk(pool, CHUNK_BYTES);
        pool->end = pool->next + CHUNK_BYTES;
    }
    pool->next += size;
    return pool->next - size;
}

void *arena_alloc(arena *pool, size_t size)
{
    return memset(arena_raw(pool, size), 0, size);
}

void *arena_copy(arena *pool, const void *data, size_t size)
{
    char *copy = arena_raw(pool, size + 1);
    copy[size] = '\0';
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_vformat(arena *pool, const char *format, va_list values)
{
    char brief[128];
    va_list again;
    va_copy(again, values);
    const size_t size = (size_t)vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    if (size < sizeof brief) return arena_copy(pool, brief, size);
    char *result = arena_raw(pool, size + 1);
    vsnprintf(result, size + 1, format, values);
    return result;
}

char *arena_format(arena *pool, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *result = arena_vformat(pool, format, values);
    va_end(values);
    return result;
}

void *arena_reserve(arena *pool, const void *items, size_t count, size_t more, size_t *capacity,
                    size_t item_size)
{
    *capacity = 2 * count + more;
    void *grown = arena_raw(pool, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

void *arena_grow(arena *pool, const void *items, size_t *capacity, size_t item_size)
{
    return arena_reserve(pool, items, *capacity, *capacity ? 0 : 4, capacity, item_size);
}

void arena_free(arena *pool)
{
    while (pool->chunks) {
        struct arena_chunk *chunk = pool->chunks;
        pool->chunks = chunk->previous;
        free(chunk);
    }
    *pool = (arena){0};
}
