/* A caller's own Vulkan objects. Its calls go past the spy. */
#ifndef KILN_TEST_VULKAN_HOST_H
#define KILN_TEST_VULKAN_HOST_H

#include "kiln_vulkan.h"

/* `features` is chained to what makes the device. Valid until host_stop. */
kiln_vulkan_device host_start(const void *features);
/* Also destroys all that the calls below have made. */
void host_stop(void);

/* A buffer or a 2D image, as described. *mapped gets a buffer's contents. */
kiln_vulkan_memory host_create(kiln_vulkan_memory memory, void **mapped);
VkCommandBuffer host_begin(void);
/* Between all commands and the host. An image goes from `from` to its own layout. */
void host_barrier(VkCommandBuffer commands, const kiln_vulkan_memory *image, VkImageLayout from);
/* Ends it with a barrier, and does not wait. */
void host_submit(VkCommandBuffer commands);

#endif
