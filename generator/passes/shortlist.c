#include "passes/shortlist.h"

#include <math.h>

/* A variant that is picked already will do on a further device if it costs this much more. */
#define TOLERANCE 0.1
/* The same at a further size, on the first device. */
#define LEADING_TOLERANCE 0.03

/* Of the dims together. Past this, only some of their powers of two are tried. */
enum { MOST_POINTS = 256 };

typedef enum outcome { OPEN, PICKED, MISSING } outcome;

/* A rival as one device sees it. */
typedef struct bid {
    const rival *of;
    const expr *when;
    double cost; /* Infinite if it is not known. */
    outcome *state;
} bid;

typedef struct picker {
    arena pool;
    rival_list rivals;
    expr_list dims;               /* That the rivals read, */
    int64_t point[KILN_MAX_DIMS]; /* and what each is taken to be. */
    outcome *states;
    rival_builder *builder;
    void *context;
} picker;

static scope knowing(picker *p, const sample_device *device)
{
    scope in = {.pool = &p->pool};
    for (int i = 0; device && i < KILN_FIGURE_END; i++)
        if (device->figures[i])
            scope_know(&in, expr_figure(&in, (kiln_figure)i), device->figures[i]);
    return in;
}

/* The cheapest first, and equals in their own order. */
static bid *sorted_bids(picker *p, const sample_device *device)
{
    scope in = knowing(p, device);
    for (size_t i = 0; i < p->dims.count; i++)
        scope_narrow(&in, p->dims.items[i], p->point[i], p->point[i]);
    bid *bids = NEW(&p->pool, bid, p->rivals.count);
    for (size_t i = 0; i < p->rivals.count; i++) {
        const rival *each = &p->rivals.items[i];
        const expr *cost = expr_refold(&in, each->cost);
        const bool known = expr_known(cost) && !isnan(kiln_code_real(cost->value));
        const bid made = {each, expr_refold(&in, each->when),
                          known ? kiln_code_real(cost->value) : INFINITY, &p->states[i]};
        size_t at = i;
        for (; at && made.cost < bids[at - 1].cost; at--) bids[at] = bids[at - 1];
        bids[at] = made;
    }
    return bids;
}

/* Whether `picked` suits all the arguments that `other` does, and no fallback gets between. */
static bool stands_in(picker *p, const bid *picked, const bid *other)
{
    const variant_spec *variant = picked->of->variant;
    if (*picked->state != PICKED || picked->of->place > other->of->place || variant->family ||
        variant->padding)
        return false;
    scope in = knowing(p, NULL);
    scope_assume(&in, other->when);
    return picked->when->hash == other->when->hash || expr_is(expr_refold(&in, picked->when), 1);
}

static void pick(picker *p, const bid *chosen)
{
    *chosen->state = p->builder(p->context, chosen->of->variant) ? PICKED : MISSING;
}

static void pick_cheapest(picker *p, const sample_device *device, double tolerance)
{
    const bid *bids = sorted_bids(p, device), *end = bids + p->rivals.count;
    for (const bid *each = bids; each < end; each++) {
        if (*each->state != OPEN || each->of->variant->needs & device->lacks ||
            expr_is(each->when, 0))
            continue;
        const double most = each->cost + tolerance * (each->cost < 0 ? -each->cost : each->cost);
        bool beaten = false;
        for (const bid *other = bids; !beaten && other < end && isfinite(most); other++)
            beaten = other->cost <= most && !(other->of->variant->needs & device->lacks) &&
                     stands_in(p, other, each);
        if (!beaten) pick(p, each);
    }
}

/* For devices with fewer features or other figures. The same serve where a build fails. */
static void pick_spares(picker *p, const sample_device *typical)
{
    bid *bids = sorted_bids(p, typical), *end = bids + p->rivals.count;
    for (bid *each = bids; each < end; each++) each->when = each->of->when;
    for (const bid *each = bids; each < end; each++) {
        bool covered = *each->state != OPEN;
        for (const bid *other = bids; !covered && other < end && isfinite(each->cost); other++)
            covered = !(other->of->variant->needs & ~each->of->variant->needs) &&
                      stands_in(p, other, each);
        if (!covered) pick(p, each);
    }
}

/* The power of two that is `leap` of them below the size, or else the dim's least. */
static int64_t size_below(const expr *dim, int64_t size, int leap)
{
    int64_t power = 1;
    while (2 * power < size) power *= 2;
    power = size > 1 ? power >> (leap - 1) : 0;
    return power > dim->low ? power : dim->low;
}

/* Goes down from the largest sizes, which matter most. False once it is back at those. */
static bool next_point(picker *p, int leap)
{
    for (size_t i = 0; i < p->dims.count; i++) {
        const expr *dim = p->dims.items[i];
        const bool is_least = p->point[i] == dim->low;
        p->point[i] = is_least ? dim->high : size_below(dim, p->point[i], leap);
        if (!is_least) return true;
    }
    return false;
}

static int choose_leap(const picker *p)
{
    enum { WHOLE_RANGE = 32 };
    for (int leap = 1;; leap++) {
        int64_t points = 1;
        for (size_t i = 0; i < p->dims.count; i++) {
            const expr *dim = p->dims.items[i];
            int count = 1;
            for (int64_t size = dim->high; size > dim->low; size = size_below(dim, size, leap))
                count++;
            points *= count;
        }
        if (points <= MOST_POINTS || leap == WHOLE_RANGE) return leap;
    }
}

void shortlist(const class_defaults *policy, expr_list dims, rival_list rivals,
               rival_builder *builder, void *context)
{
    arena pool = {0};
    picker p = {.rivals = rivals, .builder = builder, .context = context};
    p.states = NEW(&pool, outcome, rivals.count);
    unsigned read = 0;
    for (size_t i = 0; i < rivals.count; i++)
        read |= rivals.items[i].when->dims | rivals.items[i].cost->dims;
    for (size_t i = 0; i < dims.count; i++) {
        if (!(read & dims.items[i]->dims)) continue;
        p.point[p.dims.count] = dims.items[i]->high;
        PUSH(&pool, p.dims, dims.items[i]);
    }
    const size_t count = policy->devices.count;
    const int leap = choose_leap(&p);
    do {
        for (size_t i = 0; i < count; i++)
            pick_cheapest(&p, &policy->devices.items[i], i ? TOLERANCE : LEADING_TOLERANCE);
        arena_free(&p.pool);
    } while (next_point(&p, leap));
    pick_spares(&p, count ? &policy->devices.items[count - 1] : NULL);
    arena_free(&p.pool);
    arena_free(&pool);
}
