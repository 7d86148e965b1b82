#include "record.h"

#include "shader/split.h"

size_t kiln_vk_uniform_room(const kiln_vk_gpu *gpu, const kiln_command *command)
{
    const size_t unit = (size_t)gpu->properties.limits.minUniformBufferOffsetAlignment;
    if (!command) return 0;
    return (kiln_vk_packed_bytes(kiln_vk_kernel_of(command)->shader, true) + unit - 1) &
           ~(unit - 1);
}

static kiln_status create_pool(const kiln_vk_gpu *gpu, const kiln_vk_list *list)
{
    enum { FIRST = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, LAST = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER };
    VkDescriptorPoolSize sizes[LAST + 1];
    for (int type = 0; type <= LAST; type++)
        sizes[type] = (VkDescriptorPoolSize){(VkDescriptorType)type, 1};
    for (size_t i = 0; i < list->count; i++) {
        if (!list->commands[i]) continue;
        const kiln_shader *shader = kiln_vk_kernel_of(list->commands[i])->shader;
        for (unsigned slot = 0; slot < shader->resource_count; slot++)
            sizes[kiln_vk_descriptor_types[shader->resources[slot].kind]].descriptorCount++;
        sizes[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER].descriptorCount++;
    }
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = (uint32_t)list->count + 1,
                                             .poolSizeCount = LAST + 1 - FIRST,
                                             .pPoolSizes = sizes + FIRST};
    return KILN_VK_CREATE(gpu, DescriptorPool, &info, &list->bindings->pool);
}

static void write_descriptor(const kiln_vk_gpu *gpu, VkDescriptorSet set, unsigned binding,
                             unsigned type, const kiln_vk_memory *memory, VkDeviceSize start,
                             VkDeviceSize size)
{
    const VkDescriptorImageInfo image = {VK_NULL_HANDLE, memory->image_view, memory->native.layout};
    const VkDescriptorBufferInfo buffer = {memory->native.buffer, start, size};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set,
                                        .dstBinding = binding,
                                        .descriptorCount = 1,
                                        .descriptorType = (VkDescriptorType)type,
                                        .pImageInfo = &image,
                                        .pBufferInfo = &buffer,
                                        .pTexelBufferView = &memory->buffer_view};
    gpu->vk.UpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

static void write_resources(const kiln_vk_gpu *gpu, const kiln_vk_kernel *kernel,
                            VkDescriptorSet set)
{
    const VkDeviceSize most = gpu->properties.limits.maxStorageBufferRange;
    for (unsigned slot = 0; slot < kernel->shader->resource_count; slot++) {
        const kiln_vk_memory *memory = kernel->parameters[slot].bound.memory;
        if (!memory) continue;
        write_descriptor(
            gpu, set, slot, kiln_vk_descriptor_types[kernel->shader->resources[slot].kind], memory,
            memory->native.offset, memory->native.size < most ? memory->native.size : most);
    }
}

static kiln_status bind_command(const kiln_vk_gpu *gpu, const kiln_vk_bindings *bindings,
                                kiln_vk_kernel *kernel, struct kiln_vk_set *to, VkDeviceSize at)
{
    const unsigned resources = kernel->shader->resource_count;
    const uint32_t bytes = kiln_vk_packed_bytes(kernel->shader, true);
    if (!to->set) {
        const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                  NULL, bindings->pool, 1,
                                                  &kernel->program->set_layout};
        KILN_TRY(KILN_VK_MAKE(&gpu->vk, AllocateDescriptorSets, &to->set, gpu->device, &info));
        if (bytes)
            write_descriptor(gpu, to->set, resources, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                             bindings->uniforms, at, bytes);
    }
    if (!kernel->key) kiln_vk_key_kernel(kernel);
    if (to->memory_key != kernel->memory_key) write_resources(gpu, kernel, to->set);
    to->memory_key = kernel->memory_key;
    if (bytes) memcpy(bindings->uniforms->range.host + at, kernel->parameters + resources, bytes);
    return KILN_OK;
}

kiln_status kiln_vk_bind(const kiln_vk_gpu *gpu, const kiln_vk_list *list)
{
    const kiln_vk_bindings *bindings = list->bindings;
    if (!bindings->pool) KILN_TRY(create_pool(gpu, list));
    VkDeviceSize at = bindings->uniform_start;
    for (size_t i = 0; i < list->count; i++) {
        const kiln_command *command = list->commands[i];
        if (kiln_vk_runs(command))
            KILN_TRY(
                bind_command(gpu, bindings, kiln_vk_kernel_of(command), &bindings->sets[i], at));
        at += kiln_vk_uniform_room(gpu, command);
    }
    return KILN_OK;
}

/* Whether either writes what the other uses. Intermediates that take turns in an arena overlap. */
static bool clash(const kiln_command *one, const kiln_command *two)
{
    const kiln_vk_kernel *a = kiln_vk_kernel_of(one), *b = kiln_vk_kernel_of(two);
    for (unsigned i = 0; i < a->shader->resource_count; i++)
        for (unsigned j = 0; j < b->shader->resource_count; j++) {
            const kiln_vk_memory *x = a->parameters[i].bound.memory;
            const kiln_vk_memory *y = b->parameters[j].bound.memory;
            const unsigned access = one->dispatch->slots[i].access | two->dispatch->slots[j].access;
            if (access & KILN_ARG_WRITE && x && y && kiln_vk_overlap(x, y)) return true;
        }
    return false;
}

/* Commands from `since` on have no barrier behind them. One that is timed must run alone. */
static bool needs_barrier(const kiln_vk_list *list, size_t since, size_t index)
{
    for (size_t i = index; i-- > since;)
        if (kiln_vk_runs(list->commands[i]) &&
            (list->times_each || clash(list->commands[i], list->commands[index])))
            return true;
    return false;
}

static void record_dispatch(const kiln_vk_gpu *gpu, VkCommandBuffer commands,
                            const kiln_command *command, VkDescriptorSet set)
{
    const kiln_vk_kernel *kernel = kiln_vk_kernel_of(command);
    const kiln_vk_program *program = kernel->program;
    const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    gpu->vk.CmdBindPipeline(commands, compute, program->pipeline);
    gpu->vk.CmdBindDescriptorSets(commands, compute, program->layout, 0, 1, &set, 0, NULL);

    uint8_t pushed[128];
    const uint32_t leading = kiln_vk_leading_bytes(kernel->shader);
    const uint32_t packed = kiln_vk_packed_bytes(kernel->shader, false);
    memcpy(pushed + leading, kernel->parameters + kernel->shader->resource_count, packed);
    kiln_split split = {0};
    while (kiln_next_part(command, gpu->properties.limits.maxComputeWorkGroupCount, &split)) {
        memcpy(pushed, &split, leading);
        gpu->vk.CmdPushConstants(commands, program->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 leading + packed, pushed);
        gpu->vk.CmdDispatch(commands, split.count[0], split.count[1], split.count[2]);
    }
}

static void take_time(const kiln_vk_gpu *gpu, VkCommandBuffer commands, const kiln_vk_list *list,
                      size_t index)
{
    if (list->clock && (list->times_each || !index || index == list->count))
        gpu->vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, list->clock,
                                  (uint32_t)index);
}

void kiln_vk_record(const kiln_vk_gpu *gpu, VkCommandBuffer commands, const void *list)
{
    /* One for all memory costs less than one for each object, and layouts never change. */
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const kiln_vk_list *self = list;
    if (self->clock) gpu->vk.CmdResetQueryPool(commands, self->clock, 0, (uint32_t)self->count + 1);
    size_t since = 0;
    for (size_t i = 0; i < self->count; i++) {
        take_time(gpu, commands, self, i);
        if (!kiln_vk_runs(self->commands[i])) continue;
        if (needs_barrier(self, since, i)) {
            gpu->vk.CmdPipelineBarrier(commands, stage, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
            since = i;
        }
        record_dispatch(gpu, commands, self->commands[i], self->bindings->sets[i].set);
    }
    take_time(gpu, commands, self, self->count);
}
