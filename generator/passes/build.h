/* One variant of an instance being built for one target: the state that the passes share. */
#ifndef KILN_PASSES_BUILD_H
#define KILN_PASSES_BUILD_H

#include "lang/token.h"
#include "passes/instance.h"

typedef struct target {
    kiln_class device_class;
    kiln_precision precision;
    kiln_storage storage; /* Zero: the op's tensors differ, at a pipeline's edge. */
    uint64_t quirks;
    const uint8_t *types; /* For each value. TYPE_FLT where the precision governs it. */
    const kiln_format *formats;
} target;

/* A name that the kernel may use, which then needs a parameter or a lane of one. */
typedef struct symbol {
    const char *name;
    int value; /* Of an object; else -1. */
    const char *written;
    const expr *uniform; /* Of a uniform. */
    kiln_lane lane;
    bool used;
} symbol;

/* Where a template's text goes. */
typedef struct expansion {
    text bytes;
    LIST(origin) origins;
} expansion;

typedef LIST(token_list) token_lists;

typedef struct kernel {
    LIST(symbol *) symbols;
    map by_name;
    token_lists fragments;
    token_list definitions; /* What goes before the kernel, each part after those that it uses. */
    map defined;
    token_lists *held_preludes; /* While a link expands: preludes, kept back to be renamed. */
    int link_count;
    uint64_t linked;     /* A bit for each link whose code is in it. */
    bool renamed;        /* Some of their names were changed. */
    text options;        /* For the compiler, with spaces between them. */
    LIST(size_t) packed; /* For each of its uniforms, the symbol's index. */

    bool shared; /* Among steps, so that sizes past this are uniforms: */
    int64_t largest_literal;
    struct trail *trail; /* If it can be recalled: where its answers have led, */
    map answers;         /* and those, by their questions. */
} kernel;

/* A build hopes for the best, and starts again where the front end shows that it was wrong. */
typedef struct lessons {
    uint64_t mixing; /* A bit for each link that may mix its lanes. */
    bool own_names;  /* Linked code does not survive being renamed. */
    bool literals;   /* The code needs them, so it cannot be shared. */
} lessons;

typedef struct build {
    gen *g;
    arena pool; /* Freed when the variant is done. */
    instance *in;
    const variant_spec *variant; /* NULL while the op's own expressions are read. */
    target goal;
    arg_list values; /* Arguments, then scratch. */
    scope root;
    map parsed_lets;
    bool *filled; /* Values that an earlier step may have written, */
    bool *stored; /* and those of them that its code does reach. */
    kernel current;

    uint64_t needs, asked_quirks;
    bool begun;                   /* Lua knows of this build. */
    bool skipped;                 /* The variant is left out, which is no fault. */
    const finding_list *mistakes; /* If that is because a body is wrong for this target. */
    const finding *refusal;       /* Or because GLSL cannot express it. */
    lessons lessons;
    bool learned; /* Or because there is a new one. */
    expansion *output;
    origin at; /* Of the selector being resolved, for faults in generated text. */
    int depth;
} build;

/* Also makes it the build that Lua's calls go to, until build_close. `expand` is for
 * the `${...}` in its expressions. */
void build_open(build *b, gen *g, instance *in, const variant_spec *variant, const target *goal,
                bool (*expand)(const scope *in, const node *written, snippet *out));
void build_close(build *b);
/* Link 0 is the op's own scope; link n is that of the n-th linked op. */
scope build_scope(build *b, int link);

/* What the instance's templates take the precision to be. Elementwise code gains nothing from half
 * arithmetic, so it has that only where a user's op runs alone, or counts on halves. */
const char *build_precision_name(const instance *in, kiln_precision precision);

/* As script_push, once Lua has been told of the build. NULL after a fault. */
lua_State *build_push(build *b, const char *function);
/* Calls what was pushed, and gives its one result as a string of the build's, or NULL. */
const char *build_call_text(build *b, int argument_count, origin at);
#endif
