/* The driver's table, and the public calls. */
#include "api/op.h"
#include "base/names.h"
#include "event.h"
#include "kernel.h"
#include "open.h"
#include "replay.h"
#include "shader/device_id.h"
#include "transfer.h"

static const kiln_driver driver;

static kiln_status find_devices(kiln_devices *out)
{
    return kiln_vk_find_devices(&driver, out);
}

static kiln_status retain_memory(cl_mem mem)
{
    kiln_vk_retain(kiln_untag(mem));
    return KILN_OK;
}

static void release_memory(cl_mem mem)
{
    kiln_vk_release(kiln_untag(mem));
}

static void release_program(const kiln_built *program)
{
    kiln_vk_release(program->handle);
}

static void release_kernel(kiln_kernel *kernel)
{
    free(kernel);
}

static void release_replay(kiln_replay *replay)
{
    kiln_vk_release(replay);
}

static kiln_status retain_event(cl_event event)
{
    kiln_vk_retain(kiln_untag(event));
    return KILN_OK;
}

static kiln_status finish(const kiln_link *link)
{
    return kiln_vk_finish(kiln_vk_gpu_of(link));
}

static const kiln_driver driver = {
    .api = KILN_BACKEND_VULKAN,
    .builds_anywhere = true,
    .link_size = sizeof(kiln_link),
    .find_devices = find_devices,
    .list_extensions = kiln_copy_extensions,
    .open = kiln_vk_open,
    .adoption_note = "; an adopted device has only the features that `created_with` enables, "
                     "such as shaderStorageImageWriteWithoutFormat for images",
    .close = kiln_vk_close,
    .create_memory = kiln_vk_create_memory,
    .check_memory = kiln_vk_check_memory,
    .retain_memory = retain_memory,
    .release_memory = release_memory,
    .copy_memory = kiln_vk_copy_memory,
    .transfer = kiln_vk_transfer,
    .map = kiln_vk_map,
    .unmap = kiln_vk_unmap,
    .build_program = kiln_vk_build_program,
    .export_program = kiln_vk_export_program,
    .release_program = release_program,
    .create_kernel = kiln_vk_create_kernel,
    .release_kernel = release_kernel,
    .set_parameter = kiln_vk_set_parameter,
    .dispatch = kiln_vk_dispatch,
    .part_of_memory = kiln_vk_part_of_memory,
    .create_replay = kiln_vk_create_replay,
    .run_replay = kiln_vk_run_replay,
    .release_replay = release_replay,
    .mark = kiln_vk_mark,
    .wait = kiln_vk_wait_event,
    .poll = kiln_vk_poll_event,
    .event_times = kiln_vk_event_times,
    .retain_event = retain_event,
    .release_event = kiln_vk_release_event,
    .finish = finish,
};

void kiln_vulkan_register(void)
{
    kiln_add_driver(&driver);
}

static kiln_status check_link(const kiln_link *link)
{
    if (link->backend == &driver) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT, "the context belongs to the back end %s, and not to vulkan",
                     kiln_backend_name(link->backend->api));
}

kiln_status kiln_vulkan_adopt(const kiln_vulkan_device *device, const kiln_context_desc *desc,
                              kiln_context **out)
{
    if (out) *out = NULL;
    if (!device || !device->instance || !device->physical_device || !device->device ||
        !device->queue)
        return kiln_null_argument();
    return kiln_context_open(&driver, desc, device, out);
}

kiln_status kiln_vulkan_get_device(kiln_context *context, kiln_vulkan_device *out)
{
    if (!context || !out) return kiln_null_argument();
    KILN_TRY(check_link(&context->link));
    kiln_vk_gpu *gpu = kiln_vk_gpu_of(&context->link);
    kiln_lock_take(&gpu->lock);
    gpu->exposed = true;
    kiln_lock_give(&gpu->lock);
    *out = gpu->native;
    return KILN_OK;
}

kiln_status kiln_vulkan_wrap(kiln_context *context, const kiln_vulkan_memory *memory, cl_mem *out)
{
    if (out) *out = NULL;
    if (!context || !memory || !out) return kiln_null_argument();
    KILN_TRY(check_link(&context->link));
    return kiln_vk_wrap(&context->link, memory, out);
}

kiln_status kiln_vulkan_get_memory(cl_mem mem, kiln_vulkan_memory *out)
{
    if (!mem || !out) return kiln_null_argument();
    const kiln_handle *handle = kiln_untag(mem);
    if (!handle || handle->driver != &driver)
        return kiln_fail(KILN_ERR_ARGUMENT, "the mem belongs to another back end than vulkan");
    *out = kiln_vk_memory_of(mem)->native;
    return KILN_OK;
}

kiln_status kiln_vulkan_record(kiln_op *op, VkCommandBuffer commands, kiln_vulkan_recording **out)
{
    if (out) *out = NULL;
    if (!op || !commands || !out) return kiln_null_argument();
    KILN_TRY(kiln_check_ready(op));
    KILN_TRY(check_link(op->link));
    kiln_replay *lent;
    const kiln_status status = kiln_vk_lend(op->plan->replay, commands, &lent);
    if (status == KILN_OK)
        *out = (kiln_vulkan_recording *)lent;
    else
        kiln_vk_release(lent);
    return kiln_error_in(status, op->table->name);
}

void kiln_vulkan_release(kiln_vulkan_recording *recording)
{
    kiln_vk_release(recording);
}
