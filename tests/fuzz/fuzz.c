#include "fuzz.h"

#include "base/files.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[64];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_path(const char *name)
{
    static char paths[2][128];
    static int turn;
    if (!*folder) {
        snprintf(folder, sizeof folder, "fuzz-%ld", (long)getpid());
        FUZZ_CHECK(folder_make(folder) && atexit(remove_folder) == 0);
    }
    char *path = paths[turn = !turn];
    snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}

const char *fuzz_file(const char *name, const uint8_t *data, size_t size)
{
    const char *path = fuzz_path(name);
    FUZZ_CHECK(file_write(path, data, size));
    return path;
}
