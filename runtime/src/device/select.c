/* Lists the devices in a stable order, and picks one. */
#include "base/error.h"
#include "device.h"
#include "knowledge.h"
#include "words.h"

#include <stdlib.h>

#define LONGEST_INDEX 2 /* Digits. A longer number is part of a name, as in "4090". */

typedef struct device_list {
    kiln_device *items;
    size_t count;
    kiln_status failure; /* Of the last driver that was passed over. */
} device_list;

static bool sorts_before(const kiln_device *a, const kiln_device *b)
{
    const int order = strcmp(a->platform, b->platform);
    return order ? order < 0 : strcmp(a->platform_version, b->platform_version) < 0;
}

/* Loaders give platforms in the order of a folder, so sort those. Devices keep their driver's. */
static kiln_status add_device(device_list *list, cl_device_id id)
{
    kiln_device device;
    KILN_TRY(kiln_device_query(id, NULL, &device));
    kiln_device *items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items) return kiln_out_of_memory();
    list->items = items;
    size_t at = list->count++;
    for (; at && sorts_before(&device, &items[at - 1]); at--) items[at] = items[at - 1];
    items[at] = device;
    return KILN_OK;
}

/* One broken driver or device must not hide the others. Running out of memory ends the search. */
static kiln_status pass_over(device_list *list, kiln_status status)
{
    if (status != KILN_OK) list->failure = status;
    return status == KILN_ERR_MEMORY ? status : KILN_OK;
}

static kiln_status add_platform(device_list *list, cl_platform_id platform)
{
    cl_uint count = 0;
    const cl_int error = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (error == CL_DEVICE_NOT_FOUND) return KILN_OK;
    KILN_TRY(kiln_check_cl(error, "clGetDeviceIDs"));
    if (!count) return KILN_OK;
    cl_device_id *ids = calloc(count, sizeof(cl_device_id));
    if (!ids) return kiln_out_of_memory();
    kiln_status status = kiln_check_cl(
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids, NULL), "clGetDeviceIDs");
    for (cl_uint i = 0; i < count && status == KILN_OK; i++)
        status = pass_over(list, add_device(list, ids[i]));
    free(ids);
    return status;
}

static kiln_status no_device(const char *missing)
{
    return kiln_fail(KILN_ERR_NO_DEVICE,
                     "no OpenCL %s was found; install your GPU's OpenCL driver, or PoCL to run on "
                     "the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)",
                     missing);
}

/* The caller frees list->items, also after a failure. */
static kiln_status find_devices(device_list *list)
{
    cl_uint count = 0;
    const cl_int error = clGetPlatformIDs(0, NULL, &count);
    if (error == CL_OUT_OF_HOST_MEMORY) return kiln_out_of_memory();
    if (error != CL_SUCCESS || !count) return no_device("driver");
    cl_platform_id *platforms = calloc(count, sizeof(cl_platform_id));
    if (!platforms) return kiln_out_of_memory();
    kiln_status status =
        kiln_check_cl(clGetPlatformIDs(count, platforms, NULL), "clGetPlatformIDs");
    for (cl_uint i = 0; i < count && status == KILN_OK; i++)
        status = pass_over(list, add_platform(list, platforms[i]));
    free(platforms);
    if (status != KILN_OK || list->count) return status;
    if (list->failure == KILN_OK) return no_device("device");
    return kiln_error_prefix(KILN_ERR_NO_DEVICE, "no OpenCL device works");
}

kiln_status kiln_device_list(kiln_device *devices, size_t capacity, size_t *count)
{
    if (!count || (capacity && !devices))
        return kiln_fail(KILN_ERR_ARGUMENT,
                         "kiln_device_list needs `count`, and `devices` unless `capacity` is 0");
    device_list list = {0};
    kiln_status status = find_devices(&list);
    for (size_t i = 0; i < list.count && i < capacity && status == KILN_OK; i++)
        status = kiln_device_describe(list.items[i].id, &devices[i]);
    *count = status == KILN_OK ? list.count : 0;
    free(list.items);
    return status;
}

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

static const kiln_device *choose(const device_list *list, const char *wanted)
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

kiln_status kiln_device_pick(const char *wanted, cl_device_id *out)
{
    if (!wanted) wanted = "";
    device_list list = {0};
    kiln_status status = find_devices(&list);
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
