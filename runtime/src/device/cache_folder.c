#define _FILE_OFFSET_BITS                                                                          \
    64 /* NOLINT: or readdir fails on 32-bit hosts with large inode numbers. */
#include "cache_folder.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#ifdef _WIN32
#include <windows.h>
#define make_folder(path) mkdir(path)
#define replace_file(from, to) MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING)
#else
#define make_folder(path) mkdir(path, 0777)
#define replace_file(from, to) (rename(from, to) == 0)
#endif

#define DEFAULT_LIMIT ((uint64_t)256 << 20)
#define PATH_SIZE 4096
#define NAME_SIZE 64

typedef struct kiln_cache_folder {
    uint64_t limit;
    char path[];
} folder;

typedef struct listed {
    int64_t time;
    uint64_t size;
    char name[NAME_SIZE];
} listed;

folder *kiln_folder_create(const char *path, uint64_t limit)
{
    const size_t size = strlen(path) + 1;
    folder *made = malloc(sizeof *made + size);
    if (!made) return NULL;
    made->limit = limit ? limit : DEFAULT_LIMIT;
    memcpy(made->path, path, size);
    return made;
}

/* A path that is too long becomes "", which no file call accepts. */
static char *join(char path[PATH_SIZE], const folder *in, const char *name)
{
    if ((unsigned)snprintf(path, PATH_SIZE, "%s/%s", in->path, name) >= PATH_SIZE) *path = 0;
    return path;
}

size_t kiln_folder_load(void *user, const char *key, void *data, size_t capacity)
{
    char path[PATH_SIZE];
    struct stat status;
    if (stat(join(path, user, key), &status) != 0 || !S_ISREG(status.st_mode)) return 0;
    size_t size = (size_t)status.st_size;
    if (!data || size > capacity) return size;
    FILE *file = fopen(path, "rb");
    if (!file) return 0;
    size = fread(data, 1, size, file);
    (void)fclose(file);
    (void)utime(path, NULL); /* Eviction goes by this. */
    return size;
}

static int newest_first(const void *a, const void *b)
{
    const int64_t x = ((const listed *)a)->time, y = ((const listed *)b)->time;
    return (x < y) - (x > y);
}

/* Also true of the temporary files that a killed process leaves. */
static bool is_entry(const char *name)
{
    return strspn(name, "0123456789abcdef") == 16 && strlen(name) < NAME_SIZE &&
           !strncmp(name + 16, KILN_ENTRY_SUFFIX, KILN_ENTRY_NAME_LENGTH - 16);
}

/* Removes the entries that were used longest ago, until the folder is within its limit. */
static void evict(const folder *from, const char *newest)
{
    DIR *listing = opendir(from->path);
    if (!listing) return;
    char path[PATH_SIZE];
    listed *files = NULL;
    size_t count = 0;
    for (const struct dirent *found; (found = readdir(listing));) {
        struct stat status;
        if (!is_entry(found->d_name) || stat(join(path, from, found->d_name), &status) != 0)
            continue;
        listed *grown = realloc(files, ((count | 255) + 1) * sizeof *files);
        if (!grown) break;
        files = grown;
        files[count].time = strcmp(found->d_name, newest) ? status.st_mtime : INT64_MAX;
        files[count].size = (uint64_t)status.st_size;
        memcpy(files[count++].name, found->d_name, strlen(found->d_name) + 1);
    }
    (void)closedir(listing);
    if (count) qsort(files, count, sizeof *files, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += files[i].size;
        if (total > from->limit) (void)remove(join(path, from, files[i].name));
    }
    free(files);
}

void kiln_folder_store(void *user, const char *key, const void *data, size_t size)
{
    const folder *into = user;
    if (size > into->limit) return;
    char path[PATH_SIZE], temporary[PATH_SIZE], name[NAME_SIZE];
    for (char *at = join(path, into, key); *at; at++) {
        if (at == path || (*at != '/' && *at != '\\')) continue;
        const char separator = *at;
        *at = 0;
        (void)make_folder(path);
        *at = separator;
    }

    /* The address of a local tells this process's threads apart. */
    (void)snprintf(name, sizeof name, "%s.%x.%llx", key, (unsigned)getpid(),
                   (unsigned long long)(uintptr_t)name);
    FILE *file = fopen(join(temporary, into, name), "wb");
    if (!file) return;
    const bool written = fwrite(data, 1, size, file) == size;
    if (fclose(file) != 0 || !written || !replace_file(temporary, path)) (void)remove(temporary);
    evict(into, key);
}
