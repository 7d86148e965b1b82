/* Checks that count their failures and go on. */
#ifndef EXPECT_H
#define EXPECT_H

#include "kiln.h"

#include <inttypes.h>
#include <stdio.h>

static int failures;

static inline void expect_number(int64_t got, int64_t want, const char *what, int line)
{
    if (got == want) return;
    fprintf(stderr, "line %d: %s is %" PRId64 ", not %" PRId64 " (last error: %s)\n", line, what,
            got, want, kiln_error_message());
    failures++;
}

static inline void expect_text(const char *got, const char *want, bool whole, int line)
{
    if (got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL)) return;
    fprintf(stderr, "line %d: expected '%s', but got '%s'\n", line, want, got ? got : "(null)");
    failures++;
}

#define EXPECT_EQUAL(got, want) expect_number((int64_t)(got), (int64_t)(want), #got, __LINE__)
#define EXPECT(condition) expect_number(!!(condition), true, #condition, __LINE__)
#define EXPECT_OK(call) EXPECT_EQUAL(call, KILN_OK)
#define EXPECT_TEXT(got, want) expect_text(got, want, true, __LINE__)
#define EXPECT_CONTAINS(got, part) expect_text(got, part, false, __LINE__)
/* For tests that link the fake driver. */
#define EXPECT_DRIVER_CLEAN()                                                                      \
    (EXPECT_EQUAL(fake_live_objects(), 0), EXPECT_TEXT(fake_fault() ? fake_fault() : "", ""))

#endif
