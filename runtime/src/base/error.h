/* The calling thread's last error message. */
#ifndef KILN_ERROR_H
#define KILN_ERROR_H

#include "kiln.h"

#if defined(__MINGW32__) && !defined(__clang__)
#define KILN_PRINTF(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#elif defined(__GNUC__)
#define KILN_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define KILN_PRINTF(at)
#endif

/* Returns from the calling function unless `call` gives KILN_OK. */
#define KILN_TRY(call)                                                                             \
    do {                                                                                           \
        const kiln_status tried = (call);                                                          \
        if (tried != KILN_OK) return tried;                                                        \
    } while (0)

/* Sets the message, which the format's arguments must not point into. Returns `status`. */
KILN_API kiln_status kiln_fail(kiln_status status, const char *format, ...) KILN_PRINTF(2);
/* Unless `status` is KILN_OK, puts the text and ": " before the message. Returns `status`. */
KILN_API kiln_status kiln_error_prefix(kiln_status status, const char *format, ...) KILN_PRINTF(2);
/* The same for a plain name. */
KILN_API kiln_status kiln_error_in(kiln_status status, const char *name);
/* Adds to the end of the message. What does not fit is cut. */
KILN_API void kiln_error_append(const char *format, ...) KILN_PRINTF(1);
/* Fails because a function was given a NULL that it cannot take. */
KILN_API kiln_status kiln_null_argument(void);
/* Fails with KILN_ERR_MEMORY. */
KILN_API kiln_status kiln_out_of_memory(void);

/* Item `index` of a list of names that each end in a zero byte, or "?" past its end. Unlike an
 * array of pointers, such a list needs no relocations. */
KILN_API const char *kiln_nth_name(const char *names, unsigned index);

#endif
