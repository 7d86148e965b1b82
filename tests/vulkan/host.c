#include "host.h"

#include "../runtime/check.h"

static kiln_vulkan_device own;
static VkCommandPool pool;
static struct {
    kiln_vulkan_memory object;
    VkDeviceMemory memory;
} made[16];
static size_t made_count;

kiln_vulkan_device host_start(const void *features)
{
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    CHECK(!vkCreateInstance(&(VkInstanceCreateInfo){.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                    .pApplicationInfo = &application},
                            NULL, &own.instance));
    uint32_t count;
    CHECK(!vkEnumeratePhysicalDevices(own.instance, &count, NULL) && count == 1);
    CHECK(!vkEnumeratePhysicalDevices(own.instance, &count, &own.physical_device));

    static const float priority = 1;
    static const VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &priority};
    static VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue};
    info.pNext = features;
    own.created_with = &info;
    CHECK(!vkCreateDevice(own.physical_device, &info, NULL, &own.device));
    vkGetDeviceQueue(own.device, 0, 0, &own.queue);
    const VkCommandPoolCreateInfo plain = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(!vkCreateCommandPool(own.device, &plain, NULL, &pool));
    return own;
}

void host_stop(void)
{
    CHECK(!vkDeviceWaitIdle(own.device));
    while (made_count--) {
        vkDestroyBuffer(own.device, made[made_count].object.buffer, NULL);
        vkDestroyImage(own.device, made[made_count].object.image, NULL);
        vkFreeMemory(own.device, made[made_count].memory, NULL);
    }
    made_count = 0;
    vkDestroyCommandPool(own.device, pool, NULL);
    vkDestroyDevice(own.device, NULL);
    vkDestroyInstance(own.instance, NULL);
}

/* Both drivers have one type of memory, which is mapped. */
static VkDeviceMemory allocate(kiln_vulkan_memory object)
{
    VkMemoryRequirements needs;
    if (object.buffer)
        vkGetBufferMemoryRequirements(own.device, object.buffer, &needs);
    else
        vkGetImageMemoryRequirements(own.device, object.image, &needs);
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    CHECK(made_count < COUNT(made) &&
          !vkAllocateMemory(own.device, &info, NULL, &made[made_count].memory));
    made[made_count].object = object;
    return made[made_count++].memory;
}

kiln_vulkan_memory host_create(kiln_vulkan_memory memory, void **mapped)
{
    if (memory.size) {
        const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                         .size = memory.size,
                                         .usage = memory.usage};
        CHECK(!vkCreateBuffer(own.device, &info, NULL, &memory.buffer));
        VkDeviceMemory under = allocate(memory);
        CHECK(!vkBindBufferMemory(own.device, memory.buffer, under, 0));
        CHECK(!vkMapMemory(own.device, under, 0, VK_WHOLE_SIZE, 0, mapped));
        return memory;
    }
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = memory.format,
                                    .extent = memory.extent,
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = memory.usage};
    CHECK(!vkCreateImage(own.device, &info, NULL, &memory.image));
    CHECK(!vkBindImageMemory(own.device, memory.image, allocate(memory), 0));
    return memory;
}

VkCommandBuffer host_begin(void)
{
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;
    CHECK(!vkAllocateCommandBuffers(own.device, &info, &commands));
    CHECK(!vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void host_barrier(VkCommandBuffer commands, const kiln_vulkan_memory *image, VkImageLayout from)
{
    const VkFlags written = VK_ACCESS_MEMORY_WRITE_BIT, used = written | VK_ACCESS_MEMORY_READ_BIT;
    const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, used};
    const VkImageMemoryBarrier change = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = written,
        .dstAccessMask = used,
        .oldLayout = from,
        .newLayout = image ? image->layout : from,
        .image = image ? image->image : NULL,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, NULL, image != NULL, &change);
}

void host_submit(VkCommandBuffer commands)
{
    host_barrier(commands, NULL, 0);
    CHECK(!vkEndCommandBuffer(commands));
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
    CHECK(!vkQueueSubmit(own.queue, 1, &info, VK_NULL_HANDLE));
}
