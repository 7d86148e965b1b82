/* Goes through validation and placement once more, on the tape, so that each value has a form. */
#ifndef KILN_OUTLINE_H
#define KILN_OUTLINE_H

#include "plan.h"

/* For a plan whose steps have their roles. Sets their guards, and `valid` but for those. */
kiln_status kiln_outline_pipeline(kiln_plan *plan);
/* Gives forms to the values of a step that has entered a variant. What it needs is `assumed`. */
void kiln_outline_step(kiln_tape *tape, const kiln_scope *scope);
/* Brings the values of any plan up to date. An update does that only for the caller's. */
void kiln_refresh_values(const kiln_plan *plan);

#endif
