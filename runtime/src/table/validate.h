/* Checks arguments and gives outputs their shapes, with no device. */
#ifndef KILN_VALIDATE_H
#define KILN_VALIDATE_H

#include "value.h"

/* Loads and checks an op's arguments, and completes its outputs. */
kiln_status kiln_validate_args(kiln_values *owner, const kiln_op_table *table, const void *args,
                               kiln_scope *out);
/* Shapes the scratch of the variant that was just entered, and a pipeline's intermediates. */
kiln_status kiln_validate_variant(kiln_values *owner, const kiln_scope *scope);
/* Checks a node and shapes its outputs. A fused node leaves their valid regions alone. */
kiln_status kiln_validate_node(kiln_values *owner, const kiln_scope *pipeline,
                               const kiln_node *node, kiln_scope *out);
/* Says which types and storages were given, and which the variants of these classes take. */
kiln_status kiln_refuse_formats(const kiln_scope *scope, uint32_t classes, kiln_status status);

#endif
