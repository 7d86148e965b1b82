/* Pipelines, and their entries in the program cache. */
#ifndef KILN_VULKAN_PROGRAM_H
#define KILN_VULKAN_PROGRAM_H

#include "object.h"

#define KILN_VK_VECTOR 16 /* Bytes. */

typedef struct kiln_vk_program {
    kiln_vk_object object;
    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    VkPipelineCache cache; /* Until it is exported. */
} kiln_vk_program;

/* By kiln_resource_kind, but for KILN_RESOURCE_SHARED, which has no descriptor. */
extern const uint8_t kiln_vk_descriptor_types[KILN_RESOURCE_END];

/* Of the push constants that come before any packed vectors. */
static inline uint32_t kiln_vk_leading_bytes(const kiln_shader *shader)
{
    return shader->flags & KILN_SHADER_COUNTS_GROUPS ? 2 * KILN_VK_VECTOR : KILN_VK_VECTOR;
}

/* Of the packed vectors in the uniform buffer, or else of those among the push constants. */
static inline uint32_t kiln_vk_packed_bytes(const kiln_shader *shader, bool in_buffer)
{
    const bool has_buffer = shader->flags & KILN_SHADER_UNIFORM_BUFFER;
    return has_buffer == in_buffer ? shader->vector_count * (uint32_t)KILN_VK_VECTOR : 0;
}

/* The driver's. */
kiln_status kiln_vk_build_program(const kiln_link *link, const kiln_source *source,
                                  const kiln_setting *setting, const char *options,
                                  const kiln_cache_entry *binary, kiln_built *out);
kiln_cache_entry *kiln_vk_export_program(const kiln_built *built);

#endif
