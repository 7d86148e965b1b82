#include "base/watchdog.h"

#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICKS_PER_SECOND = 20 };

static watchdog *volatile active;

/* Files are written only after every pass, so there is nothing to undo. */
static void tick(int signal_number)
{
    (void)signal_number;
    watchdog *dog = active;
    if (!dog || !dog->inside) return;
    if (++dog->ticks == 2) dog->on_slow(dog->user);
    if (dog->ticks <= dog->limit * TICKS_PER_SECOND) return;
    const source *file = source_at(dog->all, dog->at);
    char place[1024] = "kiln";
    if (file) snprintf(place, sizeof place, "%s:%zu:1", file->path, source_line(file, dog->at));
    dprintf(STDERR_FILENO, "%s: error: Lua ran past the limit of %d seconds\n", place, dog->limit);
    _exit(1);
}

static void set_period(suseconds_t microseconds)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

void watchdog_start(watchdog *dog, const sources *all, int seconds, void (*on_slow)(void *),
                    void *user)
{
    *dog =
        (watchdog){.all = all, .limit = seconds, .on_slow = on_slow, .user = user, .outer = active};
    active = dog;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    set_period(1000000 / TICKS_PER_SECOND);
}

void watchdog_stop(watchdog *dog)
{
    active = dog->outer;
    if (!active) set_period(0);
}
