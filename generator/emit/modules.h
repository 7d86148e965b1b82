/* The SPIR-V of the tables in STEM.c, which is in spirv/STEM.h. Only that file depends on glslang
 * and its version, so a check can pass over its words, and needs no glslang. */
#ifndef KILN_EMIT_MODULES_H
#define KILN_EMIT_MODULES_H

#include "emit/library.h"

#define MODULES_FOLDER "spirv"

typedef struct modules {
    output_file *file;
    text arrays;
    map names; /* By the address of the words. */
    size_t count;
    uint64_t hash; /* Of the GLSL that they were made from. */
} modules;

/* Adds the file, and has `tables` include it. */
modules modules_open(library *lib, const char *stem, text *tables);
/* The initialiser of one of that source's kiln_spirv. */
const char *modules_add(modules *all, const kiln_source *source, kiln_spirv module);
void modules_close(const library *lib, modules *all);

#endif
