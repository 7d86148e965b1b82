/* Templates, specs and the importers' Lua, built into the generator by cmake/embed.cmake. */
#ifndef KILN_BASE_BUILTIN_H
#define KILN_BASE_BUILTIN_H

#include <stddef.h>

typedef struct builtin_file {
    const char *path; /* Such as "templates/classes/cpu.lua". */
    const char *text; /* Followed by a NUL, which `size` does not count. */
    size_t size;
} builtin_file;

/* Sorted by path, bytewise. */
extern const builtin_file builtin_files[];
extern const size_t builtin_file_count;

#endif
