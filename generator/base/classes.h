/* Lists of device classes, as specs and the command line write them. A word is a class, `gpu` or
 * `all`. After a `-` it leaves those classes out. */
#ifndef KILN_BASE_CLASSES_H
#define KILN_BASE_CLASSES_H

#include "base/names.h"

typedef struct class_list {
    uint32_t taken, left_out; /* Of KILN_BIT. */
} class_list;

/* NULL, or what is wrong with the word. */
const char *class_list_add(arena *pool, class_list *list, const char *word);
/* A list that only leaves classes out has all the others. */
uint32_t class_list_members(class_list list);

#endif
