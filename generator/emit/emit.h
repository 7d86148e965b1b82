/* Writes what compile() made: as a library's files, or for a person to read. */
#ifndef KILN_EMIT_EMIT_H
#define KILN_EMIT_EMIT_H

#include "base/depfile.h"
#include "pipeline/compile.h"

#include <stdio.h>

typedef struct emit_request {
    const char *name, *out_dir;
    depfile_request depfile; /* Its target defaults to the header. */
    bool check;              /* Write only the depfile, and fail if the folder is stale. */
    bool bundle;             /* One .cl for each op in a folder, not one for each kernel. */
    bool single_source;      /* All tables in NAME.c, not one file for each op. */
} emit_request;

/* Writes every file or none, and leaves those that are unchanged alone. False after a fault. */
bool emit_library(const compile_result *result, const emit_request *request);
/* Each variant's resolved sources and argument tables. */
bool emit_show(const compile_result *result, FILE *stream);
/* Each pipeline as a Graphviz graph. */
bool emit_dot(const compile_result *result, FILE *stream);

#endif
