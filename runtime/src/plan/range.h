/* What a plan has if it serves a range of sizes and scalars: that of a pipeline with dims or state.
 *
 * Its values, and which of them lie in others, are the same throughout. Each step has several
 * options, all compiled and bound. A tape tells which of them hold, and their grids and uniforms.
 */
#ifndef KILN_RANGE_H
#define KILN_RANGE_H

#include "table/tape.h"
#include "table/value.h"

/* A value's numbers, as cells of the tape. */
typedef struct kiln_form {
    kiln_ref shape[KILN_MAX_RANK], strides[KILN_MAX_RANK], count, start;
    kiln_ref input; /* A scalar's first item. Or the offset of a caller's view. */
    kiln_ref bytes; /* What it takes in a buffer, if that varies. */
    uint64_t most;  /* Of those. */
    bool traced;    /* If not, it has no cells, and stays as it is. */
    bool strided;   /* It has strides of its own. The caller's are inputs. */
} kiln_form;

/* One way to run a step: a variant, with its work-group sizes. */
typedef struct kiln_option {
    struct kiln_option *next;
    uint64_t best, spare; /* The sets of bands that take it first, or where that does not hold. */
    kiln_ref guard;
    unsigned launch_count;
    struct kiln_launch *first;
    uint64_t signature; /* Of the variant and the sizes. */
    uint64_t packing;   /* Stands for the form in which it wants its constants. */
} kiln_option;

enum {
    KILN_STEP_PLACES_EARLY = 1 << 0, /* Its inputs lie in its output. */
    KILN_STEP_PLACES = 1 << 1,
    KILN_STEP_ALIASES = 1 << 2,
    KILN_STEP_RUNS = 1 << 3,
    KILN_STEP_OPTIONAL = 1 << 4 /* The steps that it fuses can run alone. */
};

/* One for each of the pipeline's nodes. */
typedef struct kiln_step {
    kiln_option *options, *chosen;
    kiln_ref guard; /* Of its roles. */
    uint8_t roles;
    bool plain; /* It may not place, alias or fuse, since that fails somewhere in the range. */
} kiln_step;

typedef struct kiln_size_range {
    kiln_tape tape;
    kiln_ref valid;                 /* The arguments pass validation, and every role holds. */
    uint8_t octaves[KILN_MAX_DIMS]; /* In each of a dim's bands. */
    bool stale;                     /* The values lag behind the tape. */
    cl_mem blank;                   /* Bound in place of an empty argument. */
    unsigned step_count;
    kiln_step steps[];
} kiln_size_range;

#endif
