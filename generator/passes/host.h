/* The C types of an args struct's fields. */
#ifndef KILN_PASSES_HOST_H
#define KILN_PASSES_HOST_H

#include "kiln_table.h"

typedef struct host_field {
    const char *type;       /* Of a vector: that of its items. */
    size_t size, alignment; /* On this machine, for tables that run from memory. */
} host_field;

host_field host_field_of(const kiln_arg *a);

#endif
