/* Row-major arrays on the host, and conversions between their element types. */
#ifndef KILN_ARRAYS_ARRAY_H
#define KILN_ARRAYS_ARRAY_H

#include "kiln_types.h"

enum { ARRAY_F64 = KILN_TYPE_END, ARRAY_TYPE_END }; /* Files may hold doubles; ops do not. */

typedef struct array_shape {
    int rank;
    int64_t sizes[KILN_MAX_RANK];
} array_shape;

typedef struct array {
    int type; /* A kiln_type, or ARRAY_F64. */
    array_shape shape;
    size_t count;
    void *data;      /* NULL until array_alloc. */
    bool normalized; /* Pixels: as floats, the type's whole range stands for 0 to 1. */
    int white;       /* Of pixels whose range ends sooner: the value that stands for 1. */
} array;

typedef struct element_type {
    char kind; /* As NumPy writes it: f, i, u or b. */
    size_t size;
} element_type;
extern const element_type element_types[ARRAY_TYPE_END];

/* The bytes in such an array, or SIZE_MAX if no memory could hold it. */
size_t array_size(int type, const array_shape *shape);
/* Zero-filled. Functions that return false have reported why, with `name` as the place. */
bool array_alloc(array *out, int type, const array_shape *shape, const char *name);
/* Accepts a zeroed array. */
void array_free(array *a);

double array_get(const array *a, size_t index);
/* Rounds to a float type. For an integer type, `value` must be a whole number within its range. */
void array_set(array *a, size_t index, double value);
/* Reads a number, `true` or `false` from the `length` bytes at `text` into one element. */
bool array_parse(array *a, size_t index, const char *text, size_t length, const char *name);
/* Rounds to a float type, but fails rather than change a value to fit an integer type. */
bool array_convert(array *a, int type, const char *name);

#endif
