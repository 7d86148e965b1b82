/* Records a Kiln op into its own command buffer, on its own buffer, and checks the result. */
#include "demo.h"
#include "kiln_vulkan.h"

#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 1000, START = 7, STEP = 3 };

static void require(bool holds, const char *message)
{
    if (holds) return;
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void check(kiln_status status)
{
    if (status != KILN_OK) require(false, kiln_error_message());
}

#define VK(call) require((call) >= VK_SUCCESS, #call " failed")

/* An app has these already. This one takes the first device, and enables no feature. */
static kiln_vulkan_device start_vulkan(void)
{
    kiln_vulkan_device vk = {0};
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
    VK(vkCreateInstance(&instance, NULL, &vk.instance));
    uint32_t count = 0;
    VK(vkEnumeratePhysicalDevices(vk.instance, &count, NULL));
    require(count, "Vulkan has no device");
    count = 1;
    VK(vkEnumeratePhysicalDevices(vk.instance, &count, &vk.physical_device));

    VkQueueFamilyProperties families[8];
    count = 8;
    vkGetPhysicalDeviceQueueFamilyProperties(vk.physical_device, &count, families);
    while (!(families[vk.queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        require(++vk.queue_family < count, "no queue can compute");
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = vk.queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue};
    VK(vkCreateDevice(vk.physical_device, &device, NULL, &vk.device));
    vkGetDeviceQueue(vk.device, vk.queue_family, 0, &vk.queue);
    return vk;
}

/* Makes the buffer that `data` describes, in memory that the host can map. */
static VkDeviceMemory make_buffer(const kiln_vulkan_device *vk, kiln_vulkan_memory *data)
{
    const VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = data->size, .usage = data->usage};
    VK(vkCreateBuffer(vk->device, &buffer, NULL, &data->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vk->device, data->buffer, &needs);
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(vk->physical_device, &kinds);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1 &&
             kinds.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        type++;
    const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                             needs.size, type};
    VkDeviceMemory memory;
    VK(vkAllocateMemory(vk->device, &allocation, NULL, &memory));
    VK(vkBindBufferMemory(vk->device, data->buffer, memory, 0));
    return memory;
}

static VkCommandBuffer begin(const kiln_vulkan_device *vk, VkCommandPool *pool)
{
    const VkCommandPoolCreateInfo plain = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .queueFamilyIndex = vk->queue_family};
    VK(vkCreateCommandPool(vk->device, &plain, NULL, pool));
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             *pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo start = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;
    VK(vkAllocateCommandBuffers(vk->device, &one, &commands));
    VK(vkBeginCommandBuffer(commands, &start));
    return commands;
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
                    VkPipelineStageFlags to, VkAccessFlags used)
{
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, used};
    vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, NULL, 0, NULL);
}

/* A fill of our own, then Kiln's op. The barriers on both sides of that are ours too. */
static void run(const kiln_vulkan_device *vk, kiln_op *op, VkBuffer buffer)
{
    VkCommandPool pool;
    VkCommandBuffer commands = begin(vk, &pool);
    vkCmdFillBuffer(commands, buffer, 0, VK_WHOLE_SIZE, START);
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
            VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    kiln_vulkan_recording *recording;
    check(kiln_vulkan_record(op, commands, &recording));
    barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
            VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    VK(vkEndCommandBuffer(commands));

    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands};
    VK(vkQueueSubmit(vk->queue, 1, &submit, VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(vk->queue));
    kiln_vulkan_release(recording);
    vkDestroyCommandPool(vk->device, pool, NULL);
}

int main(void)
{
    const kiln_vulkan_device vk = start_vulkan();
    kiln_vulkan_memory data = {.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                               .size = LENGTH * sizeof(int32_t)};
    VkDeviceMemory memory = make_buffer(&vk, &data);

    kiln_context *context;
    kiln_op *op;
    demo_ramp_args args = {.step = STEP, .values.length = LENGTH};
    check(kiln_vulkan_adopt(&vk, NULL, &context));
    check(kiln_vulkan_wrap(context, &data, &args.values.mem));
    check(demo_ramp_prepare(context, &args, &op));
    run(&vk, op, data.buffer);

    void *mapped;
    VK(vkMapMemory(vk.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    const int32_t *values = mapped;
    for (int i = 0; i < LENGTH; i++) require(values[i] == START + STEP * i, "a value is wrong");
    printf("%s: result checked\n", kiln_context_get_info(context)->device->name);

    kiln_op_destroy(op);
    kiln_buffer_free(&args.values);
    kiln_context_destroy(context);
    vkDestroyBuffer(vk.device, data.buffer, NULL);
    vkFreeMemory(vk.device, memory, NULL);
    vkDestroyDevice(vk.device, NULL);
    vkDestroyInstance(vk.instance, NULL);
    return 0;
}
