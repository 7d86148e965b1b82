/* Copies within the device's memory, and to and from the host's. These are the driver's. */
#ifndef KILN_VULKAN_TRANSFER_H
#define KILN_VULKAN_TRANSFER_H

#include "device/backend.h"

kiln_status kiln_vk_copy_memory(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                                size_t from_start, cl_mem to, size_t to_start);
kiln_status kiln_vk_transfer(const kiln_move *move);
kiln_status kiln_vk_map(kiln_move *move);
kiln_status kiln_vk_unmap(const kiln_move *move);

#endif
