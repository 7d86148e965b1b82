#include "base/files.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    remove(path);
    errno = cause;
    return false;
}

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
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
