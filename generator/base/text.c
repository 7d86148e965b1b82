#include "base/text.h"

#include <stdio.h>
#include <string.h>

static void reserve(text *out, size_t more)
{
    if (out->size + more < out->capacity) return;
    out->capacity = 2 * (out->size + more) + 64;
    char *grown = arena_raw(out->pool, out->capacity);
    out->bytes = out->size ? memcpy(grown, out->bytes, out->size) : grown;
}

void text_add(text *out, const void *bytes, size_t size)
{
    reserve(out, size);
    if (size) memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
    out->bytes[out->size] = '\0';
}

void text_put(text *out, const char *string)
{
    text_add(out, string, strlen(string));
}

void text_format(text *out, const char *format, ...)
{
    for (size_t size = 64;;) {
        reserve(out, size);
        va_list values;
        va_start(values, format);
        size = (size_t)vsnprintf(out->bytes + out->size, out->capacity - out->size, format, values);
        va_end(values);
        if (out->size + size < out->capacity) {
            out->size += size;
            return;
        }
    }
}

void text_join(text *out, const char *separator, const char *string)
{
    if (out->size) text_put(out, separator);
    text_put(out, string);
}

const char *text_string(const text *in)
{
    return in->size ? in->bytes : "";
}

void text_quote_c(text *out, const char *bytes, size_t size)
{
    text_put(out, "\"");
    size_t plain = 0;
    for (size_t i = 0; i < size; i++) {
        const unsigned char c = (unsigned char)bytes[i];
        const bool trigraph = c == '?' && i && bytes[i - 1] == '?';
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\' && !trigraph) continue;
        text_add(out, bytes + plain, i - plain);
        plain = i + 1;
        if (c == '\n')
            text_put(out, "\\n");
        else if (c < ' ' || c > '~')
            text_format(out, "\\%03o", c);
        else
            text_format(out, "\\%c", c);
    }
    text_add(out, bytes + plain, size - plain);
    text_put(out, "\"");
}

void text_quote_json(text *out, const char *string)
{
    text_put(out, "\"");
    for (; *string; string++) {
        const unsigned char c = (unsigned char)*string;
        if (c == '"' || c == '\\')
            text_format(out, "\\%c", c);
        else if (c < ' ' || c == 0x7f)
            text_format(out, "\\u%04x", c);
        else
            text_add(out, string, 1);
    }
    text_put(out, "\"");
}

bool text_is_identifier(const char *string)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *string > '9' && string[strspn(string, allowed)] == '\0';
}
