/* Runs import.lua on a model. */
#ifndef KILN_IMPORT_ONNX_CONVERT_H
#define KILN_IMPORT_ONNX_CONVERT_H

#include "base/files.h"

typedef struct convert_request {
    const char *model, *name;
    string_list shapes, dims, constants, f32_steps;
    const char *spec_path, *weights_path; /* Where to write. */
} convert_request;

/* False if a fault was reported, which may leave the files half written. Adds the path of each file
 * that it read to `dependencies`, in `pool`. */
bool convert(const convert_request *request, arena *pool, string_list *dependencies);

#endif
