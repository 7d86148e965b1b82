#define CL_USE_DEPRECATED_OPENCL_1_1_APIS /* Older phones have nothing newer. */
#include "context.h"

#include "api/op.h"
#include "base/names.h"
#include "program.h"

#include <stdlib.h>

kiln_status kiln_context_check_choice(const kiln_context *context, const kiln_op_desc *choice)
{
    const kiln_device *device = &context->device;
    if ((unsigned)choice->device_class >= KILN_CLASS_END ||
        (unsigned)choice->precision >= KILN_PRECISION_END ||
        (unsigned)choice->storage >= KILN_STORAGE_END)
        return kiln_fail(KILN_ERR_ARGUMENT, "unknown class, precision or storage");
    if (choice->precision == KILN_PRECISION_F16 &&
        !(device->features & KILN_BIT(KILN_FEATURE_FP16)))
        return kiln_fail(KILN_ERR_UNSUPPORTED,
                         "precision f16 needs fp16 (cl_khr_fp16), which %s lacks; use mixed",
                         device->name);
    if (choice->storage && !(device->storages & KILN_BIT(choice->storage)))
        return kiln_fail(KILN_ERR_UNSUPPORTED, "storage %s does not work on %s",
                         kiln_nth_name(kiln_storage_names, choice->storage), device->name);
    return KILN_OK;
}

kiln_status kiln_context_order(const kiln_context *context)
{
    if (!context->out_of_order) return KILN_OK;
    return kiln_check_cl(clEnqueueBarrier(context->info.queue), "clEnqueueBarrier");
}

static kiln_status ask_queue(cl_command_queue queue, cl_uint what, size_t size, void *out)
{
    return kiln_check_cl(clGetCommandQueueInfo(queue, what, size, out, NULL),
                         "clGetCommandQueueInfo");
}

static kiln_status adopt_queue(kiln_context *context, cl_command_queue queue)
{
    cl_context owner;
    cl_device_id id;
    cl_command_queue_properties properties;
    KILN_TRY(ask_queue(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&owner));
    KILN_TRY(ask_queue(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&id));
    KILN_TRY(ask_queue(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties));
    context->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    KILN_TRY(kiln_check_cl(clRetainContext(owner), "clRetainContext"));
    context->info.context = owner;
    KILN_TRY(kiln_check_cl(clRetainCommandQueue(queue), "clRetainCommandQueue"));
    context->info.queue = queue;
    return kiln_device_query(id, owner, &context->device);
}

static kiln_status make_queue(kiln_context *context, const kiln_context_desc *desc)
{
    cl_device_id id = desc->device;
    if (!id) KILN_TRY(kiln_device_pick(desc->device_name, &id));
    cl_int error;
    context->info.context = clCreateContext(NULL, 1, &id, NULL, NULL, &error);
    KILN_TRY(kiln_check_cl(error, "clCreateContext"));
    KILN_TRY(kiln_device_query(id, context->info.context, &context->device));
    if (desc->profiling && kiln_has_quirk(context, KILN_QUIRK_PROFILING_HANGS))
        return kiln_fail(KILN_ERR_UNSUPPORTED, "profiling hangs on %s", context->device.name);
    context->info.queue = clCreateCommandQueue(
        context->info.context, id, desc->profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &error);
    return kiln_check_cl(error, "clCreateCommandQueue");
}

static kiln_status set_up(kiln_context *context, const kiln_context_desc *desc)
{
    KILN_TRY(desc->queue ? adopt_queue(context, desc->queue) : make_queue(context, desc));
    KILN_TRY(kiln_device_kernel_limits(&context->device, context->info.context, &context->limits));
    const kiln_op_desc choice = {
        .device_class = desc->device_class, .precision = desc->precision, .storage = desc->storage};
    KILN_TRY(kiln_context_check_choice(context, &choice));

    kiln_context_info *info = &context->info;
    const kiln_device *device = info->device = &context->device;
    info->device_class = desc->device_class ? desc->device_class : device->device_class;
    info->precision =
        desc->precision ? desc->precision : kiln_device_precision(device, info->device_class);
    info->storage = desc->storage ? desc->storage : kiln_device_storage(device, info->device_class);
    context->fast_math = desc->fast_math;
    return kiln_cache_open(&context->cache, desc);
}

kiln_status kiln_context_create(const kiln_context_desc *desc, kiln_context **out)
{
    if (!out) return kiln_null_argument();
    *out = NULL;
    kiln_context *context = calloc(1, sizeof *context);
    if (!context) return kiln_out_of_memory();
    kiln_lock_init(&context->lock);
    const kiln_status status = set_up(context, desc ? desc : &(kiln_context_desc){0});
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
    kiln_destroy_programs(context->programs);
    kiln_cache_close(&context->cache);
    if (context->info.queue) (void)clReleaseCommandQueue(context->info.queue);
    if (context->info.context) (void)clReleaseContext(context->info.context);
    kiln_lock_destroy(&context->lock);
    free(context);
}

kiln_status kiln_context_finish(kiln_context *context)
{
    if (!context) return kiln_null_argument();
    return kiln_check_cl(clFinish(context->info.queue), "clFinish");
}

const kiln_context_info *kiln_context_get_info(const kiln_context *context)
{
    return context ? &context->info : NULL;
}
