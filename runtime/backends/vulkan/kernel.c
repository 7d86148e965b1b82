#include "kernel.h"

#include "base/hash.h"

kiln_status kiln_vk_create_kernel(const kiln_built *built, kiln_command *command)
{
    const kiln_shader *shader = command->dispatch->source->shader;
    const size_t count = (size_t)shader->resource_count + shader->vector_count;
    kiln_vk_kernel *kernel = calloc(1, sizeof *kernel + count * sizeof *kernel->parameters);
    if (!kernel) return kiln_out_of_memory();
    kernel->program = built->handle;
    kernel->shader = shader;
    command->kernel = (kiln_kernel *)kernel;
    return KILN_OK;
}

/* Nothing has checked a custom object's memory before, or any memory's usage. */
static kiln_status check_resource(unsigned kind, const kiln_vk_memory *memory)
{
    static const uint8_t usages[] = {
        [KILN_RESOURCE_BUFFER] = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
        [KILN_RESOURCE_TEXTURE] = VK_IMAGE_USAGE_SAMPLED_BIT,
        [KILN_RESOURCE_IMAGE] = VK_IMAGE_USAGE_STORAGE_BIT,
        [KILN_RESOURCE_TEXTURE_BUFFER] = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT,
        [KILN_RESOURCE_IMAGE_BUFFER] = VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT};
    static const char names[] =
        "STORAGE_BUFFER\0-\0SAMPLED\0STORAGE\0UNIFORM_TEXEL_BUFFER\0STORAGE_TEXEL_BUFFER\0";
    const bool suits = kind == KILN_RESOURCE_BUFFER           ? !memory->contents.format
                       : kind >= KILN_RESOURCE_TEXTURE_BUFFER ? memory->buffer_view != 0
                                                              : memory->image_view != 0;
    if (!suits) return kiln_fail(KILN_ERR_ARGUMENT, "its mem is the wrong kind of object");
    if (memory->native.usage & usages[kind]) return KILN_OK;
    return kiln_vk_check_usage(memory, usages[kind], kiln_nth_name(names, kind));
}

kiln_status kiln_vk_set_parameter(kiln_kernel *kernel, unsigned index, size_t size,
                                  const void *bytes)
{
    (void)size;
    kiln_vk_kernel *self = (kiln_vk_kernel *)kernel;
    kiln_vk_parameter *parameter = &self->parameters[index];
    if (!bytes) return KILN_OK; /* The program is built for that size. */
    self->key = 0;
    if (index >= self->shader->resource_count) {
        memcpy(parameter->vector, bytes, sizeof parameter->vector);
        return KILN_OK;
    }
    kiln_vk_memory *memory = kiln_vk_memory_of(*(const cl_mem *)bytes);
    if (!memory) memory = kiln_vk_owner(self->program)->dummy;
    KILN_TRY(check_resource(self->shader->resources[index].kind, memory));
    parameter->bound.memory = memory;
    parameter->bound.id = memory->id;
    return KILN_OK;
}

void kiln_vk_key_kernel(kiln_vk_kernel *kernel)
{
    const size_t resources = kernel->shader->resource_count, size = sizeof *kernel->parameters;
    kernel->memory_key = kiln_hash_bytes(1, kernel->parameters, resources * size);
    kernel->key = kiln_hash_bytes(kernel->memory_key, kernel->parameters + resources,
                                  kernel->shader->vector_count * size);
}
