#include "select.h"

#include "base/error.h"
#include "knowledge.h"
#include "words.h"

#include <stdlib.h>

#define LONGEST_INDEX 2 /* Digits. A longer number is part of a name, as in "4090". */

static bool contains(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && kiln_lower(text[i]) == kiln_lower(part[i])) i++;
        if (!part[i]) return true;
    }
    return false;
}

#define LISTED_NAME(constant, name) name "\0"

static bool answers_to(const kiln_device *d, const char *wanted)
{
    const char *const texts[] = {d->name,
                                 d->vendor,
                                 d->platform,
                                 d->version,
                                 kiln_nth_name(KILN_CLASSES(LISTED_NAME), d->device_class - 1U),
                                 kiln_nth_name(KILN_DEVICE_TYPES(LISTED_NAME), d->type)};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (contains(texts[i], wanted)) return true;
    return false;
}

/* A GPU before a CPU before the rest; then a card with its own memory; then the vendor's own
 * driver; then more compute units. */
static int64_t merit(const kiln_device *d)
{
    const bool gpu = d->type == KILN_DEVICE_GPU;
    int64_t rank = KILN_DEVICE_OTHER - d->type;
    rank = rank * 2 + (gpu && !(d->traits & TRAIT(INTEGRATED)));
    rank = rank * 2 + !(d->traits & TRAIT(LAYERED));
    return (rank << 32) + d->figures[KILN_FIGURE_COMPUTE_UNITS];
}

static const kiln_device *choose(const kiln_devices *list, const char *wanted)
{
    const size_t digits = strspn(wanted, "0123456789");
    if (digits && digits <= LONGEST_INDEX && !wanted[digits]) {
        const size_t index = strtoul(wanted, NULL, 10);
        return index < list->count ? &list->items[index] : NULL;
    }
    const kiln_device *best = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const kiln_device *d = &list->items[i];
        if (answers_to(d, wanted) && (!best || merit(d) > merit(best))) best = d;
    }
    return best;
}

kiln_status kiln_device_pick(const kiln_driver *backend, const char *wanted, cl_device_id *out)
{
    if (!wanted) wanted = "";
    kiln_devices list = {0};
    kiln_status status = backend->find_devices(&list);
    const kiln_device *device = status == KILN_OK ? choose(&list, wanted) : NULL;
    *out = device ? device->id : NULL;
    if (status == KILN_OK && !device) {
        status = kiln_fail(KILN_ERR_NO_DEVICE, "no device matches '%s'; the devices are", wanted);
        for (size_t i = 0; i < list.count; i++)
            kiln_error_append("%s %u: %s (%s)", i ? "," : "", (unsigned)i, list.items[i].name,
                              list.items[i].platform);
    }
    free(list.items);
    return status;
}
