/* The rule that tells a build tool which files a run has read. */
#ifndef KILN_BASE_DEPFILE_H
#define KILN_BASE_DEPFILE_H

#include "base/names.h"
#include "base/text.h"

/* Ninja reads most paths in Make's form too. CMake reads Ninja's, but escapes too little when it
 * copies that into a Makefile. */
enum { DEPFILE_MAKE, DEPFILE_NINJA, DEPFILE_CMAKE_MAKEFILES };
extern const name_set depfile_formats;

typedef struct depfile_request {
    const char *path; /* NULL if none is wanted. */
    const char *target;
    int format;
} depfile_request;

void depfile_rule(text *out, const depfile_request *request, const char *const *inputs,
                  size_t count);

#endif
