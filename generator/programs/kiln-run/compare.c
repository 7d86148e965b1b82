#include "programs/kiln-run/compare.h"

#include "programs/kiln-run/open.h"
#include "programs/kiln-run/plan.h"
#include "spec/spec.h"

#include <math.h>

#define LARGEST_HALF 65504.0
#define LEAST_NORMAL_HALF 0x1p-14

/* A result in f32. A value that steps update in place has one for each of them. */
typedef struct reference {
    int number;
    array values;
    bool seen;
} reference;

typedef struct comparer {
    arena pool;
    LIST(reference) references;
    job *j;
    const kiln_variant *variant;
    const char *vanished_in; /* The last step whose small values became zeros. */
    bool failed;
} comparer;

typedef struct difference {
    double largest, error; /* Over the elements that are finite in f32. */
    size_t lost;           /* Of those, the ones that are not in halves. */
    bool vanished;
} difference;

/* False, with nothing to free, unless it is of a float type and could be read. */
static bool read_floats(comparer *c, const kiln_tensor *view, const char *name, array *out)
{
    if (c->failed || !type_is_real(view->type)) return false;
    array_shape shape = {.rank = view->rank};
    memcpy(shape.sizes, view->shape, sizeof shape.sizes);
    const int type = (int)view->type;
    c->failed =
        !array_alloc(out, type, &shape, name) ||
        !succeeded(kiln_tensor_read(c->j->context, view, out->data, array_size(type, &shape)));
    if (c->failed) array_free(out);
    return !c->failed;
}

static void keep(void *user, const char *steps, size_t value, const kiln_tensor *view)
{
    comparer *c = user;
    const value_source source = compile_value_source(c->j->op, c->variant, value);
    reference made = {.number = source.number};
    if (read_floats(c, view, steps, &made.values)) PUSH(&c->pool, c->references, made);
}

/* The value's first result that has not been compared, or else its last. NULL if it has none. */
static const array *find_reference(const comparer *c, int number)
{
    reference *found = NULL;
    for (size_t i = 0; i < c->references.count && (!found || found->seen); i++)
        if (c->references.items[i].number == number) found = &c->references.items[i];
    if (!found) return NULL;
    found->seen = true;
    return &found->values;
}

static difference measure(const array *got, const array *right)
{
    difference d = {0};
    for (size_t i = 0; i < got->count; i++) {
        const double expected = array_get(right, i), actual = array_get(got, i);
        if (!isfinite(expected)) continue;
        /* An image may round toward zero, and so stop at the largest half. */
        const bool stopped = got->type == KILN_F16 && fabs(actual) == LARGEST_HALF &&
                             fabs(expected) > 1.001 * LARGEST_HALF;
        d.lost += stopped || !isfinite(actual);
        d.vanished |= actual == 0 && expected != 0 && fabs(expected) < LEAST_NORMAL_HALF;
        d.largest = fmax(d.largest, fabs(expected));
        d.error = isfinite(actual) ? fmax(d.error, fabs(actual - expected)) : (double)INFINITY;
    }
    if (d.largest > 0) d.error /= d.largest;
    return d;
}

/* `earlier` is a step that needs f32 too, or NULL. */
static const char *remedy_for(comparer *c, const char *step, const char *earlier)
{
    if (!c->variant->node_count) return "run this op in f32";
    if (!step) return "give this output 'of: float', or the pipeline 'precision: f32'";
    return arena_format(&c->pool,
                        "give %s 'precision: f32' and no 'of: FLT'; for a model, run `kiln import "
                        "%s--f32 '%s'`, or use F32_STEPS in CMake",
                        earlier ? "both steps" : "the step",
                        earlier ? arena_format(&c->pool, "--f32 '%s' ", earlier) : "", step);
}

static void explain(comparer *c, const value_source *source, const difference *d, size_t count)
{
    sources *all = compile_sources(&c->j->compiled);
    const char *cause = "it would fit a half, but something that it is made from does not";
    const char *earlier = NULL;
    if (d->largest > LARGEST_HALF)
        cause = arena_format(&c->pool, "it reaches %.3g, and a half ends at 65504", d->largest);
    else if ((earlier = c->vanished_in))
        cause = arena_format(
            &c->pool, "it would fit a half, but small values became zeros in step '%s'", earlier);
    const char *place = source->step ? arena_format(&c->pool, "step '%s': ", source->step) : "";
    (void)fflush(stdout);
    fault(all, source->at, "%s'%s' is finite in f32 and not in %s, at %zu of %zu elements; %s",
          place, source->name, names_precisions.names[c->j->request->only.precision], d->lost,
          count, cause);
    report_as("note", "%s", remedy_for(c, source->step, earlier));
    c->failed = true;
}

static void judge(void *user, const char *steps, size_t value, const kiln_tensor *view)
{
    comparer *c = user;
    const value_source source = compile_value_source(c->j->op, c->variant, value);
    const array *right = find_reference(c, source.number);
    array got;
    /* With no reference it is a form of an input, and an infinity in it shows further on. */
    if (!right || !read_floats(c, view, steps, &got)) return;
    const difference d = measure(&got, right);
    printf("%9.1e %9.3g %-5s  ", d.error, d.largest, names_types.names[got.type]);
    print_name(steps);
    printf(" -> ");
    print_name(source.name);
    putchar('\n');
    if (d.lost) explain(c, &source, &d, got.count);
    if (d.vanished && got.type == KILN_F16 && source.step) c->vanished_in = source.step;
    array_free(&got);
}

static bool trace(comparer *c, const job_request *request, kiln_observer observe)
{
    job j;
    kiln_op *op = NULL;
    kiln_op_info info;
    bool ok = job_open(request, &j) && job_start(&j, &op) && succeeded(kiln_op_get_info(op, &info));
    if (ok) {
        c->j = &j;
        c->variant = info.variant;
        if (observe == judge)
            printf("%9s %9s %-5s  %s\n", "error", "largest", "type", "steps -> value");
        ok = succeeded(kiln_op_trace(op, observe, c)) && !c->failed;
        c->j = NULL;
    }
    kiln_op_destroy(op);
    job_close(&j);
    return ok;
}

bool compare_with_f32(const job_request *request)
{
    /* Unfused, so that it has every value, whichever of them the run in halves stores. */
    job_request exact = *request;
    exact.only.precision = KILN_PRECISION_F32;
    exact.only.storage = KILN_STORAGE_DENSE;
    exact.unfused = true;
    exact.variant = NULL;
    comparer c = {0};
    const bool has_reference = trace(&c, &exact, keep);
    if (!has_reference) report_as("note", "that was the run in f32, which --compare needs");
    const bool ok = has_reference && trace(&c, request, judge);
    for (size_t i = 0; i < c.references.count; i++) array_free(&c.references.items[i].values);
    arena_free(&c.pool);
    return ok;
}
