/* The devices of every back end, and their extensions. */
#include "base/error.h"
#include "device/words.h"
#include "drivers.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct listing {
    kiln_device *devices;
    size_t capacity, count;
} listing;

static kiln_status add_devices(const kiln_driver *driver, void *user)
{
    listing *all = user;
    kiln_devices list = {0};
    kiln_status status = driver->find_devices(&list);
    for (size_t i = 0; i < list.count && all->count + i < all->capacity && status == KILN_OK; i++) {
        kiln_device *device = &all->devices[all->count + i];
        *device = list.items[i];
        if (driver->describe) status = driver->describe(device->id, device);
    }
    if (status == KILN_OK) all->count += list.count;
    free(list.items);
    return status;
}

kiln_status kiln_backend_devices(kiln_backend backend, kiln_device *devices, size_t capacity,
                                 size_t *count)
{
    if (!count || (capacity && !devices))
        return kiln_fail(KILN_ERR_ARGUMENT,
                         "a list of devices needs `count`, and `devices` unless `capacity` is 0");
    listing all = {devices, capacity, 0};
    const kiln_status status = kiln_try_drivers(backend, true, add_devices, &all);
    *count = status == KILN_OK ? all.count : 0;
    return status;
}

kiln_status kiln_device_list(kiln_device *devices, size_t capacity, size_t *count)
{
    return kiln_backend_devices(KILN_BACKEND_OPENCL, devices, capacity, count);
}

static char *list_extensions(const kiln_device *device)
{
    const kiln_driver *driver = device ? kiln_driver_of(device->id) : NULL;
    return driver ? driver->list_extensions(device->id) : NULL;
}

bool kiln_device_has_extension(const kiln_device *device, const char *name)
{
    char *extensions = list_extensions(device);
    const bool found = name && kiln_listed(extensions, name);
    free(extensions);
    return found;
}

size_t kiln_device_extensions(const kiln_device *device, char *out, size_t capacity)
{
    char *extensions = list_extensions(device);
    const int length = snprintf(out, out ? capacity : 0, "%s", extensions ? extensions : "");
    free(extensions);
    return (size_t)length;
}
