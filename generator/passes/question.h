/* What a kernel's templates ask about expressions. Nothing else tells them of shapes. */
#ifndef KILN_PASSES_QUESTION_H
#define KILN_PASSES_QUESTION_H

#include "passes/build.h"

#define ANY_LANE KILN_LANE_END

typedef struct question {
    int link;
    const char *text;
    origin at;
    const char *wish; /* What to name a uniform after. NULL: it wants only a value that is known. */
    kiln_lane lane;
} question;

/* A uniform's name, or else a number, or else neither. */
typedef struct answer {
    const char *name;
    const expr *number;
} answer;

/* False after a fault. */
bool question_ask(build *b, const question *asked, answer *out);
/* For a value that is parsed already. `fixed` says that a step's shapes or scalars went into it. */
answer question_settle(build *b, const question *asked, const expr *e, bool fixed);

#endif
