/* What a kernel really runs: its body, and the functions that this calls, less the branches that a
 * constant rules out. */
#ifndef KILN_LANG_REACH_H
#define KILN_LANG_REACH_H

#include "lang/unit.h"

typedef struct reach {
    const lexeme *collective[PART_LIMIT]; /* The first that each part calls. */
    const lexeme *place[PART_LIMIT];      /* The same for the functions of a work-item. */
    const tree *blocks[PART_LIMIT];       /* For a linked op, that of its code. */
    LIST(const word *) used; /* Kiln's parameters, where they are more than passed on. */
} reach;

void reach_find(unit *u, binding *kernel, reach *out);

#endif
