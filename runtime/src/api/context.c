/* Contexts: made, waited for and destroyed. */
#include "base/names.h"
#include "device/link.h"
#include "drivers.h"
#include "op.h"

#include <stdlib.h>

/* Only one back end can take the caller's queue or device. */
static kiln_status check_given(const kiln_driver *driver, const kiln_context_desc *desc)
{
    const char *name = kiln_backend_name(driver->api);
    if (desc->queue && driver->api != KILN_BACKEND_OPENCL)
        return kiln_fail(KILN_ERR_ARGUMENT, "`queue` is only for OpenCL; see kiln_%s.h", name);
    if (!desc->queue && desc->device && kiln_driver_of(desc->device) != driver)
        return kiln_fail(KILN_ERR_ARGUMENT, "`device` is not one of the back end %s", name);
    return KILN_OK;
}

kiln_status kiln_context_open(const kiln_driver *driver, const kiln_context_desc *desc,
                              const void *native, kiln_context **out)
{
    static const kiln_context_desc plain = {0};
    if (!out) return kiln_null_argument();
    *out = NULL;
    if (!desc) desc = &plain;
    KILN_TRY(check_given(driver, desc));
    kiln_context *context = calloc(1, offsetof(kiln_context, link) + driver->link_size);
    if (!context) return kiln_out_of_memory();
    kiln_lock_init(&context->lock);
    const kiln_status status = kiln_link_open(&context->link, driver, desc, native);
    if (status == KILN_OK)
        *out = context;
    else
        kiln_context_destroy(context);
    return status;
}

typedef struct opening {
    const kiln_context_desc *desc;
    kiln_context **out;
} opening;

static kiln_status open_on(const kiln_driver *driver, void *user)
{
    const opening *wanted = user;
    return kiln_context_open(driver, wanted->desc, NULL, wanted->out);
}

kiln_status kiln_context_create(const kiln_context_desc *desc, kiln_context **out)
{
    if (!out) return kiln_null_argument();
    *out = NULL;
    kiln_backend backend = desc ? desc->backend : KILN_BACKEND_OPENCL;
    const bool free_to_choose = backend == KILN_BACKEND_OPENCL || backend == KILN_BACKEND_ANY;
    if (desc && free_to_choose && (desc->queue || desc->device)) {
        const kiln_driver *owner = desc->queue ? NULL : kiln_driver_of(desc->device);
        if (owner) return kiln_context_open(owner, desc, NULL, out);
        backend = KILN_BACKEND_OPENCL;
    }
    return kiln_try_drivers(backend, false, open_on, &(opening){desc, out});
}

void kiln_context_destroy(kiln_context *context)
{
    if (!context) return;
    kiln_destroy_ops(context->idle_ops);
    kiln_link_close(&context->link);
    kiln_lock_destroy(&context->lock);
    free(context);
}

kiln_status kiln_context_finish(kiln_context *context)
{
    return context ? context->link.backend->finish(&context->link) : kiln_null_argument();
}

const kiln_context_info *kiln_context_get_info(const kiln_context *context)
{
    return context ? &context->link.info : NULL;
}
