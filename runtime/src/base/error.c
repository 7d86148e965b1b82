#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Room for the first errors of a compiler's log. */
static _Thread_local char message[1024];

const char *kiln_error_message(void)
{
    return message;
}

const char *kiln_nth_name(const char *names, unsigned index)
{
    for (; index && *names; index--) names += strlen(names) + 1;
    return *names ? names : "?";
}

kiln_status kiln_fail(kiln_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    return status;
}

void kiln_error_append(const char *format, ...)
{
    const size_t used = strlen(message);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message + used, sizeof message - used, format, values);
    va_end(values);
}

kiln_status kiln_error_prefix(kiln_status status, const char *format, ...)
{
    if (status == KILN_OK) return status;
    char cause[sizeof message];
    memcpy(cause, message, sizeof cause);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    kiln_error_append(": %s", cause);
    return status;
}

kiln_status kiln_error_in(kiln_status status, const char *name)
{
    return kiln_error_prefix(status, "%s", name);
}

kiln_status kiln_null_argument(void)
{
    return kiln_fail(KILN_ERR_ARGUMENT, "a required pointer is NULL");
}

kiln_status kiln_out_of_memory(void)
{
    return kiln_fail(KILN_ERR_MEMORY, "out of host memory");
}
