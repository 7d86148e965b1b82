/* Opens a device, or adopts the caller's queue. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS /* Older phones have nothing newer. */
#include "entries.h"
#include "pinned.h"
#include "query.h"
#include "status.h"

static kiln_status ask_queue(cl_command_queue queue, cl_uint what, size_t size, void *out)
{
    return kiln_check_cl(clGetCommandQueueInfo(queue, what, size, out, NULL),
                         "clGetCommandQueueInfo");
}

static kiln_status adopt_queue(kiln_link *link, cl_command_queue queue)
{
    cl_context owner;
    cl_device_id id;
    cl_command_queue_properties properties;
    KILN_TRY(ask_queue(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&owner));
    KILN_TRY(ask_queue(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&id));
    KILN_TRY(ask_queue(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties));
    ((kiln_cl_link *)link)->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    KILN_TRY(kiln_check_cl(clRetainContext(owner), "clRetainContext"));
    link->info.context = owner;
    KILN_TRY(kiln_check_cl(clRetainCommandQueue(queue), "clRetainCommandQueue"));
    link->info.queue = queue;
    return kiln_cl_query(id, owner, &link->device, &link->sets);
}

static kiln_status make_queue(kiln_link *link, const kiln_context_desc *desc)
{
    cl_device_id id = desc->device;
    cl_int error;
    link->info.context = clCreateContext(NULL, 1, &id, NULL, NULL, &error);
    KILN_TRY(kiln_check_cl(error, "clCreateContext"));
    KILN_TRY(kiln_cl_query(id, link->info.context, &link->device, &link->sets));
    if (desc->profiling && kiln_has_quirk(link, KILN_QUIRK_PROFILING_HANGS))
        return kiln_fail(KILN_ERR_UNSUPPORTED, "profiling hangs on %s", link->device.name);
    link->info.queue = clCreateCommandQueue(
        link->info.context, id, desc->profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &error);
    return kiln_check_cl(error, "clCreateCommandQueue");
}

kiln_status kiln_cl_open(kiln_link *link, const kiln_context_desc *desc, const void *native)
{
    (void)native;
    KILN_TRY(desc->queue ? adopt_queue(link, desc->queue) : make_queue(link, desc));
    return kiln_cl_query_limits(link);
}

void kiln_cl_close(kiln_link *link)
{
    kiln_cl_release_pinned(link, ((kiln_cl_link *)link)->pinned);
    if (link->info.queue) (void)clReleaseCommandQueue(link->info.queue);
    if (link->info.context) (void)clReleaseContext(link->info.context);
}
