/* Buffers and images: Kiln's own, parts of those, and the caller's. */
#ifndef KILN_VULKAN_MEMORY_H
#define KILN_VULKAN_MEMORY_H

#include "heap.h"
#include "object.h"
#include "shader/contents.h"

typedef struct kiln_vk_memory {
    kiln_vk_object object;
    uint64_t id;                  /* Unlike its address and Vulkan's handles, never used again. */
    bool owned;                   /* Kiln made the buffer or the image for it. */
    struct kiln_vk_memory *whole; /* What it is a part of. */
    kiln_vulkan_memory native;    /* Defaults resolved. Its usage is only what works. */
    VkBufferView buffer_view;
    VkImageView image_view;
    kiln_contents contents;
    kiln_vk_range range;
} kiln_vk_memory;

static inline kiln_vk_memory *kiln_vk_memory_of(cl_mem mem)
{
    return kiln_untag(mem);
}

/* A buffer for the back end's own use. On failure *out is NULL. */
kiln_status kiln_vk_create_buffer(kiln_vk_gpu *gpu, VkDeviceSize size, kiln_vk_purpose purpose,
                                  kiln_vk_memory **out);
/* Refuses memory that lacks that bit of usage. `name` is the end of the bit's own. */
kiln_status kiln_vk_check_usage(const kiln_vk_memory *memory, VkFlags usage, const char *name);
bool kiln_vk_overlap(const kiln_vk_memory *a, const kiln_vk_memory *b);

/* The driver's. */
kiln_status kiln_vk_create_memory(const kiln_link *link, const kiln_footprint *footprint,
                                  cl_mem like, cl_mem *out);
kiln_status kiln_vk_part_of_memory(cl_mem whole, uint64_t start, uint64_t size, cl_mem *out);
kiln_status kiln_vk_check_memory(const kiln_link *link, const kiln_footprint *footprint,
                                 bool texture, cl_mem mem, kiln_place *out);

kiln_status kiln_vk_wrap(const kiln_link *link, const kiln_vulkan_memory *native, cl_mem *out);

#endif
