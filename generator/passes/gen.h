/* The state of one run of the generator, and the unit that it compiles. */
#ifndef KILN_PASSES_GEN_H
#define KILN_PASSES_GEN_H

#include "base/sandbox.h"
#include "expr/expr.h"
#include "passes/request.h"

/* The part of a class's policy that says what to generate. Sets of KILN_BIT. */
typedef struct class_defaults {
    uint32_t storages, precisions, quirks;
} class_defaults;

typedef struct gen {
    arena pool;
    sources all;
    sandbox box;
    registry specs;
    const compile_request *request;

    catalog known;
    class_defaults classes[KILN_CLASS_END];
    uint32_t storage_types[KILN_STORAGE_END]; /* The element types that each can hold. */
    map words;                                /* Identifiers that Lua resolves or checks. */

    map templates;  /* Files as nodes, by their base. */
    map interned;   /* Parts of tables. */
    map data_sizes; /* Bytes of an owned object's data, by its address. */
    map kernels;    /* kiln_source by text and options. */
    size_t kernel_bytes;
} gen;

/* Sets of KILN_BIT, as in compile_request. */
typedef struct choices {
    uint32_t classes, precisions, storages, types;
} choices;

/* The classes to generate for, by precision and storage. */
typedef struct targets {
    uint32_t classes[KILN_PRECISION_END][KILN_STORAGE_END];
} targets;

#define NO_CHAIN (-1)

/* An elementwise op whose code runs on the way into the instance's `linked` output. Chain value 0
 * is what the kernel writes, and value n is the result of the n-th link. */
typedef struct op_link {
    const spec *op;
    /* For each of the op's arguments: */
    const int *values;    /* the instance's argument; the linked one if it is part of the chain, */
    const int *chain;     /* the chain value that it is, or NO_CHAIN, */
    const uint8_t *types; /* and its type. NULL: that of the instance's argument. */
    int store;            /* An output that also receives the result, or -1. */
} op_link;

/* An op as it is compiled: alone, or narrowed to a pipeline's step, with others linked into it. */
typedef struct instance {
    const spec *op;
    const char *name;
    arg_list args; /* The op's own come first. */
    fact_list facts;
    targets wanted;
    bool is_node;

    int linked; /* -1 if there are no links. */
    LIST(op_link) links;
    uint8_t produced_type; /* Of chain value 0, in a fused node. */
    int produced_store;

    kiln_op_table table;
    text code;
    map encoded;
    map labels; /* By kiln_code: the expression as it was written. */
    kiln_arg *described;
    LIST(const value_source *) sources; /* Of a pipeline: for each variant, one for each value. */
    bool shaping[UINT8_MAX + 1];        /* Values that some expression reads. */
    const char *refusal; /* Why links cannot be applied, or why no variant could be made. */
    bool declined;
} instance;

/* Every table is part of the instance that it was made for. */
static inline const instance *instance_of(const kiln_op_table *table)
{
    return (const instance *)(const void *)((const char *)table - offsetof(instance, table));
}

/* Reads what the Lua templates know, and those of the include folders. */
bool gen_load_knowledge(gen *g);
/* What is asked for, with each class's defaults filled in. */
targets gen_targets(const gen *g, const choices *asked);
#define GEN_INTERN(g, items, count) map_intern(&(g)->interned, items, (count) * sizeof *(items))
const char *gen_intern_name(gen *g, const char *name);

/* An op with its own arguments, and its own code linked if it is elementwise. */
instance *instance_create(gen *g, const spec *op);
/* Adds the expression to the instance's code. The scalars that it reads become shaping. */
kiln_code instance_encode(instance *in, const expr *e);
/* Keeps the text that stands for the code in the manifest and in `kiln show`. Returns the code. */
kiln_code instance_label(instance *in, kiln_code code, const char *written);
/* Fills in the table's arguments and requirements, and adds to `facts` what follows from them. */
bool instance_describe(gen *g, instance *in);
/* Then its variants. False after a fault; true with none if `refusal` says why. */
bool instance_build_variants(gen *g, instance *in);
/* Then the rest. Lays out the args struct unless it is a node. */
void instance_finish(gen *g, instance *in);
/* False unless that argument's rank and every size are known. */
bool instance_fixed_shape(const instance *in, size_t index, int *rank,
                          int64_t shape[KILN_MAX_RANK]);

#endif
