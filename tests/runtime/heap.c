#include "heap.h"

#include <stdlib.h>
#include <string.h>

_Atomic size_t heap_calls, heap_blocks, heap_failing_call;

void *watched_realloc(void *block, size_t size)
{
    if (++heap_calls == heap_failing_call) return NULL;
    heap_blocks += !block;
    return realloc(block, size);
}

void *watched_malloc(size_t size)
{
    return watched_realloc(NULL, size);
}

void *watched_calloc(size_t count, size_t size)
{
    void *block = watched_malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void watched_free(void *block)
{
    heap_blocks -= block != NULL;
    free(block);
}
