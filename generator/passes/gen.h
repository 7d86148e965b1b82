/* The state of one run of the generator. */
#ifndef KILN_PASSES_GEN_H
#define KILN_PASSES_GEN_H

#include "base/sandbox.h"
#include "expr/expr.h"
#include "passes/request.h"

/* A device that stands for a part of its class, where costs are weighed at build time. */
typedef struct sample_device {
    int64_t figures[KILN_FIGURE_END]; /* Zero: not known. */
    uint64_t lacks;                   /* Features. */
} sample_device;

/* The part of a class's policy that says what to generate. Sets of KILN_BIT. */
typedef struct class_defaults {
    uint32_t storages, precisions;
    uint32_t inner_storages; /* For a pipeline's intermediates, which no caller passes. */
    uint64_t quirks;
    LIST(sample_device) devices;
} class_defaults;

typedef struct gen {
    arena pool;
    sources all;
    sandbox box;
    registry specs;
    const compile_request *request;
    kiln_backend backend; /* That tables are being made for. */

    catalog known;
    class_defaults classes[KILN_CLASS_END];
    uint32_t storage_types[KILN_STORAGE_END]; /* The element types that each can hold. */
    map words;                                /* Identifiers that Lua resolves. */

    map templates;  /* Files as nodes, by their base. */
    map instances;  /* By the address of their table. */
    map interned;   /* Parts of tables. */
    map data_sizes; /* Bytes of an owned object's data, by its address. */
    map kernels;    /* kiln_source by text and options. */
    size_t kernel_bytes;
    map weights; /* Files that have been read, by their path. */
    map trails;  /* The tree of recall.h. */

    struct language *lang; /* Of the front end, once a kernel has needed it. */
    map verdicts;          /* Its verdict on each distinct kernel. */
    map refusals;          /* Why GLSL cannot express a kernel, by its key in `kernels`. */
    map probes;            /* By the address of an op: whether it counts on halves. */
} gen;

/* Sets of KILN_BIT, as in compile_request. */
typedef struct choices {
    uint32_t classes, precisions, storages, types;
} choices;

/* The classes to generate for, by precision and storage. */
typedef struct targets {
    uint32_t classes[KILN_PRECISION_END][KILN_STORAGE_END];
} targets;

/* What is asked for, with each class's defaults filled in. */
targets gen_targets(const gen *g, const choices *asked, bool for_pipeline);
#define GEN_INTERN(g, items, count) map_intern(&(g)->interned, items, (count) * sizeof *(items))
const char *gen_intern_name(gen *g, const char *name);

/* Not of work that is only tried. */
static inline bool gen_warns(const gen *g)
{
    return !g->all.muted && !g->request->trial;
}

#endif
