/* Command lines of both programs: `--flag`, `--name value`, `--name=value` and `--`. */
#ifndef KILN_PROGRAMS_COMMON_OPTIONS_H
#define KILN_PROGRAMS_COMMON_OPTIONS_H

#include "base/classes.h"
#include "base/report.h"

#include <stdint.h>

typedef struct text_list {
    const char **items; /* They point into argv. */
    size_t count;
} text_list;

/* Set one of the destinations. It keeps its value unless the option is given. */
typedef struct option {
    const char *name;  /* Such as "--out". */
    const char *value; /* What the help calls its value. NULL for a flag. */
    const char *help;
    bool *flag;
    const char **text;
    unsigned *count; /* From 1 to `most`. */
    int most;        /* Zero: 9999. */
    text_list *list; /* The option may be repeated. */
    int *choice;     /* The number of one of `among`. */
    uint32_t *set;   /* The KILN_BIT of each name in a list such as "a,b", or of "all". */
    class_list *classes;
    void (*act)(void *user); /* A flag whose place among the others matters. */
    void *user;
    const name_set *among;
    bool required; /* Of a `text`. */
} option;

typedef struct command {
    const char *name;      /* Such as "kiln generate". */
    const char *usage;     /* What follows the name. */
    const char *summary;   /* A paragraph of the help. */
    const option *options; /* Ends with one that is zero. */
    const char *operand;   /* Such as "SPEC", if the command needs one. */
    bool more_operands;
    text_list *operands;
} command;

enum { OPTIONS_PARSED = -1 };

/* Reads argv from index 1. Returns OPTIONS_PARSED, or else the status to exit with, after printing
 * the help, the version or what is wrong. Call options_free either way. */
int options_parse(const command *command, int argc, char **argv);
void options_free(const command *command);
/* The number of the name that is the `length` bytes at `word`. A miss is -1, and is reported. */
int options_pick(const name_set *among, const char *word, size_t length);
/* Points to the command's help after a usage error was reported. Returns EXIT_USAGE. */
int options_misused(const command *command);

#endif
