/* What the tests of frames share. */
#ifndef KILN_TEST_FRAMES_CONTEXT_H
#define KILN_TEST_FRAMES_CONTEXT_H

#include "../runtime/check.h"
#include "f.h"

/* On the back end that KILN_TEST_BACKEND names. */
kiln_context *open_context(void);
size_t bytes_of(const kiln_tensor *tensor);
/* The caller frees them. */
uint8_t *random_bytes(size_t count);
bool holds(kiln_context *context, const kiln_tensor *tensor, const void *expected);

#endif
