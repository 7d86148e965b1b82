/* The start of a safetensors file: an 8-byte size, then JSON that says where each tensor lies. */
#ifndef KILN_BASE_SAFETENSORS_H
#define KILN_BASE_SAFETENSORS_H

#include "base/arena.h"
#include "kiln_types.h"

#include <stdio.h>

/* As the header has it. A number that is missing or not whole is -1. */
typedef struct safetensors_entry {
    const char *name, *dtype;
    const char *encoding; /* Only another kind of file names one. */
    size_t rank;          /* Counts every axis, even past what `shape` holds. */
    int64_t shape[KILN_MAX_RANK];
    int64_t begin, end; /* From data_start. */
} safetensors_entry;

typedef struct safetensors_header {
    uint64_t data_start;
    LIST(safetensors_entry) entries;
    const char *writer; /* The metadata's `generator`, or "". NULL if there is no metadata. */
} safetensors_header;

/* NULL, or else what is wrong, in words that follow the file's name. */
const char *safetensors_read(arena *pool, FILE *file, safetensors_header *out);

#endif
