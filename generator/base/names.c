#include "base/names.h"

#define NAME(constant, name) [constant] = (name),
#define CONSTANT(constant, ...) [constant] = #constant,
#define TYPE_NAME(constant, name, ...) NAME(constant, name)
#define TYPE_SIZE(constant, name, size, ...) [constant] = (size),
#define SET(what, list, name, end)                                                                 \
    {                                                                                              \
        what, (const char *const[end]){list(name)}, (const char *const[end]){list(CONSTANT)}, end  \
    }

const name_set names_types = SET("type", KILN_TYPES, TYPE_NAME, KILN_TYPE_END);
const name_set names_elements = {"type", (const char *const[]){"FLT", KILN_TYPES(TYPE_NAME)}, NULL,
                                 KILN_TYPE_END};
const name_set names_storages = SET("storage", KILN_STORAGES, NAME, KILN_STORAGE_END);
const name_set names_precisions = SET("precision", KILN_PRECISIONS, NAME, KILN_PRECISION_END);
const name_set names_classes = SET("class", KILN_CLASSES, NAME, KILN_CLASS_END);
const name_set names_features = SET("feature", KILN_FEATURES, NAME, KILN_FEATURE_END);
const name_set names_quirks = SET("quirk", KILN_QUIRKS, NAME, KILN_QUIRK_END);
const name_set names_figures = SET("device figure", KILN_FIGURES, NAME, KILN_FIGURE_END);
const name_set names_kinds = SET("kind", KILN_KINDS, NAME, KILN_KIND_END);
const name_set names_slots = SET("slot", KILN_SLOTS, NAME, KILN_SLOT_END);
const name_set names_lanes = SET("lane", KILN_LANES, NAME, KILN_LANE_END);
const name_set names_backends = SET("back end", KILN_BACKENDS, NAME, KILN_BACKEND_END);
const name_set names_resources = SET("resource", KILN_RESOURCES, NAME, KILN_RESOURCE_END);

int names_find(const name_set *set, const char *name)
{
    for (int i = 0; i < set->count; i++)
        if (set->names[i] && names_equal(set->names[i], name)) return i;
    return -1;
}

const char *names_join(arena *pool, const name_set *set, uint64_t members, const char *separator)
{
    text out = {.pool = pool};
    for (int i = 0; i < set->count; i++)
        if (set->names[i] && members & KILN_WIDE_BIT(i)) text_join(&out, separator, set->names[i]);
    return text_string(&out);
}

int names_type_size(kiln_type type)
{
    static const int sizes[KILN_TYPE_END] = {KILN_TYPES(TYPE_SIZE)};
    return sizes[type];
}

enum { LONGEST = 48, MOST_LISTED = 40 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits from one name to the other, where a swap of neighbours is one and case is none. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t n = smaller(strlen(a), LONGEST), m = smaller(strlen(b), LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= n; i++) {
        for (size_t j = 0; j <= m; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t change = cost[i - 1][j - 1] + ((a[i - 1] | ' ') != (b[j - 1] | ' '));
            cost[i][j] = smaller(change, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[n][m];
}

/* No more than the distance, and far quicker: each letter that only `a` has takes an edit. */
static size_t letters_lacking(const char *a, const char *b)
{
    uint64_t has = 0;
    size_t count = 0;
    for (; *b; b++) has |= UINT64_C(1) << ((*b | ' ') & 63);
    for (size_t i = 0; a[i] && i < LONGEST; i++) count += !(has >> ((a[i] | ' ') & 63) & 1);
    return count;
}

void hint_offer(hint *state, const char *name)
{
    if (!name || (state->nearest && !strcmp(state->nearest, name))) return;
    if (state->most && (letters_lacking(state->wrong, name) > state->most ||
                        letters_lacking(name, state->wrong) > state->most))
        return;
    const size_t length = strlen(state->wrong);
    const bool cut_short = !strncmp(state->wrong, name, length) && name[length] == '_';
    const size_t distance = cut_short ? 2 : edit_distance(state->wrong, name);
    if (!state->nearest || distance < state->distance) {
        state->nearest = arena_format(state->pool, "%s", name);
        state->distance = distance;
    }
    state->all.pool = state->pool;
    if (!state->unlisted && ++state->count <= MOST_LISTED) text_join(&state->all, ", ", name);
}

const char *hint_text(const hint *state)
{
    const size_t length = strlen(state->wrong);
    if (state->nearest && state->distance < length && state->distance <= (length + 2) / 3)
        return arena_format(state->pool, "; did you mean '%s'?", state->nearest);
    if (!state->count || state->count > MOST_LISTED) return "";
    return arena_format(state->pool, "; expected %s%s", state->count > 1 ? "one of: " : "",
                        text_string(&state->all));
}

const char *hint_among(arena *pool, const char *wrong, const char *const *names, size_t count)
{
    hint state = {.pool = pool, .wrong = wrong};
    for (size_t i = 0; i < count; i++) hint_offer(&state, names[i]);
    return hint_text(&state);
}
