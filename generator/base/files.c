#include "base/files.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read(arena *pool, const char *path, size_t limit, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    text all = {.pool = pool};
    char block[1 << 14];
    do text_add(&all, block, fread(block, 1, sizeof block, file));
    while (all.size <= limit && !feof(file) && !ferror(file));
    const int cause = all.size > limit ? EFBIG : ferror(file) ? errno : 0;
    fclose(file);
    errno = cause;
    *size = all.size;
    return cause ? NULL : all.bytes;
}

bool file_write(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    const bool whole = fwrite(bytes, 1, size, file) == size;
    if (fclose(file) == 0 && whole) return true;
    const int cause = errno;
    if (file_is_regular(path)) remove(path);
    errno = cause;
    return false;
}

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

bool file_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool has_text(const char *path, bool on_second_line, const char *start)
{
    struct stat status;
    FILE *file = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file) return false;
    char head[1024] = "";
    const size_t size = fread(head, 1, sizeof head - 1, file);
    fclose(file);
    const size_t mark = size >= 3 && !memcmp(head, "\xef\xbb\xbf", 3) ? 3 : 0;
    const size_t skipped = on_second_line && strchr(head, '\n') ? strcspn(head, "\n") + 1 : mark;
    return !strncmp(head + skipped, start, strlen(start));
}

bool file_starts_with(const char *path, const char *start)
{
    return has_text(path, false, start);
}

bool file_goes_on_with(const char *path, const char *start)
{
    return has_text(path, true, start);
}

bool folder_make(const char *path)
{
    if (!*path || mkdir(path, 0777) == 0 || errno == EEXIST) return true;
    if (errno != ENOENT) return false;
    arena pool = {0};
    const bool above = folder_make(path_folder(&pool, path));
    arena_free(&pool);
    return above && (mkdir(path, 0777) == 0 || errno == EEXIST);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

string_list folder_list(arena *pool, const char *path, const char *suffix)
{
    string_list names = {0};
    DIR *folder = opendir(path);
    if (!folder) return names;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && path_ends_with(entry->d_name, suffix))
            PUSH(pool, names, arena_format(pool, "%s", entry->d_name));
    closedir(folder);
    if (names.count) qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

const char *path_join(arena *pool, const char *folder, const char *name)
{
    if (!*folder || *name == '/') return name;
    return arena_format(pool, "%s%s%s", folder, path_ends_with(folder, "/") ? "" : "/", name);
}

const char *path_folder(arena *pool, const char *path)
{
    const size_t size = (size_t)(path_name(path) - path);
    return arena_copy(pool, path, size > 1 ? size - 1 : size);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_ends_with(const char *path, const char *suffix)
{
    const size_t size = strlen(path), tail = strlen(suffix);
    return size >= tail && !strcmp(path + size - tail, suffix);
}

static const char *resolve(arena *pool, const char *path, int *links_left)
{
    char found[PATH_MAX];
    if (realpath(*path ? path : ".", found)) return arena_format(pool, "%s", found);
    if (!*path || errno != ENOENT) return path;
    const char *folder = resolve(pool, path_folder(pool, path), links_left);
    const char *name = path_name(path);
    if (!*name || !strcmp(name, ".")) return folder;
    if (!strcmp(name, "..")) return path_folder(pool, folder);
    path = path_join(pool, folder, name);
    const ssize_t size = readlink(path, found, sizeof found);
    if (size < 0 || --*links_left < 0) return path;
    return resolve(pool, path_join(pool, folder, arena_copy(pool, found, (size_t)size)),
                   links_left);
}

const char *path_resolve(arena *pool, const char *path)
{
    int links_left = 40;
    return resolve(pool, path, &links_left);
}

const char *path_resolve_folder(arena *pool, const char *path)
{
    return path_join(pool, path_resolve(pool, path_folder(pool, path)), path_name(path));
}

const char *path_from(arena *pool, const char *folder, const char *file)
{
    const char *from = path_join(pool, path_resolve(pool, folder), "");
    const char *to = path_resolve_folder(pool, file);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/') shared = i + 1;
    if (shared <= 1) return to;
    text way = {.pool = pool};
    for (const char *c = from + shared; *c; c++)
        if (*c == '/') text_put(&way, "../");
    text_put(&way, to + shared);
    return text_string(&way);
}

bool path_same(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    arena pool = {0};
    const bool same = !strcmp(path_resolve(&pool, a), path_resolve(&pool, b));
    arena_free(&pool);
    return same;
}

bool path_among(const char *path, const char *const *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (path_same(path, others[i])) return true;
    return false;
}

const char *path_obstacle(arena *pool, const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0) return path;
    return errno == ENOTDIR ? path_obstacle(pool, path_folder(pool, path)) : NULL;
}
