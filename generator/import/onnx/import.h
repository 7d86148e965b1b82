/* An ONNX model in, a pipeline and its weights out. */
#ifndef KILN_IMPORT_ONNX_IMPORT_H
#define KILN_IMPORT_ONNX_IMPORT_H

#include "import/onnx/convert.h"

/* False if a fault was reported. */
bool import_onnx(const import_request *request, const onnx_options *options);

#endif
