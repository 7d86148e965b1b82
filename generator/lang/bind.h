/* Scopes, and what names mean in them. */
#ifndef KILN_LANG_BIND_H
#define KILN_LANG_BIND_H

#include "lang/unit.h"

void bind_enter(unit *u);
void bind_leave(unit *u);
/* Declares `wanted` in the innermost scope. Gives the earlier binding if it is the same thing. */
binding *bind_declare(unit *u, binding wanted);
/* NULL if the kernel has not declared it, and it is no type of the language. */
binding *bind_find(unit *u, const lexeme *name);
/* For a name that bind_find does not know: reports it, unless a driver may know it. */
void bind_unknown(unit *u, const lexeme *name, bool as_type);
/* "; did you mean 'args.NAME'?", or "". */
const char *bind_argument_hint(unit *u, const lexeme *name);

static inline bool bind_is_type(const lexeme *l)
{
    return l->is->binding && l->is->binding->kind == B_TYPE;
}

/* Kiln reserves these for its parameters and functions. */
static inline bool bind_is_kilns(const lexeme *name)
{
    const char *spelt = name->is->text;
    return name->part == PART_GENERATED &&
           (!strncmp(spelt, "kiln_", 5) || !strncmp(spelt, "args_", 5));
}

#endif
