/* Builds, checks and times the tuner's candidates on one job's memory. */
#ifndef KILN_PROGRAMS_KILN_RUN_TUNE_TRIAL_H
#define KILN_PROGRAMS_KILN_RUN_TUNE_TRIAL_H

#include "programs/kiln-run/job.h"

/* One form of the job's op, prepared. */
typedef struct trial {
    compile_result compiled;
    kiln_op *op;
    double seconds; /* Of one run. */
    bool won;       /* Its last race as the rival. */
} trial;

/* The results that every candidate must give. */
typedef struct judge {
    const job *j;
    struct judged_output {
        array before, expected, got;
        double typical; /* The mean size of what is expected. */
    } * outputs;        /* One for each argument. Zero for those that are not written. */
} judge;

typedef enum verdict {
    VERDICT_RIGHT,
    VERDICT_UNSUITED, /* To these arguments or this device. */
    VERDICT_BROKEN,   /* It does not compile, or does not run. */
    VERDICT_WRONG
} verdict;

/* Prepares the op as it would run with no search, and takes its results as the right ones. Call
 * judge_close and trial_close either way. */
bool judge_open(const job *j, judge *out, trial *usual);
void judge_close(judge *by);

/* Prepares the one entry of the tuning file `text`, and runs it once. Call trial_close either way.
 */
verdict trial_open(judge *by, const char *text, trial *out);
/* Accepts a zeroed trial. */
void trial_close(trial *t);
/* Times the two in turns, so that a busy moment or a change of clock speed hits both, and sets
 * their `seconds`. They may be the same. `rival` wins by being faster in nearly every round. */
bool trial_race(const job *j, trial *holder, trial *rival);

#endif
