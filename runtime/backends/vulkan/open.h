/* Lists devices, and opens one or adopts the caller's. */
#ifndef KILN_VULKAN_OPEN_H
#define KILN_VULKAN_OPEN_H

#include "device/backend.h"

kiln_status kiln_vk_find_devices(const kiln_driver *driver, kiln_devices *out);
/* The driver's. `native` is a kiln_vulkan_device. */
kiln_status kiln_vk_open(kiln_link *link, const kiln_context_desc *desc, const void *native);
void kiln_vk_close(kiln_link *link);

#endif
