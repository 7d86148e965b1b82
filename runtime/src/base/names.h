/* The names of enumerators, for messages. Each list is for kiln_nth_name. */
#ifndef KILN_NAMES_H
#define KILN_NAMES_H

#include "error.h"

KILN_API extern const char kiln_type_names[], kiln_storage_names[];
extern const char kiln_class_names[], kiln_feature_names[], kiln_kind_names[];

KILN_API const char *kiln_type_name(unsigned type);
KILN_API const char *kiln_backend_name(unsigned backend);

/* Add to the error message: the members of a set, and a shape as NumPy prints it. */
void kiln_append_set(const char *names, uint64_t set);
void kiln_append_shape(int rank, const int64_t *shape);

#endif
