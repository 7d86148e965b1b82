/* Contexts and memory for the tests of Vulkan. */
#ifndef KILN_TEST_VULKAN_HELPERS_H
#define KILN_TEST_VULKAN_HELPERS_H

#include "../runtime/check.h"
#include "spy.h"

kiln_context *open_context(kiln_context_desc desc);
/* Checks that no device or memory is left, and resets the spy. */
void close_context(kiln_context *context);
bool works(kiln_context *context, kiln_storage storage);
kiln_op *prepare(kiln_context *context, const kiln_op_table *table, const void *args);

/* Holds first, first + step and so on. */
kiln_buffer make_ramp(kiln_context *context, size_t length, float first, float step);
bool is_ramp(kiln_context *context, const kiln_buffer *buffer, float first, float step);

#endif
