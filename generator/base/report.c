#include "base/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *report_program = "kiln";

void report_as(const char *kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fprintf(stderr, "%s: %s: ", report_program, kind);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
}

int report_exit(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    report_error("cannot write to standard output: %s", strerror(errno));
    return EXIT_FAILURE;
}
