/* Specs as loaded: checked in form, with expressions and code still text. */
#ifndef KILN_SPEC_SPEC_H
#define KILN_SPEC_SPEC_H

#include "spec/node.h"

#define SPEC_VERSION 1
/* Stands, among kiln_type values, for the float type of the precision. */
#define TYPE_FLT KILN_TYPE_DEFAULT

typedef enum axes_form { AXES_BHWC, AXES_HWC, AXES_BDHWC } axes_form;
extern const name_set names_axes;

/* What the Lua templates say that specs may use. */
typedef struct object_type {
    const char *name;
    kiln_kind kind;
    kiln_storage storage; /* Zero: the op's. */
    const char *keys;     /* Of its own, parted by spaces. */
    const char *encoding; /* What it reads bytes as, or NULL. */
    int64_t channel_multiple;
} object_type;

typedef struct quantised_type {
    const char *name;
    kiln_type type;
    bool zero_point, per_channel;
} quantised_type;

typedef struct catalog {
    LIST(object_type) objects;
    LIST(quantised_type) quantised;
} catalog;

/* An argument, or a scratch object. */
typedef struct arg {
    const char *name, *doc;
    origin at;
    const node *keys;   /* As written, for its shape rules and for Lua. May be NULL. */
    const char *object; /* Its type in Lua. NULL for a scalar or a list. */
    kiln_kind kind;
    uint16_t flags; /* KILN_ARG_ */
    uint8_t types[KILN_TYPE_END];
    size_t type_count;
    int same_type_as; /* An argument that has `types` of its own, or -1. */
    const quantised_type *quantised;
    uint8_t lanes, max_rank;
    axes_form axes;
    kiln_storage storage; /* Zero: the op's. */
    kiln_storage bound;   /* In a pipeline's node, what that turned out to be. */
    bool broadcast;
    bool computed;     /* A number or a list that a step gives as an expression. */
    kiln_type used_as; /* Of a number that a step binds to a tensor: that tensor's type. */

    const void *data; /* As in kiln_arg. */
    size_t data_size;
    kiln_type data_type;
    int data_rank;
    int64_t data_shape[KILN_MAX_RANK];
    uint64_t weight_offset;
    int64_t channel_multiple; /* That its object type demands, or zero. */
    /* A weight whose file names its encoding. In a node, the one that is bound here. */
    struct {
        const char *weight, *encoding;
    } holds;
} arg;
typedef LIST(arg) arg_list;

typedef struct step_spec {
    const char *name;
    origin at;
    const node *grid, *workgroup, *body, *template_path, *prelude, *options, *attributes, *params;
    const node *substitutions, *largest_literal;
    bool guard;
} step_spec;

typedef struct variant_spec {
    const char *name;
    origin at;
    uint32_t classes, precisions, storages; /* Sets of KILN_BIT. Zero: all. */
    uint64_t needs;
    const char *family, *model;
    node_list when;
    const node *params, *let, *padding, *tune, *cost;
    const node *replaces, *retired_params; /* Names of the past, which still may be given. */
    const node *tuned_params;              /* On top of a step's own. */
    bool tuned;                            /* A copy that a tuning entry made. */
    uint32_t not_on;                       /* The back ends that such a copy is not for. */
    arg_list scratch;
    LIST(step_spec) steps;
} variant_spec;
typedef LIST(variant_spec) variant_list;

/* An entry of `views`: where one argument's elements lie in another's. */
typedef struct view_rule {
    int part, whole;
    const node *when, *offset, *strides; /* The first two may be NULL. */
} view_rule;

/* As kiln_dim. */
typedef struct dim_spec {
    const char *name;
    origin at;
    int64_t min, max, multiple;
    const char *input;
    int axis; /* Zero: the input is a scalar. */
} dim_spec;
typedef LIST(dim_spec) dim_list;

typedef struct spec {
    const char *name, *doc;
    origin at;
    const node *keys; /* With `extends` applied. */
    bool standard, pipeline, abstract, view;
    bool in_f32;   /* A pipeline with `precision: f32`. */
    arg_list args; /* Of a pipeline: its inputs. */
    const node *let, *require, *params;
    uint32_t storages;
    variant_list variants;
    LIST(view_rule) views;

    /* Of a pipeline. The first two include what those among its steps pass to it. */
    dim_list dims;
    const node *weights;
    arg_list state;
    size_t step_count, depth; /* With those inlined. */

    /* Of an elementwise op. Its input is argument 0. */
    const node *elementwise;
    int output;
    bool any_width, uses_coordinates;
    bool states_shape; /* Its output may not have the broadcast shape of its operands, */
    bool reshapes;     /* nor that of its input. */
    bool stands_alone; /* It has demands that another op's kernel may not meet: never fuse it. */
} spec;

typedef struct registry_entry {
    const node *name, *written, *keys;
    bool standard, extending, loading;
    const spec *loaded;
} registry_entry;

/* Finds specs by name. Start from {.all, .known}. */
typedef struct registry {
    sources *all;
    const catalog *known;
    LIST(registry_entry *) given, standard;
    map by_name;
    const node *elementwise; /* The kernels that run elementwise code alone. */
    int depth;
    LIST(const char *) nesting; /* The pipelines that are being loaded. */
    map with_params;
    /* If set, may change each op once it is loaded. */
    void (*amend)(void *context, spec *op);
    void *context;
} registry;

/* Reads a file's documents, and checks their versions and names. */
bool registry_add_file(registry *specs, const char *path);
/* The names of the given specs, or of the standard ones, from number `first` on. Abstract ones are
 * left out. */
node_list registry_names(registry *specs, bool standard, size_t first);
/* `name` is NAME or std/NAME; in a standard spec, NAME is standard too. NULL after a fault. */
registry_entry *registry_find(registry *specs, const node *name);
/* That document with `extends` applied. */
const node *registry_keys(registry *specs, const node *name);
/* Reports a missing or unknown `kiln:` key. */
bool spec_check_version(sources *all, const node *document);

/* Loads the registry's spec of that name, once. NULL after a fault. */
const spec *spec_load(registry *specs, const node *name);
/* The loaders of its parts report faults through specs->all. */
void spec_load_variants(registry *specs, spec *out);
void spec_load_views(sources *all, spec *out);
void spec_load_dims(sources *all, spec *out);
/* Gives `out` the dims of a pipeline that is its step, where they are axes of its own inputs. */
void spec_inherit_dims(sources *all, spec *out, const spec *inner, const node *with);
/* Finds the input that gives each dim, once all are there. */
void spec_place_dims(sources *all, spec *out);
/* NULL if there is none. */
const dim_spec *dim_find(const dim_list *dims, const char *name);
/* The op with a step's `params` in place of its own. NULL after a fault. */
const spec *spec_with_params(registry *specs, const spec *op, const node *params);
/* Whether one of these, a variant's `replaces` or `retired_params`, is `name`. */
bool spec_names_hold(const node *names, const char *name);

typedef enum arg_role { ROLE_ARGUMENT, ROLE_PIPELINE_INPUT, ROLE_SCRATCH, ROLE_STATE } arg_role;
/* Appends a map of arguments. `like` and `of` may name those of `out`, which may hold some. */
void spec_load_args(registry *specs, const node *written, arg_role role, axes_form axes,
                    arg_list *out);
/* Reads a `default` or `data` value for the argument's kind and type. */
bool spec_load_data(sources *all, const node *value, arg *out);
/* One number of such data. A ulong keeps its bits. */
int64_t data_integer(kiln_type type, const void *data);
/* Reports a name that C, C++ or Kiln could not use. */
bool spec_check_name(sources *all, const node *name, const char *what);
/* Checks a `params` or a `let`. */
void spec_check_names(sources *all, const spec *op, const node *names, const char *what);
bool spec_name_is_reserved(const char *name);
/* Whether compilers or everyday headers define it. The list is fixed, since field names follow it.
 */
bool spec_name_is_macro(const char *name);
/* Of a pipeline that has weights. */
const char *spec_weights_path(sources *all, const spec *pipeline);
/* Whether a pipeline or a step has `precision: f32`. Any other value is a fault. */
bool spec_asks_for_f32(sources *all, const node *keys);
/* -1 if there is none. */
int arg_find(const arg_list *args, const char *name);
/* The type as a spec writes it. */
const char *arg_type_name(arena *pool, const arg *a);
const char *arg_hint(arena *pool, const arg_list *args, const char *wrong);
extern const char *const arg_axis_keys[6];
/* Of those, the one by which the declaration gives the size of a negative axis, or NULL. */
const char *arg_axis_key(const arg *a, int axis);
/* That size, or the one in its `shape`, or NULL. */
const node *arg_written_size(const arg *a, int axis);
/* The negative axis that a name such as `height` stands for. 0: not an axis. Less than
 * -KILN_MAX_RANK: an axis that the argument lacks. */
int arg_named_axis(const arg *a, const char *name);

static inline bool arg_has_elements(const arg *a)
{
    return a->kind == KILN_KIND_BUFFER || a->kind == KILN_KIND_TENSOR ||
           a->kind == KILN_KIND_TEXTURE;
}

static inline bool arg_is_vector(const arg *a)
{
    return a->kind == KILN_KIND_SCALAR && a->lanes > 1;
}

/* Whether expressions read it by items. */
static inline bool arg_is_list(const arg *a)
{
    return a->kind == KILN_KIND_INTS || arg_is_vector(a);
}

/* Its shape comes from the op, not from the caller. */
static inline bool arg_is_made(const arg *a)
{
    return a->flags & KILN_ARG_OWNED || (a->flags & KILN_ARG_WRITE && !(a->flags & KILN_ARG_READ));
}

static inline bool type_is_real(int64_t type)
{
    return type == TYPE_FLT || type == KILN_F32 || type == KILN_F16;
}

static inline bool type_is_signed(int64_t type)
{
    return type == KILN_I8 || type == KILN_I16 || type == KILN_I32 || type == KILN_I64;
}

static inline kiln_type type_stored(int type, kiln_precision precision)
{
    if (type != TYPE_FLT) return (kiln_type)type;
    return precision == KILN_PRECISION_F32 ? KILN_F32 : KILN_F16;
}

/* Each warns of a name that no device has. `classes` is a set of KILN_BIT, or zero for all. */
void spec_check_family(sources *all, const node *family, uint32_t classes);
void spec_check_model(sources *all, const node *model);
/* Warns if an object of FLT has `data` that a half cannot hold. */
void spec_check_halves(sources *all, const node *data, const arg *a);

#endif
