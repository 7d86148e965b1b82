/* Reading files whole, and replacing them whole. Functions that return false have said why. */
#ifndef KILN_PROGRAMS_KILN_RUN_FILES_H
#define KILN_PROGRAMS_KILN_RUN_FILES_H

#include "arrays/array.h"

#include <stdio.h>

typedef struct mapped_file {
    void *data;
    size_t size;
} mapped_file;

bool file_map(const char *path, mapped_file *out);
/* Accepts a zeroed file. */
void file_unmap(mapped_file *file);

/* A .npy file or a picture, told apart by content. Call array_free either way. */
bool file_read_array(const char *path, array *out);

/* A file that takes the place of `path` only when it is committed. */
typedef struct draft {
    const char *path;
    FILE *stream;
    char *target;    /* The path with its links followed. */
    char *temporary; /* NULL for a device or a pipe, which is written directly. */
} draft;

/* Call draft_free either way. */
bool draft_open(const char *path, draft *out);
/* Ends the writing, and fails if any of it did. */
bool draft_close(draft *d);
bool draft_commit(draft *d);
/* Removes what was not committed. Accepts a zeroed draft. */
void draft_free(draft *d);

/* Refuses an output whose name promises a format that draft_array does not write. */
bool file_check_format(const char *path);
/* Opens, writes and closes a draft: a picture if the path is named as one, else .npy. */
bool draft_array(const char *path, const array *a, draft *out);

#endif
