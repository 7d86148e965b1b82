/* Brings the output folder up to date, or checks that it is. */
#include "base/files.h"
#include "emit/library.h"

#include <errno.h>
#include <unistd.h>

typedef struct change {
    const char *path, *temporary;
    const text *contents;
} change;

/* Line ends do not count, since a checkout on Windows may have changed them. */
static bool is_current(const char *path, const text *contents)
{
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

/* Adds the files of `folder` that an earlier run wrote for this library, and this one did not. */
static void find_left_over(const library *lib, const map *written, const char *folder,
                           const char *suffix, string_list *out)
{
    const char *mark = library_mark(lib);
    const char *full = path_join(lib->pool, lib->request->out_dir, folder);
    const string_list names = folder_list(lib->pool, full, suffix);
    for (size_t i = 0; i < names.count; i++) {
        if (map_get_name(written, path_join(lib->pool, folder, names.items[i]))) continue;
        const char *path = path_join(lib->pool, full, names.items[i]);
        char line[512] = "";
        FILE *file = fopen(path, "rb");
        if (file && fgets(line, sizeof line, file) && !strncmp(line, mark, strlen(mark) - 1))
            PUSH(lib->pool, *out, path);
        if (file) fclose(file);
    }
}

static string_list left_over(const library *lib)
{
    map written = {.pool = lib->pool};
    for (size_t i = 0; i < lib->files.count; i++)
        map_put_name(&written, lib->files.items[i]->path, &written);
    string_list paths = {0};
    find_left_over(lib, &written, "", ".c", &paths);
    find_left_over(lib, &written, "", ".h", &paths);
    const string_list folders =
        folder_list(lib->pool, path_join(lib->pool, lib->request->out_dir, "cl"), "");
    for (size_t i = 0; i < folders.count; i++)
        find_left_over(lib, &written, path_join(lib->pool, "cl", folders.items[i]), ".cl", &paths);
    return paths;
}

/* Every file is written aside before any takes its place, so a full disk changes nothing. */
static bool apply(const library *lib, change *changes, size_t count)
{
    sources *all = &lib->g->all;
    bool ok = true;
    size_t staged = 0;
    for (; ok && staged < count; staged++) {
        change *c = &changes[staged];
        const char *folder = path_folder(lib->pool, c->path);
        c->temporary =
            path_join(lib->pool, folder,
                      arena_format(lib->pool, ".%s.%ld.tmp", path_name(c->path), (long)getpid()));
        ok = folder_make(folder) && file_write(c->temporary, c->contents->bytes, c->contents->size);
        if (!ok) fault(all, 0, "cannot write '%s': %s", c->path, strerror(errno));
    }
    for (size_t i = 0; i < staged; i++) {
        if (ok && rename(changes[i].temporary, changes[i].path) != 0)
            ok = fault(all, 0, "cannot replace '%s': %s", changes[i].path, strerror(errno));
        if (!ok) remove(changes[i].temporary);
    }
    return ok;
}

bool emit_files(library *lib)
{
    const emit_request *request = lib->request;
    LIST(change) changes = {0};
    for (size_t i = 0; i < lib->files.count; i++) {
        const output_file *file = lib->files.items[i];
        const char *path = path_join(lib->pool, request->out_dir, file->path);
        if (!is_current(path, &file->contents))
            PUSH(lib->pool, changes, (change){path, NULL, &file->contents});
    }
    const string_list unwanted = left_over(lib);
    if (request->check && changes.count + unwanted.count) {
        const char *path =
            changes.count ? changes.items[changes.count - 1].path : unwanted.items[0];
        return fault(&lib->g->all, 0,
                     "'%s' is stale: %zu file(s) would change, such as '%s', which is %s",
                     request->out_dir, changes.count + unwanted.count, path,
                     !changes.count      ? "no longer generated"
                     : file_exists(path) ? "different"
                                         : "missing");
    }

    text rule = {.pool = lib->pool};
    if (request->depfile) {
        const char *header =
            path_join(lib->pool, request->out_dir, arena_format(lib->pool, "%s.h", request->name));
        text_make_rule(&rule, request->depfile_target ? request->depfile_target : header,
                       lib->g->all.dependencies.items, lib->g->all.dependencies.count);
        if (!is_current(request->depfile, &rule))
            PUSH(lib->pool, changes, (change){request->depfile, NULL, &rule});
    }
    if (!apply(lib, changes.items, changes.count)) return false;
    for (size_t i = 0; i < unwanted.count; i++) {
        remove(unwanted.items[i]);
        rmdir(path_folder(lib->pool, unwanted.items[i]));
    }
    return true;
}
