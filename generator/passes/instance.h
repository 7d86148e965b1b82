/* The unit that the generator compiles, and the table that it fills in. */
#ifndef KILN_PASSES_INSTANCE_H
#define KILN_PASSES_INSTANCE_H

#include "lang/unit.h"
#include "passes/gen.h"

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
    /* Of a pipeline and its nodes: for each dim, the size that counts its multiples. */
    expr_list dims;
    const dim_list *dim_names;
    targets wanted;
    bool is_node;
    const void *form;      /* The same for nodes that differ only in their facts. */
    bool conditions_only;  /* Its variants are wanted for their `when` alone, and get no kernels. */
    bool counts_on_halves; /* A node whose code needs FLT to be half. */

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
    bool exposed[UINT8_MAX + 1];        /* Values that some kernel may address by itself. */
    const char *refusal; /* Why links cannot be applied, or why no variant could be made. */
    bool declined;
    const finding_list *mistakes; /* Of the first body that was wrong for some target. */
    bool bare_halves;             /* Some kernel has values of half, and has not enabled them. */
} instance;

/* An op with its own arguments, and its own code linked if it is elementwise. */
instance *instance_create(gen *g, const spec *op);
/* Of each `of` list keeps these types, a set as in compile_request, or else its first. */
void instance_narrow_types(instance *in, uint32_t types);
/* The finished instance that a table was made for. */
const instance *instance_find(const gen *g, const kiln_op_table *table);
/* Adds the expression to the instance's code. The scalars that it reads become shaping. */
kiln_code instance_encode(instance *in, const expr *e);
/* Keeps the text that stands for the code in the manifest and in `kiln show`. Returns the code. */
kiln_code instance_label(instance *in, kiln_code code, const char *written);
/* Completes the table, once it is described and has its variants. Lays out the args struct unless
 * it is a node. */
void instance_finish(gen *g, instance *in);
/* False unless that argument's rank and every size are known. What is not is zero. */
bool instance_fixed_shape(const instance *in, size_t index, int *rank,
                          int64_t shape[KILN_MAX_RANK]);
/* Whether it holds only Kiln's own ops. */
bool instance_is_standard(const instance *in);

/* Whether it holds the code of more than one op. */
static inline bool instance_is_fused(const instance *in)
{
    return in->links.count > (in->op->elementwise != NULL);
}

#endif
