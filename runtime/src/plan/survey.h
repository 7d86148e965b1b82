/* Makes a plan good for its whole range, by going through the sizes in it. */
#ifndef KILN_SURVEY_H
#define KILN_SURVEY_H

#include "plan.h"

/* Gives the plan a range, if its table has dims or state. Steps that are plain in `failed`, which
 * may be NULL, stay so. */
kiln_status kiln_open_range(kiln_plan *plan, const kiln_plan *failed);
/* As kiln_choose, but it lists the launches of all options, and gives each value the footprint of
 * its largest size. Gives KILN_ERR_STATE if it made a step plain: then start with a new plan. */
kiln_status kiln_survey(kiln_plan *plan);

#endif
