/* The generator as a library: specs in, tables in memory out. Faults go to standard error. */
#ifndef KILN_PIPELINE_COMPILE_H
#define KILN_PIPELINE_COMPILE_H

#include "passes/request.h"

/* An op for one back end. */
typedef struct compile_op {
    const kiln_op_table *table; /* With this host's layout of the args struct. */
    const char *weights_path;   /* Of a pipeline with weights; else NULL. */
    const struct spec *spec;
    const struct instance *instance;
    const struct compile_op *next; /* For the next back end: that of `table->next`. */
} compile_op;

typedef struct compile_result {
    const compile_op *ops; /* Each for the first back end, in the order of kiln_backend. */
    size_t op_count;
    struct gen *gen;
} compile_result;

/* False if a fault was reported. Call compile_free either way; the tables live until then. */
bool compile(const compile_request *request, compile_result *out);
/* False unless the spec fixes that argument's rank and every size. */
bool compile_fixed_shape(const compile_op *op, size_t index, int *rank,
                         int64_t shape[KILN_MAX_RANK]);
/* For an argument of the op, or a value of one of a pipeline's variants, on any back end. */
value_source compile_value_source(const compile_op *op, const kiln_variant *variant, size_t value);
/* The op or pipeline that a compiled table, or that of one of its nodes, was made from. */
const struct spec *compile_spec_of(const compile_result *result, const kiln_op_table *table);
/* For reporting further faults in the specs. */
struct sources *compile_sources(const compile_result *result);
void compile_free(compile_result *result);

#endif
