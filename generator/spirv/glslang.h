/* GLSL to SPIR-V. glslang runs in a program of its own, kiln-spirv, so that no other work loads it,
 * and so that its C++ library never meets a driver's. */
#ifndef KILN_SPIRV_GLSLANG_H
#define KILN_SPIRV_GLSLANG_H

#include "base/arena.h"
#include "kiln_table.h"

typedef struct spirv_job {
    const char *glsl;
    kiln_spirv made;
    const char *log; /* If glslang refused it. */
} spirv_job;

/* NULL if shaders can be compiled; else what is missing. */
const char *spirv_missing(void);
/* Does the jobs on all cores. NULL if each got an answer; else what went wrong. */
const char *spirv_compile(arena *pool, spirv_job *jobs, size_t count);
/* Whether glslang knows GL_KHR_cooperative_matrix. Only the first call asks it. */
bool spirv_has_cooperative_matrix(void);
/* Settles that answer without asking. */
void spirv_assume_cooperative_matrix(bool has);

#endif
