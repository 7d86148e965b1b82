/* The files that a run has read, places in them, and faults reported at those places. */
#ifndef KILN_BASE_SOURCE_H
#define KILN_BASE_SOURCE_H

#include "base/map.h"

#include <stdint.h>

/* A byte of some source: each source has its own range of numbers. Zero is nowhere. */
typedef uint32_t origin;

typedef struct source {
    const char *path;  /* As it was opened. For messages. */
    const char *label; /* The same on every machine. For output. */
    const char *text;  /* With no byte order mark, and with LF for every line end. */
    size_t size;
    origin base;
    bool builtin;
    LIST(uint32_t) line_starts;
} source;

/* Start from {.pool = ...}. */
typedef struct sources {
    arena *pool;
    LIST(source *) files;
    LIST(const char *) dependencies; /* Files and folders whose change could change the output. */
    map by_path, reported, warned;
    int fault_count;
    bool muted; /* Faults are neither printed nor counted: the work is of no harm to lose. */
    /* If set, each fault is followed by a note at this place. */
    origin note_at;
    const char *note;
} sources;

/* Text whose every byte knows where it came from. */
typedef struct snippet {
    const char *text; /* Ends in a zero byte. */
    size_t size;
    const origin *origins; /* One for each byte and one for the end. NULL: all are `at`. */
    origin at;
} snippet;

/* NULL, after a fault at `at`, if the file cannot be read or is not text. */
const source *source_read(sources *all, const char *path, const char *label, origin at);
/* Text that is in no file. Messages call it `name`. */
const source *source_text(sources *all, const char *name, const char *text);
/* NULL if no such file is built in. */
const source *source_builtin(sources *all, const char *path);
void source_depend(sources *all, const char *path);

/* NULL for origin 0. */
const source *source_at(const sources *all, origin at);
/* Counts from 1. */
size_t source_line(const source *file, origin at);
snippet source_snippet(arena *pool, const source *file);

static inline origin snippet_origin(const snippet *in, size_t offset)
{
    return in->origins ? in->origins[offset] : in->at;
}

/* Prints `file:line:col: error: ...`, the line and a caret, once for each place and text. Always
 * returns false. */
bool fault(sources *all, origin at, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same with `warning`, for what does not stop the run. */
void warning(sources *all, origin at, const char *format, ...) PRINTF_LIKE(3, 4);
/* With `note`, for what is nobody's mistake. Each text is printed only at its first place. */
void notice(sources *all, origin at, const char *message);

#endif
