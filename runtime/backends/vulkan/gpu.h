/* An open device. It outlives its context for as long as any of its objects does. */
#ifndef KILN_VULKAN_GPU_H
#define KILN_VULKAN_GPU_H

#include "device/handle.h"
#include "functions.h"

/* Submissions that may be in flight. The next waits for the oldest. */
#define KILN_VK_FLIGHTS 64

typedef struct kiln_vk_flight {
    VkFence fence;
    VkCommandBuffer commands; /* For work that runs only once. */
    uint64_t serial;          /* Of the submission that signals the fence, or zero. */
    kiln_lock lock;           /* Held to wait for the fence, or to change `serial`. */
} kiln_vk_flight;

typedef struct kiln_vk_gpu {
    VkDevice device;
    uint32_t options; /* Those that are enabled, by kiln_vk_option. */
    uint32_t timestamp_bits;
    bool adopted, profiling;
    bool details_formats; /* It has VK_KHR_format_feature_flags2. */

    kiln_lock lock; /* Guards the fields up to `flights`, the queue, and all command buffers. */
    bool exposed;   /* The caller may submit to the queue too. */
    bool lost;
    uint64_t submitted, done; /* Submissions count from 1. */
    uint64_t last_id;         /* Of memory. */
    size_t object_count;      /* With one for the context. */
    struct kiln_vk_object *retired, *last_retired, *spare_events;
    struct kiln_vk_block *blocks;
    VkCommandPool pool;

    const kiln_driver *driver;
    struct kiln_vk_memory *dummy; /* Is bound for an absent buffer. */
    kiln_vk_functions vk;
    kiln_vulkan_device native;
    kiln_vk_flight flights[KILN_VK_FLIGHTS];
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceProperties properties;
} kiln_vk_gpu;

static inline kiln_vk_gpu *kiln_vk_gpu_of(const kiln_link *link)
{
    return (kiln_vk_gpu *)link->owner;
}

/* Makes an object of the device, as KILN_VK_MAKE does. */
#define KILN_VK_CREATE(gpu, what, info, out)                                                       \
    KILN_VK_MAKE(&(gpu)->vk, Create##what, out, (gpu)->device, info, NULL)
/* Accepts a null handle. */
#define KILN_VK_DESTROY(gpu, what, handle) (gpu)->vk.Destroy##what((gpu)->device, handle, NULL)

#endif
