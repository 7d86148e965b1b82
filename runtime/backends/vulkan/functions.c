#include "functions.h"

#include <stdio.h>

#if defined(_WIN32)
static const char candidates[] = "vulkan-1.dll\0";
#elif defined(__APPLE__)
static const char candidates[] = "libvulkan.1.dylib\0/usr/local/lib/libvulkan.1.dylib\0"
                                 "/opt/homebrew/lib/libvulkan.1.dylib\0libMoltenVK.dylib\0"
                                 "MoltenVK.framework/MoltenVK\0";
#else
static const char candidates[] = "libvulkan.so.1\0libvulkan.so\0";
#endif

#define NAME(name) #name "\0"
static const char names[] = KILN_VK_FUNCTIONS(NAME);

/* By negated code. */
static const char errors[] =
    "?\0OUT_OF_HOST_MEMORY\0OUT_OF_DEVICE_MEMORY\0INITIALIZATION_FAILED\0DEVICE_LOST\0"
    "MEMORY_MAP_FAILED\0LAYER_NOT_PRESENT\0EXTENSION_NOT_PRESENT\0FEATURE_NOT_PRESENT\0"
    "INCOMPATIBLE_DRIVER\0TOO_MANY_OBJECTS\0FORMAT_NOT_SUPPORTED\0FRAGMENTED_POOL\0UNKNOWN\0";

PFN_vkGetInstanceProcAddr kiln_vk_find;
static VkInstance own_instance;
static kiln_lock lock; /* Guards that. */

kiln_status kiln_vk_check(VkResult result, unsigned function)
{
    if (result >= VK_SUCCESS) return KILN_OK;
    const kiln_status status = result >= VK_ERROR_OUT_OF_DEVICE_MEMORY ? KILN_ERR_MEMORY
                               : result == VK_ERROR_DEVICE_LOST        ? KILN_ERR_DEVICE_LOST
                                                                       : KILN_ERR_DRIVER;
    const char *name = kiln_nth_name(errors, 0U - (unsigned)result);
    return kiln_fail(status, "vk%s failed: %s%s (%d)", kiln_nth_name(names, function),
                     *name == '?' ? "" : "VK_ERROR_", *name == '?' ? "error" : name, (int)result);
}

kiln_status kiln_vk_check_made(VkResult result, unsigned function, void *handle, size_t size)
{
    if (result < VK_SUCCESS) memset(handle, 0, size);
    return kiln_vk_check(result, function);
}

static bool take_library(const char *name)
{
    void *library = kiln_open_library(name);
    if (library)
        kiln_vk_find = (PFN_vkGetInstanceProcAddr)kiln_symbol(library, "vkGetInstanceProcAddr");
    return kiln_vk_find != NULL;
}

static void start(void)
{
    kiln_lock_init(&lock);
    (void)kiln_search_libraries("KILN_VULKAN_LIBRARY", candidates, take_library);
}

static kiln_status load(VkInstance instance, VkDevice device, size_t first, size_t end,
                        kiln_vk_functions *vk)
{
    for (size_t i = first; i < end; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "vk%s", kiln_nth_name(names, (unsigned)i));
        const PFN_vkVoidFunction found =
            device ? vk->GetDeviceProcAddr(device, name) : kiln_vk_find(instance, name);
        if (!found)
            return kiln_fail(KILN_ERR_NO_DEVICE, "Vulkan 1.1 is needed, and %s is missing", name);
        memcpy((char *)vk + i * sizeof found, (const void *)&found, sizeof found);
    }
    return KILN_OK;
}

static kiln_status create_instance(kiln_vk_functions *vk)
{
    enum { ENUMERATE_PORTABILITY = 1 }; /* The loader hides MoltenVK without this. */
    KILN_TRY(load(VK_NULL_HANDLE, VK_NULL_HANDLE, 0, 1, vk));
    const char *const extension = "VK_KHR_portability_enumeration";
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pEngineName = "Kiln",
                                           .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .flags = ENUMERATE_PORTABILITY,
                                 .pApplicationInfo = &application,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &extension};
    VkInstance made;
    VkResult result = vk->CreateInstance(&info, NULL, &made);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
        info.flags = info.enabledExtensionCount = 0;
        result = vk->CreateInstance(&info, NULL, &made);
    }
    const kiln_status status = kiln_vk_check(result, KILN_VK_NUMBER(CreateInstance));
    if (status == KILN_OK) own_instance = made;
    if (status != KILN_ERR_DRIVER) return status;
    return kiln_error_in(KILN_ERR_NO_DEVICE, "no Vulkan driver works here");
}

kiln_status kiln_vk_load_instance(VkInstance *instance, kiln_vk_functions *vk)
{
    static kiln_once once = KILN_ONCE_INIT;
    kiln_call_once(&once, start);
    if (!kiln_vk_find)
        return kiln_fail(KILN_ERR_NO_DEVICE,
                         "no Vulkan library was found; install one, or set KILN_VULKAN_LIBRARY");
    if (!*instance) {
        kiln_lock_take(&lock);
        const kiln_status status = own_instance ? KILN_OK : create_instance(vk);
        *instance = own_instance;
        kiln_lock_give(&lock);
        KILN_TRY(status);
    }
    return load(*instance, VK_NULL_HANDLE, 1, KILN_VK_NUMBER(GetDeviceQueue), vk);
}

kiln_status kiln_vk_load_device(VkDevice device, kiln_vk_functions *vk)
{
    return load(VK_NULL_HANDLE, device, KILN_VK_NUMBER(GetDeviceQueue),
                sizeof *vk / sizeof(kiln_function), vk);
}
