/* Host memory that is freed all at once. */
#ifndef KILN_POOL_H
#define KILN_POOL_H

#include <stddef.h>

typedef struct kiln_pool {
    union kiln_chunk *chunks;
} kiln_pool;

/* Zeroed memory, or NULL with the error message set. */
void *kiln_pool_alloc(kiln_pool *pool, size_t size);
/* Frees what was taken since the pool was `earlier`. */
void kiln_pool_rewind(kiln_pool *pool, kiln_pool earlier);
void kiln_pool_free(kiln_pool *pool);

#endif
