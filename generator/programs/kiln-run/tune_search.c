#include "programs/kiln-run/tune_search.h"

#include "passes/tuning.h"
#include "programs/kiln-run/bench.h"
#include "programs/kiln-run/tune_candidates.h"
#include "programs/kiln-run/tune_file.h"
#include "programs/kiln-run/tune_trial.h"

#include <inttypes.h>

/* A variant that is this many times slower than the best is not worth its `tune` values. */
static const double hopeless_factor = 3;

typedef struct search {
    arena *pool;
    const job *j;
    const char *path;
    const node *scope, *stored;
    node_list candidates;
    size_t tried, total;
    judge by;
    trial usual, best;
    const node *choice; /* What `best` is. NULL while nothing beats `usual`. */
    map hopeless;       /* Variants, by name. */
} search;

static trial *holder(search *s)
{
    return s->choice ? &s->best : &s->usual;
}

static const node *with_text(arena *pool, const node *base, const char *key, const char *value)
{
    return node_with(pool, base, key, node_scalar(pool, value, 0));
}

static const node *choice_of(arena *pool, const node *entry)
{
    static const char *const keys[] = {"variant", "params", "workgroup"};
    const node *choice = NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (node_get(entry, keys[i]))
            choice = node_with(pool, choice, keys[i], node_get(entry, keys[i]));
    return choice;
}

static const char *describe(arena *pool, const node *choice)
{
    if (!choice) return "the usual choice";
    text out = {.pool = pool};
    for (size_t i = 0; i < choice->count; i++)
        text_join(&out, " ", tune_node_text(pool, choice->items[i]));
    return text_string(&out);
}

static bool save(search *s)
{
    arena *pool = s->pool;
    const node *measured =
        with_text(pool, NULL, "us", arena_format(pool, "%.1f", holder(s)->seconds * 1e6));
    measured =
        with_text(pool, measured, "usual_us", arena_format(pool, "%.1f", s->usual.seconds * 1e6));
    measured = with_text(pool, measured, "tried", arena_format(pool, "%zu", s->tried));
    measured = with_text(pool, measured, "of", arena_format(pool, "%zu", s->total));
    const node *entry = node_merge(pool, s->scope, s->choice), *doc = node_get(s->stored, "doc");
    if (doc) entry = node_with(pool, entry, "doc", doc);
    return tune_file_put(s->path, node_with(pool, entry, "measured", measured));
}

static verdict open_choice(search *s, const node *choice, trial *out)
{
    const node *entry = node_merge(s->pool, s->scope, choice);
    return trial_open(&s->by, tune_file_text(s->pool, &entry, 1), out);
}

/* After the listed candidates come the work-group sizes, on whatever is best by then. */
static const node *candidate_at(search *s, size_t number)
{
    if (number < s->candidates.count) {
        const node *candidate = s->candidates.items[number];
        return map_get_name(&s->hopeless, candidate->items[0]->value.text) ? NULL : candidate;
    }
    kiln_op_info info;
    const node *size = tune_workgroup(s->pool, s->j, holder(s)->op, number - s->candidates.count);
    if (!size || kiln_op_get_info(holder(s)->op, &info) != KILN_OK) return NULL;
    const node *base =
        s->choice ? s->choice : with_text(s->pool, NULL, "variant", info.variant->name);
    return node_with(s->pool, base, "workgroup", size);
}

static const char *params_of(const kiln_variant *variant)
{
    return variant->params ? variant->params : "";
}

/* Racing a form against itself could only let noise win. */
static bool is_usual(const search *s, const node *candidate, const trial *rival)
{
    kiln_op_info ours, theirs;
    return !node_get(candidate, "workgroup") && kiln_op_get_info(s->usual.op, &ours) == KILN_OK &&
           kiln_op_get_info(rival->op, &theirs) == KILN_OK &&
           strcmp(ours.variant->name, theirs.variant->name) == 0 &&
           strcmp(params_of(ours.variant), params_of(theirs.variant)) == 0;
}

static bool try_candidate(search *s, const node *candidate)
{
    static const char *const outcomes[] = {
        [VERDICT_RIGHT] = "is the usual choice",
        [VERDICT_UNSUITED] = "does not suit",
        [VERDICT_BROKEN] = "does not build or run",
        [VERDICT_WRONG] = "WRONG RESULT",
    };
    fprintf(stderr, "  [%zu/%zu] %s: ", s->tried, s->total, describe(s->pool, candidate));
    trial rival;
    const verdict outcome = open_choice(s, candidate, &rival);
    const bool races = outcome == VERDICT_RIGHT && !is_usual(s, candidate, &rival);
    const bool ok = !races || trial_race(s->j, holder(s), &rival);
    if (!races) {
        fprintf(stderr, "%s\n", outcomes[outcome]);
    } else if (ok) {
        const double share = rival.seconds / holder(s)->seconds;
        fprintf(stderr, "%.1f us%s\n", rival.seconds * 1e6, rival.won ? ", the best so far" : "");
        if (share > hopeless_factor && candidate->count == 1)
            map_put_name(&s->hopeless, candidate->items[0]->value.text, s);
        if (rival.won) {
            const trial beaten = s->best;
            s->best = rival;
            s->choice = candidate;
            rival = beaten;
        }
    }
    trial_close(&rival);
    return ok;
}

/* How far the stored search got, unless the candidates have changed since. */
static size_t stored_progress(const search *s)
{
    const node *measured = node_get(s->stored, "measured");
    const node *tried = node_get(measured, "tried"), *of = node_get(measured, "of");
    int64_t done = 0, total = 0;
    const bool same = tried && of && node_as_integer(tried, &done) && node_as_integer(of, &total) &&
                      total == (int64_t)s->total && done >= 0 && done <= total;
    return same ? (size_t)done : 0;
}

static bool run_search(search *s, double deadline)
{
    if (!judge_open(s->j, &s->by, &s->usual) || !trial_race(s->j, &s->usual, &s->usual))
        return false;
    const node *stored = choice_of(s->pool, s->stored);
    if (stored && open_choice(s, stored, &s->best) == VERDICT_RIGHT) {
        s->choice = stored;
        if (!trial_race(s->j, &s->usual, &s->best)) return false;
    } else if (stored) {
        fprintf(stderr, "  %s no longer works; starting again\n", describe(s->pool, stored));
        s->tried = 0;
    }

    /* One candidate is always tried, so that runs with a small budget still reach the end. */
    for (bool first = true; s->tried < s->total;) {
        const node *candidate = candidate_at(s, s->tried);
        if (candidate && !first && bench_now() >= deadline) break;
        s->tried++;
        if (!candidate) continue;
        first = false;
        /* Saved as tried beforehand, so a candidate that kills the driver is passed over next time.
         */
        if (!save(s) || !try_candidate(s, candidate)) return false;
    }

    /* The best of many noisy races may have been lucky. */
    if (s->choice && !trial_race(s->j, &s->usual, &s->best)) return false;
    if (s->choice && !s->best.won) s->choice = NULL;
    return save(s);
}

static const char *title(arena *pool, const job *j)
{
    text out = {.pool = pool};
    text_put(&out, tune_op_name(pool, j->op->spec));
    for (size_t i = 0; i < j->table->arg_count; i++) {
        const array_shape *shape = &j->values[i].shape;
        for (int axis = 0; !j->table->args[i].rank && axis < shape->rank; axis++)
            text_format(&out, "%s%" PRId64, axis ? "x" : " ", shape->sizes[axis]);
    }
    return text_string(&out);
}

bool tune_search(const job *j, const char *path, double deadline, bool *finished)
{
    arena pool = {0};
    search s = {&pool, j, path, tune_scope(&pool, j, j->op->spec), .hopeless = {.pool = &pool}};
    bool ok = tune_file_get(&pool, path, s.scope, &s.stored) &&
              tune_list_candidates(compile_sources(&j->compiled), j, j->op->spec, &s.candidates);
    const node *retired = tuning_retired_name(j->op->spec, s.stored);
    if (retired) {
        fprintf(stderr, "'%s' is retired; starting again\n", retired->value.text);
        const node *doc = node_get(s.stored, "doc");
        s.stored = doc ? node_with(&pool, NULL, "doc", doc) : NULL;
    }
    s.total = s.candidates.count + TUNE_WORKGROUPS;
    s.tried = stored_progress(&s);
    if (ok && s.tried == s.total) {
        fprintf(stderr, "%s: already tuned: %s\n", title(&pool, j),
                describe(&pool, choice_of(&pool, s.stored)));
    } else if (ok) {
        fprintf(stderr, "%s\n", title(&pool, j));
        ok = run_search(&s, deadline);
        if (ok)
            fprintf(stderr, "%s: %.1f us -> %.1f us: %s\n", title(&pool, j), s.usual.seconds * 1e6,
                    holder(&s)->seconds * 1e6, describe(&pool, s.choice));
    }
    if (s.tried < s.total) *finished = false;
    trial_close(&s.usual);
    trial_close(&s.best);
    judge_close(&s.by);
    arena_free(&pool);
    return ok;
}
