/* Compiled programs, shared by all the ops of a context. */
#ifndef KILN_PROGRAM_H
#define KILN_PROGRAM_H

#include "backend.h"

typedef struct kiln_program {
    struct kiln_program *next;
    uint64_t key;   /* Of the code, the setting, the options, the device and the driver. */
    kiln_lock lock; /* Held while it is built, so that other programs can build meanwhile. */
    kiln_built built;
    char *refusal; /* Why it would not build, so that it is tried only once. */
} kiln_program;

/* Finds or builds the program. `needs` is the variant's. The link owns *out. */
kiln_status kiln_program_get(kiln_link *link, const kiln_source *source,
                             const kiln_setting *setting, uint64_t needs, kiln_program **out);
/* Gives the command a kernel of its own. */
kiln_status kiln_program_kernel(const kiln_link *link, kiln_program *program,
                                kiln_command *command);
void kiln_destroy_programs(kiln_link *link);

#endif
