/* Turns a list of commands into Vulkan's: descriptor sets, dispatches, and the barriers between. */
#ifndef KILN_VULKAN_RECORD_H
#define KILN_VULKAN_RECORD_H

#include "kernel.h"

/* What the device reads while it runs the list, so what must not change until it is done. */
typedef struct kiln_vk_bindings {
    VkDescriptorPool pool;
    const kiln_vk_memory *uniforms;
    VkDeviceSize uniform_start;
    struct kiln_vk_set {
        VkDescriptorSet set;
        uint64_t memory_key; /* Of what it holds. */
    } * sets;                /* One for each command. */
} kiln_vk_bindings;

typedef struct kiln_vk_list {
    const kiln_command *const *commands; /* Those that are NULL or empty are left out. */
    size_t count;
    kiln_vk_bindings *bindings;
    /* If set, takes a time at the start, and then after each command or only after the last. */
    VkQueryPool clock;
    bool times_each;
} kiln_vk_list;

static inline bool kiln_vk_runs(const kiln_command *command)
{
    return command && !kiln_command_is_empty(command);
}

/* What a command takes of the uniform buffer. Accepts NULL. */
size_t kiln_vk_uniform_room(const kiln_vk_gpu *gpu, const kiln_command *command);
/* Puts the commands' parameters into the bindings, whose pool it makes at first. */
kiln_status kiln_vk_bind(const kiln_vk_gpu *gpu, const kiln_vk_list *list);
/* A kiln_vk_recorder, for a list that is bound. */
void kiln_vk_record(const kiln_vk_gpu *gpu, VkCommandBuffer commands, const void *list);

#endif
