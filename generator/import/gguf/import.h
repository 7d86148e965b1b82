/* A language model in GGUF in, a pipeline out, whose weights are that file. */
#ifndef KILN_IMPORT_GGUF_IMPORT_H
#define KILN_IMPORT_GGUF_IMPORT_H

#include "import/common/output.h"

/* The most tokens in the cache, and in one run. Zero is the default. */
typedef struct gguf_options {
    unsigned context, prompt;
} gguf_options;

/* False if a fault was reported. */
bool import_gguf(const import_request *request, const gguf_options *options);

#endif
