/* A pipeline's weights: the tensors of a safetensors or GGUF file, as constant arguments. */
#ifndef KILN_PIPELINE_WEIGHTS_H
#define KILN_PIPELINE_WEIGHTS_H

#include "base/safetensors.h"
#include "passes/gen.h"

typedef struct weights_file {
    const char *path;
    uint64_t size, hash;
    safetensors_header header; /* A GGUF file's is put in these terms. */
    map tensors;               /* The header's entries, by name. */
} weights_file;

/* Reads the header, and hashes the file, once in a run. */
bool weights_open(gen *g, const spec *pipeline, weights_file *out);
/* Describes a tensor that the file has. False after a fault at `at`. */
bool weights_tensor(gen *g, const weights_file *file, const char *name, origin at, arg *out);
/* False, with a warning, if the argument is a weight that becomes infinite as halves. */
bool weights_check_halves(gen *g, const weights_file *weights, const arg *a, origin at);

#endif
