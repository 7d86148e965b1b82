/* One variant of an instance being built for one target, and the passes that work on it. */
#ifndef KILN_PASSES_BUILD_H
#define KILN_PASSES_BUILD_H

#include "lang/token.h"
#include "passes/gen.h"

typedef struct target {
    kiln_class device_class;
    kiln_precision precision;
    kiln_storage storage; /* Zero: the op's tensors differ, at a pipeline's edge. */
    uint32_t quirks;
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
} kernel;

typedef struct build {
    gen *g;
    arena pool; /* Freed when the variant is done. */
    instance *in;
    const variant_spec *variant; /* NULL while the op's own expressions are read. */
    target goal;
    arg_list values; /* Arguments, then scratch. */
    scope root;
    bool *filled; /* Values that an earlier step wrote. */
    kernel current;

    uint32_t needs, asked_quirks;
    bool begun;   /* Lua knows of this build. */
    bool skipped; /* The variant is left out, which is no fault. */
    expansion *output;
    origin at; /* Of the selector being resolved, for faults in generated text. */
    int depth;
} build;

/* Also makes it the build that Lua's calls go to, until build_close. */
void build_open(build *b, gen *g, instance *in, const variant_spec *variant, const target *goal);
void build_close(build *b);
/* Link 0 is the op's own scope; link n is that of the n-th linked op. */
scope build_scope(build *b, int link);

/* What the instance's templates take the precision to be. Elementwise code gains nothing from half
 * arithmetic, so it has that only where a user's op runs alone, or names the type. */
const char *build_precision_name(const instance *in, kiln_precision precision);

/* Pushes a function of the module that spells kernels. Call it with sandbox_call. */
lua_State *script_push(gen *g, const char *function);
/* The same, once Lua has been told of the build. NULL after a fault. */
lua_State *build_push(build *b, const char *function);
/* Calls what was pushed, and gives its one result as a string of the build's, or NULL. */
const char *build_call_text(build *b, int argument_count, origin at);
/* Pushes a YAML node as plain Lua data. */
void script_push_node(lua_State *lua, const node *in);
/* Pushes the `native` module, through which Lua calls back. */
int script_open_native(lua_State *lua);

/* Expand: runs a template in the environment on top of the stack, which it pops. Its text goes to
 * b->output. Leaves `result_count` results. */
bool expand_into(build *b, const node *written, bool lua_lines, int result_count);
bool expand_push_environment(build *b, int link, const node *params);
/* Pops a function and its arguments, calls it, and gives the text that it emitted. */
bool expand_capture(build *b, int argument_count, origin at, snippet *out);
/* Expands in the environment on top of the stack, which it pops. */
bool expand_snippet(build *b, const node *written, bool lua_lines, snippet *out);
bool expand_expression(const scope *in, const node *written, snippet *out);
/* A template file, as a node. NULL after a fault. */
const node *expand_find(gen *g, const char *path, origin at);

/* Resolve: replaces each use of `args.` and each of the templates' words. */
bool resolve(build *b, int link, const token_list *in, token_list *out);
bool resolve_generated(build *b, const char *generated, origin at, token_list *out);
/* Text that stands for these tokens, until it is resolved. */
const char *resolve_fragment(build *b, const token_list *tokens);
/* Resolves the tokens and puts them before the kernel, unless the same are there already. */
bool resolve_definition(build *b, int link, const token_list *tokens);
void resolve_add_definition(build *b, const token_list *resolved);

/* Link: the resolved code of the n-th linked op, with its prelude defined. Pops the environment. */
bool link_code(build *b, int link, token_list *out);

/* Layout: names the objects, and gives each uniform a name that is its own. */
void layout_begin(build *b);
const char *layout_uniform(build *b, const expr *e, kiln_lane lane, const char *wish,
                           const char *written);
/* Drops what the tokens do not use, and orders and packs the rest. Fills in the dispatch's slots
 * and uniforms, and pushes the same list for Lua. */
bool layout_finish(build *b, const token_list *body, kiln_dispatch *out);

/* Takes one step through the passes. */
bool kernel_build(build *b, const step_spec *step, kiln_dispatch *out);

/* Shape rules of an output or of scratch, into `out`. What is constant becomes a fact of `in`.
 * `reads`, if given, is set for each value that they read. */
bool rules_of_value(instance *owner, scope *in, int value, kiln_arg *out, bool *reads);
/* The table's entry, but for rules and offset. */
void rules_plain_arg(gen *g, const arg *a, kiln_arg *out);
/* `amounts` is a number or [before, after]. */
bool rules_margins(const scope *in, const node *amounts, const expr *out[2]);
/* What is true of memory that the runtime makes. */
void rules_know_owned(scope *in, int value);

typedef LIST(kiln_requirement) requirement_list;
/* Requirements: those that read no output, or, once outputs have their rules, those that do. What
 * they establish becomes facts of the build. */
bool requirements_read(build *b, bool after_outputs, requirement_list *out);

typedef struct built_variant {
    bool exists;
    bool certain; /* It suits every device and argument, so only a failed build passes it. */
    uint32_t asked_quirks;
    int policy_reads; /* In Lua's registry: what it read of the class and precision. */
    kiln_variant variant;
} built_variant;

/* False after a fault. */
bool variant_build(gen *g, instance *in, const variant_spec *variant, const target *goal,
                   built_variant *out);

#endif
