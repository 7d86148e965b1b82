#include "drivers.h"

#include "base/names.h"
#include "device/handle.h"

#include <stdio.h>

#ifdef KILN_NO_OPENCL
static const kiln_driver *drivers[KILN_BACKEND_END];
#else
#include "opencl/opencl.h"
static const kiln_driver *drivers[KILN_BACKEND_END] = {&kiln_opencl_driver};
#endif

#define REASON_SIZE 320 /* All of them fit one message. */

/* The back ends that every declared library has, and those that any has. */
static uint32_t common = UINT32_MAX, declared;

void kiln_declare_backends(uint32_t backends)
{
    common &= backends ? backends : UINT32_MAX;
    declared |= backends;
}

void kiln_add_driver(const kiln_driver *driver)
{
    if (drivers[driver->api] != driver) drivers[driver->api] = driver;
}

const kiln_driver *kiln_driver_of(const void *handle)
{
    const kiln_handle *tagged = kiln_untag(handle);
    return tagged ? tagged->driver : handle ? drivers[KILN_BACKEND_OPENCL] : NULL;
}

static kiln_status try_driver(unsigned backend, kiln_attempt attempt, void *user)
{
    if (backend >= KILN_BACKEND_END) return kiln_fail(KILN_ERR_ARGUMENT, "unknown back end");
    if (drivers[backend]) return attempt(drivers[backend], user);
    if (backend == KILN_BACKEND_OPENCL)
        return kiln_fail(KILN_ERR_NO_DEVICE,
                         "Kiln was built without OpenCL; ask for another backend");
    const char *name = kiln_backend_name(backend);
    return kiln_fail(KILN_ERR_NO_DEVICE,
                     "this program lacks the back end %s: link Kiln::%s, or without CMake link "
                     "kiln_%s and call kiln_%s_register",
                     name, name, name, name);
}

kiln_status kiln_try_drivers(kiln_backend backend, bool all, kiln_attempt attempt, void *user)
{
    static const uint8_t order[] = {KILN_BACKEND_OPENCL, KILN_BACKEND_VULKAN, KILN_BACKEND_GLES};
    if (backend != KILN_BACKEND_ANY) return try_driver(backend, attempt, user);
    char reasons[sizeof order][REASON_SIZE];
    bool succeeded = false;
    const uint32_t first = all ? UINT32_MAX : common;
    /* Two rounds: the first is for those that all of the program's kernels run on. */
    for (size_t turn = 0; turn < 2 * sizeof order && (all || !succeeded); turn++) {
        const size_t i = turn % sizeof order;
        const uint32_t bit = KILN_BIT(order[i]);
        if (!(bit & (turn == i ? first : ~first))) continue;
        const kiln_status status =
            bit & (first | declared)
                ? try_driver(order[i], attempt, user)
                : kiln_fail(KILN_ERR_NO_DEVICE, "the program's kernels were not generated for it");
        /* The caller's mistake is one everywhere, and a list is whole or fails. */
        if (status == KILN_ERR_ARGUMENT || (all && status == KILN_ERR_MEMORY)) return status;
        succeeded |= status == KILN_OK;
        (void)snprintf(reasons[i], REASON_SIZE, "%s", kiln_error_message());
    }
    if (succeeded) return KILN_OK;
    (void)kiln_fail(KILN_ERR_NO_DEVICE, "no back end has a usable device");
    for (size_t i = 0; i < sizeof order; i++)
        kiln_error_append("\n%s: %s", kiln_backend_name(order[i]), reasons[i]);
    return KILN_ERR_NO_DEVICE;
}
