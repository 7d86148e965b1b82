#include "overlap.h"

#include "base/error.h"
#include "base/number.h"
#include "table/view.h"

#include <stdlib.h>

/* Two views meet if steps along their axes can add up to the distance from the first byte of one to
 * the last byte of the other. That is a hard problem in general, but easy for real strides. */
typedef struct puzzle {
    struct term {
        int64_t stride, steps;
    } terms[2 * (KILN_MAX_RANK + 1)]; /* Longest stride first. */
    int count;
    int effort; /* When this runs out, the views get the benefit of the doubt. */
} puzzle;

static void add_term(puzzle *p, int64_t stride, int64_t steps)
{
    if (!stride || !steps) return;
    int at = 0;
    while (at < p->count && p->terms[at].stride > stride) at++;
    if (at == p->count || p->terms[at].stride != stride) {
        memmove(p->terms + at + 1, p->terms + at, (size_t)(p->count++ - at) * sizeof *p->terms);
        p->terms[at] = (struct term){stride, 0};
    }
    p->terms[at].steps += steps;
}

/* Returns the view's span in bytes from the start of its root. */
static kiln_span add_view(puzzle *p, const kiln_value *value)
{
    const kiln_binding *binding = kiln_binding_of(value);
    const kiln_tensor *view = &value->view;
    const int64_t origin = (int64_t)binding->place.origin;
    if (kiln_storage_is_image(view->storage)) {
        /* An image that is its own root may come with no sizes, and meets only itself. */
        const uint64_t *size = kiln_home_of(value)->footprint.size;
        const int64_t row =
            binding->place.pixel_bytes ? (int64_t)(size[0] * binding->place.pixel_bytes) : 1;
        const int64_t pitch = (int64_t)binding->place.row_bytes,
                      steps = (int64_t)(size[1] * size[2]) - 1;
        add_term(p, pitch, steps);
        add_term(p, 1, row - 1);
        return (kiln_span){origin, origin + steps * pitch + row};
    }
    const int64_t unit = (int64_t)kiln_type_size(view->type) * value->lanes;
    const kiln_span span = kiln_view_span(view, false);
    const bool dense = view->storage <= KILN_STORAGE_DENSE;
    for (int i = 0; dense && i < view->rank; i++)
        add_term(p, llabs(view->strides[i]) * unit, view->shape[i] - 1);
    add_term(p, 1, (dense ? 1 : span.high - span.low) * unit - 1);
    return (kiln_span){origin + span.low * unit, origin + span.high * unit};
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are terms. */
static bool adds_up(puzzle *p, int from, int64_t distance)
{
    if (from == p->count) return distance == 0;
    int64_t rest = 0;
    for (int i = from + 1; i < p->count; i++) rest += p->terms[i].stride * p->terms[i].steps;
    const struct term term = p->terms[from];
    int64_t steps = distance / term.stride < term.steps ? distance / term.stride : term.steps;
    for (; steps >= 0 && distance - steps * term.stride <= rest && p->effort-- > 0; steps--)
        if (adds_up(p, from + 1, distance - steps * term.stride)) return true;
    return false;
}

static bool clash(const kiln_value *output, const kiln_value *other)
{
    const kiln_tensor *a = &output->view, *b = &other->view;
    puzzle p = {.effort = 10000};
    const kiln_span one = add_view(&p, output), two = add_view(&p, other);
    const size_t size = (size_t)a->rank * sizeof *a->shape;
    const bool same =
        one.low == two.low && one.high == two.high && a->storage == b->storage &&
        ((kiln_view_contiguous(a) && kiln_view_contiguous(b) && output->count == other->count) ||
         (a->rank == b->rank && !memcmp(a->shape, b->shape, size) &&
          !memcmp(a->strides, b->strides, size)));
    /* OpenCL leaves it undefined to read an image by one parameter and write it by another. */
    if (same && output->arg->flags & KILN_ARG_IN_PLACE && !(other->arg->flags & KILN_ARG_WRITE) &&
        !kiln_storage_is_image(a->storage))
        return false;
    return one.low < two.high && two.low < one.high && adds_up(&p, 0, two.high - 1 - one.low);
}

kiln_status kiln_check_overlap(const kiln_scope *scope)
{
    const unsigned count = scope->table->arg_count;
    for (unsigned i = 0; i < count; i++) {
        const kiln_value *output = scope->values[i];
        const void *root = kiln_binding_of(output)->place.root;
        if (!root || !(output->arg->flags & KILN_ARG_WRITE)) continue;
        for (unsigned j = 0; j < count; j++) {
            const kiln_value *other = scope->values[j];
            if (j != i && kiln_binding_of(other)->place.root == root &&
                !kiln_lifetime_of(other)->constant && clash(output, other))
                return kiln_fail(
                    KILN_ERR_ARGUMENT, "%s overlaps %s in memory; give it %s of its own",
                    output->arg->name, other->arg->name,
                    kiln_storage_is_image(output->view.storage) ? "an image" : "memory");
        }
    }
    return KILN_OK;
}
