/* Runs import.lua on a model. */
#ifndef KILN_IMPORT_ONNX_CONVERT_H
#define KILN_IMPORT_ONNX_CONVERT_H

#include "import/common/output.h"

typedef struct onnx_options {
    string_list shapes, dims, constants, f32_steps;
} onnx_options;

/* An importer's `convert`, whose options are those. */
bool convert(const void *options, import_draft *draft);

#endif
