/* Loads libraries at run time. All of it is inline, so only the back ends that load pay for it. */
#ifndef KILN_DYNAMIC_H
#define KILN_DYNAMIC_H

#include "lock.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef void (*kiln_function)(void);

#ifdef _WIN32
static inline kiln_function kiln_symbol(void *library, const char *name)
{
    return (kiln_function)GetProcAddress(library, name);
}

static inline void *kiln_open_library(const char *name)
{
    /* Never the current folder, where anyone may have left a file of that name. */
    return LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

typedef INIT_ONCE kiln_once;
#define KILN_ONCE_INIT INIT_ONCE_STATIC_INIT

static inline void kiln_call_once(kiln_once *once, kiln_function function)
{
    BOOL first = FALSE;
    if (!InitOnceBeginInitialize(once, 0, &first, NULL) || !first) return;
    function();
    InitOnceComplete(once, 0, NULL);
}
#else
#include <dlfcn.h>

static inline kiln_function kiln_symbol(void *library, const char *name)
{
    return (kiln_function)dlsym(library, name);
}

static inline void *kiln_open_library(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

typedef pthread_once_t kiln_once;
#define KILN_ONCE_INIT PTHREAD_ONCE_INIT

static inline void kiln_call_once(kiln_once *once, kiln_function function)
{
    (void)pthread_once(once, function);
}
#endif

/* Offers `take` the library that the environment's `variable` names, or else each of `candidates`,
 * which all end in a zero byte, until it takes one. Libraries are never unloaded. */
static inline bool kiln_search_libraries(const char *variable, const char *candidates,
                                         bool (*take)(const char *name))
{
    const char *chosen = getenv(variable);
    if (chosen && *chosen) return take(chosen);
    for (const char *name = candidates; *name; name += strlen(name) + 1)
        if (take(name)) return true;
    return false;
}

#endif
