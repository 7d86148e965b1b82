/* What a kernel's compiler options mean for its code. */
#ifndef KILN_LANG_OPTIONS_H
#define KILN_LANG_OPTIONS_H

#include "lang/unit.h"

/* Sets the unit's dialect, and defines the macros, which belong to PART_KERNEL. */
void options_apply(unit *u, const snippet *options, size_t count);

#endif
