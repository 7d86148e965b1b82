/* The file that the pipelines name. */
#ifndef KILN_TEST_WEIGHTS_H
#define KILN_TEST_WEIGHTS_H

#include "check.h"

static inline kiln_weights read_weights(void)
{
    static char bytes[1 << 15];
    FILE *file = fopen(WEIGHTS_PATH, "rb");
    CHECK(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    CHECK(!fclose(file));
    return (kiln_weights){bytes, size};
}

#endif
