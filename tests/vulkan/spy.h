/* Stands between Kiln and the Vulkan loader, as KILN_VULKAN_LIBRARY. It counts calls, fails them,
 * holds work back, and makes the device seem another. */
#ifndef KILN_TEST_SPY_H
#define KILN_TEST_SPY_H

#include "vulkan/functions.h"

#define SPY_FUNCTIONS (sizeof(kiln_vk_functions) / sizeof(kiln_function))
#define CALLS(name) (spy.calls[KILN_VK_NUMBER(name)])

enum { SPY_LOCAL, SPY_HOST, SPY_WINDOW, SPY_TYPES }; /* The memory types of a card. */

extern struct spy {
    /* ---- Set by a test. Zero changes nothing. ---- */

    _Atomic size_t failing_call; /* Counted from 1 among those that can fail. */
    VkResult failure;
    const char *missing; /* The name of a function. */
    /* Submissions reach the device only when something waits for them. Then a command buffer, a
     * descriptor or memory that has changed meanwhile gives wrong results. */
    bool holding;
    bool card;     /* Its own memory cannot be mapped, but for a window. */
    bool portable; /* As MoltenVK is. */
    bool no_devices, no_timestamps;
    uint32_t api_version, max_groups, max_allocations, alignment;
    VkDeviceSize budget; /* Of all allocations. */

    /* ---- Seen ---- */

    _Atomic size_t calls[SPY_FUNCTIONS], fallible_calls;
    _Atomic size_t inner_barriers; /* Those from one dispatch to another. */
    size_t held;                   /* Submissions. */
    size_t allocations, devices;   /* That are live. */
    VkDeviceSize bytes[SPY_TYPES];
    const uint32_t *code; /* Of the last shader module. */
    size_t cached_bytes;  /* That the last pipeline cache started with. */
    bool robust, portability_asked, subset_enabled;
} spy;

#endif
