/* One reading of a kernel, for one set of guesses about the driver, and what it has found. */
#ifndef KILN_LANG_UNIT_H
#define KILN_LANG_UNIT_H

#include "lang/language.h"

#include <setjmp.h>

typedef struct finding {
    origin at; /* Zero in code that Kiln generated. */
    uint8_t part;
    bool is_error;
    const char *message;
} finding;
typedef LIST(finding) finding_list;

/* Something that only the driver can tell, and what this reading takes it to be. */
typedef struct guess {
    const word *macro;     /* Whether this is defined, */
    const char *condition; /* or whether this holds. */
    bool holds;
} guess;
typedef LIST(guess) guess_list;

typedef enum ending {
    READ_THROUGH,
    STOPPED,      /* At a mistake. */
    GAVE_UP,      /* At something that a driver may know. */
    PASSED_LIMIT, /* Of nesting or of macro expansion. */
    RULED_OUT     /* At an #error. */
} ending;

typedef struct unit {
    language *lang;
    arena *pool;
    guess_list *guesses; /* Starts with those that are settled, and grows. NULL: no kernel yet. */
    /* How a name of that part is written where it is an argument of the op. Else NULL. */
    const char *(*as_argument)(void *context, int part, const char *name);
    void *context;

    bool modern;              /* OpenCL C 2.0 or later. */
    bool loose;               /* 1.2 with the address spaces of 2.0, as NVIDIA has it. */
    bool narrow;              /* Addresses have 32 bits. */
    bool single_constants;    /* 1.0 is a float. */
    bool extended;            /* An extension that is not known may declare any name. */
    bool has_include_folders; /* The options give the driver some. */
    bool in_directive;
    bool driverless; /* Kiln itself compiles it, so nothing is a guess: it has no driver's names. */

    finding_list findings;
    int error_count;
    const lexeme *doubt; /* A driver's name in this statement, which may be a macro or a type. */
    int doubt_count;
    bool crossed;      /* One part met a macro, a declaration or a pragma of another. */
    bool puns;         /* A pointer became one to another type, with no cast. */
    bool bare_halves;  /* It has values of half, and has not enabled them. */
    bool lacks_a_real; /* It has said that half or double is missing. */
    bool unrolls;      /* The last directive asks to unroll the next loop. */
    size_t expanded;   /* Work done on macros. */
    size_t counter;    /* For __COUNTER__, */
    origin read_last;  /* and for __LINE__: the last lexeme that is in no macro. */
    ending ending;
    jmp_buf stop;

    LIST(struct saved_macro) saved_macros;
    LIST(binding *) scopes; /* Every declaration in scope, the innermost last. */
    int scope_depth;
} unit;

/* Reading goes on after these two. */
void unit_error(unit *u, const lexeme *at, const char *format, ...) PRINTF_LIKE(3, 4);
void unit_warn(unit *u, const lexeme *at, const char *format, ...) PRINTF_LIKE(3, 4);
/* Ends the reading, with a warning where it gave up and otherwise an error. */
_Noreturn void unit_stop(unit *u, ending why, const lexeme *at, const char *format, ...)
    PRINTF_LIKE(4, 5);
_Noreturn void unit_leave(unit *u, ending why);

/* Whether the driver has the macro, as for an extension. */
bool unit_guess_defined(unit *u, const word *macro);
bool unit_guess_condition(unit *u, const char *condition);
/* For a value of this type, which may be one that not every device has. */
void unit_require(unit *u, const lexeme *at, ctype type);
/* Notes that `use` depends on something that the part `owner` defined. */
void unit_meet(unit *u, const lexeme *use, int owner);
/* As its author wrote it, such as `args.gain` for what that became. */
const char *unit_spelling(const unit *u, const lexeme *l);

static inline const char *unit_type(const unit *u, ctype t)
{
    return ctype_name(u->pool, t);
}

#endif
