/* Expressions as trees. They are folded as they are built, against what the scope knows. */
#ifndef KILN_EXPR_EXPR_H
#define KILN_EXPR_EXPR_H

#include "spec/spec.h"

typedef struct expr {
    kiln_opcode op; /* Every constant is KILN_OP_LONG. */
    bool real, boolean;
    uint8_t dims; /* A bit for each that it reads. */
    /* A size: a whole number that follows from the dims alone, and lies from `low` to `high`. Sizes
     * are kept in one form, so most that are always equal have one hash. */
    bool is_size;
    int64_t low, high;
    int64_t value; /* The constant, or the immediate byte. */
    const struct expr *operands[3];
    uint64_t hash; /* Equal for equal trees. */
    size_t weight, depth;
    origin refused_at; /* Where it is written, if its operands are constants that it refuses. */
} expr;
typedef LIST(const expr *) expr_list;

typedef struct fact {
    uint64_t subject; /* An expression's hash. */
    int64_t value;
    const expr *stands_for; /* If it is no constant. Then `value` is this one's hash. */
} fact;
typedef LIST(fact) fact_list;

typedef struct term {
    const char *text;
    const expr *value; /* NULL: show the whole shape or list of `object`. */
    int object;
} term;
typedef LIST(term) term_list;

typedef struct loop_index {
    const char *name;
    const expr *value;
} loop_index;

/* The names and facts that an expression sees. Cheap to copy and narrow. */
typedef struct scope {
    sources *all;
    arena *pool;
    const arg_list *values;
    /* For code of a linked op: its own arguments, and the value that each stands for. */
    const arg_list *own;
    const int *own_values;
    const node *let, *params;
    const dim_list *dims;
    const kiln_format *formats; /* NULL outside a variant, where the device is not known either. */
    fact_list facts;
    loop_index indices[KILN_MAX_INDICES];
    int index_count;
    term_list *terms; /* If set, receives the parts that a failed requirement should show. */
    bool *used_fact;  /* If set, is made true when a fact gives an integer. */
    bool gives_real;  /* The result is for a float, so a fraction lost on the way gets a warning. */
    map *parsed_lets; /* If set, keeps them. It must not outlive `pool`. */
    /* Expands `${...}`. False after a fault. */
    bool (*expand)(const struct scope *in, const node *written, snippet *out);
    void *context;
} scope;

/* Every builder passes a NULL operand on as NULL, so only the last result needs a check. */
const expr *expr_integer(const scope *in, int64_t value);
const expr *expr_real(const scope *in, double value);
/* The same size, known to lie in that range. */
const expr *expr_within(const scope *in, const expr *size, int64_t low, int64_t high);
const expr *expr_dim(const scope *in, int number, int64_t low, int64_t high);
const expr *expr_leaf(const scope *in, kiln_opcode op, int immediate);
const expr *expr_figure(const scope *in, kiln_figure figure);
/* KILN_OP_ITEM, _SIZE, _STRIDE or _INVALID_ of a value. */
const expr *expr_indexed(const scope *in, kiln_opcode op, int value, const expr *index);
const expr *expr_size(const scope *in, int value, int axis);
/* An opcode of kiln_code_apply. Integer opcodes become real ones where an operand is real; NULL if
 * there is no such one. `b` is NULL for an opcode with one operand. */
const expr *expr_apply(const scope *in, kiln_opcode op, const expr *a, const expr *b);
/* The same with a constant on the right. */
const expr *expr_with(const scope *in, kiln_opcode op, const expr *a, int64_t b);
const expr *expr_select(const scope *in, const expr *condition, const expr *yes, const expr *no);
const expr *expr_loop(const scope *in, kiln_opcode op, int index, const expr *count,
                      const expr *body);
const expr *expr_not(const scope *in, const expr *a);
const expr *expr_truth(const scope *in, const expr *a);
const expr *expr_and(const scope *in, const expr *a, const expr *b);
const expr *expr_or(const scope *in, const expr *a, const expr *b);
/* The same expression, folded against this scope's facts too. It needs none of its names. */
const expr *expr_refold(const scope *in, const expr *e);
/* A copy in the scope's memory, with no facts applied. With `numbers`, each value v becomes
 * numbers[v]. */
const expr *expr_copy(const scope *in, const expr *e, const int *numbers);

/* Whether an opcode of kiln_code_apply reads its operands as reals. */
static inline bool expr_takes_reals(kiln_opcode op)
{
    return op == KILN_OP_FLOOR || (op >= KILN_OP_REAL_ADD && op <= KILN_OP_REAL_LESS_EQUAL) ||
           op == KILN_OP_REAL_LOG2 || op == KILN_OP_REAL_POW;
}

/* Whether its immediate is the number of a value. */
static inline bool expr_reads_value(const expr *e)
{
    return e->op >= KILN_OP_SCALAR && e->op <= KILN_OP_INVALID_AFTER;
}

static inline bool expr_known(const expr *e)
{
    return e && e->op == KILN_OP_LONG;
}

static inline bool expr_is(const expr *e, int64_t value)
{
    return expr_known(e) && !e->real && e->value == value;
}

/* Facts go into a list of the scope's own, so copies made earlier do not see them. */
void scope_know(scope *in, const expr *subject, int64_t value);
/* The same for a property that is always some other expression. NULL teaches nothing. */
void scope_equate(scope *in, const expr *subject, const expr *same);
/* Gives a dim another range. `count` is the dim, or the dim divided by its multiple. */
void scope_narrow(scope *in, const expr *count, int64_t low, int64_t high);
/* Learns what follows from the condition being true. */
void scope_assume(scope *in, const expr *condition);
/* The value of that name, or -1. */
int scope_find(const scope *in, const char *name);
const char *scope_hint(const scope *in, const char *wrong);

/* NULL after a fault. */
const expr *expr_parse(const scope *in, const node *written);
const expr *expr_parse_snippet(const scope *in, const snippet *written);
/* The same, refusing a real. */
const expr *expr_parse_integer(const scope *in, const node *written);

/* `value.NAME`, or NULL if the value has no such property. With `index`, `value.NAME[index]`. */
const expr *expr_property(const scope *in, int value, const char *name, const expr *index);
/* The axis or the scalar that the dim is. */
const expr *expr_dim_source(const scope *in, const dim_spec *dim);
const char *expr_property_hint(arena *pool, const char *wrong);
const expr *expr_same_shape(const scope *in, int a, int b);
const expr *expr_broadcasts(const scope *in, int a, int b);

/* Appends the bytecode to `code`, unless it is there already. Zero for NULL. */
kiln_code expr_encode(text *code, map *seen, const expr *e);
/* Sets reads[v] for each value v that the expression reads. */
void expr_mark_reads(const expr *e, bool *reads);

#endif
