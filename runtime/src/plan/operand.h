/* What a plan keeps beside each value. Validation sees none of it. */
#ifndef KILN_OPERAND_H
#define KILN_OPERAND_H

#include "device/backend.h"
#include "range.h"

#define KILN_EARLIER_MEMS 3

/* How one of the caller's arguments reaches the kernels. */
typedef struct kiln_binding {
    cl_mem earlier[KILN_EARLIER_MEMS]; /* What it was given before, still retained. */
    kiln_place place;                  /* Of `given`. */
    struct kiln_use *uses;             /* The kernel parameters that it fills. */
    cl_mem given;                      /* The caller's memory. */
    uint8_t access; /* What dispatches do with it: KILN_ARG_READ and KILN_ARG_WRITE. */
    bool retained;  /* Of `given`. */
    bool needs_stand_in;
    bool baked; /* A scalar that went into a constant. */
} kiln_binding;

/* When a value's contents matter. */
typedef struct kiln_lifetime {
    bool constant; /* They are settled once the plan is made. */
    bool changes;  /* Runs write it, or the caller may between them. */
    bool in_run;   /* A dispatch of each run uses it, from `first` to `last`. */
    uint32_t first, last;
    uint64_t key; /* Stands for a constant's contents. */
} kiln_lifetime;

/* The memory that a value needs. */
typedef struct kiln_home {
    kiln_footprint footprint;
    struct kiln_block *block; /* What the plan owns for it. */
    size_t copied_from;       /* The byte of the caller's memory at which its snapshot starts. */
    bool alone;               /* It cannot lie in an arena. */
} kiln_home;

/* The value is long, so the rest goes before it, where code reaches it with short offsets. */
typedef struct kiln_operand {
    kiln_binding binding;
    kiln_lifetime lifetime;
    kiln_home home;
    kiln_form form;
    kiln_value value;
} kiln_operand;

/* These take only the values of a plan. */

static inline kiln_operand *kiln_operand_of(const kiln_value *value)
{
    return (kiln_operand *)((char *)value - offsetof(kiln_operand, value));
}

static inline kiln_binding *kiln_binding_of(const kiln_value *value)
{
    return &kiln_operand_of(value)->binding;
}

static inline kiln_lifetime *kiln_lifetime_of(const kiln_value *value)
{
    return &kiln_operand_of(value)->lifetime;
}

static inline kiln_home *kiln_home_of(const kiln_value *value)
{
    return &kiln_operand_of(value)->home;
}

static inline kiln_form *kiln_form_of(const kiln_value *value)
{
    return &kiln_operand_of(value)->form;
}

/* Whether it has elements, or may have at another size. */
static inline bool kiln_takes_memory(const kiln_value *value)
{
    const kiln_form *form = kiln_form_of(value);
    return form->bytes ? form->most || value->external : value->count != 0;
}

/* Whether an update may give one of the caller's objects another shape or layout. */
static inline bool kiln_view_may_change(const kiln_value *value)
{
    return kiln_form_of(value)->traced && kiln_form_of(value)->input;
}

static inline bool kiln_is_stored(const kiln_arg *arg)
{
    return arg->data || arg->flags & KILN_ARG_WEIGHT;
}

#endif
