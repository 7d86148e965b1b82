/* Values that lie in others: an op's `views` as expressions, as facts, and in its table. */
#ifndef KILN_PASSES_PARTS_H
#define KILN_PASSES_PARTS_H

#include "passes/instance.h"

#define LAYOUT_UNKNOWN INT64_MIN

/* As much of a dense tensor's layout as is known at build time. */
typedef struct known_layout {
    const expr *strides[KILN_MAX_RANK]; /* From the last axis. Each is a size, or NULL. */
    int64_t alignment, row_alignment;   /* At least. */
    int64_t contiguous, aligned;
} known_layout;

/* As kiln_part. */
typedef struct part {
    int value, whole;
    const expr *offset, *strides[KILN_MAX_RANK];
} part;
typedef LIST(part) part_list;

typedef struct part_reading {
    part place;
    const expr *when; /* The rule holds, and the part's rows are as good as its own would be. */
    bool keeps_rows;  /* Its last axis is surely at stride 1, or too short to matter. */
    known_layout if_taken, either_way; /* The second holds even where `when` does not. */
} part_reading;

/* Reads the rule for elements of that many bytes. False after a fault. */
bool parts_read(const scope *in, const view_rule *rule, expr_list dims, int element_size,
                part_reading *out);
/* Reports what is wrong in the op's rules, though no pipeline may use them. */
bool parts_check_rules(const scope *in, const spec *op);
void parts_know_layout(scope *in, int value, const known_layout *layout);
/* Appends bytes that differ unless the parts and their condition are the same. */
void parts_add_identity(const part_list *parts, const expr *when, text *key);
void parts_encode(gen *g, instance *in, const part_list *parts, const expr *when);

#endif
