#define _GNU_SOURCE      /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier): for the count of processors */
#include "spirv/glslang.h"

#include "base/files.h"
#include "spirv/reply.h"

#include <errno.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

/* glslang takes as long to start as to compile about this many shaders. */
enum { LEAST_SHARE = 16 };

/* One run of the program. It is given files, which unlike pipes never make either side wait. */
typedef struct worker {
    FILE *shaders, *replies;
    pid_t process;
    spirv_job *jobs;
    size_t first, stride, count; /* It does every stride-th of the jobs. */
} worker;

/* Beside this program, or else on the PATH. NULL if it is in neither place. */
static const char *find_program(arena *pool)
{
    const char *folder = path_folder(pool, path_resolve(pool, "/proc/self/exe"));
    for (const char *rest = getenv("PATH");;) {
        const char *path = path_join(pool, folder, SPIRV_PROGRAM);
        if (*folder && file_is_regular(path) && access(path, X_OK) == 0) return path;
        if (!rest || !*rest) return NULL;
        const size_t size = strcspn(rest, ":");
        folder = arena_copy(pool, rest, size);
        rest += size + (rest[size] == ':');
    }
}

const char *spirv_missing(void)
{
    arena pool = {0};
    const bool found = find_program(&pool) != NULL;
    arena_free(&pool);
    return found ? NULL
                 : "the back end 'vulkan' needs the program " SPIRV_PROGRAM
                   ", which is neither beside this one nor on the PATH. It is built with Kiln "
                   "where glslang's library is installed (glslang-dev on Debian)";
}

static size_t count_cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (size_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

/* Zero, or an errno. */
static int start(worker *w, const char *program)
{
    if (!(w->shaders = tmpfile()) || !(w->replies = tmpfile())) return errno;
    for (size_t i = w->first; i < w->count; i += w->stride)
        if (!fwrite(w->jobs[i].glsl, strlen(w->jobs[i].glsl) + 1, 1, w->shaders)) return errno;
    if (fflush(w->shaders) != 0 || lseek(fileno(w->shaders), 0, SEEK_SET) != 0) return errno;

    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error) return error;
    char *const words[] = {(char *)program, NULL};
    error = posix_spawn_file_actions_adddup2(&files, fileno(w->shaders), STDIN_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&files, fileno(w->replies), STDOUT_FILENO);
    if (!error) error = posix_spawn(&w->process, program, &files, NULL, words, environ);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static bool read_reply(arena *pool, FILE *replies, spirv_job *job)
{
    spirv_reply reply;
    if (!fread(&reply, sizeof reply, 1, replies)) return false;
    void *bytes = arena_alloc(pool, (size_t)reply.size + 1);
    if (fread(bytes, 1, reply.size, replies) != reply.size) return false;
    if (reply.accepted)
        job->made = (kiln_spirv){bytes, reply.size / (uint32_t)sizeof(uint32_t)};
    else
        job->log = bytes;
    return true;
}

/* Waits for the worker, if it started. False unless it answered for all its jobs. */
static bool finish(arena *pool, worker *w)
{
    while (w->process && waitpid(w->process, NULL, 0) < 0 && errno == EINTR) continue;
    bool ok = w->process && fseek(w->replies, 0, SEEK_SET) == 0;
    for (size_t i = w->first; ok && i < w->count; i += w->stride)
        ok = read_reply(pool, w->replies, &w->jobs[i]);
    if (w->shaders) fclose(w->shaders);
    if (w->replies) fclose(w->replies);
    return ok;
}

const char *spirv_compile(arena *pool, spirv_job *jobs, size_t count)
{
    const char *program = find_program(pool);
    if (!program) return spirv_missing();
    const size_t cores = count_cores(), shares = (count + LEAST_SHARE - 1) / LEAST_SHARE;
    const size_t stride = shares < cores ? shares : cores;
    worker *workers = NEW(pool, worker, stride);
    int error = 0;
    for (size_t i = 0; i < stride && !error; i++) {
        workers[i] = (worker){.jobs = jobs, .first = i, .stride = stride, .count = count};
        error = start(&workers[i], program);
    }
    bool answered = true;
    for (size_t i = 0; i < stride; i++) answered &= finish(pool, &workers[i]);
    if (error) return arena_format(pool, "cannot run '%s': %s", program, strerror(error));
    return answered ? NULL
                    : arena_format(pool, "'%s' ended before it had compiled every shader", program);
}

static bool matrices_settled, has_matrices;

void spirv_assume_cooperative_matrix(bool has)
{
    matrices_settled = true;
    has_matrices = has;
}

bool spirv_has_cooperative_matrix(void)
{
    if (matrices_settled) return has_matrices;
    arena pool = {0};
    spirv_job probe = {.glsl = "#version 450\n"
                               "#extension GL_KHR_cooperative_matrix : require\n"
                               "void main() {}\n"};
    spirv_assume_cooperative_matrix(!spirv_compile(&pool, &probe, 1) && !probe.log);
    arena_free(&pool);
    return has_matrices;
}
