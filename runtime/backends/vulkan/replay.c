#include "replay.h"

#include "base/hash.h"
#include "event.h"
#include "queue.h"
#include "record.h"

/* So many sets of parameters replay in turn, and so many that all differ can be in flight. */
#define TAKES 8

/* A recording for one set of parameters. */
typedef struct take {
    uint64_t key;    /* Of those. Zero: it cannot run again. */
    uint64_t serial; /* Of its last run. */
    VkCommandBuffer commands;
    kiln_vk_bindings bindings;
} take;

struct kiln_replay {
    kiln_vk_object object;
    const kiln_command *const *commands;
    size_t count, take_count, held_count;
    kiln_vk_memory *uniforms;
    kiln_vk_memory **held; /* For the caller's command buffer, whose end Kiln does not see. */
    take takes[];          /* And then the sets of each. */
};

static void destroy(kiln_vk_gpu *gpu, void *object)
{
    const kiln_replay *replay = object;
    for (const take *at = replay->takes; at < replay->takes + replay->take_count; at++) {
        if (at->commands) gpu->vk.FreeCommandBuffers(gpu->device, gpu->pool, 1, &at->commands);
        KILN_VK_DESTROY(gpu, DescriptorPool, at->bindings.pool);
    }
    kiln_vk_drop(replay->uniforms);
    for (size_t i = 0; i < replay->held_count; i++) kiln_vk_drop(replay->held[i]);
    free((void *)replay->held);
}

static kiln_status create(kiln_vk_gpu *gpu, const kiln_command *const *commands, size_t count,
                          size_t take_count, kiln_replay **out)
{
    const size_t each = sizeof(take) + count * sizeof(struct kiln_vk_set);
    kiln_replay *replay = *out = kiln_vk_new(gpu, sizeof *replay + take_count * each, destroy);
    if (!replay) return KILN_ERR_MEMORY;
    replay->commands = commands;
    replay->count = count;
    replay->take_count = take_count;
    size_t room = 0;
    for (size_t i = 0; i < count; i++) room += kiln_vk_uniform_room(gpu, commands[i]);
    if (room)
        KILN_TRY(
            kiln_vk_create_buffer(gpu, take_count * room, KILN_VK_FOR_UNIFORMS, &replay->uniforms));
    struct kiln_vk_set *sets = (struct kiln_vk_set *)(replay->takes + take_count);
    for (size_t i = 0; i < take_count; i++)
        replay->takes[i].bindings =
            (kiln_vk_bindings){VK_NULL_HANDLE, replay->uniforms, i * room, sets + i * count};
    return KILN_OK;
}

kiln_status kiln_vk_create_replay(const kiln_link *link, const kiln_command *const *commands,
                                  size_t count, kiln_replay **out)
{
    return create(kiln_vk_gpu_of(link), commands, count, TAKES, out);
}

static uint64_t key_of(const kiln_replay *replay)
{
    uint64_t key = 1;
    for (size_t i = 0; i < replay->count; i++) {
        const kiln_command *command = replay->commands[i];
        if (!kiln_vk_runs(command)) continue;
        kiln_vk_kernel *kernel = kiln_vk_kernel_of(command);
        if (!kernel->key) kiln_vk_key_kernel(kernel);
        key = kiln_hash_bytes((key + i) ^ kernel->key, command->global, sizeof command->global);
    }
    return key;
}

/* The one with that key, or else the one that ran longest ago. */
static take *find_take(kiln_replay *replay, uint64_t key)
{
    take *oldest = replay->takes;
    for (take *at = replay->takes; at < replay->takes + replay->take_count; at++) {
        if (key && at->key == key) return at;
        if (at->serial < oldest->serial) oldest = at;
    }
    return oldest;
}

static kiln_status submit(kiln_replay *replay, const kiln_vk_clock *clock, bool times_each,
                          uint64_t *serial)
{
    kiln_vk_gpu *gpu = kiln_vk_owner(replay);
    const uint64_t key = clock ? 0 : key_of(replay);
    take *chosen = find_take(replay, key);
    const kiln_vk_list list = {replay->commands, replay->count, &chosen->bindings,
                               clock ? clock->pool : VK_NULL_HANDLE, clock && times_each};
    const bool recorded = key && chosen->key == key;
    if (!recorded) {
        KILN_TRY(kiln_vk_wait(gpu, chosen->serial));
        chosen->key = 0;
        KILN_TRY(kiln_vk_bind(gpu, &list));
    }
    kiln_status status = KILN_OK;
    kiln_lock_take(&gpu->lock);
    if (!recorded)
        status = kiln_vk_fill(gpu, &chosen->commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                              kiln_vk_record, &list);
    if (status == KILN_OK) status = kiln_vk_submit(gpu, chosen->commands);
    if (status == KILN_OK) {
        chosen->key = key;
        chosen->serial = *serial = gpu->submitted;
    }
    kiln_lock_give(&gpu->lock);
    return status;
}

/* They come first, so that a run that fails has not been enqueued. */
static kiln_status create_events(const kiln_replay *replay, const kiln_run_desc *desc,
                                 kiln_vk_clock **clock)
{
    kiln_vk_gpu *gpu = kiln_vk_owner(replay);
    if (gpu->profiling && gpu->timestamp_bits && (desc->event || desc->dispatch_events))
        KILN_TRY(kiln_vk_create_clock(gpu, replay->count + 1, clock));
    for (size_t i = 0; desc->dispatch_events && i < replay->count; i++)
        if (kiln_vk_runs(replay->commands[i]))
            KILN_TRY(kiln_vk_create_event(gpu, *clock, i, i + 1,
                                          &desc->dispatch_events[replay->commands[i]->number]));
    return desc->event ? kiln_vk_create_event(gpu, *clock, 0, replay->count, desc->event) : KILN_OK;
}

static void date_event(cl_event event, uint64_t serial)
{
    if (event) ((kiln_vk_event *)kiln_untag(event))->serial = serial;
}

kiln_status kiln_vk_run_replay(kiln_replay *replay, const kiln_run_desc *desc)
{
    kiln_vk_clock *clock = NULL;
    uint64_t serial = 0;
    kiln_status status = create_events(replay, desc, &clock);
    if (status == KILN_OK) status = submit(replay, clock, desc->dispatch_events != NULL, &serial);
    for (size_t i = 0; desc->dispatch_events && i < replay->count; i++)
        if (kiln_vk_runs(replay->commands[i]))
            date_event(desc->dispatch_events[replay->commands[i]->number], serial);
    if (desc->event) date_event(*desc->event, serial);
    kiln_vk_release(clock);
    return status;
}

kiln_status kiln_vk_dispatch(const kiln_link *link, kiln_command *command, unsigned wait_count,
                             const cl_event *wait_list, cl_event *event)
{
    (void)wait_count;
    (void)wait_list;
    const kiln_command *only = command;
    kiln_replay *replay;
    kiln_status status = create(kiln_vk_gpu_of(link), &only, 1, 1, &replay);
    if (status == KILN_OK) status = kiln_vk_run_replay(replay, &(kiln_run_desc){.event = event});
    kiln_vk_release(replay);
    return status;
}

static kiln_status hold_memory(kiln_replay *replay)
{
    size_t most = 1;
    for (size_t i = 0; i < replay->count; i++)
        if (replay->commands[i]) most += replay->commands[i]->dispatch->slot_count;
    replay->held = (kiln_vk_memory **)calloc(most, sizeof *replay->held);
    if (!replay->held) return kiln_out_of_memory();
    for (size_t i = 0; i < replay->count; i++) {
        if (!kiln_vk_runs(replay->commands[i])) continue;
        const kiln_vk_kernel *kernel = kiln_vk_kernel_of(replay->commands[i]);
        for (unsigned slot = 0; slot < kernel->shader->resource_count; slot++) {
            kiln_vk_memory *memory = kernel->parameters[slot].bound.memory;
            if (memory) kiln_vk_retain(replay->held[replay->held_count++] = memory);
        }
    }
    return KILN_OK;
}

kiln_status kiln_vk_lend(const kiln_replay *replay, VkCommandBuffer commands, kiln_replay **out)
{
    kiln_vk_gpu *gpu = kiln_vk_owner(replay);
    KILN_TRY(create(gpu, replay->commands, replay->count, 1, out));
    KILN_TRY(hold_memory(*out));
    const kiln_vk_list list = {.commands = replay->commands,
                               .count = replay->count,
                               .bindings = &(*out)->takes[0].bindings};
    KILN_TRY(kiln_vk_bind(gpu, &list));
    kiln_vk_record(gpu, commands, &list);
    return KILN_OK;
}
