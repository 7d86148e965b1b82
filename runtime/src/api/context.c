/* Contexts: made, waited for and destroyed. */
#include "base/error.h"
#include "device/link.h"
#include "op.h"
#include "opencl/opencl.h"

#include <stdlib.h>

kiln_status kiln_context_create(const kiln_context_desc *desc, kiln_context **out)
{
    if (!out) return kiln_null_argument();
    *out = NULL;
    const kiln_driver *backend = &kiln_opencl_driver;
    kiln_context *context = calloc(1, offsetof(kiln_context, link) + backend->link_size);
    if (!context) return kiln_out_of_memory();
    kiln_lock_init(&context->lock);
    const kiln_status status =
        kiln_link_open(&context->link, backend, desc ? desc : &(kiln_context_desc){0});
    if (status == KILN_OK)
        *out = context;
    else
        kiln_context_destroy(context);
    return status;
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
