/* Reads a pipeline into a graph. Those among its steps are inlined. */
#ifndef KILN_PIPELINE_READ_H
#define KILN_PIPELINE_READ_H

#include "pipeline/graph.h"

/* Set `g` and `pipeline` first. False after a fault. */
bool graph_read(graph *out);

#endif
