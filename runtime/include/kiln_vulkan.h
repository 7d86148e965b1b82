/* Kiln beside the caller's own Vulkan code. Link Kiln::vulkan. A program that only sets
 * kiln_context_desc.backend needs nothing from here.
 *
 * Whatever Kiln submits ends with a barrier to all later commands and to the host. It starts with
 * none: end your own work on memory that Kiln uses next with a barrier to the compute, transfer
 * and host stages. */
#ifndef KILN_VULKAN_H
#define KILN_VULKAN_H

#include "kiln.h"

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lets kiln_context_create find this back end. Linking Kiln::vulkan in CMake calls it. */
KILN_API void kiln_vulkan_register(void);

/* ---- Devices ---- */

typedef struct kiln_vulkan_device {
    VkInstance instance; /* Made for Vulkan 1.1 or later. */
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family; /* Of the queue. It must have VK_QUEUE_COMPUTE_BIT. */
    /* What made `device`, read only by kiln_vulkan_adopt. Kiln uses the features that it enables.
     * NULL: none. */
    const VkDeviceCreateInfo *created_with;
    /* Called with true before Kiln uses the queue, and with false after. Never call Kiln while
     * you hold that lock. NULL: no thread uses the queue while another is inside Kiln. */
    void (*lock_queue)(void *user, bool locked);
    void *user;
} kiln_vulkan_device;

/* As kiln_context_create, on the caller's device. That must outlive the context, and all memory,
 * events and recordings that came from it. */
KILN_API kiln_status kiln_vulkan_adopt(const kiln_vulkan_device *device,
                                       const kiln_context_desc *desc, kiln_context **out);
/* The objects that a context works with, borrowed. `created_with` is NULL. */
KILN_API kiln_status kiln_vulkan_get_device(kiln_context *context, kiln_vulkan_device *out);

/* ---- Memory ---- */

/* A buffer for the storages up to image_buffer, and else the first level of an image. */
typedef struct kiln_vulkan_memory {
    kiln_storage storage; /* Zero: dense. A kiln_texture takes the image storage of its spec. */
    /* As it was created. Kernels need the storage bit, but only the sampled or the uniform texel
     * bit for an image that they just read. Writes, reads and const inputs need a transfer bit. */
    VkFlags usage;
    VkFormat format; /* Of all but dense and buffer. */

    VkBuffer buffer;
    VkDeviceSize offset; /* A multiple of the device's `base_alignment`. */
    VkDeviceSize size;   /* A multiple of 4, since shaders access whole words. */

    VkImage image;
    VkExtent3D extent; /* `depth` counts an array's layers. Left at zero, a size is 1. */
    /* Whenever Kiln's commands run, which never change it. Zero: VK_IMAGE_LAYOUT_GENERAL. In any
     * other, only a kernel can read it, and nothing write it. */
    VkImageLayout layout;
} kiln_vulkan_memory;

/* Makes a `mem` for an object of the context's device and queue family, with no copy. Release it
 * with a view's free. The object must last until the work that uses it is done. Kiln sees that two
 * `mem` overlap only if they name the same object. On failure *out is NULL. */
KILN_API kiln_status kiln_vulkan_wrap(kiln_context *context, const kiln_vulkan_memory *memory,
                                      cl_mem *out);
/* The object behind any `mem` of this back end, borrowed. */
KILN_API kiln_status kiln_vulkan_get_memory(cl_mem mem, kiln_vulkan_memory *out);

/* ---- Recording ---- */

typedef struct kiln_vulkan_recording kiln_vulkan_recording;

/* Records a whole run of a prepared op, as it is bound now, outside any render pass. It changes the
 * bound compute pipeline, its descriptor set 0 and the push constants.
 *
 * It puts barriers between its dispatches, and none around them. Those are the caller's: they read
 * and write in the compute stage. Runs of one op share its intermediates, so put one between them.
 *
 * *out keeps alive what the commands refer to, but for the context, whose pipelines they use. So
 * the op may be updated or destroyed at once. On failure nothing is recorded, and *out is NULL. */
KILN_API kiln_status kiln_vulkan_record(kiln_op *op, VkCommandBuffer commands,
                                        kiln_vulkan_recording **out);
/* Once the command buffer has completed for the last time. Accepts NULL. */
KILN_API void kiln_vulkan_release(kiln_vulkan_recording *recording);

#ifdef __cplusplus
}
#endif

#endif
