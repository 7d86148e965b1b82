#include "open.h"

#include "memory.h"
#include "options.h"
#include "query.h"
#include "queue.h"
#include "shader/device_id.h"

typedef struct physical_devices {
    uint32_t count;
    VkPhysicalDevice items[64];
} physical_devices;

static kiln_status enumerate(kiln_vk_gpu *gpu, physical_devices *out)
{
    KILN_TRY(kiln_vk_load_instance(&gpu->native.instance, &gpu->vk));
    out->count = sizeof out->items / sizeof *out->items;
    const kiln_status status =
        KILN_VK(&gpu->vk, EnumeratePhysicalDevices, gpu->native.instance, &out->count, out->items);
    if (status == KILN_OK && !out->count)
        return kiln_fail(KILN_ERR_NO_DEVICE, "Vulkan lists no device");
    /* The loader fails in this way if its drivers find no hardware. */
    return status == KILN_ERR_DRIVER ? kiln_error_in(KILN_ERR_NO_DEVICE, "Vulkan lists no device")
                                     : status;
}

static kiln_status list(kiln_vk_gpu *gpu, kiln_devices *out)
{
    physical_devices all;
    KILN_TRY(enumerate(gpu, &all));
    out->items = calloc(all.count, sizeof *out->items);
    if (!out->items) return kiln_out_of_memory();
    kiln_status status = KILN_OK;
    for (uint32_t i = 0; i < all.count; i++) {
        kiln_sets sets;
        gpu->native.physical_device = all.items[i];
        status = kiln_vk_query(gpu, i, &out->items[out->count], &sets);
        if (status == KILN_ERR_MEMORY) return status;
        out->count += status == KILN_OK;
    }
    return out->count ? KILN_OK : status;
}

kiln_status kiln_vk_find_devices(const kiln_driver *driver, kiln_devices *out)
{
    kiln_vk_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) return kiln_out_of_memory();
    gpu->driver = driver;
    const kiln_status status = list(gpu, out);
    free(gpu);
    return status;
}

/* By the caller's handle if it is adopted, and else by the id. */
static kiln_status identify(kiln_vk_gpu *gpu, cl_device_id id, kiln_link *link)
{
    physical_devices all;
    KILN_TRY(enumerate(gpu, &all));
    uint32_t number = gpu->adopted ? 0 : kiln_device_number(id);
    while (gpu->adopted && number < all.count && all.items[number] != gpu->native.physical_device)
        number++;
    if (number >= all.count)
        return kiln_fail(KILN_ERR_NO_DEVICE, "the instance does not list that physical device");
    gpu->native.physical_device = all.items[number];
    KILN_TRY(kiln_vk_query(gpu, number, &link->device, &link->sets));

    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    size_t *most = link->limits.most;
    most[KILN_LIMIT_READ_IMAGES] = limits->maxPerStageDescriptorSampledImages;
    most[KILN_LIMIT_WRITE_IMAGES] = most[KILN_LIMIT_READ_WRITE_IMAGES] =
        limits->maxPerStageDescriptorStorageImages;
    if (kiln_has_feature(link, KILN_FEATURE_READ_WRITE_IMAGES))
        memcpy(link->limits.read_write_channels, link->device.image_channels,
               sizeof link->device.image_channels);
    return KILN_OK;
}

static kiln_status start(kiln_vk_gpu *gpu, cl_device_id id)
{
    kiln_vulkan_device *native = &gpu->native;
    if (!gpu->adopted) {
        char *extensions = kiln_copy_extensions(id);
        if (!extensions) return kiln_out_of_memory();
        const kiln_status status = kiln_vk_create_device(gpu, extensions);
        free(extensions);
        KILN_TRY(status);
        native->device = gpu->device;
    }
    native->created_with = NULL;
    KILN_TRY(kiln_vk_load_device(gpu->device, &gpu->vk));
    if (!gpu->adopted) gpu->vk.GetDeviceQueue(gpu->device, native->queue_family, 0, &native->queue);
    const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          native->queue_family};
    KILN_TRY(KILN_VK_CREATE(gpu, CommandPool, &info, &gpu->pool));
    return kiln_vk_create_buffer(gpu, 0, KILN_VK_FOR_BUFFER, &gpu->dummy);
}

kiln_status kiln_vk_open(kiln_link *link, const kiln_context_desc *desc, const void *native)
{
    kiln_vk_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) return kiln_out_of_memory();
    link->owner = gpu;
    kiln_lock_init(&gpu->lock);
    for (int i = 0; i < KILN_VK_FLIGHTS; i++) kiln_lock_init(&gpu->flights[i].lock);
    gpu->object_count = 1;
    gpu->driver = link->backend;
    gpu->profiling = desc->profiling;
    gpu->adopted = gpu->exposed = native != NULL;
    if (native) gpu->native = *(const kiln_vulkan_device *)native;
    gpu->device = gpu->native.device;
    KILN_TRY(identify(gpu, desc->device, link));
    return start(gpu, link->device.id);
}

void kiln_vk_close(kiln_link *link)
{
    if (link->owner == link) return;
    kiln_vk_gpu *gpu = kiln_vk_gpu_of(link);
    kiln_lock_take(&gpu->lock);
    kiln_vk_drain(gpu);
    kiln_vk_drop(gpu->dummy);
    gpu->object_count--;
    kiln_vk_leave(gpu);
}
