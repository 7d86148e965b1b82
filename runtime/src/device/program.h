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

/* All that a program is built from. */
typedef struct kiln_recipe {
    const kiln_source *source;
    const char *options;
    kiln_setting setting;
} kiln_recipe;

/* True if the link did not have it yet. The link owns *out, which is NULL if out of memory. */
bool kiln_program_find(kiln_link *link, const kiln_recipe *from, kiln_program **out);
/* Unless it has been built. */
kiln_status kiln_program_build(const kiln_link *link, kiln_program *program,
                               const kiln_recipe *from);
/* Gives the command a kernel of its own. */
kiln_status kiln_program_kernel(const kiln_link *link, kiln_program *program,
                                kiln_command *command);
void kiln_destroy_programs(kiln_link *link);

#endif
