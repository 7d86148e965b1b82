/* Memory that is freed all at once, so a Lua error may jump past any C frame without a leak. */
#ifndef KILN_BASE_ARENA_H
#define KILN_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __GNUC__
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#else
#define PRINTF_LIKE(string, first)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Starts from zero. */
typedef struct arena {
    struct arena_chunk *chunks;
    char *next, *end;
    size_t bytes; /* Held in all. */
} arena;

/* Zeroed. Ends the program with a message if there is no memory. */
void *arena_alloc(arena *pool, size_t size);
/* The same, not zeroed. */
void *arena_raw(arena *pool, size_t size);
/* A copy with a zero byte after it. */
void *arena_copy(arena *pool, const void *data, size_t size);
char *arena_format(arena *pool, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vformat(arena *pool, const char *format, va_list values) PRINTF_LIKE(2, 0);
/* Frees everything, and leaves the arena ready for use. */
void arena_free(arena *pool);

#define NEW(pool, type, count) ((type *)arena_alloc(pool, sizeof(type) * (size_t)(count)))

/* A growing array. Starts from zero. Appending may move the items. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }
#define PUSH(pool, list, ...)                                                                      \
    do {                                                                                           \
        if ((list).count == (list).capacity)                                                       \
            (list).items = arena_grow(pool, (list).items, &(list).capacity, sizeof *(list).items); \
        (list).items[(list).count] = __VA_ARGS__;                                                  \
        (list).count++;                                                                            \
    } while (0)
/* Makes room for `more` items at once. */
#define RESERVE(pool, list, more)                                                                  \
    do {                                                                                           \
        if ((list).count + (more) > (list).capacity)                                               \
            (list).items = arena_reserve(pool, (list).items, (list).count, more, &(list).capacity, \
                                         sizeof *(list).items);                                    \
    } while (0)
void *arena_reserve(arena *pool, const void *items, size_t count, size_t more, size_t *capacity,
                    size_t item_size);
void *arena_grow(arena *pool, const void *items, size_t *capacity, size_t item_size);

#endif
