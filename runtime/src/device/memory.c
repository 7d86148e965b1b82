#include "memory.h"

#include "base/error.h"

kiln_status kiln_memory_create(const kiln_link *link, const kiln_footprint *footprint, cl_mem like,
                               cl_mem *out)
{
    KILN_TRY(kiln_footprint_check(&link->device, footprint));
    return link->backend->create_memory(link, footprint, like, out);
}

void kiln_memory_release(const kiln_driver *backend, cl_mem *mem)
{
    if (*mem) backend->release_memory(*mem);
    *mem = NULL;
}
