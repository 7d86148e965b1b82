/* Writes what compile() made: as a library's files, or for a person to read. */
#ifndef KILN_EMIT_EMIT_H
#define KILN_EMIT_EMIT_H

#include "emit/request.h"
#include "pipeline/compile.h"

#include <stdio.h>

/* Writes every file or none, and leaves those that are unchanged alone. False after a fault. */
bool emit_library(const compile_result *result, const emit_request *request);
/* Whether the library, as it was last written, has a variant that needs the feature. */
bool emit_found_feature(const emit_request *request, kiln_feature feature);
/* Each variant's resolved sources and argument tables. */
bool emit_show(const compile_result *result, FILE *stream);
/* Each pipeline as a Graphviz graph. */
bool emit_dot(const compile_result *result, FILE *stream);

#endif
