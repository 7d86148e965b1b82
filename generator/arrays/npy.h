/* NumPy's .npy files: format versions 1 to 3, in either byte order and either axis order. */
#ifndef KILN_ARRAYS_NPY_H
#define KILN_ARRAYS_NPY_H

#include "arrays/array.h"

#include <stdio.h>

bool npy_matches(const void *bytes, size_t size);
/* False if a fault was reported, with `name` as its place. Call array_free either way. */
bool npy_read(const void *bytes, size_t size, const char *name, array *out);
/* The caller checks the stream for errors. */
void npy_write(const array *a, FILE *file);

#endif
