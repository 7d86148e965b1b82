#include "passes/verify.h"

#include "lang/check.h"

/* The runtime asks for OpenCL C 2.0 or later where a variant needs one of these. */
static const uint64_t newer_features =
    KILN_WIDE_BIT(KILN_FEATURE_SUBGROUPS) | KILN_WIDE_BIT(KILN_FEATURE_INTEL_SUBGROUPS) |
    KILN_WIDE_BIT(KILN_FEATURE_DOT8) | KILN_WIDE_BIT(KILN_FEATURE_READ_WRITE_IMAGES) |
    KILN_WIDE_BIT(KILN_FEATURE_NON_UNIFORM_GROUPS);

static const char *as_argument(void *context, int part, const char *name)
{
    build *b = context;
    if (part == PART_GENERATED) return NULL;
    const scope in = build_scope(b, part - PART_KERNEL);
    if (scope_find(&in, name) >= 0 || node_get(in.let, name) || node_get(in.params, name))
        return arena_format(&b->pool, "args.%s", name);
    return NULL;
}

/* A finding in generated code is put at the nearest thing that the user wrote. */
static finding place(build *b, const step_spec *step, finding f)
{
    const instance *in = b->in;
    const int link = f.part > PART_KERNEL ? f.part - PART_KERNEL : in->op->elementwise != NULL;
    const bool generated = !f.at && f.part == PART_GENERATED;
    if (!f.at) f.at = link ? in->links.items[link - 1].op->elementwise->at : step->at;
    f.message =
        arena_format(&b->g->pool, "%s%s", generated ? "in the code around this: " : "", f.message);
    return f;
}

static const verdict *judge(build *b, const step_spec *step, const token_list *tokens)
{
    gen *g = b->g;
    snippet *options = NEW(&b->pool, snippet, node_count(step->options));
    for (size_t i = 0; i < node_count(step->options); i++)
        options[i] = node_item(step->options, i)->value;
    const char *advice =
        *step->name ? arena_format(&b->pool, "set 'guard: false' on the step '%s'", step->name)
                    : "set 'guard: false'";
    if (!g->lang) g->lang = language_open(&g->all);
    const verdict found = check_kernel(
        g->lang, &b->pool,
        &(check_request){tokens, options, node_count(step->options), b->needs & newer_features,
                         step->guard ? advice : NULL, as_argument, b});
    verdict *kept = arena_copy(&g->pool, &found, sizeof found);
    kept->findings = (finding_list){0};
    for (size_t i = 0; i < found.findings.count; i++)
        PUSH(&g->pool, kept->findings, place(b, step, found.findings.items[i]));
    kept->used.items = arena_copy(&g->pool, found.used.items, found.used.count * sizeof(char *));
    return kept;
}

/* Links that were taken to treat their lanes alike, and are not proved to. */
static uint64_t unproved_links(const build *b, const verdict *found)
{
    uint64_t links = 0;
    for (size_t i = 1; i <= b->in->links.count; i++) {
        const spec *op = b->in->links.items[i - 1].op;
        /* Kiln's own code may branch on any() of its lanes, to the same effect. */
        const bool trusted = op->any_width && source_at(&b->g->all, op->elementwise->at)->builtin;
        if (!trusted && !(found->lanewise >> (PART_KERNEL + i) & 1)) links |= UINT64_C(1) << i;
    }
    return links & b->current.linked & ~b->lessons.mixing;
}

static void note_stores(build *b, const verdict *found, const kiln_dispatch *made)
{
    for (size_t i = 0; i < made->slot_count; i++) {
        if (!(made->slots[i].access & KILN_ARG_WRITE)) continue;
        const size_t value = made->slots[i].value;
        b->stored[value] |= !found->understood || found->wrong;
        for (size_t j = 0; j < found->used.count; j++)
            b->stored[value] |=
                names_equal(found->used.items[j] + strlen("args_"), b->values.items[value].name);
    }
}

/* Whether a wrong kernel stays in the table, for the driver to refuse and the runtime to pass over.
 * An #error asks for that, and a tuning file may be older than the code that it was made for. */
static bool is_left_to_driver(const build *b, const verdict *found)
{
    const spec *op = b->in->op;
    return !op->elementwise && op->variants.count > 1 && !found->stalls && !b->g->all.muted &&
           (found->ruled_out || b->variant->tuned || b->g->request->tolerant);
}

bool verify_kernel(build *b, const step_spec *step, const token_list *tokens, const void *key,
                   size_t key_size, const kiln_dispatch *made)
{
    gen *g = b->g;
    text full = {.pool = &b->pool};
    text_add(&full, key, key_size);
    text_put(&full, b->needs & newer_features ? "2" : "1");
    const verdict *found = map_get(&g->verdicts, full.bytes, full.size);
    if (!found) {
        found = judge(b, step, tokens);
        map_put(&g->verdicts, full.bytes, full.size, (void *)found);
    }
    if (found->passed_limit) {
        verify_report(g, &found->findings, true, "", "");
        return false;
    }
    b->in->bare_halves |= found->bare_halves;

    const uint64_t unproved = unproved_links(b, found);
    if (found->wrong && b->current.shared) {
        b->lessons.literals = b->learned = true;
    } else if (instance_is_fused(b->in) && (found->wrong || !found->hygienic)) {
        b->in->declined = true; /* If a step is at fault, it is found once it runs alone. */
    } else if (found->wrong && b->current.renamed) {
        b->lessons.own_names = b->learned = true;
    } else if (unproved) {
        b->lessons.mixing |= unproved; /* Code that is wrong when wider may be right with four. */
        b->learned = true;
    } else if (found->wrong && !is_left_to_driver(b, found)) {
        b->mistakes = &found->findings;
    } else {
        for (size_t i = 0; i < found->findings.count && gen_warns(g); i++) {
            const finding *each = &found->findings.items[i];
            /* GLSL has no doubles, so advice on that feature helps only OpenCL. */
            if (g->backend == KILN_BACKEND_OPENCL || !strstr(each->message, "[fp64]"))
                warning(&g->all, each->at, "%s", each->message);
        }
        note_stores(b, found, made);
        return true;
    }
    b->skipped = true;
    return false;
}

void verify_report(gen *g, const finding_list *mistakes, bool as_errors, const char *where,
                   const char *outcome)
{
    for (size_t i = 0; i < mistakes->count && !g->all.muted; i++) {
        const finding *f = &mistakes->items[i];
        if (as_errors && f->is_error) {
            fault(&g->all, f->at, "%s%s", where, f->message);
        } else if (as_errors) {
            warning(&g->all, f->at, "%s", f->message);
        } else if (f->is_error) {
            warning(&g->all, f->at, "%s%s (%s)", where, f->message, outcome);
            return;
        }
    }
}
