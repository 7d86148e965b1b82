/* Work on several threads, none of which outlives the call. */
#ifndef KILN_THREADS_H
#define KILN_THREADS_H

#include "kiln.h"

#define KILN_MAX_THREADS 64

typedef struct kiln_task {
    void (*run)(struct kiln_task *self);
} kiln_task;

/* Runs the task on up to `count` threads at once, of which the caller's is always one. */
void kiln_run_together(kiln_task *task, unsigned count);
/* At least 1. */
KILN_API unsigned kiln_count_processors(void);

#endif
