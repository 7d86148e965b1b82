#include "spy.h"

#include <stdio.h>

/* On a 64-bit host every parameter of these functions travels as one word. */
#define WORDS                                                                                      \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g,     \
        uintptr_t h, uintptr_t i, uintptr_t j
#define IS(name) (function == KILN_VK_NUMBER(name))
#define NAME(name) "vk" #name,

typedef union word {
    uintptr_t number;
    void *pointer;
} word;

struct spy spy;

static const char *const names[] = {KILN_VK_FUNCTIONS(NAME)};
static const char subset[] = "VK_KHR_portability_subset";
static kiln_function real[SPY_FUNCTIONS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards the allocations. */

static struct allocation {
    VkDeviceMemory memory;
    VkDeviceSize size;
    uint32_t type;
} allocations[4096];

static struct submission {
    VkQueue queue;
    VkFence fence;
    VkCommandBuffer commands;
} held[256];

static void require(bool holds, const char *what)
{
    if (holds) return;
    fprintf(stderr, "the spy saw that %s\n", what);
    abort();
}

static VkResult forward(size_t function, const word *w)
{
    return ((VkResult(*)(WORDS))real[function])(w[0].number, w[1].number, w[2].number, w[3].number,
                                                w[4].number, w[5].number, w[6].number, w[7].number,
                                                w[8].number, w[9].number);
}

static void let_go(void)
{
    for (size_t i = 0; i < spy.held; i++) {
        const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                   .commandBufferCount = held[i].commands != NULL,
                                   .pCommandBuffers = &held[i].commands};
        const PFN_vkQueueSubmit submit = (PFN_vkQueueSubmit)real[KILN_VK_NUMBER(QueueSubmit)];
        require(!submit(held[i].queue, 1, &info, held[i].fence), "a held submission failed");
    }
    spy.held = 0;
}

static VkResult hold(size_t function, const word *w)
{
    if (IS(QueueSubmit)) {
        const VkSubmitInfo *info = w[2].pointer;
        require(spy.held < sizeof held / sizeof *held, "too much is in flight");
        held[spy.held++] = (struct submission){
            w[0].pointer, w[3].pointer, info->commandBufferCount ? *info->pCommandBuffers : NULL};
        return VK_SUCCESS;
    }
    if (IS(WaitForFences) && !w[4].number) return VK_TIMEOUT;
    for (size_t i = 0; i < spy.held; i++)
        if (IS(QueueWaitIdle) || held[i].fence == *(VkFence *)w[2].pointer) let_go();
    return forward(function, w);
}

static VkResult allocate(word *w)
{
    VkMemoryAllocateInfo info = *(VkMemoryAllocateInfo *)w[1].pointer;
    const uint32_t type = spy.card ? info.memoryTypeIndex : 0;
    if (spy.budget && spy.bytes[type] + info.allocationSize > spy.budget)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    require(!spy.max_allocations || spy.allocations < spy.max_allocations, "allocations overflow");
    if (spy.card) info.memoryTypeIndex = 0;
    w[1].pointer = &info;
    const VkResult result = forward(KILN_VK_NUMBER(AllocateMemory), w);
    if (result) return result;
    allocations[spy.allocations++] =
        (struct allocation){*(VkDeviceMemory *)w[3].pointer, info.allocationSize, type};
    spy.bytes[type] += info.allocationSize;
    return result;
}

static VkResult follow_memory(size_t function, word *w)
{
    if (IS(AllocateMemory)) return allocate(w);
    for (struct allocation *at = allocations; at < allocations + spy.allocations; at++) {
        if (at->memory != w[1].pointer) continue;
        require(!IS(MapMemory) || !spy.card || at->type != SPY_LOCAL, "a card's memory is mapped");
        if (IS(MapMemory)) break;
        spy.bytes[at->type] -= at->size;
        *at = allocations[--spy.allocations];
    }
    return forward(function, w);
}

/* The driver below is not portable, so it must not hear of the subset. */
static VkResult create_device(word *w)
{
    VkDeviceCreateInfo info = *(VkDeviceCreateInfo *)w[1].pointer;
    const char *others[32];
    uint32_t count = 0;
    for (uint32_t i = 0; i < info.enabledExtensionCount; i++)
        if (strcmp(info.ppEnabledExtensionNames[i], subset))
            others[count++] = info.ppEnabledExtensionNames[i];
    spy.subset_enabled = count < info.enabledExtensionCount;
    spy.robust = ((const VkPhysicalDeviceFeatures2 *)info.pNext)->features.robustBufferAccess;
    info.enabledExtensionCount = count;
    info.ppEnabledExtensionNames = others;
    w[1].pointer = &info;
    const VkResult result = forward(KILN_VK_NUMBER(CreateDevice), w);
    spy.devices += !result;
    return result;
}

static void disguise_properties(VkPhysicalDeviceProperties *properties)
{
    VkPhysicalDeviceLimits *limits = &properties->limits;
    if (spy.card) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (spy.api_version) properties->apiVersion = spy.api_version;
    for (int i = 0; i < 3 && spy.max_groups; i++)
        limits->maxComputeWorkGroupCount[i] = spy.max_groups;
    if (spy.max_allocations) limits->maxMemoryAllocationCount = spy.max_allocations;
    if (spy.alignment)
        limits->minStorageBufferOffsetAlignment = limits->minUniformBufferOffsetAlignment =
            spy.alignment;
}

static void disguise_memory(VkPhysicalDeviceMemoryProperties *memory)
{
    const VkFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkFlags host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    memory->memoryTypeCount = SPY_TYPES;
    memory->memoryTypes[SPY_LOCAL] = (VkMemoryType){local, 0};
    memory->memoryTypes[SPY_HOST] = (VkMemoryType){host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 0};
    memory->memoryTypes[SPY_WINDOW] = (VkMemoryType){local | host, 0};
}

static void disguise(size_t function, const word *w)
{
    if (IS(GetPhysicalDeviceProperties)) disguise_properties(w[1].pointer);
    if (IS(GetPhysicalDeviceProperties2))
        disguise_properties(&((VkPhysicalDeviceProperties2 *)w[1].pointer)->properties);
    if (IS(GetPhysicalDeviceMemoryProperties) && spy.card) disguise_memory(w[1].pointer);
    if ((IS(GetBufferMemoryRequirements) || IS(GetImageMemoryRequirements)) && spy.card)
        ((VkMemoryRequirements *)w[2].pointer)->memoryTypeBits = (1 << SPY_TYPES) - 1;
    if (IS(EnumeratePhysicalDevices) && spy.no_devices) *(uint32_t *)w[1].pointer = 0;
    if (IS(GetPhysicalDeviceQueueFamilyProperties) && spy.no_timestamps && w[2].pointer)
        ((VkQueueFamilyProperties *)w[2].pointer)->timestampValidBits = 0;
    if (IS(EnumerateDeviceExtensionProperties) && spy.portable) {
        const uint32_t count = (*(uint32_t *)w[2].pointer)++;
        VkExtensionProperties *list = w[3].pointer;
        if (list) memcpy(list[count].extensionName, subset, sizeof subset);
    }
}

static void observe(size_t function, const word *w)
{
    spy.calls[function]++;
    if (IS(DestroyDevice)) spy.devices--;
    if (IS(CreateShaderModule)) spy.code = ((VkShaderModuleCreateInfo *)w[1].pointer)->pCode;
    if (IS(CreatePipelineCache))
        spy.cached_bytes = ((VkPipelineCacheCreateInfo *)w[1].pointer)->initialDataSize;
    if (IS(CmdPipelineBarrier) && (uint32_t)w[2].number == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT)
        spy.inner_barriers++;
    for (int i = 1; IS(CmdDispatch) && spy.max_groups && i <= 3; i++)
        require((uint32_t)w[i].number <= spy.max_groups, "a dispatch has too many groups");
}

static bool can_fail(size_t function)
{
    static const char *const verbs[] = {"Create",   "Enumerate", "Queue", "Reset", "Wait",
                                        "Allocate", "Map",       "Bind",  "Begin", "End"};
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        if (!strncmp(names[function] + 2, verbs[i], strlen(verbs[i]))) return true;
    return IS(GetPipelineCacheData) || IS(GetQueryPoolResults);
}

/* A command buffer that fails to end is no longer recording, and a lost device is idle. */
static VkResult fail(size_t function, word *w)
{
    const bool waits = IS(WaitForFences) && spy.failure == VK_ERROR_DEVICE_LOST;
    if (waits) w[4].number = UINT64_MAX;
    if (waits || IS(EndCommandBuffer) || IS(QueueWaitIdle)) (void)forward(function, w);
    return spy.failure;
}

static VkResult pass(size_t function, word *w)
{
    if (IS(CreateInstance)) spy.portability_asked |= ((VkInstanceCreateInfo *)w[0].pointer)->flags;
    if (can_fail(function) && ++spy.fallible_calls == spy.failing_call) return fail(function, w);
    observe(function, w);
    if (spy.holding && (IS(QueueSubmit) || IS(WaitForFences) || IS(QueueWaitIdle)))
        return hold(function, w);
    if (IS(CreateDevice)) return create_device(w);
    if (IS(AllocateMemory) || IS(FreeMemory) || IS(MapMemory)) {
        pthread_mutex_lock(&lock);
        const VkResult result = follow_memory(function, w);
        pthread_mutex_unlock(&lock);
        return result;
    }
    const VkResult result = forward(function, w);
    disguise(function, w);
    return result;
}

#define WRAP(name)                                                                                 \
    static VkResult wrap_##name(WORDS)                                                             \
    {                                                                                              \
        return pass(KILN_VK_NUMBER(name),                                                          \
                    (word[]){{a}, {b}, {c}, {d}, {e}, {f}, {g}, {h}, {i}, {j}});                   \
    }
KILN_VK_FUNCTIONS(WRAP)

static void load(void)
{
    void *loader = kiln_open_library("libvulkan.so.1");
    require(loader, "there is no loader");
    for (size_t i = 0; i < SPY_FUNCTIONS; i++) real[i] = kiln_symbol(loader, names[i]);
}

static kiln_function find(void *owner, const char *name)
{
#define WRAPPER(name) (kiln_function) wrap_##name,
    static const kiln_function wrappers[] = {KILN_VK_FUNCTIONS(WRAPPER)};
    static kiln_once once = KILN_ONCE_INIT;
    (void)owner;
    kiln_call_once(&once, load);
    if (spy.missing && !strcmp(name, spy.missing)) return NULL;
    for (size_t function = 0; function < SPY_FUNCTIONS; function++)
        if (!strcmp(name, names[function]))
            return IS(GetDeviceProcAddr) ? (kiln_function)find : wrappers[function];
    return NULL;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name);
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return find(instance, name);
}
