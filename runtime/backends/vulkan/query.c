#include "query.h"

#include "device/knowledge.h"
#include "device/words.h"
#include "format.h"
#include "options.h"
#include "shader/device_id.h"

#include <stdio.h>

/* Structs of vendors' extensions that count compute units, as plain words. */
enum { CORES_OF_NV = 1000154001, CORES_OF_AMD = 1000185000, CORES_OF_ARM = 1000497001 };

typedef struct answers {
    VkPhysicalDeviceProperties2 all;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceMaintenance3Properties allocations;
    VkPhysicalDeviceDriverPropertiesKHR driver;
    struct {
        VkStructureType type;
        void *next;
        uint32_t words[16];
    } cores;
} answers;

/* Parted by spaces. The caller frees *out, also after a failure. */
static kiln_status list_extensions(const kiln_vk_gpu *gpu, char **out)
{
    VkPhysicalDevice physical = gpu->native.physical_device;
    uint32_t count = 0;
    KILN_TRY(KILN_VK(&gpu->vk, EnumerateDeviceExtensionProperties, physical, NULL, &count, NULL));
    VkExtensionProperties *list = calloc(count + 1, sizeof *list);
    char *end = *out = (char *)list;
    if (!list) return kiln_out_of_memory();
    KILN_TRY(KILN_VK(&gpu->vk, EnumerateDeviceExtensionProperties, physical, NULL, &count, list));
    for (uint32_t i = 0; i < count; i++) {
        if (i) *end++ = ' ';
        const size_t length = strlen(list[i].extensionName);
        end = (char *)memmove(end, list[i].extensionName, length) + length;
    }
    *end = 0;
    return KILN_OK;
}

/* A card's queue for compute alone does not hold up its display. */
static kiln_status find_queue(kiln_vk_gpu *gpu)
{
    VkPhysicalDevice physical = gpu->native.physical_device;
    VkQueueFamilyProperties families[16];
    uint32_t count, *chosen = &gpu->native.queue_family;
    /* SwiftShader would fill all the room that it is given. */
    gpu->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    if (count > COUNT_OF(families)) count = COUNT_OF(families);
    gpu->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    const bool card = gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    for (uint32_t i = 0, best = 0; i < count && !gpu->adopted; i++) {
        const VkQueueFlags flags = families[i].queueFlags;
        const uint32_t merit = 1U + (card && !(flags & VK_QUEUE_GRAPHICS_BIT));
        if (!(flags & VK_QUEUE_COMPUTE_BIT) || merit <= best) continue;
        best = merit;
        *chosen = i;
    }
    if (*chosen >= count || !(families[*chosen].queueFlags & VK_QUEUE_COMPUTE_BIT))
        return kiln_fail(KILN_ERR_NO_DEVICE, "queue family %u of %s cannot compute",
                         (unsigned)*chosen, gpu->properties.deviceName);
    gpu->timestamp_bits = families[*chosen].timestampValidBits;
    return KILN_OK;
}

static void ask(const kiln_vk_gpu *gpu, const char *extensions, answers *a)
{
    memset(a, 0, sizeof *a);
    a->all.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    a->subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    a->allocations.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES;
    a->driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES_KHR;
    a->all.pNext = &a->subgroups;
    a->subgroups.pNext = &a->allocations;
    if (kiln_listed(extensions, "VK_KHR_driver_properties")) a->allocations.pNext = &a->driver;
    a->cores.type =
        (VkStructureType)(kiln_listed(extensions, "VK_NV_shader_sm_builtins")        ? CORES_OF_NV
                          : kiln_listed(extensions, "VK_AMD_shader_core_properties") ? CORES_OF_AMD
                          : kiln_listed(extensions, "VK_ARM_shader_core_builtins")   ? CORES_OF_ARM
                                                                                     : 0);
    if (a->cores.type) {
        a->cores.next = a->all.pNext;
        a->all.pNext = &a->cores;
    }
    gpu->vk.GetPhysicalDeviceProperties2(gpu->native.physical_device, &a->all);
}

static void read_identity(const answers *a, kiln_device *d, kiln_sets *sets)
{
    const VkPhysicalDeviceProperties *p = &a->all.properties;
    const unsigned major = p->apiVersion >> 22 & 127, minor = p->apiVersion >> 12 & 1023;
    char version[32], driver[2 * VK_MAX_DRIVER_NAME_SIZE_KHR + 16];
    (void)snprintf(version, sizeof version, "Vulkan %u.%u.%u", major, minor,
                   (unsigned)p->apiVersion & 4095);
    /* Each vendor packs its version in its own way. The program cache needs to see it change. */
    (void)snprintf(driver, sizeof driver, "%s %s (0x%x)", a->driver.driverName,
                   a->driver.driverInfo, (unsigned)p->driverVersion);
    const kiln_renderer renderer = {
        .backend = KILN_BACKEND_VULKAN,
        .type = p->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? KILN_DEVICE_CPU : KILN_DEVICE_GPU,
        .name = p->deviceName,
        .version = version,
        .driver = driver,
        .vendor_id = p->vendorID,
        .device_id = p->deviceID};
    kiln_renderer_classify(&renderer, d, sets);
    d->traits &= ~TRAIT(INTEGRATED);
    if (p->deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU || d->type == KILN_DEVICE_CPU)
        d->traits |= TRAIT(INTEGRATED);
}

static int at_most_int(uint32_t count)
{
    return count < INT32_MAX ? (int)count : INT32_MAX;
}

static void read_limits(const kiln_vk_gpu *gpu, const answers *a, kiln_device *d)
{
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    for (int i = 0; i < 3; i++) {
        d->max_items[i] = limits->maxComputeWorkGroupSize[i];
        d->max_groups[i] = limits->maxComputeWorkGroupCount[i];
        d->max_image2d[i / 2] = limits->maxImageDimension2D;
        d->max_image3d[i] = limits->maxImageDimension3D;
    }
    d->max_image_layers = limits->maxImageArrayLayers;
    d->max_image_buffer = limits->maxTexelBufferElements;
    d->max_image_args = at_most_int(limits->maxPerStageDescriptorSampledImages);
    d->max_buffers = at_most_int(limits->maxPerStageDescriptorStorageBuffers);
    d->max_bound_size = limits->maxStorageBufferRange;
    d->base_alignment = 16;
    while (d->base_alignment < limits->minStorageBufferOffsetAlignment ||
           d->base_alignment < limits->minTexelBufferOffsetAlignment)
        d->base_alignment *= 2;

    for (const VkMemoryHeap *heap = gpu->memory.memoryHeaps;
         heap < gpu->memory.memoryHeaps + gpu->memory.memoryHeapCount; heap++)
        if (heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT && heap->size > d->global_memory)
            d->global_memory = heap->size;
    const uint64_t largest = a->allocations.maxMemoryAllocationSize;
    d->max_allocation = largest < d->global_memory ? largest : d->global_memory;
}

static void read_figures(const answers *a, kiln_device *d)
{
    const VkPhysicalDeviceLimits *limits = &a->all.properties.limits;
    const uint32_t *words = a->cores.words, type = a->cores.type;
    const uint32_t units = type == CORES_OF_NV    ? words[0]
                           : type == CORES_OF_AMD ? words[0] * words[1] * words[2]
                                                  : words[2];
    if (units) d->figures[KILN_FIGURE_COMPUTE_UNITS] = units;
    d->figures[KILN_FIGURE_MAX_WORKGROUP] = limits->maxComputeWorkGroupInvocations;
    d->figures[KILN_FIGURE_LOCAL_MEMORY] = limits->maxComputeSharedMemorySize;
    d->figures[KILN_FIGURE_CONSTANT_MEMORY] = limits->maxUniformBufferRange;
    d->figures[KILN_FIGURE_WAVE_SIZE] = d->subgroup_sizes = a->subgroups.subgroupSize;
}

static uint64_t read_features(const kiln_vk_gpu *gpu, const answers *a, kiln_device *d)
{
    static const uint8_t given[][2] = {
        {KILN_VK_FP16, KILN_FEATURE_FP16},
        {KILN_VK_DOT8, KILN_FEATURE_DOT8},
        {KILN_VK_COOPERATIVE_MATRIX, KILN_FEATURE_COOPERATIVE_MATRIX},
        {KILN_VK_WRITES_IMAGES, KILN_FEATURE_IMAGES},
        {KILN_VK_READS_IMAGES, KILN_FEATURE_READ_WRITE_IMAGES}};
    const VkSubgroupFeatureFlags operations =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
        VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;

    /* Without `images`, the policy takes the other kinds away. */
    uint64_t features = FEATURE(INT64) | FEATURE(IMAGE_ARRAYS) | FEATURE(IMAGES_3D);
    if (kiln_vk_format_usage(gpu, VK_FORMAT_R32G32B32A32_SFLOAT, true) == KILN_VK_BOUND)
        features |= FEATURE(IMAGE_BUFFERS);
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (gpu->options & KILN_BIT(given[i][0])) features |= KILN_WIDE_BIT(given[i][1]);
    if (a->subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT &&
        !(operations & ~a->subgroups.supportedOperations))
        features |= FEATURE(SUBGROUPS);
    if (d->type != KILN_DEVICE_CPU && d->device_class != KILN_CLASS_MALI)
        features |= FEATURE(LOCAL_MEMORY);
    if (!(d->traits & TRAIT(ROUNDS_TO_ZERO))) features |= FEATURE(ROUND_TO_NEAREST);
    if (gpu->options & KILN_BIT(KILN_VK_POINTERS)) d->traits |= TRAIT(POINTERS);
    return features;
}

static void read_formats(const kiln_vk_gpu *gpu, kiln_device *d)
{
    for (unsigned type = KILN_F32; type < KILN_TYPE_END; type++)
        for (unsigned channels = 1; channels <= 4; channels *= 2) {
            const VkFormat format = kiln_vk_format(type, channels);
            if (format && kiln_vk_format_usage(gpu, format, false) == KILN_VK_BOUND)
                d->image_channels[type] |= (uint8_t)KILN_BIT(channels);
        }
}

kiln_status kiln_vk_query(kiln_vk_gpu *gpu, uint32_t number, kiln_device *out, kiln_sets *sets)
{
    gpu->vk.GetPhysicalDeviceProperties(gpu->native.physical_device, &gpu->properties);
    if (gpu->properties.apiVersion < VK_API_VERSION_1_1)
        return kiln_fail(KILN_ERR_NO_DEVICE, "%s lacks Vulkan 1.1", gpu->properties.deviceName);
    KILN_TRY(find_queue(gpu));
    gpu->vk.GetPhysicalDeviceMemoryProperties(gpu->native.physical_device, &gpu->memory);

    char *extensions = NULL;
    kiln_status status = list_extensions(gpu, &extensions);
    if (status == KILN_OK) {
        answers a;
        ask(gpu, extensions, &a);
        gpu->options = gpu->adopted ? kiln_vk_enabled_options(gpu->native.created_with)
                                    : kiln_vk_offered_options(gpu, extensions);
        gpu->details_formats = kiln_listed(extensions, "VK_KHR_format_feature_flags2");
        read_identity(&a, out, sets);
        read_limits(gpu, &a, out);
        read_figures(&a, out);
        sets->features = read_features(gpu, &a, out);
        if (sets->features & FEATURE(IMAGES)) read_formats(gpu, out);
        status = kiln_settle_device(gpu->driver, number, extensions, out, sets);
    }
    free(extensions);
    return status;
}
