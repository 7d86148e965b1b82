/* Gives the shaders of Vulkan's tables their SPIR-V. */
#ifndef KILN_PIPELINE_SHADERS_H
#define KILN_PIPELINE_SHADERS_H

#include "passes/instance.h"

/* Compiles each shader that these ops have for those classes, a set of KILN_BIT, unless it has its
 * SPIR-V already. False after a fault. */
bool shaders_compile(gen *g, const instance *const *ops, size_t count, uint32_t classes);

#endif
