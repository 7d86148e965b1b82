#include "options.h"

#include "device/words.h"

/* An option is one flag of its extension's struct of features, and in later versions also of a
 * struct of theirs. The numbers are written out, so that the headers of Vulkan 1.1 suffice. */
enum { IN_1_1 = 49, IN_1_2 = 51, IN_1_3 = 53, CHAINED = KILN_VK_WRITES_IMAGES };
static const struct option {
    uint32_t type;
    uint8_t flag, later_type, later_flag;
} options[CHAINED] = {
    [KILN_VK_STORES_16] = {1000083000, 0, IN_1_1, 0},       /* storageBuffer16BitAccess */
    [KILN_VK_STORES_8] = {1000177000, 0, IN_1_2, 2},        /* storageBuffer8BitAccess */
    [KILN_VK_FP16] = {1000082000, 0, IN_1_2, 7},            /* shaderFloat16 */
    [KILN_VK_SUBGROUP_TYPES] = {1000175000, 0, IN_1_2, 34}, /* shaderSubgroupExtendedTypes */
    [KILN_VK_DOT8] = {1000280000, 0, IN_1_3, 13},           /* shaderIntegerDotProduct */
    [KILN_VK_MEMORY_MODEL] = {1000211000, 1, IN_1_2, 42},   /* vulkanMemoryModelDeviceScope */
    [KILN_VK_FULL_SUBGROUPS] = {1000225002, 1, IN_1_3, 8},  /* computeFullSubgroups */
    [KILN_VK_COOPERATIVE_MATRIX] = {1000506000, 0, 0, 0},   /* cooperativeMatrix */
    [KILN_VK_POINTERS] = {1000257000, 0, IN_1_2, 38},       /* bufferDeviceAddress */
};
/* In that order. Vulkan 1.1 has the first without its extension. */
static const char extension_names[] =
    "-\0VK_KHR_8bit_storage\0VK_KHR_shader_float16_int8\0VK_KHR_shader_subgroup_extended_types\0"
    "VK_KHR_shader_integer_dot_product\0VK_KHR_vulkan_memory_model\0VK_EXT_subgroup_size_control\0"
    "VK_KHR_cooperative_matrix\0VK_KHR_buffer_device_address\0";

typedef struct request {
    VkPhysicalDeviceFeatures2 features;
    struct {
        VkStructureType type;
        void *next;
        VkBool32 flags[4];
    } chain[CHAINED];
} request;

static void chain(request *out, uint32_t set, VkBool32 on)
{
    *out = (request){.features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    for (unsigned i = 0; i < CHAINED; i++) {
        if (!(set & KILN_BIT(i))) continue;
        out->chain[i].type = (VkStructureType)options[i].type;
        out->chain[i].flags[0] = out->chain[i].flags[options[i].flag] = on;
        out->chain[i].next = out->features.pNext;
        out->features.pNext = &out->chain[i];
    }
}

static uint32_t read_basic(const VkPhysicalDeviceFeatures *features)
{
    return features->shaderStorageImageWriteWithoutFormat << KILN_VK_WRITES_IMAGES |
           features->shaderStorageImageReadWithoutFormat << KILN_VK_READS_IMAGES |
           features->shaderStorageImageExtendedFormats << KILN_VK_MORE_FORMATS;
}

static uint32_t read_chain(const void *link)
{
    uint32_t set = 0;
    for (VkBaseInStructure head; link; link = head.pNext) {
        memcpy(&head, link, sizeof head);
        const VkBool32 *flags = (const VkBool32 *)((const char *)link + sizeof head);
        if (head.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
            set |= read_basic(&((const VkPhysicalDeviceFeatures2 *)link)->features);
        for (unsigned i = 0; i < CHAINED; i++) {
            if (head.sType == options[i].type) set |= flags[options[i].flag] << i;
            if (head.sType == options[i].later_type) set |= flags[options[i].later_flag] << i;
        }
    }
    /* Kiln needs these only together, and their matrices hold halves. */
    const uint32_t matrices = KILN_BIT(KILN_VK_MEMORY_MODEL) | KILN_BIT(KILN_VK_FULL_SUBGROUPS) |
                              KILN_BIT(KILN_VK_COOPERATIVE_MATRIX);
    return (matrices | KILN_BIT(KILN_VK_FP16)) & ~set ? set & ~matrices : set;
}

uint32_t kiln_vk_offered_options(const kiln_vk_gpu *gpu, const char *extensions)
{
    uint32_t known = KILN_BIT(KILN_VK_STORES_16);
    for (unsigned i = 1; i < CHAINED; i++)
        if (kiln_listed(extensions, kiln_nth_name(extension_names, i))) known |= KILN_BIT(i);
    request asked;
    chain(&asked, known, VK_FALSE);
    gpu->vk.GetPhysicalDeviceFeatures2(gpu->native.physical_device, &asked.features);
    return read_chain(&asked.features);
}

uint32_t kiln_vk_enabled_options(const VkDeviceCreateInfo *info)
{
    if (!info) return 0;
    return read_chain(info->pNext) |
           (info->pEnabledFeatures ? read_basic(info->pEnabledFeatures) : 0);
}

kiln_status kiln_vk_create_device(kiln_vk_gpu *gpu, const char *extensions)
{
    const uint32_t set = gpu->options & ~KILN_BIT(KILN_VK_POINTERS); /* No shader uses them. */
    request wanted;
    chain(&wanted, set, VK_TRUE);
    VkPhysicalDeviceFeatures *basic = &wanted.features.features;
    basic->shaderStorageImageWriteWithoutFormat = set >> KILN_VK_WRITES_IMAGES & 1;
    basic->shaderStorageImageReadWithoutFormat = set >> KILN_VK_READS_IMAGES & 1;
    basic->shaderStorageImageExtendedFormats = set >> KILN_VK_MORE_FORMATS & 1;

    /* A device that lists this one requires it. */
    const char *names[CHAINED] = {"VK_KHR_portability_subset"};
    uint32_t count = kiln_listed(extensions, names[0]);
    for (unsigned i = 1; i < CHAINED; i++)
        if (set & KILN_BIT(i)) names[count++] = kiln_nth_name(extension_names, i);

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = gpu->native.queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &wanted.features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = count,
                                     .ppEnabledExtensionNames = names};
    return KILN_VK_MAKE(&gpu->vk, CreateDevice, &gpu->device, gpu->native.physical_device, &info,
                        NULL);
}
