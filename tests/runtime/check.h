/* What the runtime's tests share. A failed check prints its place and exits with status 1. */
#ifndef KILN_TEST_CHECK_H
#define KILN_TEST_CHECK_H

#include "kiln.h"

#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == KILN_OK)
/* The call must give that status, with that text in its message. */
#define REFUSED(call, status, text) CHECK((call) == (status) && strstr(kiln_error_message(), text))
#define TENSOR(...)                                                                                \
    ((kiln_tensor){.rank = (int)COUNT(((int64_t[]){__VA_ARGS__})), .shape = {__VA_ARGS__}})

static inline void check(bool holds, const char *text, const char *file, int line)
{
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\nlast message: %s\n", file, line, text,
            kiln_error_message());
    exit(1);
}

/* Seeded, from 0 to below `count`. */
static inline int random_below(int count)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((state >> 33) % (uint64_t)count);
}

#endif
