/* Contexts, memory and references for tests that run ops. Small arrays live on the stack. */
#ifndef KILN_TEST_HELPERS_H
#define KILN_TEST_HELPERS_H

#include "check.h"
#include "t.h"

#define MAX_FLOATS 2048

kiln_context *open_context(kiln_context_desc desc);
kiln_op *prepare(kiln_context *context, const kiln_op_table *table, const void *args);
kiln_op_info info_of(const kiln_op *op);
kiln_dispatch_info dispatch_of(const kiln_op *op, size_t index);
bool variant_is(const kiln_op *op, const char *name);
cl_uint references_to(cl_mem mem);

/* Holds first, first + 1 and so on. */
kiln_buffer make_buffer(kiln_context *context, size_t length, float first);
float buffer_item(kiln_context *context, const kiln_buffer *buffer, size_t index);

/* Small whole numbers, which stay exact as halves. */
void fill_pattern(float *values, size_t count);
/* Allocates floats or halves, and fills them unless `values` is NULL. */
kiln_tensor make_tensor(kiln_context *context, kiln_tensor tensor, const float *values);
bool tensor_is(kiln_context *context, const kiln_tensor *tensor, const float *expected);
/* What the op row_sum does, in place. */
void sum_rows(const kiln_tensor *shape, float *values);

#endif
