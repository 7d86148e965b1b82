/* A back end: all that the runtime asks of a driver. Nothing above it asks which one it has.
 *
 * Memory and events have OpenCL's types, as in the public structs, but only the back end that made
 * one looks into it: see handle.h. A function that fails sets the error message.
 *
 * GLES and Vulkan are libraries of their own, so what they call in the core is marked KILN_API. */
#ifndef KILN_BACKEND_H
#define KILN_BACKEND_H

#include "base/lock.h"
#include "base/number.h"
#include "cache.h"
#include "command.h"
#include "device.h"
#include "footprint.h"

#define KILN_OPTIONS_SIZE 160

typedef struct kiln_driver kiln_driver;
typedef struct kiln_replay kiln_replay; /* The back end's own. */

/* An open device, its queue, and what ops on it share. A back end keeps its own state after it. */
typedef struct kiln_link {
    const kiln_driver *backend;
    /* In the tagged handles that belong here. It starts as the link. `open` should set it to what
     * lives as long as those do, since a later link may get this one's address. */
    const void *owner;
    struct kiln_program *programs;
    struct kiln_block *constants; /* That plans have, and lend to others. */
    kiln_lock lock;               /* Guards those lists. */
    const char *adoption_note;    /* The back end's, if the device is the caller's. */
    bool fast_math;
    unsigned compile_threads;
    kiln_sets sets; /* The device's. Its own fields have only a part of them. */
    kiln_context_info info;
    kiln_cache cache;
    kiln_kernel_limits limits;
    kiln_device device;
} kiln_link;

/* The format of an image's pixels, as one number that is never zero. */
static inline uint32_t kiln_pixel_format(unsigned type, unsigned channels, bool normalised)
{
    normalised |= kiln_type_is_normalised(type);
    return kiln_plain_type(type) | channels << 8 | (uint32_t)normalised << 16;
}

/* What a program is built for, beside its source. */
typedef struct kiln_setting {
    const char *const *substitutions; /* OpenCL's: the source's, if its table can have any. */
    uint32_t group[3];                /* This and the next are a shader's. */
    /* One for each resource: the bytes of local memory, or a storage image's pixel format. */
    const uint32_t *resources;
} kiln_setting;

/* Where the caller's memory lies. What is made from one buffer has the same root, and so has all
 * memory that lies in the host's. */
typedef struct kiln_place {
    const void *root;
    size_t origin, size;
    size_t pixel_bytes, row_bytes; /* Of an image. */
    /* The lowest bit of its address, where that is below KILN_MAX_ALIGNMENT. */
    unsigned skew;
    unsigned forbidden; /* To kernels: KILN_ARG_READ or KILN_ARG_WRITE. */
    uint32_t format;    /* Of an image that shaders bind, by kiln_pixel_format. */
    const char *reason; /* Why that is forbidden, as the end of "its mem". */
} kiln_place;

/* A transfer between some memory and the host, or a mapping of it. */
typedef struct kiln_move {
    const kiln_link *link;
    kiln_footprint part; /* That much of `mem`, */
    size_t start;        /* from this byte of a buffer. */
    cl_mem mem;
    unsigned access; /* KILN_MAP_READ, KILN_MAP_WRITE, or for a mapping both. */
    void *host;
    bool later;      /* A transfer that is only enqueued, */
    cl_event *event; /* and what receives its end. A write may have none. */
    /* Of a mapped image. They start as those of packed rows. */
    size_t row_bytes, pixel_bytes;
    void *staging; /* The back end's, from `map` to `unmap`. */
} kiln_move;

/* A program that the driver has built. */
typedef struct kiln_built {
    void *handle;
    kiln_kernel *spare;   /* One that was made to ask for these limits, until an op takes it. */
    size_t max_items;     /* In a work-group. Zero: the device's limit. */
    uint64_t local_bytes; /* Zero for a shader, whose table tells. */
} kiln_built;

struct kiln_driver {
    kiln_backend api;
    bool builds_anywhere; /* Threads of Kiln's own may build and export its programs. */

    /* ---- Devices ---- */

    size_t link_size; /* Of a kiln_link and the state after it. */
    /* Finds at least one, in a stable order. They may lack `image_channels`. `out` starts at zero,
     * and the caller frees its items, also after a failure. */
    kiln_status (*find_devices)(kiln_devices *out);
    /* NULL, or gives the whole description of one of those. */
    kiln_status (*describe)(cl_device_id id, kiln_device *out);
    /* Their names, parted by spaces, which the caller frees. NULL if they cannot be had. */
    char *(*list_extensions)(cl_device_id id);
    /* Adopts the caller's objects in `native`. With none, `desc` has a device or OpenCL's queue.
     * Sets `device`, `sets`, `limits`, and OpenCL's handles in `info`. */
    kiln_status (*open)(kiln_link *link, const kiln_context_desc *desc, const void *native);
    /* NULL, or ends the message when an adopted device lacks something. */
    const char *adoption_note;
    /* Also accepts a link that is not open, or only half. */
    void (*close)(kiln_link *link);

    /* ---- Memory. A start counts bytes, and is only for buffers. ---- */

    /* The footprint is within the device's limits. An image has the format of any `like`. */
    kiln_status (*create_memory)(const kiln_link *link, const kiln_footprint *footprint,
                                 cl_mem like, cl_mem *out);
    /* Refuses memory of the wrong kind, size or format. A texture may have fewer channels, and
     * normalised integers for floats. `mem` has passed kiln_check_handle, and is not NULL. */
    kiln_status (*check_memory)(const kiln_link *link, const kiln_footprint *footprint,
                                bool texture, cl_mem mem, kiln_place *out);
    kiln_status (*retain_memory)(cl_mem mem);
    void (*release_memory)(cl_mem mem);
    /* Enqueues a copy of that much. */
    kiln_status (*copy_memory)(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                               size_t from_start, cl_mem to, size_t to_start);
    /* Unless it is for `later`, nothing that the caller can do afterwards may overtake it. */
    kiln_status (*transfer)(const kiln_move *move);
    /* Sets `host`, to memory that holds the part if that is to be read. */
    kiln_status (*map)(kiln_move *move);
    /* Ends the mapping, also where it fails. */
    kiln_status (*unmap)(const kiln_move *move);

    /* ---- Programs ---- */

    /* OpenCL's alone: compiler options that go before a source's own. `needs` is the variant's. */
    void (*options)(const kiln_link *link, uint64_t needs, char out[KILN_OPTIONS_SIZE]);
    /* Builds from `binary`, or with none from the source. Gives KILN_ERR_BUILD if the fault is the
     * program's. `out` starts at zero, and the caller releases it, also after a failure. `setting`
     * lasts only for the call. */
    kiln_status (*build_program)(const kiln_link *link, const kiln_source *source,
                                 const kiln_setting *setting, const char *options,
                                 const kiln_cache_entry *binary, kiln_built *out);
    /* An entry with its size and its binary, which the caller frees, or NULL. */
    kiln_cache_entry *(*export_program)(const kiln_built *program);
    /* With its spare kernel. Accepts one that is zero. */
    void (*release_program)(const kiln_built *program);
    /* Sets the command's `kernel`, which a later plan may run over another range. One thread at a
     * time for each program. */
    kiln_status (*create_kernel)(const kiln_built *program, kiln_command *command);
    void (*release_kernel)(kiln_kernel *kernel);

    /* ---- Dispatch. Commands take effect in the order that they are enqueued. ---- */

    /* `bytes` holds a cl_mem or a packed vector, or is NULL for `size` bytes of local memory. Of a
     * buffer that passes `max_bound_size`, the shader needs only that much from its start. */
    kiln_status (*set_parameter)(kiln_kernel *kernel, unsigned index, size_t size,
                                 const void *bytes);
    /* Enqueues the command, with its parameters as they are now. `event` may be NULL. It may give
     * up `ragged`, if the driver will not have it. */
    kiln_status (*dispatch)(const kiln_link *link, kiln_command *command, unsigned wait_count,
                            const cl_event *wait_list, cl_event *event);
    /* Follows the last dispatch of a run: what the caller enqueues next must come after it. */
    kiln_status (*end_run)(const kiln_link *link);
    kiln_status (*flush)(const kiln_link *link); /* NULL on a back end that runs shaders. */

    /* ---- Replay. All NULL, or all set: then a run calls no `dispatch`, `end_run` or `flush`. ----
     */

    /* Memory for those bytes of a buffer, which it keeps alive. `start` is a multiple of the
     * device's `base_alignment`. Each intermediate gets one, so that the back end sees which
     * dispatches meet. */
    kiln_status (*part_of_memory)(cl_mem whole, uint64_t start, uint64_t size, cl_mem *out);
    /* The commands of a plan, with NULL for those that runs leave out. They and the array last
     * until the replay is released. The caller releases any *out, also after a failure. */
    kiln_status (*create_replay)(const kiln_link *link, const kiln_command *const *commands,
                                 size_t count, kiln_replay **out);
    /* Enqueues them, with their parameters and ranges as they are now. It reads only the events
     * that `desc` asks for, which start as NULL. A command's own is at its `number`. */
    kiln_status (*run_replay)(kiln_replay *replay, const kiln_run_desc *desc);
    void (*release_replay)(kiln_replay *replay);

    /* ---- Waiting ---- */

    /* As `dispatch`, but of no work. */
    kiln_status (*mark)(const kiln_link *link, unsigned wait_count, const cl_event *wait_list,
                        cl_event *event);
    kiln_status (*wait)(cl_event event);
    /* Sets *done if `wait` would not block, and else sees that the work gets under way. */
    kiln_status (*poll)(cl_event event, bool *done);
    /* In nanoseconds, once it has been waited for. KILN_ERR_UNSUPPORTED if it was not timed. */
    kiln_status (*event_times)(cl_event event, uint64_t *start, uint64_t *end);
    kiln_status (*retain_event)(cl_event event);
    void (*release_event)(cl_event event);
    kiln_status (*finish)(const kiln_link *link);
};

/* Lets kiln_context_create and the list of devices find it. */
KILN_API void kiln_add_driver(const kiln_driver *driver);
/* As kiln_context_create, on that back end. `native` goes to its `open`, and may be NULL. */
KILN_API kiln_status kiln_context_open(const kiln_driver *driver, const kiln_context_desc *desc,
                                       const void *native, kiln_context **out);

static inline bool kiln_runs_shaders(const kiln_link *link)
{
#ifdef KILN_NO_OPENCL
    (void)link;
    return true; /* So that the compiler drops what only OpenCL needs. */
#else
    return link->backend->api != KILN_BACKEND_OPENCL;
#endif
}

static inline bool kiln_has_feature(const kiln_link *link, kiln_feature feature)
{
    return link->sets.features & KILN_WIDE_BIT(feature);
}

static inline bool kiln_has_quirk(const kiln_link *link, kiln_quirk quirk)
{
    return link->sets.quirks & KILN_WIDE_BIT(quirk);
}

#endif
