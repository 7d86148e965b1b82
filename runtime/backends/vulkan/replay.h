/* Records a plan's commands once, and submits that again for as long as nothing changes. */
#ifndef KILN_VULKAN_REPLAY_H
#define KILN_VULKAN_REPLAY_H

#include "gpu.h"

/* The driver's. */
kiln_status kiln_vk_create_replay(const kiln_link *link, const kiln_command *const *commands,
                                  size_t count, kiln_replay **out);
kiln_status kiln_vk_run_replay(kiln_replay *replay, const kiln_run_desc *desc);
kiln_status kiln_vk_dispatch(const kiln_link *link, kiln_command *command, unsigned wait_count,
                             const cl_event *wait_list, cl_event *event);

/* Records into the caller's command buffer. *out is a kiln_vk_object that holds what those commands
 * use. The caller releases any, also after a failure. */
kiln_status kiln_vk_lend(const kiln_replay *replay, VkCommandBuffer commands, kiln_replay **out);

#endif
