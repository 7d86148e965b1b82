/* An ONNX model in, a pipeline and its weights out. */
#ifndef KILN_IMPORT_ONNX_IMPORT_H
#define KILN_IMPORT_ONNX_IMPORT_H

#include "base/depfile.h"
#include "import/onnx/convert.h"

/* Writes into the folder `out`, so the request needs no paths to write to. With no name, it takes
 * the model file's. False if a fault was reported. */
bool import_onnx(convert_request request, const char *out, depfile_request depfile);

#endif
