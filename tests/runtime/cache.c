/* The program cache, in a folder that this test makes and removes. */
#include "posing.h"

#include <glob.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static char root[] = "cache-XXXXXX", folder[64];

/* Prepares one of several programs in a new context. True if no source was compiled. */
static bool is_warm(fake_device device, kiln_context_desc desc, int pick)
{
    desc.cache_dir = desc.cache_dir ? desc.cache_dir : folder;
    kiln_context *context = open_as(device, desc);
    OK(t_fussy(context, &(t_fussy_args){.pick = pick}));
    const bool warm = !fake_count("clCreateProgramWithSource");
    close_cleanly(context);
    return warm;
}

static bool is_cached(int pick, uint64_t limit)
{
    return is_warm(fake_mali_g76, (kiln_context_desc){.cache_limit = limit}, pick);
}

/* The caller frees the result with globfree. */
static glob_t files(void)
{
    char pattern[80];
    glob_t found = {0};
    sprintf(pattern, "%s/*", folder);
    (void)glob(pattern, 0, NULL, &found);
    return found;
}

/* Makes every file older, or removes it. Returns their size. */
static uint64_t age_or_remove(bool removing)
{
    glob_t found = files();
    uint64_t total = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        struct stat status;
        CHECK(!stat(path, &status));
        total += (uint64_t)status.st_size;
        const struct utimbuf earlier = {status.st_atime, status.st_mtime - 10};
        CHECK(!(removing ? remove(path) : utime(path, &earlier)));
    }
    globfree(&found);
    return total;
}

static void a_changed_key_is_a_miss(void)
{
    CHECK(!is_cached(0, 0) && is_cached(0, 0) && !is_cached(2, 0));
    fake_device updated = fake_mali_g76, renamed = fake_mali_g76;
    updated.driver = "2.1";
    renamed.platform_version = "OpenCL 2.0 v2";
    CHECK(!is_warm(updated, (kiln_context_desc){0}, 0) &&
          !is_warm(renamed, (kiln_context_desc){0}, 0));
    CHECK(!is_warm(fake_mali_g76, (kiln_context_desc){.fast_math = true}, 0));
    CHECK(is_cached(0, 0));
    (void)age_or_remove(true);
}

static void damage_is_a_miss(void)
{
    CHECK(!is_cached(0, 0));
    const off_t size = (off_t)age_or_remove(false);
    glob_t found = files();
    CHECK(found.gl_pathc == 1);
    const char *path = found.gl_pathv[0];
    const off_t sizes[] = {0, 7, 24, size - 1, size + 1};
    for (size_t i = 0; i < COUNT(sizes); i++)
        CHECK(!truncate(path, sizes[i]) && !is_cached(0, 0) && is_cached(0, 0));
    for (long at = 0; at < size; at += at < 32 ? 1 : 1 + random_below(100)) {
        FILE *file = fopen(path, "r+b");
        CHECK(file && !fseek(file, at, SEEK_SET));
        const int byte = fgetc(file) ^ 1 << random_below(8);
        CHECK(!fseek(file, at, SEEK_SET) && fputc(byte, file) == byte && !fclose(file));
        CHECK(!is_cached(0, 0));
    }

    /* A whole entry that the driver no longer takes. */
    kiln_context *context = open_as(fake_mali_g76, (kiln_context_desc){.cache_dir = folder});
    fake_fail("clBuildProgram", 0, CL_INVALID_BINARY);
    OK(t_fussy(context, &(t_fussy_args){0}));
    CHECK(fake_count("clCreateProgramWithBinary") == 1 &&
          fake_count("clCreateProgramWithSource") == 1);
    close_cleanly(context);

    /* Another program's entry under this one's name, and a folder that cannot be made. */
    CHECK(!is_cached(2, 0));
    glob_t both = files();
    CHECK(!rename(both.gl_pathv[!strcmp(both.gl_pathv[0], path)], path) && !is_cached(0, 0));
    for (int i = 0; i < 2; i++)
        CHECK(!is_warm(fake_mali_g76, (kiln_context_desc){.cache_dir = path}, 0));
    globfree(&both);
    globfree(&found);
    (void)age_or_remove(true);
}

static void the_least_used_entry_goes_first(void)
{
    char notes[96];
    sprintf(notes, "%s/notes.kiln", folder);
    FILE *file = fopen(notes, "w");
    CHECK(file && !fclose(file));
    for (int pick = 2; pick <= 3; pick++) CHECK(!is_cached(pick, 0) && age_or_remove(false));
    const uint64_t limit = age_or_remove(false) * 7 / 5;
    CHECK(is_cached(2, limit) && !is_cached(5, limit));
    CHECK(age_or_remove(false) <= limit && !access(notes, F_OK));
    CHECK(is_cached(2, limit) && is_cached(5, limit) && !is_cached(3, limit));
    CHECK(!is_cached(0, 10) && !is_cached(0, 10));
    (void)age_or_remove(true);
}

static void processes_share_a_folder(void)
{
    CHECK(!is_cached(0, 0));
    const uint64_t limit = 3 * age_or_remove(true);
    for (int child = 0; child < 4; child++) {
        const pid_t id = fork();
        CHECK(id >= 0);
        if (id) continue;
        for (int round = 0; round < 60; round++) (void)is_cached((round + child) % 6, limit);
        _exit(0);
    }
    for (int child = 0, status; child < 4; child++) CHECK(wait(&status) > 0 && status == 0);
    glob_t found = files();
    for (size_t i = 0; i < found.gl_pathc; i++)
        CHECK(!strcmp(strrchr(found.gl_pathv[i], '.'), ".kiln"));
    globfree(&found);
    CHECK(age_or_remove(true) <= limit);
}

int main(void)
{
    CHECK(mkdtemp(root));
    sprintf(folder, "%s/caf\303\251 au lait", root);
    a_changed_key_is_a_miss();
    damage_is_a_miss();
    the_least_used_entry_goes_first();
    processes_share_a_folder();
    CHECK(!rmdir(folder) && !rmdir(root));
    return 0;
}
