#include "base/depfile.h"

#include <string.h>

static const char *const format_names[] = {[DEPFILE_MAKE] = "make", [DEPFILE_NINJA] = "ninja"};
const name_set depfile_formats = {"depfile format", format_names, .count = COUNT_OF(format_names)};

/* A character with no dependable escape becomes `?`. Make matches that as a wildcard. Ninja finds
 * no such file, and so runs the command in every build. */
static void put_path(text *out, const char *path, bool make, bool is_target)
{
    const char *unspelt = !make ? "\t\n\r" : is_target ? "\t\n\r;|\\=" : "\t\n\r;|\\";
    const char *escaped = !make ? " #" : is_target ? " #:[%" : " #:[";
    for (; *path; path++) {
        if (*path == '$') text_put(out, "$");
        if (strchr(escaped, *path)) text_put(out, "\\");
        text_add(out, strchr(unspelt, *path) ? "?" : path, 1);
    }
}

void depfile_rule(text *out, const depfile_request *request, const char *const *inputs,
                  size_t count)
{
    const bool make = request->format == DEPFILE_MAKE;
    put_path(out, request->target, make, true);
    text_put(out, ":");
    /* Make takes `=` in the first word for an assignment. It expands `$|` to nothing, and Ninja
     * skips that. */
    if (make && count && strchr(inputs[0], '=')) text_put(out, " $|");
    for (size_t i = 0; i < count; i++) {
        text_put(out, " \\\n  ");
        put_path(out, inputs[i], make, false);
    }
    text_put(out, "\n");
}
