#include "pool.h"

#include "error.h"

#include <stdlib.h>

union kiln_chunk {
    union kiln_chunk *next;
    int64_t alignment;
};

void *kiln_pool_alloc(kiln_pool *pool, size_t size)
{
    union kiln_chunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk) {
        (void)kiln_out_of_memory();
        return NULL;
    }
    chunk->next = pool->chunks;
    pool->chunks = chunk;
    return chunk + 1;
}

void kiln_pool_rewind(kiln_pool *pool, kiln_pool earlier)
{
    while (pool->chunks != earlier.chunks) {
        union kiln_chunk *chunk = pool->chunks;
        pool->chunks = chunk->next;
        free(chunk);
    }
}

void kiln_pool_free(kiln_pool *pool)
{
    kiln_pool_rewind(pool, (kiln_pool){0});
}
