/* Spreads an op's variants over classes, precisions, storages and types. A variant is built again
 * only for a target that differs in something that it read, and equal results share one entry. */
#ifndef KILN_PASSES_SPREAD_H
#define KILN_PASSES_SPREAD_H

#include "passes/instance.h"

/* For a described instance. False after a fault; true with none if `refusal` says why. */
bool instance_build_variants(gen *g, instance *in);

#endif
