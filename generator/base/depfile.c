#include "base/depfile.h"

#include <string.h>

static const char *const format_names[] = {[DEPFILE_MAKE] = "make",
                                           [DEPFILE_NINJA] = "ninja",
                                           [DEPFILE_CMAKE_MAKEFILES] = "cmake-makefiles"};
const name_set depfile_formats = {"depfile format", format_names, .count = COUNT_OF(format_names)};

/* An `unspelt` character has no dependable escape, and becomes `?`. Make matches that as a
 * wildcard. Ninja finds no such file, and so runs the command in every build. */
typedef struct spelling {
    const char *escaped, *unspelt;
} spelling;

static const struct {
    spelling target, input;
} spellings[] = {
    [DEPFILE_MAKE] = {{" #:[%", ";|\\="}, {" #:[", ";|\\"}},
    [DEPFILE_NINJA] = {{" #", ""}, {" #", ""}},
    [DEPFILE_CMAKE_MAKEFILES] = {{" #", ""}, {" #", ";|\\:["}},
};

static void put_path(text *out, const char *path, spelling how)
{
    for (; *path; path++) {
        if (*path == '$') text_put(out, "$");
        if (strchr(how.escaped, *path)) text_put(out, "\\");
        text_add(out, strchr(how.unspelt, *path) || strchr("\t\n\r", *path) ? "?" : path, 1);
    }
}

void depfile_rule(text *out, const depfile_request *request, const char *const *inputs,
                  size_t count)
{
    put_path(out, request->target, spellings[request->format].target);
    text_put(out, ":");
    /* Make takes `=` in the first word for an assignment. It expands `$|` to nothing, and Ninja
     * skips that. */
    if (request->format == DEPFILE_MAKE && count && strchr(inputs[0], '=')) text_put(out, " $|");
    for (size_t i = 0; i < count; i++) {
        text_put(out, " \\\n  ");
        put_path(out, inputs[i], spellings[request->format].input);
    }
    text_put(out, "\n");
}
