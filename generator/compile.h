/* The generator as a library: specs in, tables in memory out. Faults go to standard error. */
#ifndef KILN_COMPILE_H
#define KILN_COMPILE_H

#include "kiln_table.h"

typedef struct compile_request {
    const char *const *specs; /* Paths, or `std/NAME`; `std` alone is every standard op. */
    size_t spec_count;
    const char *const *includes; /* Folders of templates and Lua modules. */
    size_t include_count;
    const char *const *tunings; /* Tuning files. */
    size_t tuning_count;
    uint32_t classes, precisions, storages; /* Sets of KILN_BIT. Zero: the defaults. */
    uint32_t types; /* Of an `of` list keep these, or else its first. Bit 0 is FLT. Zero: all. */
    /* Each is OP=A,B: more precisions, storages and types for that op. */
    const char *const *extras;
    size_t extra_count;
    const char *only;  /* Compile just the op or pipeline of this name, */
    bool only_last;    /* or just the last one. */
    bool keep_unfused; /* Pipelines keep every step's own kernels beside the fused ones. */
    const char *trial; /* A tuning file's text. Its entries become their ops' only variants. */
} compile_request;

typedef struct compile_op {
    const kiln_op_table *table; /* With this host's layout of the args struct. */
    const char *weights_path;   /* Of a pipeline with weights; else NULL. */
    const struct instance *instance;
} compile_op;

typedef struct compile_result {
    const compile_op *ops;
    size_t op_count;
    struct gen *gen;
} compile_result;

/* False if a fault was reported. Call compile_free either way; the tables live until then. */
bool compile(const compile_request *request, compile_result *out);
/* False unless the spec fixes that argument's rank and every size. */
bool compile_fixed_shape(const compile_op *op, size_t index, int *rank,
                         int64_t shape[KILN_MAX_RANK]);
/* The op or pipeline that a compiled table, or that of one of its nodes, was made from. */
const struct spec *compile_spec_of(const kiln_op_table *table);
/* For reporting further faults in the specs. */
struct sources *compile_sources(const compile_result *result);
void compile_free(compile_result *result);

#endif
