/* What the device may still be using when its last holder lets go. It is then retired, and
 * destroyed once all that was submitted until then is done. */
#ifndef KILN_VULKAN_OBJECT_H
#define KILN_VULKAN_OBJECT_H

#include "gpu.h"

typedef struct kiln_vk_object kiln_vk_object;
/* Called with the device's lock held, also for one that is half made. It does not free it. */
typedef void (*kiln_vk_destructor)(kiln_vk_gpu *gpu, void *object);

/* The first member of each. */
struct kiln_vk_object {
    kiln_handle handle;
    kiln_vk_object *next;
    kiln_vk_destructor destroy;
    uint64_t retired_at;
    size_t holders;
};

static inline kiln_vk_gpu *kiln_vk_owner(const void *object)
{
    return (kiln_vk_gpu *)((const kiln_vk_object *)object)->handle.owner;
}

/* Zeroed, with one holder. Sets the message and gives NULL if there is no room. */
void *kiln_vk_new(kiln_vk_gpu *gpu, size_t size, kiln_vk_destructor destroy);
void kiln_vk_retain(void *object);
/* Accepts NULL. */
void kiln_vk_release(void *object);
/* Waits for all that is on the queue, and destroys what that frees. */
kiln_status kiln_vk_finish(kiln_vk_gpu *gpu);

/* ---- With the device's lock held ---- */

/* As kiln_vk_release, but it only retires. */
void kiln_vk_drop(void *object);
/* Destroys the retired objects that are no longer in use. */
void kiln_vk_collect(kiln_vk_gpu *gpu);
/* Does that, and gives the lock back. It destroys a device that is left with no object. */
void kiln_vk_leave(kiln_vk_gpu *gpu);

#endif
