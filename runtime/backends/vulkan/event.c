#include "event.h"

#include "queue.h"

static void destroy_clock(kiln_vk_gpu *gpu, void *object)
{
    KILN_VK_DESTROY(gpu, QueryPool, ((kiln_vk_clock *)object)->pool);
}

kiln_status kiln_vk_create_clock(kiln_vk_gpu *gpu, size_t time_count, kiln_vk_clock **out)
{
    *out = kiln_vk_new(gpu, sizeof **out, destroy_clock);
    if (!*out) return KILN_ERR_MEMORY;
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = (uint32_t)time_count};
    return KILN_VK_CREATE(gpu, QueryPool, &info, &(*out)->pool);
}

/* The device never uses an event, so one is not retired, but kept for a later run. */
void kiln_vk_release_event(cl_event event)
{
    kiln_vk_event *self = kiln_untag(event);
    kiln_vk_gpu *gpu = kiln_vk_owner(self);
    kiln_lock_take(&gpu->lock);
    if (!--self->object.holders) {
        kiln_vk_drop(self->clock);
        kiln_vk_drop(self->staging);
        self->staging = NULL;
        self->object.next = gpu->spare_events;
        gpu->spare_events = &self->object;
        gpu->object_count--;
    }
    kiln_vk_leave(gpu);
}

kiln_status kiln_vk_create_event(kiln_vk_gpu *gpu, kiln_vk_clock *clock, size_t start, size_t end,
                                 cl_event *out)
{
    kiln_lock_take(&gpu->lock);
    kiln_vk_event *event = (kiln_vk_event *)gpu->spare_events;
    if (event) {
        gpu->spare_events = event->object.next;
        gpu->object_count++;
        event->object.holders = 1;
    }
    kiln_lock_give(&gpu->lock);
    if (!event) event = kiln_vk_new(gpu, sizeof *event, NULL);
    if (!event) return KILN_ERR_MEMORY;
    if (clock) kiln_vk_retain(clock);
    event->clock = clock;
    event->times[0] = (uint32_t)start;
    event->times[1] = (uint32_t)end;
    *out = kiln_tag(&event->object.handle);
    return KILN_OK;
}

/* The events to wait for are this queue's, which keeps its order. */
kiln_status kiln_vk_mark(const kiln_link *link, unsigned wait_count, const cl_event *wait_list,
                         cl_event *event)
{
    (void)wait_count;
    (void)wait_list;
    kiln_vk_gpu *gpu = kiln_vk_gpu_of(link);
    if (!event) return KILN_OK;
    KILN_TRY(kiln_vk_create_event(gpu, NULL, 0, 0, event));
    return kiln_vk_latest(gpu, &((kiln_vk_event *)kiln_untag(*event))->serial);
}

kiln_status kiln_vk_wait_event(cl_event event)
{
    kiln_vk_event *self = kiln_untag(event);
    KILN_TRY(kiln_vk_wait(kiln_vk_owner(self), self->serial));
    if (!self->staging) return KILN_OK;
    memcpy(self->host, self->staging->range.host, self->bytes);
    kiln_vk_release(self->staging);
    self->staging = NULL;
    return KILN_OK;
}

kiln_status kiln_vk_poll_event(cl_event event, bool *done)
{
    const kiln_vk_event *self = kiln_untag(event);
    kiln_vk_gpu *gpu = kiln_vk_owner(self);
    kiln_lock_take(&gpu->lock);
    kiln_vk_poll(gpu);
    *done = self->serial <= gpu->done;
    kiln_lock_give(&gpu->lock);
    return KILN_OK;
}

/* A double would round a large count of ticks to hundreds of nanoseconds. */
static uint64_t nanoseconds(const kiln_vk_gpu *gpu, uint64_t ticks)
{
    const double period = gpu->properties.limits.timestampPeriod;
    const uint64_t whole = (uint64_t)period;
    return ticks * whole + (uint64_t)((double)ticks * (period - (double)whole));
}

kiln_status kiln_vk_event_times(cl_event event, uint64_t *start, uint64_t *end)
{
    const kiln_vk_event *self = kiln_untag(event);
    const kiln_vk_gpu *gpu = kiln_vk_owner(self);
    if (!self->clock)
        return kiln_fail(KILN_ERR_UNSUPPORTED,
                         "timing needs a dispatch, `profiling`, and a queue with timestamps");
    uint64_t ticks[2];
    for (int i = 0; i < 2; i++)
        KILN_TRY(KILN_VK(&gpu->vk, GetQueryPoolResults, gpu->device, self->clock->pool,
                         self->times[i], 1, sizeof *ticks, &ticks[i], sizeof *ticks,
                         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    const uint64_t valid = UINT64_MAX >> (64 - gpu->timestamp_bits); /* The counter wraps. */
    *start = nanoseconds(gpu, ticks[0]);
    *end = nanoseconds(gpu, ticks[0] + ((ticks[1] - ticks[0]) & valid));
    return KILN_OK;
}
