/* Sets of names that a user picks from on a command line. */
#ifndef KILN_CLI_CHOICES_H
#define KILN_CLI_CHOICES_H

#include <stddef.h>

typedef struct choices {
    const char *noun;         /* Such as "class". */
    const char *const *names; /* By number. NULL for a number that cannot be picked. */
    size_t count;
} choices;

/* Numbered as kiln_class, kiln_precision, kiln_storage and kiln_type are. */
extern const choices class_choices, precision_choices, storage_choices, type_choices;

/* The number of the name that is the `length` bytes at `text`, or -1. */
int choices_find(const choices *set, const char *text, size_t length);
/* The same, but a miss is reported, with the nearest name or else all of them. */
int choices_pick(const choices *set, const char *text, size_t length);

#endif
