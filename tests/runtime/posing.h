/* Contexts on the fake driver. */
#ifndef KILN_TEST_POSING_H
#define KILN_TEST_POSING_H

#include "fake_driver.h"
#include "helpers.h"

static inline kiln_context *open_as(fake_device device, kiln_context_desc desc)
{
    fake_pose(&device, 1);
    return open_context(desc);
}

/* Nothing may be left, and no rule of OpenCL broken. */
static inline void close_cleanly(kiln_context *context)
{
    kiln_context_destroy(context);
    if (fake_fault()) fprintf(stderr, "%s\n", fake_fault());
    CHECK(!fake_fault() && !fake_live_objects());
}

#endif
