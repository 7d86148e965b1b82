#include "hash.h"

#include "kiln_table.h"

uint64_t kiln_hash_bytes(uint64_t hash, const void *data, size_t size)
{
    return kiln_hash(hash, data, size);
}
