/* The programs of launches: what each is built for, and building several at once. */
#ifndef KILN_PROGRAMS_H
#define KILN_PROGRAMS_H

#include "plan.h"

/* Sets the launch's program, for its objects and its work-group size as they are now. */
kiln_status kiln_find_program(kiln_plan *plan, kiln_launch *launch);
/* Builds the new programs of this launch and those after it, if the link has threads for that. It
 * reports nothing: kiln_find_program later meets each failure in its turn. */
void kiln_build_ahead(kiln_plan *plan, const kiln_launch *launch);

#endif
