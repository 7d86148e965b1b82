/* kiln_hash, compiled once: each file that calls the inline one gets a copy of its own. */
#ifndef KILN_HASH_H
#define KILN_HASH_H

#include "kiln_types.h"

KILN_API uint64_t kiln_hash_bytes(uint64_t hash, const void *data, size_t size);

#endif
