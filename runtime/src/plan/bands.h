/* Cuts a range at the powers of two of each dim. Each band gets the variants that suit its top. */
#ifndef KILN_BANDS_H
#define KILN_BANDS_H

#include "plan.h"

typedef struct kiln_band {
    int64_t top[KILN_MAX_DIMS], counts[KILN_MAX_DIMS];
    unsigned points; /* That prepare looks at. */
    bool sampled;    /* Those are not all that it has. */
} kiln_band;

/* Returns the number of bands, which is at most 64. */
unsigned kiln_cut_bands(kiln_plan *plan);
/* The bit of the band that the tape's dims are in. */
uint64_t kiln_band_bit(const kiln_plan *plan);
kiln_band kiln_band_of(const kiln_plan *plan, unsigned number, unsigned band_count);
/* Takes the tape to one of a band's points. The first is its top. */
void kiln_visit(kiln_plan *plan, const kiln_band *band, unsigned point);
/* The same, for any dims. */
void kiln_go_to(kiln_plan *plan, const int64_t *dims);

#endif
