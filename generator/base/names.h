/* The names of the enumerations that specs and tables share, and hints for misspelt names. */
#ifndef KILN_BASE_NAMES_H
#define KILN_BASE_NAMES_H

#include "base/text.h"
#include "kiln_table.h"

/* Indexed by the constant. A member with no name has NULL. */
typedef struct name_set {
    const char *what;
    const char *const *names;
    const char *const *constants; /* As C spells them. */
    int count;
} name_set;

extern const name_set names_types, names_storages, names_precisions, names_classes, names_features,
    names_quirks, names_figures, names_kinds, names_slots, names_lanes, names_backends,
    names_resources;

/* The types with FLT, the precision's own, as number 0. */
extern const name_set names_elements;

/* Most names differ in their first byte, and lists of them are searched often. */
static inline bool names_equal(const char *a, const char *b)
{
    return *a == *b && !strcmp(a, b);
}

/* -1 if there is none. */
int names_find(const name_set *set, const char *name);
/* The names of the members of a set. */
const char *names_join(arena *pool, const name_set *set, uint64_t members, const char *separator);
int names_type_size(kiln_type type);

/* Collects the right names, then says which was meant. Start from {.pool, .wrong}. */
typedef struct hint {
    arena *pool;
    const char *wrong, *nearest;
    bool unlisted; /* Only the nearest is of interest. */
    size_t most;   /* If set, with that: names that take more edits need not be looked at. */
    size_t distance, count;
    text all;
} hint;

void hint_offer(hint *state, const char *name);
/* "; did you mean 'x'?", or "; expected one of: ...", or "". */
const char *hint_text(const hint *state);
const char *hint_among(arena *pool, const char *wrong, const char *const *names, size_t count);

#define BEYOND_HALVES 65520 /* The least that rounds to infinity. */

#endif
