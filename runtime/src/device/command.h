/* A kernel and the range that it runs over. */
#ifndef KILN_COMMAND_H
#define KILN_COMMAND_H

#include "kiln.h"

typedef struct kiln_kernel kiln_kernel; /* The back end's own. */

typedef struct kiln_command {
    const kiln_dispatch *dispatch;
    kiln_kernel *kernel;
    uint32_t number; /* Among the dispatches that its op reports. */
    bool ragged;     /* The last group of an axis may be partial, so `global` is `items`. */
    size_t items[3], local[3], global[3];
} kiln_command;

static inline bool kiln_command_is_empty(const kiln_command *command)
{
    return !command->items[0] || !command->items[1] || !command->items[2];
}

/* Sets `global` to cover the items. */
void kiln_cover_items(kiln_command *command);

#endif
