/* A growing string in an arena. */
#ifndef KILN_BASE_TEXT_H
#define KILN_BASE_TEXT_H

#include "base/arena.h"

/* Start from {.pool = ...}. */
typedef struct text {
    arena *pool;
    char *bytes;
    size_t size, capacity;
} text;

void text_add(text *out, const void *bytes, size_t size);
void text_put(text *out, const char *string);
void text_format(text *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts `separator` first, unless the text is still empty. */
void text_join(text *out, const char *separator, const char *string);
/* Ends in a zero byte. Valid until the next addition. */
const char *text_string(const text *in);

/* In double quotes, as a literal of C and OpenCL C. */
void text_quote_c(text *out, const char *bytes, size_t size);
/* In double quotes, as a string of JSON and of YAML. */
void text_quote_json(text *out, const char *string);

bool text_is_identifier(const char *string);

#endif
