/* Pictures, as arrays of height, width and channels. A build without stb refuses them. */
#ifndef KILN_PROGRAMS_KILN_RUN_PICTURE_H
#define KILN_PROGRAMS_KILN_RUN_PICTURE_H

#include "arrays/array.h"

#include <stdio.h>

extern const bool picture_supported;

/* Whether the path ends as the name of a picture that can be written does. */
bool picture_named(const char *path);
/* Each returns false if a fault was reported. Call array_free either way. */
bool picture_read(const void *bytes, size_t size, const char *path, array *out);
/* Floats are clamped to 0..1; integers must be in 0..255. The caller checks the stream. */
bool picture_write(const array *a, const char *path, FILE *file);

#endif
