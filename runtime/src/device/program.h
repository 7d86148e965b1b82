/* Compiled programs, shared by all the ops of a context. */
#ifndef KILN_PROGRAM_H
#define KILN_PROGRAM_H

#include "context.h"

typedef struct kiln_program {
    struct kiln_program *next;
    uint64_t key;   /* Of the text, the options, the device and the driver. */
    kiln_lock lock; /* Held while it is built, so that other programs can build meanwhile. */
    cl_program handle;
    cl_kernel spare; /* The kernel that was asked for these limits, until an op takes it. */
    size_t max_items;
    cl_ulong local_bytes;
    char *refusal; /* Why it would not build, so that it is tried only once. */
} kiln_program;

/* Finds or builds the program. `needs` is as for kiln_device_options. The context owns *out. */
kiln_status kiln_program_get(kiln_context *context, const kiln_source *source, uint32_t needs,
                             kiln_program **out);
/* A kernel of the caller's own. */
kiln_status kiln_program_kernel(kiln_program *program, const kiln_source *source, cl_kernel *out);
void kiln_destroy_programs(kiln_program *list);

#endif
