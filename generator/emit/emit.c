/* Checks a library's names, then runs the emitters. */
#include "emit/emit.h"

#include "base/bounds.h"
#include "emit/parts.h"

/* The compiler looks in the library's folder for system headers too. */
static void check_header_name(sources *all, const char *name)
{
    static const char *const headers[] = {
        "assert",   "complex", "ctype",  "errno",  "features", "fenv",   "float",
        "inttypes", "limits",  "locale", "math",   "memory",   "setjmp", "signal",
        "stdarg",   "stdbool", "stddef", "stdint", "stdio",    "stdlib", "string",
        "strings",  "threads", "time",   "unistd", "wchar"};
    if (names_find(&(name_set){.names = headers, .count = COUNT_OF(headers)}, name) >= 0)
        warning(all, 0, "%s.h will hide the system's <%s.h>; name the library otherwise, as %s_ops",
                name, name, name);
}

static bool check_names(library *lib)
{
    static const char *const suffixes[] = {"",          "_args",    "_table",        "_defaults",
                                           "_validate", "_prepare", "_prepare_with", "_update"};
    sources *all = &lib->g->all;
    const char *name = lib->request->name;
    if (!text_is_identifier(name) || *name == '_' || !strcmp(name, "kiln"))
        return fault(
            all, 0,
            "the library's name '%s' must be a C identifier, not 'kiln' and with no '_' first",
            name);
    check_header_name(all, name);
    map taken = {.pool = lib->pool};
    bool ok = true;
    for (size_t i = 0; i < lib->result->op_count; i++) {
        const spec *op = lib->result->ops[i].instance->op;
        if (!strcmp(op->name, "library"))
            ok = fault(all, op->at, "%s_library lists the library's ops; rename this one", name);
        for (size_t j = 0; j < COUNT_OF(suffixes); j++) {
            const char *symbol = arena_format(lib->pool, "%s%s", op->name, suffixes[j]);
            const spec *other = map_get_name(&taken, symbol);
            map_put_name(&taken, symbol, (void *)op);
            if (!other) continue;
            ok = fault(all, op->standard ? other->at : op->at,
                       "the ops '%s%s' and '%s%s' would both define %s_%s in C",
                       other->standard ? "std/" : "", other->name, op->standard ? "std/" : "",
                       op->name, name, symbol);
            break;
        }
    }
    return ok;
}

bool emit_found_feature(const emit_request *request, kiln_feature feature)
{
    arena pool = {0};
    size_t size = 0;
    const char *name = arena_format(&pool, "%s.json", request->name);
    const char *manifest =
        file_read(&pool, path_join(&pool, request->out_dir, name), LIMIT_OUTPUT_BYTES, &size);
    const char *wanted = arena_format(&pool, "\"%s\"", names_features.names[feature]);
    bool found = false;
    for (const char *at = manifest; !found && at && (at = strstr(at, "\"needs\": [")); at++)
        found = strstr(arena_copy(&pool, at, strcspn(at, "]")), wanted) != NULL;
    arena_free(&pool);
    return found;
}

bool emit_library(const compile_result *result, const emit_request *request)
{
    arena pool = {0};
    library lib = {result->gen, &pool, result, request, .source_places = {.pool = &pool}};
    bool ok = check_names(&lib);
    if (ok) {
        emit_sources(&lib);
        emit_manifest(&lib);
        emit_tables(&lib);
        emit_header(&lib);
        ok = emit_files(&lib);
    }
    arena_free(&pool);
    return ok;
}
