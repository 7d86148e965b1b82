#include "memory.h"

#include "format.h"
#include "queue.h"

static void destroy(kiln_vk_gpu *gpu, void *object)
{
    const kiln_vk_memory *memory = object;
    KILN_VK_DESTROY(gpu, BufferView, memory->buffer_view);
    KILN_VK_DESTROY(gpu, ImageView, memory->image_view);
    if (memory->owned) {
        KILN_VK_DESTROY(gpu, Buffer, memory->native.buffer);
        KILN_VK_DESTROY(gpu, Image, memory->native.image);
    }
    if (memory->range.block) kiln_vk_give_range(gpu, &memory->range);
    kiln_vk_drop(memory->whole);
}

static bool is_buffer(const kiln_vk_memory *memory)
{
    return memory->contents.storage <= KILN_STORAGE_IMAGE_BUFFER;
}

/* Takes away what the layout or the device's support for the format rules out. */
static void narrow_usage(const kiln_vk_gpu *gpu, kiln_vk_memory *memory)
{
    kiln_vulkan_memory *native = &memory->native;
    const bool buffer = is_buffer(memory);
    native->usage &= kiln_vk_format_usage(gpu, native->format, buffer) | ~(VkFlags)KILN_VK_BOUND;
    if (!buffer && native->layout != VK_IMAGE_LAYOUT_GENERAL) native->usage &= KILN_VK_FETCHED;
}

/* One that is only described so far, or NULL. */
static kiln_vk_memory *describe(kiln_vk_gpu *gpu, const kiln_vulkan_memory *given)
{
    kiln_vk_memory *memory = kiln_vk_new(gpu, sizeof *memory, destroy);
    if (!memory) return NULL;
    kiln_lock_take(&gpu->lock);
    memory->id = ++gpu->last_id;
    kiln_lock_give(&gpu->lock);

    kiln_vulkan_memory *native = &memory->native;
    kiln_contents *contents = &memory->contents;
    *native = *given;
    contents->storage = kiln_storage_kind(native->storage);
    if (contents->storage != KILN_STORAGE_DENSE)
        contents->format = kiln_vk_pixel_format(native->format);
    if (is_buffer(memory)) {
        native->image = VK_NULL_HANDLE;
        contents->size[0] = native->size / kiln_pixel_bytes(contents->format);
        contents->size[1] = contents->size[2] = 1;
    } else {
        native->buffer = VK_NULL_HANDLE;
        if (!native->layout) native->layout = VK_IMAGE_LAYOUT_GENERAL;
        VkExtent3D *extent = &native->extent;
        contents->size[0] = extent->width += !extent->width;
        contents->size[1] = extent->height += !extent->height;
        contents->size[2] = extent->depth += !extent->depth;
    }
    if (contents->format) narrow_usage(gpu, memory);
    return memory;
}

static VkImageSubresourceRange layers_of(const kiln_vk_memory *memory)
{
    const bool array = memory->contents.storage == KILN_STORAGE_IMAGE2D_ARRAY;
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                     array ? memory->native.extent.depth : 1};
}

static kiln_status check_bindable(const kiln_vulkan_memory *native)
{
    if (native->usage & KILN_VK_BOUND) return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED,
                     "with that usage, no shader of this device can bind the format %d",
                     (int)native->format);
}

static kiln_status create_view(kiln_vk_gpu *gpu, kiln_vk_memory *memory)
{
    const kiln_vulkan_memory *native = &memory->native;
    const unsigned storage = memory->contents.storage;
    if (storage == KILN_STORAGE_DENSE) return KILN_OK;
    KILN_TRY(check_bindable(native));
    if (storage == KILN_STORAGE_IMAGE_BUFFER) {
        const VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                             .buffer = native->buffer,
                                             .format = native->format,
                                             .offset = native->offset,
                                             .range = memory->contents.size[0] *
                                                      kiln_pixel_bytes(memory->contents.format)};
        return KILN_VK_CREATE(gpu, BufferView, &info, &memory->buffer_view);
    }
    const VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = native->image,
        .viewType = storage == KILN_STORAGE_IMAGE2D   ? VK_IMAGE_VIEW_TYPE_2D
                    : storage == KILN_STORAGE_IMAGE3D ? VK_IMAGE_VIEW_TYPE_3D
                                                      : VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = native->format,
        .subresourceRange = layers_of(memory)};
    return KILN_VK_CREATE(gpu, ImageView, &info, &memory->image_view);
}

/* Before it gives up, it waits for the memory that was freed while in use. */
static kiln_status take_range(kiln_vk_gpu *gpu, const VkMemoryRequirements *needs,
                              kiln_vk_purpose purpose, kiln_vk_range *out)
{
    for (bool last = false;; last = true) {
        kiln_lock_take(&gpu->lock);
        kiln_vk_collect(gpu);
        if (last) kiln_vk_trim_heap(gpu, false);
        const kiln_status status = kiln_vk_take_range(gpu, needs, purpose, out);
        kiln_lock_give(&gpu->lock);
        if (status != KILN_ERR_MEMORY || last) return status;
        KILN_TRY(kiln_vk_finish(gpu));
    }
}

static kiln_status create_buffer(kiln_vk_gpu *gpu, kiln_vk_memory *memory, kiln_vk_purpose purpose)
{
    kiln_vulkan_memory *native = &memory->native;
    /* Shaders access whole words and vectors. */
    native->size = native->size ? (native->size + 15) & ~(VkDeviceSize)15 : KILN_MAX_ALIGNMENT;
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = native->size,
                                     .usage = native->usage};
    KILN_TRY(KILN_VK_CREATE(gpu, Buffer, &info, &native->buffer));
    VkMemoryRequirements needs;
    gpu->vk.GetBufferMemoryRequirements(gpu->device, native->buffer, &needs);
    if (needs.alignment < KILN_MAX_ALIGNMENT) needs.alignment = KILN_MAX_ALIGNMENT;
    KILN_TRY(take_range(gpu, &needs, purpose, &memory->range));
    return KILN_VK(&gpu->vk, BindBufferMemory, gpu->device, native->buffer, memory->range.memory,
                   memory->range.start);
}

static void record_layout(const kiln_vk_gpu *gpu, VkCommandBuffer commands, const void *what)
{
    const kiln_vk_memory *memory = what;
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                           VK_ACCESS_MEMORY_WRITE_BIT,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = memory->native.image,
                                          .subresourceRange = layers_of(memory)};
    gpu->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                               &barrier);
}

static kiln_status create_image(kiln_vk_gpu *gpu, kiln_vk_memory *memory)
{
    kiln_vulkan_memory *native = &memory->native;
    KILN_TRY(check_bindable(native));
    const bool solid = memory->contents.storage == KILN_STORAGE_IMAGE3D;
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = solid ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
        .format = native->format,
        .extent = {native->extent.width, native->extent.height, solid ? native->extent.depth : 1},
        .mipLevels = 1,
        .arrayLayers = solid ? 1 : native->extent.depth,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = native->usage};
    KILN_TRY(KILN_VK_CREATE(gpu, Image, &info, &native->image));
    VkMemoryRequirements needs;
    gpu->vk.GetImageMemoryRequirements(gpu->device, native->image, &needs);
    KILN_TRY(take_range(gpu, &needs, KILN_VK_FOR_IMAGE, &memory->range));
    KILN_TRY(KILN_VK(&gpu->vk, BindImageMemory, gpu->device, native->image, memory->range.memory,
                     memory->range.start));
    return kiln_vk_submit_once(gpu, record_layout, memory);
}

static kiln_status create(kiln_vk_gpu *gpu, const kiln_vulkan_memory *wanted,
                          kiln_vk_purpose purpose, kiln_vk_memory **out)
{
    *out = NULL;
    kiln_vk_memory *memory = describe(gpu, wanted);
    if (!memory) return KILN_ERR_MEMORY;
    memory->owned = true;
    kiln_status status =
        is_buffer(memory) ? create_buffer(gpu, memory, purpose) : create_image(gpu, memory);
    if (status == KILN_OK) status = create_view(gpu, memory);
    if (status == KILN_OK)
        *out = memory;
    else
        kiln_vk_release(memory);
    return status;
}

kiln_status kiln_vk_create_buffer(kiln_vk_gpu *gpu, VkDeviceSize size, kiln_vk_purpose purpose,
                                  kiln_vk_memory **out)
{
    const VkFlags usage = purpose == KILN_VK_FOR_UNIFORMS
                              ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                              : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | KILN_VK_COPIED;
    const kiln_vulkan_memory wanted = {.storage = KILN_STORAGE_DENSE, .usage = usage, .size = size};
    return create(gpu, &wanted, purpose, out);
}

kiln_status kiln_vk_create_memory(const kiln_link *link, const kiln_footprint *footprint,
                                  cl_mem like, cl_mem *out)
{
    kiln_vk_gpu *gpu = kiln_vk_gpu_of(link);
    const uint64_t *size = footprint->size;
    kiln_vk_memory *memory;
    if (footprint->storage < KILN_STORAGE_IMAGE_BUFFER) {
        const kiln_vk_purpose purpose =
            footprint->shared ? KILN_VK_FOR_SHARING : KILN_VK_FOR_BUFFER;
        KILN_TRY(kiln_vk_create_buffer(gpu, size[0], purpose, &memory));
    } else {
        kiln_vulkan_memory wanted = {
            .storage = (kiln_storage)footprint->storage,
            .usage = KILN_VK_COPIED | KILN_VK_BOUND,
            .format = like ? kiln_vk_memory_of(like)->native.format
                           : kiln_vk_format(footprint->type,
                                            kiln_image_channels(&link->device, footprint)),
            .extent = {(uint32_t)size[0], (uint32_t)size[1], (uint32_t)size[2]}};
        if (wanted.storage == KILN_STORAGE_IMAGE_BUFFER)
            wanted.size =
                (size[0] + !size[0]) * kiln_pixel_bytes(kiln_vk_pixel_format(wanted.format));
        KILN_TRY(create(gpu, &wanted, KILN_VK_FOR_BUFFER, &memory));
    }
    *out = kiln_tag(&memory->object.handle);
    return KILN_OK;
}

kiln_status kiln_vk_part_of_memory(cl_mem whole, uint64_t start, uint64_t size, cl_mem *out)
{
    kiln_vk_memory *parent = kiln_vk_memory_of(whole);
    kiln_vulkan_memory native = parent->native;
    native.offset = start;
    native.size = (size + 15) & ~(uint64_t)15;
    kiln_vk_memory *part = describe(kiln_vk_owner(parent), &native);
    if (!part) return KILN_ERR_MEMORY;
    kiln_vk_retain(part->whole = parent);
    *out = kiln_tag(&part->object.handle);
    return KILN_OK;
}

static kiln_status check_wrapped(const kiln_device *device, const kiln_vulkan_memory *given,
                                 const kiln_vk_memory *memory)
{
    const kiln_vulkan_memory *native = &memory->native;
    const kiln_contents *contents = &memory->contents;
    if (contents->storage >= KILN_STORAGE_END)
        return kiln_fail(KILN_ERR_ARGUMENT, "unknown storage");
    if (!native->buffer && !native->image)
        return kiln_fail(
            KILN_ERR_ARGUMENT, "%s",
            !is_buffer(memory) ? "that storage needs `image`"
            : given->image
                ? "it is an image, so set `storage` to its kind, such as KILN_STORAGE_IMAGE2D"
                : "that storage needs `buffer`");
    if (native->buffer &&
        (native->offset & (device->base_alignment - 1) || native->size % 4 || !contents->size[0]))
        return kiln_fail(KILN_ERR_ARGUMENT,
                         "`offset` must be a multiple of %zu, and `size` a positive one of 4",
                         device->base_alignment);
    if (contents->storage == KILN_STORAGE_DENSE) return KILN_OK;
    if (!contents->format)
        return kiln_fail(KILN_ERR_UNSUPPORTED,
                         "the format %d is not 1, 2 or 4 plain channels of 8, 16 or 32 bits",
                         (int)native->format);
    kiln_footprint footprint = {.storage = (uint16_t)contents->storage};
    memcpy(footprint.size, contents->size, sizeof footprint.size);
    return kiln_footprint_check(device, &footprint);
}

kiln_status kiln_vk_wrap(const kiln_link *link, const kiln_vulkan_memory *native, cl_mem *out)
{
    kiln_vk_gpu *gpu = kiln_vk_gpu_of(link);
    kiln_vk_memory *memory = describe(gpu, native);
    if (!memory) return KILN_ERR_MEMORY;
    kiln_status status = check_wrapped(&link->device, native, memory);
    if (status == KILN_OK) status = create_view(gpu, memory);
    if (status == KILN_OK)
        *out = kiln_tag(&memory->object.handle);
    else
        kiln_vk_release(memory);
    return status;
}

kiln_status kiln_vk_check_memory(const kiln_link *link, const kiln_footprint *footprint,
                                 bool texture, cl_mem mem, kiln_place *out)
{
    (void)link;
    const kiln_vk_memory *memory = kiln_vk_memory_of(mem);
    const kiln_vulkan_memory *native = &memory->native;
    KILN_TRY(kiln_check_contents(&memory->contents, footprint, texture, out));
    out->root = mem;
    if (memory->owned) return KILN_OK;
    /* The caller may wrap one object several times. */
    const void *handle =
        native->buffer ? (const void *)&native->buffer : (const void *)&native->image;
    memcpy((void *)&out->root, handle, sizeof out->root);
    if (native->buffer) out->origin = (size_t)native->offset;
    return KILN_OK;
}

kiln_status kiln_vk_check_usage(const kiln_vk_memory *memory, VkFlags usage, const char *name)
{
    if (memory->native.usage & usage) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT, "its mem needs the usage %s%s", name,
                     memory->native.image ? ", and a layout and a format that allow it" : "");
}

bool kiln_vk_overlap(const kiln_vk_memory *a, const kiln_vk_memory *b)
{
    const kiln_vulkan_memory *one = &a->native, *two = &b->native;
    if (one->image) return one->image == two->image;
    return one->buffer == two->buffer && one->offset < two->offset + two->size &&
           two->offset < one->offset + one->size;
}
