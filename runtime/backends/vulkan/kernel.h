/* A program with its parameters. They stay on the host until a command is recorded. */
#ifndef KILN_VULKAN_KERNEL_H
#define KILN_VULKAN_KERNEL_H

#include "memory.h"
#include "program.h"

typedef union kiln_vk_parameter {
    struct {
        kiln_vk_memory *memory; /* Not retained. NULL for local memory. */
        uint64_t id;
    } bound;
    uint8_t vector[KILN_VK_VECTOR];
} kiln_vk_parameter;

typedef struct kiln_vk_kernel {
    const kiln_vk_program *program;
    const kiln_shader *shader;
    uint64_t key, memory_key; /* Of all parameters, and of the memory. Zero after a change. */
    kiln_vk_parameter parameters[];
} kiln_vk_kernel;

static inline kiln_vk_kernel *kiln_vk_kernel_of(const kiln_command *command)
{
    return (kiln_vk_kernel *)command->kernel;
}

/* Sets both keys. */
void kiln_vk_key_kernel(kiln_vk_kernel *kernel);

/* The driver's. */
kiln_status kiln_vk_create_kernel(const kiln_built *built, kiln_command *command);
kiln_status kiln_vk_set_parameter(kiln_kernel *kernel, unsigned index, size_t size,
                                  const void *bytes);

#endif
