/* Asks the Lua templates what exists: object types, quantised types, classes and special words. */
#ifndef KILN_PASSES_KNOWLEDGE_H
#define KILN_PASSES_KNOWLEDGE_H

#include "passes/gen.h"

/* Reads what the Lua templates know, and those of the include folders. */
bool knowledge_load(gen *g);

#endif
