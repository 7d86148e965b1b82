#include "threads.h"

#include "lock.h"

/* Compilers recurse deeply, and some systems give a new thread only 128 KiB. */
#define STACK_BYTES (8 << 20)

#ifdef _WIN32
typedef HANDLE thread;

static DWORD WINAPI enter(void *task)
{
    ((kiln_task *)task)->run(task);
    return 0;
}

static bool start(thread *out, kiln_task *task)
{
    *out = CreateThread(NULL, STACK_BYTES, enter, task, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return *out != NULL;
}

static void join(thread started)
{
    WaitForSingleObject(started, INFINITE);
    CloseHandle(started);
}

unsigned kiln_count_processors(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}
#else
#include <unistd.h>

typedef pthread_t thread;

static void *enter(void *task)
{
    ((kiln_task *)task)->run(task);
    return NULL;
}

static bool start(thread *out, kiln_task *task)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes)) return false;
    const bool started = !pthread_attr_setstacksize(&attributes, STACK_BYTES) &&
                         !pthread_create(out, &attributes, enter, task);
    (void)pthread_attr_destroy(&attributes);
    return started;
}

static void join(thread started)
{
    (void)pthread_join(started, NULL);
}

unsigned kiln_count_processors(void)
{
#ifdef _SC_NPROCESSORS_ONLN
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    if (count > 0) return (unsigned)count;
#endif
    return 1;
}
#endif

void kiln_run_together(kiln_task *task, unsigned count)
{
    thread others[KILN_MAX_THREADS - 1];
    unsigned started = 0;
    while (started + 1 < count && started + 1 < KILN_MAX_THREADS && start(&others[started], task))
        started++;
    task->run(task);
    while (started) join(others[--started]);
}
