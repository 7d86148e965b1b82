/* Events: a submission, and perhaps two times that it took. */
#ifndef KILN_VULKAN_EVENT_H
#define KILN_VULKAN_EVENT_H

#include "memory.h"

/* The times of one run. Its events hold it. */
typedef struct kiln_vk_clock {
    kiln_vk_object object;
    VkQueryPool pool;
} kiln_vk_clock;

typedef struct kiln_vk_event {
    kiln_vk_object object;
    uint64_t serial;
    kiln_vk_clock *clock;
    uint32_t times[2]; /* In the clock's pool. */
    /* Of a read, until a wait has copied those bytes from there to `host`. */
    kiln_vk_memory *staging;
    void *host;
    size_t bytes;
} kiln_vk_event;

/* The caller releases any *out, also after a failure. */
kiln_status kiln_vk_create_clock(kiln_vk_gpu *gpu, size_t time_count, kiln_vk_clock **out);
/* One that has no serial yet. `clock` may be NULL. */
kiln_status kiln_vk_create_event(kiln_vk_gpu *gpu, kiln_vk_clock *clock, size_t start, size_t end,
                                 cl_event *out);

/* The driver's. */
kiln_status kiln_vk_mark(const kiln_link *link, unsigned wait_count, const cl_event *wait_list,
                         cl_event *event);
kiln_status kiln_vk_wait_event(cl_event event);
kiln_status kiln_vk_poll_event(cl_event event, bool *done);
kiln_status kiln_vk_event_times(cl_event event, uint64_t *start, uint64_t *end);
void kiln_vk_release_event(cl_event event);

#endif
