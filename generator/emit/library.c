#include "emit/library.h"

const source_form source_forms[KILN_BACKEND_END] = {
    [KILN_BACKEND_OPENCL] = {"cl", ".cl"},
    [KILN_BACKEND_GLES] = {"gles", ".comp"},
    [KILN_BACKEND_VULKAN] = {"vulkan", ".comp"},
};

const char *library_mark(const library *lib)
{
    return arena_format(lib->pool, LIBRARY_MARK "%s.", lib->request->name);
}

void library_put_banner(const library *lib, text *out, const char *from, const char *details)
{
    text_format(out, "%s\n * Edit ", library_mark(lib));
    put_comment_text(out, from, " * ");
    text_format(out, "; this file is overwritten.%s\n */\n", details);
}

text *library_add_file(library *lib, const char *path, const char *from, const char *details)
{
    output_file *file = NEW(lib->pool, output_file, 1);
    *file = (output_file){path, {.pool = lib->pool}, NULL};
    PUSH(lib->pool, lib->files, file);
    if (from) library_put_banner(lib, &file->contents, from, details);
    return &file->contents;
}

const char *spec_label(const library *lib, const instance *in)
{
    return source_at(&lib->g->all, in->op->at)->label;
}

const char *library_spec_labels(const library *lib)
{
    text labels = {.pool = lib->pool};
    map seen = {.pool = lib->pool};
    for (size_t i = 0; i < lib->result->op_count; i++) {
        const char *label = spec_label(lib, lib->result->ops[i].instance);
        if (!map_get_name(&seen, label)) text_join(&labels, seen.count % 4 ? ", " : ",\n", label);
        map_put_name(&seen, label, &seen);
    }
    return text_string(&labels);
}

string_list exposed_names(const library *lib, const instance *only)
{
    string_list names = {0};
    map seen = {.pool = lib->pool};
    /* The preprocessor's own word, and a macro that the tables call. Neither harms a field. */
    map_put_name(&seen, "defined", &seen);
    map_put_name(&seen, "offsetof", &seen);
    for (size_t i = 0; i < lib->result->op_count; i++) {
        const instance *in = lib->result->ops[i].instance;
        if (only && in != only) continue;
        const char *call = arena_format(lib->pool, "%s_%s", lib->request->name, in->name);
        if (!strpbrk(call, "abcdefghijklmnopqrstuvwxyz")) PUSH(lib->pool, names, call);
        const char **fields = field_names(lib->pool, in);
        for (size_t j = 0; j < in->table.arg_count; j++) {
            if (!fields[j] || map_get_name(&seen, fields[j])) continue;
            map_put_name(&seen, fields[j], &seen);
            PUSH(lib->pool, names, fields[j]);
        }
    }
    return names;
}
