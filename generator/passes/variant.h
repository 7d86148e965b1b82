/* Builds one variant for one target: its condition, scratch, padding and steps. */
#ifndef KILN_PASSES_VARIANT_H
#define KILN_PASSES_VARIANT_H

#include "passes/build.h"
#include "passes/shortlist.h"

typedef struct built_variant {
    bool exists;
    bool certain; /* It suits every device and argument, so only a failed build passes it. */
    const finding_list *mistakes; /* If it does not exist because a body is wrong. */
    const finding *refusal;       /* Or because GLSL cannot express one. */
    uint64_t asked_quirks;
    int policy_reads; /* In Lua's registry: what it read of the class and precision. */
    kiln_variant variant;
    kiln_sets sets;
    kiln_code cost;
} built_variant;

/* False after a fault. */
bool variant_build(gen *g, instance *in, const variant_spec *variant, const target *goal,
                   built_variant *out);
/* Reads only the `when` and the `cost` of the rival's variant, into `pool`. Its cost is NULL if it
 * is ruled out. False after a fault. */
bool variant_weigh(gen *g, instance *in, const target *goal, arena *pool, rival *out);

#endif
