/* Lists OpenCL's devices, in a stable order. */
#include "entries.h"
#include "query.h"
#include "status.h"

#include <stdlib.h>

typedef struct search {
    kiln_devices *found;
    kiln_status failure; /* Of the last driver that was passed over. */
} search;

static bool sorts_before(const kiln_device *a, const kiln_device *b)
{
    const int order = strcmp(a->platform, b->platform);
    return order ? order < 0 : strcmp(a->platform_version, b->platform_version) < 0;
}

/* Loaders give platforms in the order of a folder, so sort those. Devices keep their driver's. */
static kiln_status add_device(kiln_devices *list, cl_device_id id)
{
    kiln_device device;
    kiln_sets sets;
    KILN_TRY(kiln_cl_query(id, NULL, &device, &sets));
    kiln_device *items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items) return kiln_out_of_memory();
    list->items = items;
    size_t at = list->count++;
    for (; at && sorts_before(&device, &items[at - 1]); at--) items[at] = items[at - 1];
    items[at] = device;
    return KILN_OK;
}

/* One broken driver or device must not hide the others. Running out of memory ends the search. */
static kiln_status pass_over(search *s, kiln_status status)
{
    if (status != KILN_OK) s->failure = status;
    return status == KILN_ERR_MEMORY ? status : KILN_OK;
}

static kiln_status add_platform(search *s, cl_platform_id platform)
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
        status = pass_over(s, add_device(s->found, ids[i]));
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

kiln_status kiln_cl_find_devices(kiln_devices *out)
{
    search s = {.found = out};
    cl_uint count = 0;
    const cl_int error = clGetPlatformIDs(0, NULL, &count);
    if (error == CL_OUT_OF_HOST_MEMORY) return kiln_out_of_memory();
    if (error != CL_SUCCESS || !count) return no_device("driver");
    cl_platform_id *platforms = calloc(count, sizeof(cl_platform_id));
    if (!platforms) return kiln_out_of_memory();
    kiln_status status =
        kiln_check_cl(clGetPlatformIDs(count, platforms, NULL), "clGetPlatformIDs");
    for (cl_uint i = 0; i < count && status == KILN_OK; i++)
        status = pass_over(&s, add_platform(&s, platforms[i]));
    free(platforms);
    if (status != KILN_OK || out->count) return status;
    if (s.failure == KILN_OK) return no_device("device");
    return kiln_error_prefix(KILN_ERR_NO_DEVICE, "no OpenCL device works");
}
