/* Tables: the constant data that the generator writes and the runtime reads. They are the only
 * contract between the two. Needs no OpenCL header.
 *
 * A "value" is an argument of the table, or, counting on from there, a scratch object of the
 * variant. Structs grow only at the end, and zero means "none". */
#ifndef KILN_TABLE_H
#define KILN_TABLE_H

#include "kiln_code.h"

#define KILN_TABLE_VERSION 6
#define KILN_NO_VALUE 0xffff

/* What stands for an argument in the args struct. Expressions see each object as a tensor. */
#define KILN_KINDS(X)                                                                              \
    X(KILN_KIND_SCALAR, "scalar")   /* The C type that KILN_TYPES gives, or `lanes` of them. */    \
    X(KILN_KIND_INTS, "ints")       /* kiln_ints. */                                               \
    X(KILN_KIND_BUFFER, "buffer")   /* kiln_buffer: the shape (length), in units of `lanes`. */    \
    X(KILN_KIND_TENSOR, "tensor")   /* kiln_tensor. */                                             \
    X(KILN_KIND_TEXTURE, "texture") /* kiln_texture: the shape (height, width, 4 * depth). */      \
    X(KILN_KIND_CUSTOM, "custom")   /* cl_mem, bound as it is. */                                  \
    X(KILN_KIND_WEIGHTS, "weights") /* kiln_weights: a pipeline's file of constants. */
typedef enum kiln_kind { KILN_KINDS(KILN_ENUMERATOR) KILN_KIND_END } kiln_kind;

enum {
    KILN_ARG_READ = 1 << 0,
    KILN_ARG_WRITE = 1 << 1,
    KILN_ARG_CONST = 1 << 2,          /* Its contents are read only at prepare. */
    KILN_ARG_OPTIONAL = 1 << 3,       /* An input with no `mem` and rank 0 is absent. */
    KILN_ARG_OWNED = 1 << 4,          /* Made by the runtime; not in the args struct. */
    KILN_ARG_LOCAL = 1 << 5,          /* Owned local memory: bound by its size alone. */
    KILN_ARG_WEIGHT = 1 << 6,         /* Owned, and filled from the weights, at `weight_offset`. */
    KILN_ARG_SHAPING = 1 << 7,        /* A scalar that does more than fill a uniform of its own. */
    KILN_ARG_CONSTANT_SPACE = 1 << 8, /* Must fit the device's constant memory. */
    KILN_ARG_IN_PLACE = 1 << 9,       /* An output that may be the very view of an input. */
    /* Since version 5: a pipeline's scratch that starts as zeros and lasts from run to run. */
    KILN_ARG_STATE = 1 << 10
};

typedef struct kiln_arg {
    const char *name;
    uint8_t kind; /* kiln_kind. */
    uint8_t type; /* kiln_type, or zero where it differs between variants. */
    /* Of a buffer: elements in one unit of its length and offset. Since version 5, of a scalar: the
     * items of a vector, which code reads by KILN_OP_ITEM alone. Else 1. */
    uint8_t lanes;
    uint8_t max_rank; /* Of a tensor. */
    uint16_t flags;
    uint32_t offset; /* In the args struct. */

    /* Rules for an output or an owned object, applied in the order of the table's `outputs`, and
     * for scratch in its own order. With no `rank`, the caller's shape stands. All but `present`
     * and `rank` are evaluated once for each axis, with index 0 counting axes from the first.
     * Since version 5, an input whose shape varies with the table's dims has `rank` and `shape`.
     * A node's number, vector or list that its step computes has only `shape`, which gives each
     * item. Other code does not read that argument, but has the expression in its place. */
    kiln_code present, rank, shape;
    /* With no rule, an output is all valid if every input is, and else not at all. But one that is
     * KILN_ARG_IN_PLACE is valid at the positions where all inputs are. */
    kiln_code invalid_before, invalid_after;

    /* A scalar's or a list's default, as in the args struct: NULL if the spec gives none. Or an
     * owned object's elements in row-major order, as `data_type`, perhaps unaligned. */
    const void *data;
    uint8_t data_type;
    uint64_t weight_offset;
} kiln_arg;

/* A part of a requirement, shown when that fails. */
typedef enum kiln_term_kind { KILN_TERM_INTEGER, KILN_TERM_REAL, KILN_TERM_SHAPE } kiln_term_kind;
typedef struct kiln_term {
    const char *text;
    uint8_t kind;
    kiln_code code; /* For KILN_TERM_SHAPE, the number of an object or a list to show whole. */
} kiln_term;

typedef struct kiln_requirement {
    const char *text;
    kiln_code code;
    bool after_outputs; /* It reads an output, so it is checked once those have their shapes. */
    uint16_t term_count;
    const kiln_term *terms;
} kiln_requirement;

/* Kernel parameters come in this order. */
#define KILN_SLOTS(X)                                                                              \
    X(KILN_SLOT_BUFFER, "buffer")                                                                  \
    X(KILN_SLOT_IMAGE_BUFFER, "image_buffer")                                                      \
    X(KILN_SLOT_IMAGE2D, "image2d")                                                                \
    X(KILN_SLOT_IMAGE2D_ARRAY, "image2d_array")                                                    \
    X(KILN_SLOT_IMAGE3D, "image3d")                                                                \
    X(KILN_SLOT_CUSTOM, "custom")                                                                  \
    X(KILN_SLOT_INT4, "int4")                                                                      \
    X(KILN_SLOT_FLOAT4, "float4")                                                                  \
    X(KILN_SLOT_HALF4, "half4")
typedef enum kiln_slot_kind { KILN_SLOTS(KILN_ENUMERATOR) KILN_SLOT_END } kiln_slot_kind;

/* One kernel parameter. Its place in the dispatch's `slots` is its index. */
typedef struct kiln_slot {
    uint8_t kind;
    uint8_t access; /* KILN_ARG_READ and KILN_ARG_WRITE, as this kernel uses it. */
    uint16_t value; /* KILN_NO_VALUE for a packed vector. */
} kiln_slot;

#define KILN_LANES(X)                                                                              \
    X(KILN_LANE_INT, "int")   /* Refused unless it fits 32 signed bits. */                         \
    X(KILN_LANE_LOW, "low")   /* The low 32 bits. */                                               \
    X(KILN_LANE_HIGH, "high") /* The high 32 bits. */                                              \
    X(KILN_LANE_FLOAT, "float")                                                                    \
    X(KILN_LANE_HALF, "half")
typedef enum kiln_lane { KILN_LANES(KILN_ENUMERATOR) KILN_LANE_END } kiln_lane;

/* One lane of a packed vector. Lanes that no uniform fills are zero. */
typedef struct kiln_uniform {
    kiln_code code;
    uint16_t slot;
    uint8_t byte_offset;
    uint8_t lane; /* kiln_lane. */
} kiln_uniform;

/* A grid axis has ceil(size / step) work-items. The first two axes are OpenCL's first two
 * dimensions, and the product of the rest is its third. */
typedef struct kiln_axis {
    const char *name;
    kiln_code size;
    uint32_t step;
} kiln_axis;

/* How a shader declares the object in a slot. Texels are fetched whole, so no filter applies. */
#define KILN_RESOURCES(X)                                                                          \
    X(KILN_RESOURCE_BUFFER, "buffer")                 /* A storage buffer. */                      \
    X(KILN_RESOURCE_SHARED, "shared")                 /* Local memory, which only has a size. */   \
    X(KILN_RESOURCE_TEXTURE, "texture")               /* A sampled image, with no sampler. */      \
    X(KILN_RESOURCE_IMAGE, "image")                   /* A storage image. */                       \
    X(KILN_RESOURCE_TEXTURE_BUFFER, "texture_buffer") /* A uniform texel buffer. */                \
    X(KILN_RESOURCE_IMAGE_BUFFER, "image_buffer")     /* A storage texel buffer. */
typedef enum kiln_resource_kind {
    KILN_RESOURCES(KILN_ENUMERATOR) KILN_RESOURCE_END
} kiln_resource_kind;

typedef struct kiln_resource {
    uint8_t kind;
    /* Vulkan: in set 0, and the same as its slot. GLES: buffers, texture units and image units each
     * count from 0. */
    uint8_t binding;
} kiln_resource;

enum {
    KILN_SHADER_COUNTS_GROUPS = 1 << 0,  /* Its uniforms have a second leading vector. */
    KILN_SHADER_UNIFORM_BUFFER = 1 << 1, /* Its packed vectors pass 128 bytes of push constants. */
    KILN_SHADER_STORES_8 = 1 << 2,       /* `narrow` needs 8-bit storage, */
    KILN_SHADER_STORES_16 = 1 << 3,      /* or 16-bit. */
    KILN_SHADER_HALF_SUMS = 1 << 4       /* Its matrices' sums are loaded or stored as halves. */
};

typedef struct kiln_spirv {
    const uint32_t *words;
    uint32_t word_count;
} kiln_spirv;

/* What GLES and Vulkan need to know of a kernel, whose entry point is `main`.
 *
 * Uniforms are vectors of 16 bytes. The first holds the number of the first work-group of this part
 * of the dispatch, on each axis. A second may hold the counts of all its groups. The packed vectors
 * follow, in the order of their slots. In GLES these are the array `kiln_uniforms`, of uvec4. In
 * Vulkan they are push constants, but the packed ones may be a uniform buffer, whose binding is
 * `resource_count`.
 *
 * The rest is settled at prepare. GLES puts these macros after the first piece of the source, and
 * Vulkan has specialisation constants:
 *
 *   KILN_GROUP_X, _Y, _Z   0, 1, 2   the work-group's size
 *   KILN_BYTES_n           3 + n     the size of the local memory in slot n
 *                          1000      a bool: the driver is lavapipe
 *   KILN_FORMAT_n                    the layout qualifier of the image in slot n, such as rgba8
 *   KILN_BLOCKS                      the device's limit of storage blocks. Where that allows, a
 *                                    shader declares a buffer twice, to move whole vectors */
typedef struct kiln_shader {
    uint16_t flags;
    uint16_t resource_count; /* One for each slot before the packed vectors. */
    uint16_t vector_count;   /* Of those. */
    uint32_t shared_bytes;   /* Of the local memory that it declares itself. */
    const kiln_resource *resources;
    kiln_spirv spirv;
    kiln_spirv narrow; /* The same, but it stores bytes or halves as they are, with no atomics. */
    /* M, N and K of its cooperative matrices, or zeros. They multiply halves and sum floats. */
    uint32_t matrix[3];
} kiln_shader;

/* The pieces are OpenCL C or GLSL. A table that is written for Vulkan has none. */
typedef struct kiln_source {
    const char *kernel;
    const char *options;
    uint32_t piece_count;
    const char *const *pieces;
    const kiln_shader *shader; /* Only in tables for GLES and Vulkan; do not read it in others. */
    /* Since version 4, or NULL: a text of the driver's PTX, then what replaces it, and so on to a
     * NULL. The program is built again from the result. */
    const char *const *substitutions;
} kiln_source;

enum {
    /* Spare work-items return at once, so `workgroup` is only advice. Without this flag a
     * `workgroup` is exact, and the variant is passed over on a device that it does not fit. */
    KILN_DISPATCH_GUARDED = 1 << 0,
    KILN_DISPATCH_WINDOWED = 1 << 1, /* Takes its range from the KILN_OP_WINDOW_ opcodes. */
    KILN_DISPATCH_ONCE = 1 << 2      /* Reads only constants: runs when its arguments change. */
};

typedef struct kiln_dispatch {
    const char *name; /* Of the variant's step; "" if it has just one. */
    const kiln_source *source;
    uint16_t flags, slot_count, uniform_count, axis_count;
    const kiln_slot *slots;
    const kiln_uniform *uniforms;
    const kiln_axis *axes;
    kiln_code workgroup[3]; /* All zero: the runtime chooses. */
} kiln_dispatch;

/* How a variant wants a value. Zero in both for what is not an object with elements. */
typedef struct kiln_format {
    uint8_t type, storage;
} kiln_format;

/* Elements that a variant touches outside a dense tensor's view, along one axis. */
typedef struct kiln_padding_rule {
    uint16_t value;
    int8_t axis; /* Negative: counts from the last. */
    kiln_code before, after;
} kiln_padding_rule;

/* A step of a pipeline. Validation goes through the nodes that replace none, in order, and gives
 * each intermediate its shape. A fused node follows the steps that it covers, and runs in their
 * place if it validates against those shapes. Where that is certain, they have no variants. */
typedef struct kiln_node {
    const char *steps; /* Their names, joined by " + ". */
    const struct kiln_op_table *table;
    const uint16_t *bindings; /* For each of its arguments, a value of the pipeline or none. */
    uint16_t replaces;
    /* Its one output holds its first argument's elements in the same order. It needs no dispatch
     * if both are dense, the input is contiguous and fully aligned, and the output is scratch. */
    bool view;
} kiln_node;

/* A dense scratch value of a node that takes no memory, but lies in another of the node's values.
 * Either it is an output, or the node's one output is made of such parts. */
typedef struct kiln_part {
    uint8_t value, whole;
    kiln_code offset; /* In elements, from the whole's first. */
    /* From the last axis. With none, an axis has the stride of a contiguous tensor. */
    kiln_code strides[KILN_MAX_RANK];
} kiln_part;

#define KILN_MAX_DIMS 8

/* A size that varies at run time, from `min` to `max`. It is an axis of the input `value`, or, if
 * that is a scalar, its number. */
typedef struct kiln_dim {
    const char *name;
    int64_t min, max;
    int64_t multiple; /* Zero, or what divides every size that it takes, `min` and `max` too. */
    uint16_t value;
    int8_t axis; /* Negative: counts from the last. */
} kiln_dim;

/* One implementation. The first that fits is taken. An op's has dispatches; a pipeline's, nodes.
 * Those for no class come last: each records a retired `name`, with a successor's as `params`. */
typedef struct kiln_variant {
    const char *name;
    const char *params;           /* For people: "tile=8 unroll=2". */
    uint32_t classes, precisions; /* Sets of KILN_BIT. */
    uint32_t needs, quirks;       /* The first 32 of each set of kiln_variant_sets. */
    const char *family, *model;   /* If set, the device's must be the same. */
    uint8_t storage;              /* Of a pipeline's intermediates; else of the op's tensors. */
    kiln_code when;
    const kiln_format *formats; /* One for each value. */
    uint16_t scratch_count, padding_count, dispatch_count, node_count;
    const kiln_arg *scratch;
    const kiln_padding_rule *paddings;
    const kiln_dispatch *dispatches;
    const kiln_node *nodes;
} kiln_variant;

typedef struct kiln_op_table {
    uint32_t version; /* KILN_TABLE_VERSION when it was written. Always first. */
    const char *name;
    uint32_t args_size; /* Zero for a node's table, which has no args struct. */
    uint16_t arg_count, output_count, requirement_count;
    uint32_t variant_count;
    const kiln_arg *args;
    const uint16_t *outputs; /* Arguments with rules, each after those that its rules read. */
    const kiln_requirement *requirements;
    const kiln_variant *variants;
    const uint8_t *code;
    /* Of the whole file, by kiln_hash. Since version 6, the sum of kiln_hash_piece over it. */
    uint64_t weights_size, weights_hash;
    /* Since version 2: one for each variant, or NULL if their own fields hold all. It is not part
     * of kiln_variant, since arrays of that are compiled into programs. */
    const kiln_sets *sets;
    /* Since version 3. An op has a whole table for each back end, and all take one args struct. */
    uint8_t backend;
    const struct kiln_op_table *next; /* The table for another back end. */
    /* Since version 4, or NULL: for each variant, a real or none. If the first variant that suits
     * has a cost, all that suit and have one are tried in its place, the cheapest first. */
    const kiln_code *costs;
    /* A node with parts needs no dispatch, unless it has a `parts_when` that fails. */
    uint8_t part_count;
    kiln_code parts_when;
    const kiln_part *parts;
    /* Since version 5. Only a pipeline has them, and its nodes' code reads them too. */
    uint8_t dim_count;
    const kiln_dim *dims;
} kiln_op_table;

static inline unsigned kiln_dim_count(const kiln_op_table *table)
{
    return table->version >= 5 ? table->dim_count : 0;
}

static inline bool kiln_arg_is_vector(const kiln_arg *arg)
{
    return arg->kind == KILN_KIND_SCALAR && arg->lanes > 1;
}

/* Of an op's tables, the one for that back end, or NULL. */
static inline const kiln_op_table *kiln_table_for(const kiln_op_table *table, kiln_backend backend)
{
    if (table->version < 3) return backend == KILN_BACKEND_OPENCL ? table : NULL;
    while (table && table->backend != backend) table = table->next;
    return table;
}

/* The features and quirks that a device must all have, for one of the table's variants. */
static inline kiln_sets kiln_variant_sets(const kiln_op_table *table, const kiln_variant *variant)
{
    const kiln_sets narrow = {variant->needs, variant->quirks};
    return table->version >= 2 && table->sets ? table->sets[variant - table->variants] : narrow;
}

static inline kiln_code kiln_variant_cost(const kiln_op_table *table, const kiln_variant *variant)
{
    return table->version >= 4 && table->costs ? table->costs[variant - table->variants] : 0;
}

/* Every op of one generated library, for bindings to other languages. */
typedef struct kiln_library {
    const char *name;
    size_t op_count;
    const kiln_op_table *const *ops;
} kiln_library;

static inline uint64_t kiln_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word ^ UINT64_C(0x5851f42d4c957f2d)) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static inline uint64_t kiln_word_at(const uint8_t *b)
{
    return (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 |
           (uint64_t)b[7] << 56;
}

/* A 64-bit checksum; not cryptographic. Start from zero. To hash in parts, pass the last result
 * as `hash`, and make each part but the last a multiple of 8 bytes. */
static inline uint64_t kiln_hash(uint64_t hash, const void *data, size_t size)
{
    const uint8_t *b = (const uint8_t *)data;
    uint8_t tail[8] = {0};
    for (; size; b += 8, size -= 8) {
        if (size < 8) {
            tail[7] = (uint8_t)size;
            b = (const uint8_t *)memcpy(tail, b, size);
            size = 8;
        }
        hash = kiln_hash_word(hash, kiln_word_at(b));
    }
    return hash;
}

#define KILN_PIECE_BYTES (1 << 20)

/* The checksum of a file's piece `number`. Only the last may be short. Pieces can be hashed in any
 * order, and the four chains in each keep up with memory, which one cannot. */
static inline uint64_t kiln_hash_piece(uint64_t number, const void *data, size_t size)
{
    const uint8_t *b = (const uint8_t *)data;
    uint64_t chains[4] = {0};
    for (; size >= sizeof chains; size -= sizeof chains)
        for (int i = 0; i < 4; i++, b += 8) chains[i] = kiln_hash_word(chains[i], kiln_word_at(b));
    for (int i = 0; i < 4; i++) number = kiln_hash_word(kiln_hash_word(number, chains[i]), 0);
    return kiln_hash(number, b, size);
}

#endif
