/* Cooperative matrices, whose shapes differ from one device to the next. */
#ifndef KILN_VULKAN_MATRIX_H
#define KILN_VULKAN_MATRIX_H

#include "gpu.h"

/* KILN_ERR_UNSUPPORTED unless the device has the shader's matrices, for a work-group that wide. */
kiln_status kiln_vk_check_matrices(const kiln_link *link, const kiln_shader *shader,
                                   uint32_t width);

#endif
