/* Tuning files: measured choices, each baked in as a copy of a variant that is tried first. */
#ifndef KILN_PASSES_TUNING_H
#define KILN_PASSES_TUNING_H

#include "passes/request.h"
#include "spec/spec.h"

typedef struct tuning_entry {
    const node *keys;
    const char *op, *family, *model;
    uint32_t backends, classes, precisions, storages; /* Sets of KILN_BIT. Zero: all. */
} tuning_entry;

/* Start from {.all = ...}. */
typedef struct tuning {
    sources *all;
    LIST(tuning_entry) entries;
    bool trial; /* An op with an entry keeps no other variant. */
} tuning;

/* Checks a file's form, and appends its entries. `file` may be NULL after a fault. */
bool tuning_read(tuning *out, const source *file);
/* Reads the request's trial, or else its files and then the built-in ones. */
bool tuning_load(tuning *out, const compile_request *request);
/* Whether two entries are for the same op, back end, devices and shapes. */
bool tuning_same_scope(const node *a, const node *b);
/* Puts a variant before the op's own for each of its entries: first those that name a back end,
 * and in each group the narrowest scope first. */
void tuning_apply(const tuning *measured, spec *op);
/* The variant's or param's name in an entry that the op has retired. NULL if there is none. */
const node *tuning_retired_name(const spec *op, const node *entry);
/* Reports entries for standard ops that do not exist. Others may belong to another library. */
void tuning_check_ops(const tuning *measured, registry *specs);

#endif
