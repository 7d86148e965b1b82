/* A plan is an op or a pipeline made ready for one set of shapes: a flat list of dispatches, with
 * their kernels and memory. Only the caller's memory and plain scalars change after it is made,
 * unless it has a range. */
#ifndef KILN_PLAN_H
#define KILN_PLAN_H

#include "device/program.h"
#include "operand.h"

/* What a kernel parameter is given, unless that is a value's memory. */
typedef union kiln_parameter {
    uint8_t vector[16];
    cl_mem placeholder;
} kiln_parameter;

typedef struct kiln_launch {
    struct kiln_launch *next, *previous;
    struct kiln_launch *following; /* Among all that the plan has, whether or not they now run. */
    kiln_program *program;
    bool once; /* It belongs to prepare, and not to runs. */
    bool due;  /* Of those: no plan had its results. */
    /* In a range: whether a dispatch of constants differs between sizes, and where it does not. */
    bool varies;
    kiln_ref steady;
    bool resumed;    /* It has missed updates, so all of it must be set. */
    kiln_ref *cells; /* The ends of its grid, and then its uniforms. */
    uint64_t
        unsent; /* Vectors that the kernel lacks: bit n stands for slots n, n + 64 and so on. */
    kiln_scope scope;
    kiln_command command;
    kiln_window grid;
    kiln_parameter parameters[];
} kiln_launch;

/* Device memory that a plan owns. */
typedef struct kiln_block {
    struct kiln_block *next;
    cl_mem mem;
    kiln_footprint footprint;
    uint32_t last; /* Of a shared image: the last dispatch that has used it so far. */
    bool shared, arena;

    /* Of a constant. */
    bool temporary, borrowed;
    uint64_t key;
    const kiln_launch *last_user, *last_writer; /* Of those that are due. */
    const struct kiln_plan *lender;             /* Its plan, once it has its contents. */
    struct kiln_block *next_lent;               /* In the link's list. */
} kiln_block;

typedef struct kiln_plan {
    kiln_link *link;
    kiln_launch *first, *last;
    kiln_launch *all;           /* Those that have kernels, by `following`. */
    kiln_size_range *range;     /* Or NULL. */
    struct kiln_state **state;  /* The op's list. */
    const kiln_launch *closing; /* The last that a run enqueues. */
    kiln_replay *replay;        /* On a back end that records runs. */
    kiln_block *blocks;
    kiln_block *spare; /* A temporary one that has served, and whose memory the next may take. */
    const kiln_build_failure *failures;
    const void *args; /* A copy of those that it was made for. */
    bool borrowing;   /* It retains only const inputs, so any other handle may have been reused. */
    bool pending;     /* Prepare has enqueued work. */
    bool weights_checked, has_stand_ins;

    kiln_values values;
    kiln_op_desc desc; /* With defaults resolved. */
    kiln_scope scope;
    kiln_weights weights;
    kiln_op_info info;
} kiln_plan;

/* In bytes, as the back end is given it. Local memory is set by its own size. */
static inline size_t kiln_slot_size(const kiln_slot *slot)
{
    if (slot->value != KILN_NO_VALUE) return sizeof(cl_mem);
    return slot->kind == KILN_SLOT_HALF4 ? 8 : 16;
}

/* The bytes of a value in local memory, which cannot be empty. */
static inline size_t kiln_local_size(const kiln_value *value)
{
    return kiln_takes_memory(value) ? (size_t)kiln_home_of(value)->footprint.size[0]
                                    : KILN_MAX_ALIGNMENT;
}

static inline bool kiln_slot_is_image(const kiln_slot *slot)
{
    return slot->kind >= KILN_SLOT_IMAGE_BUFFER && slot->kind <= KILN_SLOT_IMAGE3D;
}

static inline bool kiln_slot_is_written(const kiln_launch *launch, unsigned slot)
{
    return launch->command.dispatch->slots[slot].access & KILN_ARG_WRITE;
}

/* The value in whose memory a slot's object lies, or NULL for a packed vector. */
kiln_value *kiln_slot_base(const kiln_launch *launch, unsigned slot);
/* The same, but NULL too if that takes no global memory. */
kiln_value *kiln_slot_value(const kiln_launch *launch, unsigned slot);

void kiln_append_launch(kiln_plan *plan, kiln_launch *launch);
/* With NULL, all. */
void kiln_drop_launches_after(kiln_plan *plan, kiln_launch *last);
/* Adds one to what the plan tells of itself, in their order. */
void kiln_count_launch(kiln_plan *plan, kiln_launch *launch);

/* Takes the op's table for the link's back end, validates the arguments, and makes a plan that has
 * no dispatches yet. Free *out with kiln_plan_destroy, even on failure. */
kiln_status kiln_plan_create(kiln_link *link, const kiln_op_table *table, const kiln_op_desc *desc,
                             const void *args, kiln_plan **out);
/* Accepts NULL. */
void kiln_plan_destroy(kiln_plan *plan);

#endif
