/* Asks a physical device what it is. */
#ifndef KILN_VULKAN_QUERY_H
#define KILN_VULKAN_QUERY_H

#include "gpu.h"

/* Describes the one in `native`. Sets the `properties`, `memory`, `options` and `timestamp_bits`,
 * and the queue family unless it is adopted. KILN_ERR_NO_DEVICE if Kiln cannot run on it. */
kiln_status kiln_vk_query(kiln_vk_gpu *gpu, uint32_t number, kiln_device *out, kiln_sets *sets);

#endif
