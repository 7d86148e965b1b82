/* Splits a command's work-groups into parts that the device takes in one dispatch. */
#ifndef KILN_SHADER_SPLIT_H
#define KILN_SHADER_SPLIT_H

#include "device/command.h"

typedef struct kiln_split {
    uint32_t first[4], all[4]; /* The two leading vectors of a shader's uniforms. */
    uint32_t count[3];         /* Of this part. */
} kiln_split;

/* Steps to the next part of a command that is not empty. Start from zero. False after the last. */
static inline bool kiln_next_part(const kiln_command *command, const uint32_t most[3],
                                  kiln_split *split)
{
    if (split->count[0]) {
        int axis = 0;
        while ((split->first[axis] += split->count[axis]) == split->all[axis]) {
            split->first[axis] = 0;
            if (++axis == 3) return false;
        }
    }
    for (int i = 0; i < 3; i++) {
        split->all[i] = (uint32_t)(command->global[i] / command->local[i]);
        const uint32_t left = split->all[i] - split->first[i];
        split->count[i] = left < most[i] ? left : most[i];
    }
    return true;
}

#endif
