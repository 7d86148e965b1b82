#include "bands.h"

#include "base/hash.h"

#define MAX_BANDS 64
#define MAX_POINTS 8192 /* In all bands together. */
#define WHOLE 128       /* As `octaves`: the dim is not cut. */

static unsigned octave_of(int64_t size)
{
    unsigned octave = 0;
    while (octave < 62 && (int64_t)1 << octave < size) octave++;
    return octave;
}

/* The least size has a band to itself, since one token or one image is a case of its own. */
static unsigned band_along(const kiln_plan *plan, unsigned dim, int64_t size)
{
    const unsigned octaves = plan->range->octaves[dim];
    const unsigned above = octave_of(size) - octave_of(plan->scope.table->dims[dim].min);
    return octaves == WHOLE ? 0 : (above + octaves - 1) / octaves;
}

static unsigned bands_along(const kiln_plan *plan, unsigned dim)
{
    return band_along(plan, dim, plan->scope.table->dims[dim].max) + 1;
}

unsigned kiln_cut_bands(kiln_plan *plan)
{
    uint8_t *octaves = memset(plan->range->octaves, 1, KILN_MAX_DIMS);
    for (;;) {
        uint64_t count = 1;
        unsigned finest = 0;
        for (unsigned i = 0; i < plan->scope.table->dim_count; i++) {
            count *= bands_along(plan, i);
            if (bands_along(plan, i) > bands_along(plan, finest)) finest = i;
        }
        if (count <= MAX_BANDS) return (unsigned)count;
        octaves[finest] = bands_along(plan, finest) > 2 ? octaves[finest] + 1 : WHOLE;
    }
}

uint64_t kiln_band_bit(const kiln_plan *plan)
{
    unsigned number = 0;
    for (unsigned i = plan->scope.table->dim_count; i--;)
        number = number * bands_along(plan, i) +
                 band_along(plan, i, kiln_tape_value(&plan->range->tape, KILN_REF_DIMS + i));
    return (uint64_t)1 << number;
}

static int64_t unit_of(const kiln_dim *dim)
{
    return dim->multiple ? dim->multiple : 1;
}

static int64_t top_of(const kiln_plan *plan, unsigned index, unsigned band)
{
    const kiln_dim *dim = &plan->scope.table->dims[index];
    if (band + 1 == bands_along(plan, index)) return dim->max;
    const int64_t power = (int64_t)1 << (octave_of(dim->min) + band * plan->range->octaves[index]);
    return power - power % unit_of(dim);
}

kiln_band kiln_band_of(const kiln_plan *plan, unsigned number, unsigned band_count)
{
    const unsigned most = MAX_POINTS / band_count;
    kiln_band band = {.points = 1};
    for (unsigned i = 0; i < plan->scope.table->dim_count; number /= bands_along(plan, i++)) {
        const kiln_dim *dim = &plan->scope.table->dims[i];
        const unsigned along = number % bands_along(plan, i);
        const int64_t below = along ? top_of(plan, i, along - 1) : dim->min - unit_of(dim);
        band.top[i] = top_of(plan, i, along);
        const int64_t count = band.counts[i] = (band.top[i] - below) / unit_of(dim);
        const bool passes = band.points && count > most / band.points;
        band.points = passes ? most : band.points * (unsigned)count;
        band.sampled |= passes;
    }
    return band;
}

/* Half of the samples lie near an end, where cases of their own are likeliest. */
static int64_t sample(unsigned point, unsigned dim, int64_t count)
{
    const uint64_t random = kiln_hash_bytes(point, &dim, sizeof dim);
    if (point < 2) return point * (count - 1);
    const int64_t steps =
        (int64_t)((random >> 2) % (uint64_t)(random & 1 && count > 4 ? 4 : count));
    return random & 2 ? steps : count - 1 - steps;
}

void kiln_visit(kiln_plan *plan, const kiln_band *band, unsigned point)
{
    int64_t dims[KILN_MAX_DIMS] = {0}, rest = point;
    for (unsigned i = 0; i < plan->scope.table->dim_count; rest /= band->counts[i++]) {
        const int64_t count = band->counts[i];
        const int64_t steps = band->sampled ? sample(point, i, count) : rest % count;
        dims[i] = band->top[i] - steps * unit_of(&plan->scope.table->dims[i]);
    }
    kiln_go_to(plan, dims);
}

void kiln_go_to(kiln_plan *plan, const int64_t *dims)
{
    kiln_size_range *range = plan->range;
    for (unsigned i = 0; i < plan->scope.table->dim_count; i++)
        kiln_tape_set(&range->tape, KILN_REF_DIMS + i, dims[i]);
    range->stale |= kiln_tape_run(&range->tape);
}
