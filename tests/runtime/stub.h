/* A back end that runs nothing and tells what the core asks of it, as GLES or as Vulkan. */
#ifndef KILN_TEST_STUB_H
#define KILN_TEST_STUB_H

#include "device/backend.h"

#define STUB_RESOURCES 8
#define STUB_START 1000 /* Of every event. */
#define STUB_END 1750

typedef struct stub_build {
    uint32_t group[3], resources[STUB_RESOURCES];
} stub_build;

extern struct stub_state {
    /* For the test to set. Zero leaves what kiln_renderer_classify assumes. */
    kiln_status list_failure[KILN_BACKEND_END];
    int max_buffers;
    uint64_t max_bound_size;
    size_t max_items;     /* Of each program. */
    int refusals;         /* That many builds fail. */
    uint32_t next_format; /* Of the images that are made from now on. */

    int live; /* Memory, events and programs. */
    int builds, dispatches, parameters_set;
    uint32_t formats_seen; /* All the settings' resources, joined by `|`. */
    stub_build last_build;
    uint64_t largest_buffer;
    const void *native;
} stub;

/* Each has the devices "Mali-G78" and "llvmpipe". */
extern kiln_driver stub_gles, stub_vulkan;
/* Fills those, and zeroes the state. */
void stub_reset(void);

/* A copy of an OpenCL table for a shader back end, whose `next` is the original. Each shader
 * declares `shared_bytes`. It is good until stub_free_tables. */
const kiln_op_table *stub_table(const kiln_op_table *table, kiln_backend backend,
                                uint32_t shared_bytes);
void stub_free_tables(void);

#endif
