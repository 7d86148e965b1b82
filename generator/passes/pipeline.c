#include "passes/gen.h"

instance *pipeline_compile(gen *g, const spec *pipeline, const char **weights_path)
{
    *weights_path = NULL;
    fault(&g->all, pipeline->at, "pipelines are not supported");
    return NULL;
}
