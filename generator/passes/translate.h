/* Turns a kernel into a shader for GLES or Vulkan, through templates/targets/glsl. */
#ifndef KILN_PASSES_TRANSLATE_H
#define KILN_PASSES_TRANSLATE_H

#include "passes/build.h"

typedef struct translation {
    const char *version; /* The first line, */
    text code;           /* and the rest. */
    kiln_shader *shader;
} translation;

/* False, and the variant is left out, if it needs a feature that the back end never has. */
bool translate_allows(build *b);
/* A bit for each slot whose argument may be absent. The last stands for all further ones. */
uint64_t translate_optional_slots(const build *b, const kiln_dispatch *dispatch);
/* False after a fault, or if the variant is left out because GLSL cannot express it. */
bool translate(build *b, const step_spec *step, const token_list *tokens, uint64_t optional,
               const void *key, size_t key_size, translation *out);

#endif
