/* Proves that code treats every lane of its vectors alike and alone. Such code gives the same
 * results however elements are grouped into vectors. */
#ifndef KILN_LANG_LANES_H
#define KILN_LANG_LANES_H

#include "lang/unit.h"

/* Covers the functions and the constants that the block uses. False wherever there is doubt. */
bool lanes_are_independent(unit *u, const tree *block);

#endif
