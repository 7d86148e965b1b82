#include "program.h"

#include "matrix.h"
#include "options.h"

#define MOST_RESOURCES 256 /* A binding is one byte. */
#define FULL_SUBGROUPS 2   /* The stage's flag that requires them. */

const uint8_t kiln_vk_descriptor_types[KILN_RESOURCE_END] = {
    [KILN_RESOURCE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [KILN_RESOURCE_TEXTURE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [KILN_RESOURCE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [KILN_RESOURCE_TEXTURE_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [KILN_RESOURCE_IMAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
};

static void destroy(kiln_vk_gpu *gpu, void *object)
{
    const kiln_vk_program *program = object;
    KILN_VK_DESTROY(gpu, Pipeline, program->pipeline);
    KILN_VK_DESTROY(gpu, PipelineLayout, program->layout);
    KILN_VK_DESTROY(gpu, DescriptorSetLayout, program->set_layout);
    KILN_VK_DESTROY(gpu, PipelineCache, program->cache);
}

static kiln_status create_layouts(const kiln_vk_gpu *gpu, const kiln_shader *shader,
                                  kiln_vk_program *program)
{
    VkDescriptorSetLayoutBinding bindings[MOST_RESOURCES + 1];
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    const uint32_t count = shader->resource_count;
    for (uint32_t i = 0; i < count + (kiln_vk_packed_bytes(shader, true) != 0); i++) {
        if (i < count && shader->resources[i].kind == KILN_RESOURCE_SHARED) continue;
        const unsigned type = i < count ? kiln_vk_descriptor_types[shader->resources[i].kind]
                                        : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        bindings[set.bindingCount++] = (VkDescriptorSetLayoutBinding){
            i, (VkDescriptorType)type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    KILN_TRY(KILN_VK_CREATE(gpu, DescriptorSetLayout, &set, &program->set_layout));
    const VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                        kiln_vk_leading_bytes(shader) +
                                            kiln_vk_packed_bytes(shader, false)};
    const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = 1,
                                             .pSetLayouts = &program->set_layout,
                                             .pushConstantRangeCount = 1,
                                             .pPushConstantRanges = &pushed};
    return KILN_VK_CREATE(gpu, PipelineLayout, &info, &program->layout);
}

/* A driver should ignore another's data, but some crash on it. The header is little-endian, as is
 * every host of Vulkan. */
static bool is_ours(const VkPhysicalDeviceProperties *device, const kiln_cache_entry *entry)
{
    uint32_t header[8] = {sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, device->vendorID,
                          device->deviceID};
    memcpy(header + 4, device->pipelineCacheUUID, VK_UUID_SIZE);
    return entry->size >= sizeof header && !memcmp(entry + 1, header, sizeof header);
}

static kiln_status create_cache(const kiln_vk_gpu *gpu, const kiln_cache_entry *binary,
                                kiln_vk_program *program)
{
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    if (binary) {
        if (!is_ours(&gpu->properties, binary))
            return kiln_fail(KILN_ERR_BUILD, "the cache entry is another driver's");
        info.initialDataSize = (size_t)binary->size;
        info.pInitialData = binary + 1;
    }
    return KILN_VK_CREATE(gpu, PipelineCache, &info, &program->cache);
}

static void drop_cache(kiln_vk_program *program)
{
    KILN_VK_DESTROY(kiln_vk_owner(program), PipelineCache, program->cache);
    program->cache = VK_NULL_HANDLE;
}

static const kiln_spirv *choose_code(const kiln_vk_gpu *gpu, const kiln_shader *shader)
{
    const uint32_t needs =
        (shader->flags & KILN_SHADER_STORES_8 ? KILN_BIT(KILN_VK_STORES_8) : 0) |
        (shader->flags & KILN_SHADER_STORES_16 ? KILN_BIT(KILN_VK_STORES_16) : 0);
    return shader->narrow.word_count && !(needs & ~gpu->options) ? &shader->narrow : &shader->spirv;
}

static kiln_status create_pipeline(const kiln_vk_gpu *gpu, const kiln_shader *shader,
                                   const kiln_setting *setting, kiln_vk_program *program)
{
    enum { IS_LAVAPIPE = 1000 };
    uint32_t values[4 + MOST_RESOURCES];
    VkSpecializationMapEntry entries[4 + MOST_RESOURCES];
    values[0] = gpu->properties.vendorID == VK_VENDOR_ID_MESA;
    entries[0] = (VkSpecializationMapEntry){IS_LAVAPIPE, 0, 4};
    uint32_t count = 1;
    for (uint32_t id = 0; id < 3U + shader->resource_count; id++) {
        if (id >= 3 && shader->resources[id - 3].kind != KILN_RESOURCE_SHARED) continue;
        values[count] = id < 3 ? setting->group[id] : setting->resources[id - 3];
        entries[count] = (VkSpecializationMapEntry){id, 4 * count, 4};
        count++;
    }
    const VkSpecializationInfo constants = {count, entries, count * sizeof *values, values};
    const kiln_spirv *code = choose_code(gpu, shader);
    const VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                             code->word_count * sizeof *code->words, code->words};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .flags = *shader->matrix ? FULL_SUBGROUPS : 0,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = program->layout};
    KILN_TRY(KILN_VK_CREATE(gpu, ShaderModule, &module, &info.stage.module));
    const kiln_status status = KILN_VK_MAKE(&gpu->vk, CreateComputePipelines, &program->pipeline,
                                            gpu->device, program->cache, 1, &info, NULL);
    KILN_VK_DESTROY(gpu, ShaderModule, info.stage.module);
    /* Drivers have no one result for a shader that their compiler refuses. */
    return status == KILN_ERR_DRIVER ? KILN_ERR_BUILD : status;
}

static kiln_status build(const kiln_link *link, const kiln_shader *shader,
                         const kiln_setting *setting, const kiln_cache_entry *binary,
                         kiln_vk_program *program)
{
    const kiln_vk_gpu *gpu = kiln_vk_gpu_of(link);
    if (!shader->spirv.word_count || shader->resource_count > MOST_RESOURCES ||
        kiln_vk_leading_bytes(shader) + kiln_vk_packed_bytes(shader, false) > 128)
        return kiln_fail(KILN_ERR_BUILD, "its table is not one for Vulkan");
    if (*shader->matrix) KILN_TRY(kiln_vk_check_matrices(link, shader, setting->group[0]));
    if (binary || link->cache.store.store) KILN_TRY(create_cache(gpu, binary, program));
    KILN_TRY(create_layouts(gpu, shader, program));
    KILN_TRY(create_pipeline(gpu, shader, setting, program));
    if (binary) drop_cache(program);
    return KILN_OK;
}

kiln_status kiln_vk_build_program(const kiln_link *link, const kiln_source *source,
                                  const kiln_setting *setting, const char *options,
                                  const kiln_cache_entry *binary, kiln_built *out)
{
    (void)options;
    out->handle = kiln_vk_new(kiln_vk_gpu_of(link), sizeof(kiln_vk_program), destroy);
    if (!out->handle) return KILN_ERR_MEMORY;
    return kiln_error_in(build(link, source->shader, setting, binary, out->handle), source->kernel);
}

kiln_cache_entry *kiln_vk_export_program(const kiln_built *built)
{
    kiln_vk_program *program = built->handle;
    const kiln_vk_gpu *gpu = kiln_vk_owner(program);
    size_t size = 0;
    kiln_cache_entry *entry = NULL;
    if (gpu->vk.GetPipelineCacheData(gpu->device, program->cache, &size, NULL) == VK_SUCCESS)
        entry = calloc(1, sizeof *entry + size);
    if (entry && gpu->vk.GetPipelineCacheData(gpu->device, program->cache, &size, entry + 1)) {
        free(entry);
        entry = NULL;
    }
    if (entry) entry->size = size;
    drop_cache(program);
    return entry;
}
