/* What every kernel can use without declaring it: the contents of builtins.txt. */
#ifndef KILN_LANG_LANGUAGE_H
#define KILN_LANG_LANGUAGE_H

#include "lang/tree.h"

enum {
    BUILTIN_LANEWISE = 1 << 0,   /* Pure, and each lane of the result is from that lane alone. */
    BUILTIN_COLLECTIVE = 1 << 1, /* Every work-item of a group or a sub-group must reach it. */
    BUILTIN_BITS = 1 << 2,       /* It takes any number of the result's size. */
    BUILTIN_PLACE = 1 << 3,      /* It tells of the work-item, and so of the kernel's grid. */
    BUILTIN_DEFINED = 1 << 4,    /* A macro that every driver has, with a value of its own. */
    BUILTIN_FOREIGN = 1 << 5     /* A macro of another language, which no driver has. */
};

typedef struct builtin {
    int tags;
    struct builtin_form *forms; /* NULL for a name that only some drivers have. */
    LIST(signature) overloads;  /* Made from the forms at the first call. */
} builtin;

typedef struct language {
    sources *all;
    words words;
    LIST(struct builtin_prefix) prefixes;
    lexeme_list definitions; /* Lines of #define, until the preprocessor has read them. */
    word *fp16, *fp64, *line, *counter;
} language;

/* Lives in the pool of the sources. */
language *language_open(sources *all);
/* The built-in of that name, or the entry for a prefix that drivers use. Else NULL. */
builtin *language_find(language *lang, const word *name);
/* Fills in `overloads`. A pointer to no space stands for any space that the access allows. */
void language_list_overloads(language *lang, builtin *function);

#endif
