/* How a program complains of what has no place in a spec, and how it ends. */
#ifndef KILN_BASE_REPORT_H
#define KILN_BASE_REPORT_H

#include <stdbool.h>

enum { EXIT_USAGE = 2 }; /* Beside EXIT_SUCCESS and EXIT_FAILURE. */

extern const char *report_program;

/* Prints "PROGRAM: KIND: ..." to standard error. */
void report_as(const char *kind, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define report_error(...) report_as("error", __VA_ARGS__)
/* An error, as an expression that is false. */
#define REPORT_FAILURE(...) (report_error(__VA_ARGS__), false)

/* What main returns: `status`, or a failure if standard output could not be written. */
int report_exit(int status);

#endif
