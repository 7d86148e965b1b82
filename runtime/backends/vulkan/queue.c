#include "queue.h"

static kiln_vk_flight *flight_of(kiln_vk_gpu *gpu, uint64_t serial)
{
    return &gpu->flights[serial % KILN_VK_FLIGHTS];
}

static VkResult wait_for(const kiln_vk_gpu *gpu, const kiln_vk_flight *flight, uint64_t timeout)
{
    return gpu->vk.WaitForFences(gpu->device, 1, &flight->fence, VK_TRUE, timeout);
}

/* A fence also covers all earlier submissions. A lost device has nothing in use. */
static void note_wait(kiln_vk_gpu *gpu, uint64_t serial, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST) gpu->lost = true;
    if ((result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST) && gpu->done < serial)
        gpu->done = serial;
}

static kiln_status check_wait(const kiln_vk_gpu *gpu, VkResult result)
{
    return kiln_vk_check(gpu->lost ? VK_ERROR_DEVICE_LOST : result, KILN_VK_NUMBER(WaitForFences));
}

static void lock_queue(const kiln_vk_gpu *gpu, bool locked)
{
    if (gpu->native.lock_queue) gpu->native.lock_queue(gpu->native.user, locked);
}

kiln_status kiln_vk_fill(kiln_vk_gpu *gpu, VkCommandBuffer *commands,
                         VkCommandBufferUsageFlags usage, kiln_vk_recorder record, const void *what)
{
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    if (!*commands)
        KILN_TRY(KILN_VK_MAKE(&gpu->vk, AllocateCommandBuffers, commands, gpu->device, &info));
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                            usage, NULL};
    KILN_TRY(KILN_VK(&gpu->vk, BeginCommandBuffer, *commands, &begin));
    record(gpu, *commands, what);
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    gpu->vk.CmdPipelineBarrier(
        *commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
        NULL);
    return KILN_VK(&gpu->vk, EndCommandBuffer, *commands);
}

static kiln_status clear(kiln_vk_gpu *gpu, kiln_vk_flight *flight)
{
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!flight->fence) KILN_TRY(KILN_VK_CREATE(gpu, Fence, &info, &flight->fence));
    const VkResult result =
        flight->serial > gpu->done ? wait_for(gpu, flight, UINT64_MAX) : VK_SUCCESS;
    note_wait(gpu, flight->serial, result);
    KILN_TRY(check_wait(gpu, result));
    if (flight->serial) KILN_TRY(KILN_VK(&gpu->vk, ResetFences, gpu->device, 1, &flight->fence));
    flight->serial = 0;
    return KILN_OK;
}

/* With `record`, it submits the flight's own command buffer. */
static kiln_status fly(kiln_vk_gpu *gpu, kiln_vk_flight *flight, VkCommandBuffer commands,
                       kiln_vk_recorder record, const void *what)
{
    KILN_TRY(clear(gpu, flight));
    if (record) {
        KILN_TRY(kiln_vk_fill(gpu, &flight->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
                              record, what));
        commands = flight->commands;
    }
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = commands != VK_NULL_HANDLE,
                               .pCommandBuffers = &commands};
    lock_queue(gpu, true);
    const kiln_status status =
        KILN_VK(&gpu->vk, QueueSubmit, gpu->native.queue, 1, &info, flight->fence);
    lock_queue(gpu, false);
    if (status == KILN_OK) flight->serial = ++gpu->submitted;
    if (status == KILN_ERR_DEVICE_LOST) gpu->lost = true;
    return status;
}

static kiln_status submit(kiln_vk_gpu *gpu, VkCommandBuffer commands, kiln_vk_recorder record,
                          const void *what)
{
    kiln_vk_flight *flight = flight_of(gpu, gpu->submitted + 1);
    kiln_lock_take(&flight->lock);
    const kiln_status status = fly(gpu, flight, commands, record, what);
    kiln_lock_give(&flight->lock);
    return status;
}

kiln_status kiln_vk_submit(kiln_vk_gpu *gpu, VkCommandBuffer commands)
{
    return submit(gpu, commands, NULL, NULL);
}

kiln_status kiln_vk_submit_once(kiln_vk_gpu *gpu, kiln_vk_recorder record, const void *what)
{
    kiln_lock_take(&gpu->lock);
    const kiln_status status = submit(gpu, VK_NULL_HANDLE, record, what);
    kiln_lock_give(&gpu->lock);
    return status;
}

void kiln_vk_poll(kiln_vk_gpu *gpu)
{
    for (uint64_t next = gpu->done + 1; next <= gpu->submitted && next == gpu->done + 1; next++)
        note_wait(gpu, next, wait_for(gpu, flight_of(gpu, next), 0));
}

void kiln_vk_drain(kiln_vk_gpu *gpu)
{
    if (gpu->done < gpu->submitted &&
        wait_for(gpu, flight_of(gpu, gpu->submitted), UINT64_MAX) != VK_SUCCESS) {
        lock_queue(gpu, true);
        (void)gpu->vk.QueueWaitIdle(gpu->native.queue);
        lock_queue(gpu, false);
    }
    gpu->done = gpu->submitted;
}

/* Waking from a wait takes as long as a few dispatches. Beside a card, the host can afford to poll
 * for a few milliseconds first. */
static VkResult wait_eagerly(const kiln_vk_gpu *gpu, const kiln_vk_flight *flight)
{
    int polls = gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 1 << 14 : 0;
    VkResult result;
    do {
        result = wait_for(gpu, flight, polls ? 0 : UINT64_MAX);
    } while (result == VK_TIMEOUT && polls--);
    return result;
}

/* Other threads can submit meanwhile. One that has reused the flight has waited for it. */
kiln_status kiln_vk_wait(kiln_vk_gpu *gpu, uint64_t serial)
{
    kiln_lock_take(&gpu->lock);
    VkResult result = VK_SUCCESS;
    if (serial > gpu->done) {
        kiln_lock_give(&gpu->lock);
        kiln_vk_flight *flight = flight_of(gpu, serial);
        kiln_lock_take(&flight->lock);
        if (flight->serial == serial) result = wait_eagerly(gpu, flight);
        kiln_lock_give(&flight->lock);
        kiln_lock_take(&gpu->lock);
        note_wait(gpu, serial, result);
    }
    const kiln_status status = check_wait(gpu, result);
    kiln_lock_give(&gpu->lock);
    return status;
}

kiln_status kiln_vk_latest(kiln_vk_gpu *gpu, uint64_t *out)
{
    kiln_lock_take(&gpu->lock);
    const kiln_status status = gpu->exposed ? kiln_vk_submit(gpu, VK_NULL_HANDLE) : KILN_OK;
    *out = gpu->submitted;
    kiln_lock_give(&gpu->lock);
    return status;
}
