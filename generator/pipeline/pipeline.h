/* Compiles a pipeline spec. */
#ifndef KILN_PIPELINE_PIPELINE_H
#define KILN_PIPELINE_PIPELINE_H

#include "passes/instance.h"

/* NULL after a fault. */
instance *pipeline_compile(gen *g, const spec *pipeline, const choices *asked,
                           const char **weights_path);

#endif
