#include "object.h"

#include "heap.h"
#include "queue.h"

void *kiln_vk_new(kiln_vk_gpu *gpu, size_t size, kiln_vk_destructor destroy)
{
    kiln_vk_object *object = calloc(1, size);
    if (!object) {
        (void)kiln_out_of_memory();
        return NULL;
    }
    object->handle = (kiln_handle){gpu->driver, gpu};
    object->destroy = destroy;
    object->holders = 1;
    kiln_lock_take(&gpu->lock);
    gpu->object_count++;
    kiln_lock_give(&gpu->lock);
    return object;
}

void kiln_vk_retain(void *object)
{
    kiln_vk_gpu *gpu = kiln_vk_owner(object);
    kiln_lock_take(&gpu->lock);
    ((kiln_vk_object *)object)->holders++;
    kiln_lock_give(&gpu->lock);
}

void kiln_vk_drop(void *object)
{
    kiln_vk_object *self = object;
    if (!self || --self->holders) return;
    kiln_vk_gpu *gpu = kiln_vk_owner(self);
    self->retired_at = gpu->submitted;
    *(gpu->retired ? &gpu->last_retired->next : &gpu->retired) = self;
    gpu->last_retired = self;
}

void kiln_vk_release(void *object)
{
    if (!object) return;
    kiln_vk_gpu *gpu = kiln_vk_owner(object);
    kiln_lock_take(&gpu->lock);
    kiln_vk_drop(object);
    if (((kiln_vk_object *)object)->holders)
        kiln_lock_give(&gpu->lock);
    else
        kiln_vk_leave(gpu);
}

void kiln_vk_collect(kiln_vk_gpu *gpu)
{
    if (gpu->retired) kiln_vk_poll(gpu);
    while (gpu->retired && gpu->retired->retired_at <= gpu->done) {
        kiln_vk_object *object = gpu->retired;
        gpu->retired = object->next;
        object->destroy(gpu, object);
        free(object);
        gpu->object_count--;
    }
}

static void destroy_gpu(kiln_vk_gpu *gpu)
{
    while (gpu->spare_events) {
        kiln_vk_object *event = gpu->spare_events;
        gpu->spare_events = event->next;
        free(event);
    }
    kiln_vk_trim_heap(gpu, false);
    for (kiln_vk_flight *flight = gpu->flights; flight < gpu->flights + KILN_VK_FLIGHTS; flight++) {
        if (flight->fence) KILN_VK_DESTROY(gpu, Fence, flight->fence);
        kiln_lock_destroy(&flight->lock);
    }
    if (gpu->pool) KILN_VK_DESTROY(gpu, CommandPool, gpu->pool);
    if (gpu->device && !gpu->adopted) gpu->vk.DestroyDevice(gpu->device, NULL);
    kiln_lock_destroy(&gpu->lock);
    free(gpu);
}

void kiln_vk_leave(kiln_vk_gpu *gpu)
{
    kiln_vk_collect(gpu);
    const bool unused = !gpu->object_count;
    kiln_lock_give(&gpu->lock);
    if (unused) destroy_gpu(gpu);
}

kiln_status kiln_vk_finish(kiln_vk_gpu *gpu)
{
    uint64_t serial;
    KILN_TRY(kiln_vk_latest(gpu, &serial));
    KILN_TRY(kiln_vk_wait(gpu, serial));
    kiln_lock_take(&gpu->lock);
    kiln_vk_leave(gpu);
    return KILN_OK;
}
