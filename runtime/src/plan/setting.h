/* What a shader is built for: the sizes and formats that are settled only at prepare. */
#ifndef KILN_SETTING_H
#define KILN_SETTING_H

#include "plan.h"

/* Sets the launch's program, for its objects and its work-group size as they are now. */
kiln_status kiln_find_program(kiln_plan *plan, kiln_launch *launch);

#endif
