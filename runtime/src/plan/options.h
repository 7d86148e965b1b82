/* Finds the ways to run each step of a range, one size at a time. */
#ifndef KILN_OPTIONS_H
#define KILN_OPTIONS_H

#include "plan.h"

typedef enum kiln_demand {
    KILN_WANT_BEST,  /* Choose anew: these are the band's first choices. */
    KILN_WANT_SPARE, /* Choose where none of the band's options holds, up to a limit. */
    KILN_WANT_ANY    /* The same with no limit: these are the caller's sizes. */
} kiln_demand;

/* The option for the tape as it stands: the band's best, else one of its spares, else with
 * `strangers` any. NULL if none of those holds. */
kiln_option *kiln_pick_option(const kiln_tape *tape, const kiln_step *step, uint64_t band,
                              bool strangers);
/* Sets each step's `chosen` for the tape as it stands, compiling what is new. *allowance is the
 * memory that further packings of weights may take. Gives KILN_ERR_STATE if it made a step plain.
 */
kiln_status kiln_find_options(kiln_plan *plan, kiln_demand demand, uint64_t *allowance);

#endif
