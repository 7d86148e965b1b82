/* Vulkan's functions, found at run time, and their results as statuses. */
#ifndef KILN_VULKAN_FUNCTIONS_H
#define KILN_VULKAN_FUNCTIONS_H

#define VK_NO_PROTOTYPES
#include "base/dynamic.h"
#include "base/error.h"
#include "kiln_vulkan.h"

/* A device has those after GetDeviceProcAddr. */
#define KILN_VK_FUNCTIONS(X)                                                                       \
    X(CreateInstance)                                                                              \
    X(EnumeratePhysicalDevices)                                                                    \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceFormatProperties2)                                                          \
    X(GetPhysicalDeviceMemoryProperties)                                                           \
    X(GetPhysicalDeviceQueueFamilyProperties)                                                      \
    X(CreateDevice)                                                                                \
    X(DestroyDevice)                                                                               \
    X(GetDeviceProcAddr)                                                                           \
    X(GetDeviceQueue)                                                                              \
    X(QueueSubmit)                                                                                 \
    X(QueueWaitIdle)                                                                               \
    X(CreateFence)                                                                                 \
    X(DestroyFence)                                                                                \
    X(ResetFences)                                                                                 \
    X(WaitForFences)                                                                               \
    X(AllocateMemory)                                                                              \
    X(FreeMemory)                                                                                  \
    X(MapMemory)                                                                                   \
    X(CreateBuffer)                                                                                \
    X(DestroyBuffer)                                                                               \
    X(GetBufferMemoryRequirements)                                                                 \
    X(BindBufferMemory)                                                                            \
    X(CreateBufferView)                                                                            \
    X(DestroyBufferView)                                                                           \
    X(CreateImage)                                                                                 \
    X(DestroyImage)                                                                                \
    X(GetImageMemoryRequirements)                                                                  \
    X(BindImageMemory)                                                                             \
    X(CreateImageView)                                                                             \
    X(DestroyImageView)                                                                            \
    X(CreateShaderModule)                                                                          \
    X(DestroyShaderModule)                                                                         \
    X(CreatePipelineCache)                                                                         \
    X(DestroyPipelineCache)                                                                        \
    X(GetPipelineCacheData)                                                                        \
    X(CreateDescriptorSetLayout)                                                                   \
    X(DestroyDescriptorSetLayout)                                                                  \
    X(CreatePipelineLayout)                                                                        \
    X(DestroyPipelineLayout)                                                                       \
    X(CreateComputePipelines)                                                                      \
    X(DestroyPipeline)                                                                             \
    X(CreateDescriptorPool)                                                                        \
    X(DestroyDescriptorPool)                                                                       \
    X(AllocateDescriptorSets)                                                                      \
    X(UpdateDescriptorSets)                                                                        \
    X(CreateQueryPool)                                                                             \
    X(DestroyQueryPool)                                                                            \
    X(GetQueryPoolResults)                                                                         \
    X(CreateCommandPool)                                                                           \
    X(DestroyCommandPool)                                                                          \
    X(AllocateCommandBuffers)                                                                      \
    X(FreeCommandBuffers)                                                                          \
    X(BeginCommandBuffer)                                                                          \
    X(EndCommandBuffer)                                                                            \
    X(CmdBindPipeline)                                                                             \
    X(CmdBindDescriptorSets)                                                                       \
    X(CmdPushConstants)                                                                            \
    X(CmdDispatch)                                                                                 \
    X(CmdPipelineBarrier)                                                                          \
    X(CmdCopyBuffer)                                                                               \
    X(CmdUpdateBuffer)                                                                             \
    X(CmdCopyImage)                                                                                \
    X(CmdCopyBufferToImage)                                                                        \
    X(CmdCopyImageToBuffer)                                                                        \
    X(CmdResetQueryPool)                                                                           \
    X(CmdWriteTimestamp)

#define KILN_VK_POINTER(name) PFN_vk##name name;
typedef struct kiln_vk_functions {
    KILN_VK_FUNCTIONS(KILN_VK_POINTER)
} kiln_vk_functions;

#define KILN_VK_NUMBER(name) (offsetof(kiln_vk_functions, name) / sizeof(kiln_function))

/* Calls one, and gives its status. */
#define KILN_VK(vk, name, ...) kiln_vk_check((vk)->name(__VA_ARGS__), KILN_VK_NUMBER(name))
/* The same for one that ends in the place for a handle, which it leaves null after a failure. */
#define KILN_VK_MAKE(vk, name, out, ...)                                                           \
    kiln_vk_check_made((vk)->name(__VA_ARGS__, out), KILN_VK_NUMBER(name), (void *)(out),          \
                       sizeof *(out))

kiln_status kiln_vk_check(VkResult result, unsigned function);
kiln_status kiln_vk_check_made(VkResult result, unsigned function, void *handle, size_t size);

/* Finds the functions of *instance. If that is null, it is set to Kiln's own, which is made once
 * and lasts as long as the process: making one loads every driver. */
kiln_status kiln_vk_load_instance(VkInstance *instance, kiln_vk_functions *vk);
kiln_status kiln_vk_load_device(VkDevice device, kiln_vk_functions *vk);
/* For an extension's function, once an instance has been loaded. */
extern PFN_vkGetInstanceProcAddr kiln_vk_find;

#endif
