/* A stand-in for libEGL that passes each call on to the real one. It counts calls and objects,
 * makes calls fail, and poses as a lesser device. Kiln loads it by KILN_EGL_LIBRARY; a test's own
 * calls of EGL and GL go past it. */
#ifndef KILN_TEST_SPY_H
#define KILN_TEST_SPY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct spy_state {
    /* ---- What it has seen ---- */
    size_t calls;     /* That can fail. */
    int objects;      /* Of GL and EGL, made and not yet deleted. */
    int egl_objects;  /* The contexts and surfaces among them. */
    char trace[1024]; /* "D" for a dispatch, and for a barrier its bits: "[2000]D". Cut to fit. */

    /* ---- How it behaves ---- */
    size_t failing_call; /* That one, counted as `calls`, does nothing and lacks memory. */
    bool lost;           /* So does every call, for another reason. */
    bool minimal;        /* It has the limits of ES 3.1 and none of the optional extensions. */
    int most_groups;     /* On each axis. */
    const char *version, *hidden[4]; /* Extensions that are left out of every list. */
    bool spoils_binaries;
    const char *appended; /* To each shader. */
} spy_state;

extern spy_state spy;

/* The calls of that function since the last time that this was asked. */
size_t spy_take_count(const char *function);

#endif
