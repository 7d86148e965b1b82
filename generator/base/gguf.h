/* The start of a GGUF file, in versions 2 and 3: metadata, then where each tensor lies. */
#ifndef KILN_BASE_GGUF_H
#define KILN_BASE_GGUF_H

#include "base/sandbox.h"

#include <stdio.h>

enum { GGUF_MAX_RANK = 4 };

/* A block of `bytes` holds `elements` numbers of a row. Both are zero if Kiln lacks the format. */
typedef struct gguf_format {
    const char *name;
    int64_t id, elements, bytes;
} gguf_format;

typedef LIST(gguf_format) gguf_formats;

typedef struct gguf_setting {
    const char *key;
    enum { GGUF_INTEGER, GGUF_REAL, GGUF_BOOLEAN, GGUF_TEXT, GGUF_LIST } kind;
    int64_t integer; /* Also a truth, or the length of a list, whose items are not kept. */
    double real;
    const char *text; /* Only the start of a long one. */
} gguf_setting;

typedef struct gguf_tensor {
    const char *name;
    gguf_format format;
    int rank;
    int64_t
        shape[GGUF_MAX_RANK]; /* Slowest axis first, which is the reverse of the file's order. */
    int64_t rows, row_bytes;
    uint64_t offset; /* From data_start. */
} gguf_tensor;

typedef struct gguf_header {
    uint64_t data_start;
    LIST(gguf_setting) settings;
    LIST(gguf_tensor) tensors;
} gguf_header;

/* Whether the file starts as one does, or is named as one. */
bool gguf_matches(const char *path);
/* Those of the module `formats`. False after a fault at `at`. */
bool gguf_load_formats(sandbox *box, origin at, gguf_formats *out);
/* NULL, or else what is wrong, in words that follow the file's name. Names are distinct, and the
 * tensors of known formats lie apart, within the file. */
const char *gguf_read(arena *pool, FILE *file, const gguf_formats *formats, gguf_header *out);

#endif
