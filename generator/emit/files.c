/* Brings the output folder up to date, or checks that it is. Only Kiln's own files are touched. */
#include "base/files.h"
#include "base/bounds.h"
#include "emit/modules.h"
#include "emit/parts.h"

#include <errno.h>
#include <unistd.h>

typedef struct change {
    const char *path;
    const text *contents;
    const char *temporary;
} change;
typedef LIST(change) change_list;

/* Line ends do not count, since a checkout on Windows may have changed them. */
static bool is_current(const char *path, const text *contents)
{
    if (!file_is_regular(path)) return false;
    arena pool = {0};
    size_t size = 0, at = 0, i = 0;
    const char *bytes = file_read(&pool, path, 2 * contents->size, &size);
    for (; bytes && i < size; i++) {
        if (bytes[i] == '\r' && bytes[i + 1] == '\n') continue;
        if (at == contents->size || bytes[i] != contents->bytes[at++]) break;
    }
    const bool same = bytes && i == size && at == contents->size;
    arena_free(&pool);
    return same;
}

/* Nothing may stand before a shader's #version line. */
static bool has_mark(const char *path, const char *mark)
{
    return (path_ends_with(path, ".comp") ? file_goes_on_with : file_starts_with)(path, mark);
}

/* Of any library, since two in one folder may have a kernel of the same name. */
static bool is_generated(const char *path)
{
    if (!path_ends_with(path, ".json")) return has_mark(path, LIBRARY_MARK);
    arena pool = {0};
    bool found = false;
    for (int version = 1; !found && version <= KILN_TABLE_VERSION; version++)
        found = file_starts_with(path, arena_format(&pool, MANIFEST_MARK, version));
    arena_free(&pool);
    return found;
}

static const char *in_folder(const library *lib, const char *path)
{
    return path_join(lib->pool, lib->request->out_dir, path);
}

/* NULL unless Kiln wrote the file. */
static const char *read_generated(const library *lib, const char *path)
{
    size_t size = 0;
    return is_generated(path) ? file_read(lib->pool, path, LIMIT_OUTPUT_BYTES, &size) : NULL;
}

static bool is_included(const library *lib, const char *path)
{
    const char *name = path_name(path);
    const char *owner = arena_format(lib->pool, "%.*s.c", (int)(strlen(name) - strlen(".h")), name);
    const char *tables = read_generated(lib, in_folder(lib, owner));
    return tables && strstr(tables, arena_format(lib->pool, "#include \"%s\"", path));
}

/* A user's copy of a generated file has the banner too, but not a name that Kiln gave. */
static bool has_given_name(const library *lib, const char *path, const char *manifest)
{
    if (!strcmp(path_folder(lib->pool, path), MODULES_FOLDER)) return is_included(lib, path);
    if (strchr(path, '/')) /* A kernel. */
        return !manifest || strstr(manifest, arena_format(lib->pool, "\"%s", path));
    const size_t stem = strlen(lib->request->name);
    if (strncmp(path, lib->request->name, stem) != 0 || path[stem] != '_') return false;
    const char *op = path + stem + 1;
    if (path_ends_with(path, ".h")) return !strcmp(op, "lines.h");
    const char *tables = read_generated(lib, in_folder(lib, path));
    op = arena_copy(lib->pool, op, strlen(op) - strlen(".c"));
    return tables && strstr(tables, arena_format(lib->pool, OP_HEADING, op));
}

static void add_listing(const library *lib, const char *folder, const char *suffix,
                        string_list *out)
{
    const string_list names = folder_list(lib->pool, in_folder(lib, folder), suffix);
    for (size_t i = 0; i < names.count; i++)
        PUSH(lib->pool, *out, path_join(lib->pool, folder, names.items[i]));
}

static void add_kernels(const library *lib, const source_form *form, string_list *out)
{
    string_list folders = {0};
    add_listing(lib, form->folder, "", &folders);
    for (size_t i = 0; i < folders.count; i++)
        add_listing(lib, folders.items[i], form->suffix, out);
}

/* The files that an earlier run wrote for this library, and this one does not. */
static string_list left_over(const library *lib)
{
    string_list found = {0}, paths = {0};
    add_listing(lib, "", ".c", &found);
    add_listing(lib, "", ".h", &found);
    add_listing(lib, MODULES_FOLDER, ".h", &found);
    for (size_t i = 0; i < COUNT_OF(source_forms); i++) add_kernels(lib, &source_forms[i], &found);

    map written = {.pool = lib->pool};
    for (size_t i = 0; i < lib->files.count; i++)
        map_put_name(&written, lib->files.items[i]->path, &written);
    const char *manifest =
        read_generated(lib, in_folder(lib, arena_format(lib->pool, "%s.json", lib->request->name)));
    for (size_t i = 0; i < found.count; i++) {
        const char *path = in_folder(lib, found.items[i]);
        if (!map_get_name(&written, found.items[i]) && has_mark(path, library_mark(lib)) &&
            has_given_name(lib, found.items[i], manifest))
            PUSH(lib->pool, paths, path);
    }
    return paths;
}

static bool check_owned(const library *lib, const change_list *changes)
{
    enum { MOST_NAMED = 5 };
    text names = {.pool = lib->pool};
    map seen = {.pool = lib->pool};
    for (size_t i = 0; i < changes->count; i++) {
        const char *path = changes->items[i].path, *taken = path_obstacle(lib->pool, path);
        if (!taken || is_generated(path) || map_get_name(&seen, taken)) continue;
        map_put_name(&seen, taken, &seen);
        if (seen.count <= MOST_NAMED)
            text_join(&names, ", ", arena_format(lib->pool, "'%s'", taken));
    }
    if (seen.count > MOST_NAMED) text_format(&names, " and %zu more", seen.count - MOST_NAMED);
    return !seen.count || fault(&lib->g->all, 0,
                                "Kiln will not replace what it did not write: %s. Move that away, "
                                "or choose another --out",
                                names.bytes);
}

static bool check_fresh(const library *lib, const change_list *changes, string_list unwanted)
{
    if (!changes->count && !unwanted.count) return true;
    const char *path = changes->count ? changes->items[changes->count - 1].path : unwanted.items[0];
    return fault(&lib->g->all, 0,
                 "'%s' is stale: %zu file(s) would change, such as '%s', which is %s",
                 lib->request->out_dir, changes->count + unwanted.count, path,
                 !changes->count     ? "no longer generated"
                 : file_exists(path) ? "different"
                                     : "missing");
}

/* The depfile is named outright, so it replaces whatever is there. */
static bool add_depfile(const library *lib, change_list *changes)
{
    depfile_request depfile = lib->request->depfile;
    if (!depfile.path) return true;
    for (size_t i = 0; i < lib->files.count; i++) {
        const char *path = in_folder(lib, lib->files.items[i]->path);
        if (path_same(path, depfile.path))
            return fault(&lib->g->all, 0, "--depfile names the output '%s'; choose another file",
                         path);
    }
    const char *const *inputs = lib->g->all.dependencies.items;
    const size_t count = lib->g->all.dependencies.count;
    if (path_among(depfile.path, inputs, count))
        return fault(&lib->g->all, 0, "--depfile names the input '%s'; choose another file",
                     depfile.path);
    if (!depfile.target)
        depfile.target = in_folder(lib, arena_format(lib->pool, "%s.h", lib->request->name));
    text *rule = NEW(lib->pool, text, 1);
    rule->pool = lib->pool;
    depfile_rule(rule, &depfile, inputs, count);
    if (file_exists(depfile.path) && !file_is_regular(depfile.path))
        return file_write(depfile.path, rule->bytes, rule->size) ||
               fault(&lib->g->all, 0, "cannot write '%s': %s", depfile.path, strerror(errno));
    if (!is_current(depfile.path, rule))
        PUSH(lib->pool, *changes, (change){.path = path_resolve(lib->pool, depfile.path), rule});
    return true;
}

static bool stage(const library *lib, const change *c)
{
    /* Names that differ only in case, on some file systems, or folders that are linked. */
    if (file_exists(c->temporary))
        return fault(&lib->g->all, 0, "'%s' is the same file as another output; rename an op",
                     c->path);
    return (folder_make(path_folder(lib->pool, c->path)) &&
            file_write(c->temporary, c->contents->bytes, c->contents->size)) ||
           fault(&lib->g->all, 0, "cannot write '%s': %s", c->path, strerror(errno));
}

/* Every file is written aside before any takes its place, so a full disk changes nothing. */
static bool apply(const library *lib, const change_list *changes)
{
    change *const items = changes->items;
    string_list new_folders = {0};
    for (size_t i = 0; i < changes->count; i++) {
        const char *name =
            arena_format(lib->pool, ".%s.%ld.tmp", path_name(items[i].path), (long)getpid());
        const char *folder = path_folder(lib->pool, items[i].path);
        items[i].temporary = path_join(lib->pool, folder, name);
        remove(items[i].temporary);
        for (; *folder && !file_exists(folder); folder = path_folder(lib->pool, folder))
            PUSH(lib->pool, new_folders, folder);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < changes->count; i++) ok = stage(lib, &items[i]);
    for (size_t i = 0; i < changes->count; i++) {
        if (ok && rename(items[i].temporary, items[i].path) != 0)
            ok = fault(&lib->g->all, 0, "cannot replace '%s': %s", items[i].path, strerror(errno));
        if (!ok) remove(items[i].temporary);
    }
    for (size_t i = 0; !ok && i < new_folders.count; i++) rmdir(new_folders.items[i]);
    return ok;
}

bool emit_files(library *lib)
{
    change_list changes = {0};
    for (size_t i = 0; i < lib->files.count; i++) {
        const output_file *file = lib->files.items[i];
        const char *path = in_folder(lib, file->path);
        const bool by_stamp = lib->request->check && file->stamp;
        if (!(by_stamp ? file_goes_on_with(path, file->stamp) : is_current(path, &file->contents)))
            PUSH(lib->pool, changes, (change){.path = path, &file->contents});
    }
    const string_list unwanted = left_over(lib);
    if (!(lib->request->check ? check_fresh(lib, &changes, unwanted)
                              : check_owned(lib, &changes)) ||
        !add_depfile(lib, &changes) || !apply(lib, &changes))
        return false;
    for (size_t i = 0; i < unwanted.count; i++) {
        remove(unwanted.items[i]);
        const char *folder = path_folder(lib->pool, unwanted.items[i]);
        /* A class's folder goes with its last kernel, and a back end's with its last class. */
        if (rmdir(folder) == 0) rmdir(path_folder(lib->pool, folder));
    }
    return true;
}
