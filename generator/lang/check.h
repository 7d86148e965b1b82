/* The front end: preprocesses, parses and types a whole kernel, and says what is certain about it.
 *
 * Where the code depends on the driver, by an #if or by a type such as double, it is read once for
 * each answer. Only what is wrong in every reading is an error, and only what holds in every
 * reading is proved. */
#ifndef KILN_LANG_CHECK_H
#define KILN_LANG_CHECK_H

#include "lang/unit.h"

typedef struct check_request {
    const token_list *tokens;
    const snippet *options; /* For the compiler. */
    size_t option_count;
    bool modern; /* It may be compiled as OpenCL C 2.0, whatever its options are. */
    /* If set, work-items leave early, and this says what to do about a collective. */
    const char *guard_advice;
    /* As in `unit`. May be NULL. */
    const char *(*as_argument)(void *context, int part, const char *name);
    void *context;
} check_request;

typedef struct verdict {
    finding_list findings;
    bool wrong;        /* The findings hold an error. */
    bool passed_limit; /* That error is of size or nesting. */
    bool ruled_out;    /* Or it is an #error. */
    bool stalls;       /* One is a collective under a guard, which no compiler would refuse. */
    bool understood;   /* Every reading came to the end, or to a mistake. */
    bool hygienic;     /* No part depends on another, or changes what it means. */
    bool bare_halves;  /* It has values of half, and has not enabled them. */
    uint64_t lanewise; /* A bit for each linked part whose lanes are independent. */
    LIST(const char *) used; /* If it is understood: those of Kiln's parameters that it works on. */
} verdict;

/* The verdict lives in the pool. */
verdict check_kernel(language *lang, arena *pool, const check_request *request);

/* Reads the kernel as a device with 32-bit addresses and no extensions but those that it enables.
 * Shows `visit` its tree, with the request's context, or else gives the first mistake. */
const finding *check_visit(language *lang, arena *pool, const check_request *request,
                           void (*visit)(void *context, const binding *kernel));

#endif
