#include "device_id.h"

#include "base/dynamic.h"
#include "base/error.h"
#include "base/threads.h"
#include "device/handle.h"
#include "device/knowledge.h"

typedef struct device_id {
    kiln_handle handle;
    struct device_id *next;
    uint32_t number;
    char extensions[];
} device_id;

static device_id *ids;
static kiln_lock lock; /* Guards that list. */

static void make_lock(void)
{
    kiln_lock_init(&lock);
}

static device_id *find_or_add(const kiln_driver *driver, uint32_t number, const char *extensions)
{
    for (device_id *id = ids; id; id = id->next)
        if (id->handle.driver == driver && id->number == number &&
            !strcmp(id->extensions, extensions))
            return id;
    const size_t size = strlen(extensions) + 1;
    device_id *id = malloc(sizeof *id + size);
    if (!id) return NULL;
    *id = (device_id){{driver, NULL}, ids, number};
    memcpy(id->extensions, extensions, size);
    return ids = id;
}

kiln_status kiln_settle_device(const kiln_driver *driver, uint32_t number, const char *extensions,
                               kiln_device *device, kiln_sets *sets)
{
    static kiln_once once = KILN_ONCE_INIT;
    kiln_call_once(&once, make_lock);
    kiln_lock_take(&lock);
    device_id *id = find_or_add(driver, number, extensions ? extensions : "");
    kiln_lock_give(&lock);
    if (!id) return kiln_out_of_memory();
    device->id = kiln_tag(&id->handle);
    /* Software drivers start a thread for each processor, and have no query for that. */
    if (device->type == KILN_DEVICE_CPU)
        device->figures[KILN_FIGURE_COMPUTE_UNITS] = kiln_count_processors();
    kiln_settle_policy(device, sets);
    return KILN_OK;
}

uint32_t kiln_device_number(cl_device_id id)
{
    return ((const device_id *)kiln_untag(id))->number;
}

char *kiln_copy_extensions(cl_device_id id)
{
    const char *extensions = ((const device_id *)kiln_untag(id))->extensions;
    const size_t size = strlen(extensions) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, extensions, size) : NULL;
}
