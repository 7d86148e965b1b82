/* A queue, its device, and what ops on it share. */
#ifndef KILN_CONTEXT_H
#define KILN_CONTEXT_H

#include "base/lock.h"
#include "cache.h"
#include "device.h"

struct kiln_context {
    kiln_context_info info;
    kiln_cache cache;
    bool out_of_order, fast_math;

    struct kiln_program *programs;
    kiln_op *idle_ops; /* Of the one-call form, the last used first. */
    kiln_lock lock;    /* Guards those two lists. */
    kiln_kernel_limits limits;
    kiln_device device;
};

static inline bool kiln_has_quirk(const kiln_context *context, kiln_quirk quirk)
{
    return context->device.quirks & KILN_BIT(quirk);
}

/* Refuses a class, precision or storage that is unknown, or that this device cannot use. */
kiln_status kiln_context_check_choice(const kiln_context *context, const kiln_op_desc *choice);
/* Puts the next command after all earlier ones, even on an out-of-order queue. */
kiln_status kiln_context_order(const kiln_context *context);

#endif
