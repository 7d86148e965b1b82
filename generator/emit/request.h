/* Where and in what form a library is written. */
#ifndef KILN_EMIT_REQUEST_H
#define KILN_EMIT_REQUEST_H

#include "base/depfile.h"

typedef struct emit_request {
    const char *name, *out_dir;
    depfile_request depfile; /* Its target defaults to the header. */
    bool check;              /* Write only the depfile, and fail if the folder is stale. */
    bool bundle;             /* One file for each op in a folder, not one for each kernel. */
    bool samples;       /* Of an op's kernels that have one name, only the first in a folder. */
    bool single_source; /* All tables in NAME.c, not one file for each op. */
} emit_request;

#endif
