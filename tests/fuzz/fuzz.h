/* What the fuzz targets share. Each defines libFuzzer's entry point. */
#ifndef KILN_TESTS_FUZZ_H
#define KILN_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A path in a folder that is removed at exit. Valid until the next call but one. */
const char *fuzz_path(const char *name);
/* Writes the bytes to that path, and returns it. */
const char *fuzz_file(const char *name, const uint8_t *data, size_t size);

#define FUZZ_CHECK(condition) ((condition) ? (void)0 : abort())

#endif
