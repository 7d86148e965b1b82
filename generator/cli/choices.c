#include "cli/choices.h"

#include "cli/report.h"
#include "kiln_types.h"

#include <stdio.h>
#include <string.h>

#define SCALAR_NAME(constant, name, ...) [constant] = (name),
#define NAME(constant, name) [constant] = (name),
const choices class_choices = {"class", (const char *const[]){KILN_CLASSES(NAME)}, KILN_CLASS_END};
const choices precision_choices = {"precision", (const char *const[]){KILN_PRECISIONS(NAME)},
                                   KILN_PRECISION_END};
const choices storage_choices = {"storage", (const char *const[]){KILN_STORAGES(NAME)},
                                 KILN_STORAGE_END};
const choices type_choices = {"type", (const char *const[]){KILN_TYPES(SCALAR_NAME)},
                              KILN_TYPE_END};

enum { LONGEST_HINT = 63 };

static size_t edit_distance(const char *text, size_t length, const char *name)
{
    size_t row[LONGEST_HINT + 1];
    for (size_t j = 0; j <= length; j++) row[j] = j;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t swap = diagonal + (*name != text[j - 1]);
            const size_t gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = swap < gap ? swap : gap;
        }
    }
    return row[length];
}

static const char *nearest(const choices *set, const char *text, size_t length)
{
    const char *best = NULL;
    size_t limit = (length + 2) / 3 + (length > 1);
    for (size_t i = 0; i < set->count && length <= LONGEST_HINT; i++) {
        const size_t distance = set->names[i] ? edit_distance(text, length, set->names[i]) : limit;
        if (distance >= limit) continue;
        limit = distance;
        best = set->names[i];
    }
    return best;
}

int choices_find(const choices *set, const char *text, size_t length)
{
    for (size_t i = 0; i < set->count; i++) {
        const char *name = set->names[i];
        if (name && strlen(name) == length && memcmp(name, text, length) == 0) return (int)i;
    }
    return -1;
}

int choices_pick(const choices *set, const char *text, size_t length)
{
    const int found = choices_find(set, text, length);
    if (found >= 0) return found;

    fprintf(stderr, "%s: error: unknown %s '%.*s'", report_program, set->noun, (int)length, text);
    const char *hint = nearest(set, text, length);
    if (hint) fprintf(stderr, "; did you mean '%s'?", hint);
    const char *before = "; expected one of: ";
    for (size_t i = 0; i < set->count && !hint; i++) {
        if (!set->names[i]) continue;
        fprintf(stderr, "%s%s", before, set->names[i]);
        before = ", ";
    }
    fputc('\n', stderr);
    return -1;
}
