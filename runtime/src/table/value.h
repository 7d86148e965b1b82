/* Arguments and scratch objects in one form, and the scope in which a table's code sees them. */
#ifndef KILN_VALUE_H
#define KILN_VALUE_H

#include "base/pool.h"
#include "kiln.h"

typedef struct kiln_value {
    const kiln_arg *arg;     /* Where it is declared. Nodes see it under other names too. */
    struct kiln_value *base; /* Whose memory it uses: itself, unless a view node made it. */
    struct kiln_value *next; /* In its kiln_values. */
    int64_t start;           /* Its first element, counted from that of its base. */
    int64_t *items;          /* The numbers of a list, a vector or a scalar. */
    int64_t count;           /* Of its shape or list. Zero if it is absent. */
    unsigned lanes;
    /* The lowest bit of its memory's address, where that is below KILN_MAX_ALIGNMENT. */
    unsigned skew;

    bool external; /* It is in the caller's args struct. */
    bool present;
    bool shaped;  /* Rules now check its shape, and do not set it. */
    bool shaping; /* A scalar that some table marks KILN_ARG_SHAPING. */

    kiln_tensor view; /* `mem` is what kernels are given. */
} kiln_value;

/* Owns values and scopes. */
typedef struct kiln_values {
    kiln_pool pool;
    kiln_value *list;
    size_t room; /* Zeroed bytes before each value, for the owner's own use. */
} kiln_values;

/* Frees the values and scopes that were made since `earlier` was copied from the owner. */
static inline void kiln_values_rewind(kiln_values *owner, const kiln_values *earlier)
{
    kiln_pool_rewind(&owner->pool, earlier->pool);
    owner->list = earlier->list;
}

typedef struct kiln_scope {
    const kiln_op_table *table;
    const kiln_variant *variant; /* NULL until one is entered. */
    kiln_value **values;
    const char *steps;
    const int64_t *figures; /* The device's, or NULL. */
    int64_t *dims;
    const kiln_window *window;
} kiln_scope;

static inline bool kiln_kind_has_elements(unsigned kind)
{
    return kind >= KILN_KIND_BUFFER && kind <= KILN_KIND_TEXTURE;
}

static inline int64_t kiln_item_count(const kiln_value *value)
{
    return value->arg->kind == KILN_KIND_SCALAR ? value->lanes : value->count;
}

/* Where the value starts in its base's memory. */
static inline int64_t kiln_value_offset(const kiln_value *value)
{
    return value->base->view.offset + value->start;
}

/* The declaration of one of a scope's values. */
static inline const kiln_arg *kiln_scope_arg(const kiln_scope *scope, unsigned value)
{
    const unsigned count = scope->table->arg_count;
    return value < count ? &scope->table->args[value] : &scope->variant->scratch[value - count];
}

/* Refuses a table that this runtime cannot read, or that is not for callers. */
kiln_status kiln_table_check(const kiln_op_table *table);
bool kiln_has_state(const kiln_op_table *table);
/* The bytes of a scalar, a vector or a list in an args struct. */
size_t kiln_plain_size(const kiln_arg *arg);
/* Loads a scalar or a vector from there. Returns whether it has changed. */
bool kiln_value_renew(kiln_value *value, const void *from);
/* The scope of a whole op, with values copied from its args struct. Views are not yet settled. */
kiln_status kiln_scope_of_args(kiln_values *owner, const kiln_op_table *table, const void *args,
                               kiln_scope *out);
/* The scope of one of a pipeline's nodes. */
kiln_status kiln_scope_of_node(kiln_values *owner, const kiln_scope *pipeline,
                               const kiln_node *node, kiln_scope *out);
/* Whether a variant takes the scope's objects as they are. */
bool kiln_formats_match(const kiln_scope *scope, const kiln_variant *variant);
/* Adds a variant's scratch, still unshaped, and gives its formats to the values that had none. */
kiln_status kiln_scope_enter(kiln_values *owner, kiln_scope *scope, const kiln_variant *variant);
/* As kiln_view_settle. */
kiln_status kiln_value_settle(kiln_value *value);

#endif
