/* Gives the shaders of Vulkan's tables their SPIR-V. */
#ifndef KILN_PIPELINE_SHADERS_H
#define KILN_PIPELINE_SHADERS_H

#include "passes/instance.h"

/* Compiles each shader that these ops can run, once. Faults are reported. */
void shaders_compile(gen *g, const instance *const *ops, size_t count);

#endif
