/* Ends the program if one call into Lua takes too much processor time. Counting steps cannot stop a
 * library function, such as a pattern match that backtracks, and nothing can unwind one safely. */
#ifndef KILN_BASE_WATCHDOG_H
#define KILN_BASE_WATCHDOG_H

#include "base/source.h"

#include <signal.h>

typedef struct watchdog {
    const sources *all;
    int limit;
    void (*on_slow)(void *user); /* Called from the signal handler, about 0.1 s into a call. */
    void *user;
    volatile sig_atomic_t inside, ticks;
    volatile origin at;
    struct watchdog *outer;
} watchdog;

/* Starts and stops must nest. */
void watchdog_start(watchdog *dog, const sources *all, int seconds, void (*on_slow)(void *),
                    void *user);
void watchdog_stop(watchdog *dog);

static inline void watchdog_enter(watchdog *dog, origin at)
{
    dog->at = at;
    dog->ticks = 0;
    dog->inside = true;
}

static inline void watchdog_leave(watchdog *dog)
{
    dog->inside = false;
}

#endif
