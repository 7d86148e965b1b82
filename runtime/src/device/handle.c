#include "handle.h"

#include "base/names.h"

kiln_status kiln_check_handle(const kiln_link *link, const void *handle, const char *what)
{
    if (!handle) return kiln_fail(KILN_ERR_ARGUMENT, "%s is NULL", what);
    const kiln_handle *tagged = kiln_untag(handle);
    const kiln_backend api = tagged ? tagged->driver->api : KILN_BACKEND_OPENCL;
    if (api != link->backend->api)
        return kiln_fail(KILN_ERR_ARGUMENT, "%s belongs to the back end %s, and the context to %s",
                         what, kiln_backend_name(api), kiln_backend_name(link->backend->api));
    if (tagged && tagged->owner != link->owner)
        return kiln_fail(KILN_ERR_ARGUMENT, "%s belongs to another context", what);
    return KILN_OK;
}
