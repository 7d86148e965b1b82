#include "heap.h"

#define LARGE_BLOCK ((VkDeviceSize)128 << 20)
#define KEPT_STAGING ((VkDeviceSize)96 << 20) /* Enough for a 4K frame each way. */

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    MAPPED = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    /* In a block's kind, beside its type. Apart from buffers, they need no bufferImageGranularity.
     */
    OF_IMAGES = VK_MAX_MEMORY_TYPES
};

typedef struct kiln_vk_block {
    struct kiln_vk_block *next;
    kiln_vk_range *ranges;
    VkDeviceMemory memory;
    VkDeviceSize size;
    void *host;
    uint32_t kind;
    bool staging;
} block;

/* Vulkan lists a type before those that only add properties, so the first match is the plainest. */
static uint32_t choose_type(const kiln_vk_gpu *gpu, uint32_t allowed, kiln_vk_purpose purpose)
{
    enum { WISHES = 4 };
    static const uint8_t wishes[][WISHES] = {
        [KILN_VK_FOR_BUFFER] = {LOCAL | MAPPED, LOCAL | MAPPED, LOCAL},
        [KILN_VK_FOR_SHARING] = {LOCAL | MAPPED | CACHED, LOCAL | MAPPED, LOCAL},
        [KILN_VK_FOR_IMAGE] = {LOCAL},
        [KILN_VK_FOR_STAGING] = {MAPPED | CACHED, MAPPED},
        [KILN_VK_FOR_UNIFORMS] = {LOCAL | MAPPED, MAPPED}};
    /* A card's mapped memory may be a small window, and is slow to reach. */
    const VkPhysicalDeviceType device = gpu->properties.deviceType;
    const bool shares =
        device == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU || device == VK_PHYSICAL_DEVICE_TYPE_CPU;
    for (int i = purpose <= KILN_VK_FOR_SHARING && !shares ? 2 : 0; i < WISHES; i++)
        for (uint32_t type = 0; type < gpu->memory.memoryTypeCount; type++)
            if (allowed >> type & 1 &&
                !(wishes[purpose][i] & ~gpu->memory.memoryTypes[type].propertyFlags))
                return type;
    return 0; /* Any type grants the wish of zero. */
}

static bool fit(block *into, const VkMemoryRequirements *needs, kiln_vk_range *out)
{
    VkDeviceSize start = 0;
    kiln_vk_range **place = &into->ranges;
    for (; *place && start + needs->size > (*place)->start; place = &(*place)->next)
        start = ((*place)->end + needs->alignment - 1) & ~(needs->alignment - 1);
    if (start + needs->size > into->size) return false;
    *out = (kiln_vk_range){.next = *place,
                           .block = into,
                           .memory = into->memory,
                           .start = start,
                           .end = start + needs->size,
                           .host = into->host ? (char *)into->host + start : NULL};
    *place = out;
    return true;
}

/* Blocks grow with the heap. A large request gets one to itself, which wastes nothing. */
static kiln_status allocate(kiln_vk_gpu *gpu, block *made, VkDeviceSize needed)
{
    uint32_t count = 0;
    for (const block *other = gpu->blocks; other; other = other->next, count++)
        if (other->kind == made->kind) made->size += other->size / 2;
    if (count >= gpu->properties.limits.maxMemoryAllocationCount)
        return kiln_fail(KILN_ERR_MEMORY, "the device allows only %u allocations", (unsigned)count);
    if (made->size < KILN_VK_SMALL_BLOCK) made->size = KILN_VK_SMALL_BLOCK;
    if (made->size > LARGE_BLOCK) made->size = LARGE_BLOCK;
    if (made->size < needed || needed > LARGE_BLOCK / 4) made->size = needed;
    for (;; made->size = needed) {
        const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, made->size,
                                           made->kind % OF_IMAGES};
        const kiln_status status =
            KILN_VK_MAKE(&gpu->vk, AllocateMemory, &made->memory, gpu->device, &info, NULL);
        if (status != KILN_ERR_MEMORY || made->size == needed) return status;
    }
}

static void free_block(kiln_vk_gpu *gpu, block *unused)
{
    gpu->vk.FreeMemory(gpu->device, unused->memory, NULL);
    free(unused);
}

static kiln_status add_block(kiln_vk_gpu *gpu, uint32_t kind, bool mapped, VkDeviceSize needed,
                             block **out)
{
    block *made = calloc(1, sizeof *made);
    if (!made) return kiln_out_of_memory();
    made->kind = kind;
    kiln_status status = allocate(gpu, made, needed);
    if (status == KILN_OK && mapped)
        status = KILN_VK(&gpu->vk, MapMemory, gpu->device, made->memory, 0, VK_WHOLE_SIZE, 0,
                         &made->host);
    if (status == KILN_OK)
        *out = made;
    else
        free_block(gpu, made);
    return status;
}

kiln_status kiln_vk_take_range(kiln_vk_gpu *gpu, const VkMemoryRequirements *needs,
                               kiln_vk_purpose purpose, kiln_vk_range *out)
{
    const uint32_t type = choose_type(gpu, needs->memoryTypeBits, purpose);
    const VkFlags flags = gpu->memory.memoryTypes[type].propertyFlags;
    const uint32_t kind = purpose == KILN_VK_FOR_IMAGE ? type + OF_IMAGES : type;
    for (block **at = &gpu->blocks;; at = &(*at)->next) {
        if (!*at) {
            KILN_TRY(add_block(gpu, kind, kind == type && !(MAPPED & ~flags), needs->size, at));
            (*at)->staging = purpose == KILN_VK_FOR_STAGING;
        }
        if ((*at)->kind == kind && fit(*at, needs, out)) break;
    }
    out->cached = flags & CACHED;
    return KILN_OK;
}

void kiln_vk_give_range(kiln_vk_gpu *gpu, const kiln_vk_range *range)
{
    kiln_vk_range **place = &range->block->ranges;
    while (*place != range) place = &(*place)->next;
    *place = range->next;
    if (!range->block->ranges) kiln_vk_trim_heap(gpu, true);
}

void kiln_vk_trim_heap(kiln_vk_gpu *gpu, bool keeping)
{
    uint64_t settled = keeping ? 0 : UINT64_MAX; /* The kinds that keep no more. */
    VkDeviceSize room = keeping ? KEPT_STAGING : 0;
    for (block **at = &gpu->blocks; *at;) {
        block *current = *at;
        const uint64_t kind = (uint64_t)1 << current->kind;
        const bool small = current->size <= KILN_VK_SMALL_BLOCK && !(settled & kind);
        if (current->ranges || (current->staging ? current->size <= room : small)) {
            if (!current->ranges && current->staging) room -= current->size;
            if (!current->ranges) settled |= kind;
            at = &current->next;
        } else {
            *at = current->next;
            free_block(gpu, current);
        }
    }
}
