/* The ids of GLES's and Vulkan's devices. A kiln_device is copied freely and never freed, so an id
 * lasts as long as the process, and the same device always gets the same one. */
#ifndef KILN_SHADER_DEVICE_ID_H
#define KILN_SHADER_DEVICE_ID_H

#include "device/backend.h"

/* The last step of describing a device, once the driver's own limits and features have replaced
 * those that kiln_renderer_classify assumes: gives it its id, and settles its defaults. `number` is
 * for the back end to find it by. `extensions` are parted by spaces. */
kiln_status kiln_settle_device(const kiln_driver *driver, uint32_t number, const char *extensions,
                               kiln_device *device, kiln_sets *sets);
uint32_t kiln_device_number(cl_device_id id);
/* A kiln_driver's `list_extensions`. */
char *kiln_copy_extensions(cl_device_id id);

#endif
