/* Stands in for the heap in a copy of the runtime that is compiled to call these instead. */
#ifndef KILN_TEST_HEAP_H
#define KILN_TEST_HEAP_H

#include <stddef.h>

void *watched_malloc(size_t size);
void *watched_calloc(size_t count, size_t size);
void *watched_realloc(void *block, size_t size);
void watched_free(void *block);

extern _Atomic size_t heap_calls, heap_blocks; /* Requests so far, and blocks that are live. */
extern _Atomic size_t heap_failing_call;       /* The request that is refused, counted from 1. */

#endif
