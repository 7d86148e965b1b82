#include "passes/spread.h"

#include "base/bounds.h"
#include "passes/losses.h"
#include "passes/script.h"
#include "passes/variant.h"

#define CROSSED (KILN_BIT(KILN_STORAGE_DENSE) | KILN_BIT(KILN_STORAGE_SINGLE_IMAGE2D))

/* A distinct result, and the targets that it serves. */
typedef struct entry {
    kiln_variant variant;
    kiln_sets sets;
    kiln_code cost;
    size_t rank; /* Its place in the order of choice. */
    uint32_t classes[KILN_PRECISION_END];
} entry;

typedef struct memo {
    built_variant built;
    entry *shared;
    struct memo *next;
} memo;

typedef struct spreader {
    gen *g;
    instance *in;
    arena pool;
    map memos, by_content;
    LIST(entry *) entries;
    LIST(int) references;
    bool *failed;             /* For each variant: stop at its first fault. */
    losses *lost;             /* For each variant. */
    const finding *refusal;   /* Of GLSL, which left some target with no variant. */
    const finding **left_out; /* For each variant: why GLSL cannot express it. */
    size_t build_count;
    /* A variant of the user's that suits every device hid those after it. They are built last, as
     * spares for a driver that will not compile it. */
    bool wants_spares, sparing;
    /* While it builds those that cross between pictures and dense tensors: the outputs' storage. */
    kiln_storage crossing_to;
} spreader;

static bool still_holds(spreader *s, const built_variant *built, const target *goal)
{
    if (built->policy_reads == LUA_NOREF) return true;
    lua_State *lua = script_push(s->g, "agrees");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, built->policy_reads);
    lua_pushstring(lua, names_classes.names[goal->device_class]);
    lua_pushstring(lua, build_precision_name(s->in, goal->precision));
    if (!sandbox_call(&s->g->box, 3, 1, s->in->op->at)) return false;
    const bool agrees = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return agrees;
}

static entry *share(spreader *s, size_t index, const built_variant *built)
{
    text key = {.pool = &s->pool};
    text_add(&key, &index, sizeof index);
    text_add(&key, &built->variant, sizeof built->variant);
    text_add(&key, &built->sets, sizeof built->sets);
    text_add(&key, &built->cost, sizeof built->cost);
    entry *shared = map_get(&s->by_content, key.bytes, key.size);
    if (shared) return shared;
    shared = NEW(&s->pool, entry, 1);
    shared->variant = built->variant;
    shared->sets = built->sets;
    shared->cost = built->cost;
    /* A build for a quirk goes before the plain one, and one for more quirks before that. */
    shared->rank = (index + 1) * 64;
    /* An output with no storage takes that of the first variant, which should be the inputs'. */
    if (s->crossing_to) shared->rank += s->in->op->variants.count * 64;
    for (uint64_t quirks = built->sets.quirks; quirks; quirks &= quirks - 1) shared->rank--;
    map_put(&s->by_content, key.bytes, key.size, shared);
    PUSH(&s->pool, s->entries, shared);
    return shared;
}

static bool too_many(gen *g, const instance *in)
{
    return fault(&g->all, in->op->at, "'%s' passes the limit of %d variants; list fewer types",
                 in->name, LIMIT_VARIANTS);
}

/* NULL after a fault. */
static const memo *obtain(spreader *s, size_t index, const target *goal, size_t value_count)
{
    const uint64_t head[] = {index, goal->storage, goal->quirks};
    text key = {.pool = &s->pool};
    text_add(&key, head, sizeof head);
    text_add(&key, goal->types, value_count);
    text_add(&key, goal->formats, value_count * sizeof *goal->formats);
    /* A linked op's values follow the precision even where no argument does. */
    if (instance_is_fused(s->in)) text_add(&key, &goal->precision, sizeof goal->precision);
    memo *first = map_get(&s->memos, key.bytes, key.size), *found = first;
    while (found && !still_holds(s, &found->built, goal)) found = found->next;
    if (!found) {
        if (++s->build_count > LIMIT_VARIANTS) {
            too_many(s->g, s->in);
            return NULL;
        }
        found = NEW(&s->pool, memo, 1);
        found->next = first;
        const bool ok =
            variant_build(s->g, s->in, &s->in->op->variants.items[index], goal, &found->built);
        PUSH(&s->pool, s->references, found->built.policy_reads);
        if (!ok) return NULL;
        if (found->built.exists) found->shared = share(s, index, &found->built);
        map_put(&s->memos, key.bytes, key.size, found);
    }
    if (!s->sparing) losses_note(&s->lost[index], &s->pool, s->in, &found->built, goal);
    if (found->shared) found->shared->classes[goal->precision] |= KILN_BIT(goal->device_class);
    return found;
}

static bool follows_op(const arg *a)
{
    return a->kind == KILN_KIND_TENSOR && !a->storage;
}

/* The storages that the op's own tensors have, given the one that was asked for. */
static uint32_t storages_in_use(const instance *in, kiln_storage asked)
{
    uint32_t used = 0;
    for (size_t i = 0; i < in->op->args.count; i++) {
        const arg *a = &in->args.items[i];
        if (follows_op(a) && !(in->is_node && !a->bound))
            used |= KILN_BIT(a->bound ? a->bound : asked);
    }
    return used ? used : KILN_BIT(KILN_STORAGE_DENSE);
}

static kiln_storage last_storage(uint32_t storages)
{
    int last = KILN_STORAGE_END - 1;
    while (!(storages & KILN_BIT(last))) last--;
    return (kiln_storage)last;
}

static kiln_storage storage_of(const spreader *s, const arg *a, uint32_t used, bool scratch)
{
    if (a->storage || a->bound) return a->storage ? a->storage : a->bound;
    if (!s->crossing_to) return last_storage(used);
    if (scratch) return KILN_STORAGE_DENSE;
    return a->flags & KILN_ARG_WRITE ? s->crossing_to
                                     : last_storage(used & ~KILN_BIT(s->crossing_to));
}

/* Fills in the types and formats. False if a storage cannot hold its value's type. */
static bool settle_values(spreader *s, const variant_spec *variant, uint32_t used, uint8_t *types,
                          kiln_format *formats, kiln_precision precision)
{
    const arg_list *args = &s->in->args;
    for (size_t i = 0; i < args->count + variant->scratch.count; i++) {
        const arg *a = i < args->count ? &args->items[i] : &variant->scratch.items[i - args->count];
        /* Scratch counts the op's own arguments, which linked ones have since come after. */
        if (i >= args->count) {
            const int model = a->same_type_as, own = (int)s->in->op->args.count;
            types[i] = model < 0 ? a->types[0]
                                 : types[model < own ? model : model - own + (int)args->count];
            if (model >= 0 && model == s->in->linked && !s->in->op->elementwise)
                types[i] = s->in->produced_type;
        }
        formats[i] = (kiln_format){0};
        if (!arg_has_elements(a)) continue;
        const kiln_storage storage = storage_of(s, a, used, i >= args->count);
        formats[i] = (kiln_format){(uint8_t)type_stored(types[i], precision), (uint8_t)storage};
        if (s->g->storage_types[storage] & KILN_BIT(formats[i].type)) continue;
        s->in->refusal = arena_format(&s->g->pool, "%s cannot hold the type %s of '%s'",
                                      names_storages.names[storage],
                                      names_types.names[formats[i].type], a->name);
        return false;
    }
    return true;
}

static bool suits(const variant_spec *variant, const target *goal, uint32_t used)
{
    return (!variant->classes || variant->classes & KILN_BIT(goal->device_class)) &&
           (!variant->precisions || variant->precisions & KILN_BIT(goal->precision)) &&
           (!variant->storages || !(used & ~variant->storages));
}

/* The way down the variants for one target and one choice of the arguments' types. */
typedef struct descent {
    spreader *s;
    target goal;
    uint32_t used; /* Storages. */
    uint8_t *types;
    kiln_format formats[2 * LIMIT_ARGUMENTS];
    /* One that always suits hides those after it, but for the rivals of an earlier cost. */
    const variant_spec *hidden;
    const finding *refusal;
    bool served, weighed;
} descent;

static size_t index_of(const spreader *s, const variant_spec *variant)
{
    return (size_t)(variant - s->in->op->variants.items);
}

/* If so, the goal has its values. */
static bool applies(descent *d, const variant_spec *variant)
{
    spreader *s = d->s;
    d->goal.quirks = 0;
    return !s->in->declined && !s->failed[index_of(s, variant)] &&
           !(variant->not_on & KILN_BIT(s->g->backend)) && suits(variant, &d->goal, d->used) &&
           settle_values(s, variant, d->used, d->types, d->formats, d->goal.precision);
}

/* Builds the variant, plain and for each set of quirks. False if the target does not get it. */
static bool take(void *context, const variant_spec *variant)
{
    descent *d = context;
    spreader *s = d->s;
    if (!applies(d, variant)) return false;
    const size_t i = index_of(s, variant), value_count = s->in->args.count + variant->scratch.count;
    const memo *plain = obtain(s, i, &d->goal, value_count);
    s->failed[i] = !plain;
    if (!plain) return false;
    if (plain->built.refusal) d->refusal = s->left_out[i] = plain->built.refusal;
    const uint64_t quirks = plain->built.asked_quirks & s->g->classes[d->goal.device_class].quirks;
    for (d->goal.quirks = quirks; d->goal.quirks && !s->failed[i];
         d->goal.quirks = (d->goal.quirks - 1) & quirks)
        s->failed[i] = !obtain(s, i, &d->goal, value_count);
    if (!plain->built.exists) return false;
    d->served = true;
    d->weighed |= variant->cost != NULL;
    if (!plain->built.certain) return true;
    const source *file = source_at(&s->g->all, variant->at);
    const bool spared = file && !file->builtin && i + 1 < s->in->op->variants.count;
    s->wants_spares |= spared;
    if ((!spared || !s->sparing) && variant < d->hidden) d->hidden = variant + 1;
    return true;
}

static bool weigh(descent *d, arena *pool, rival *out)
{
    spreader *s = d->s;
    if (!variant_weigh(s->g, s->in, &d->goal, pool, out))
        s->failed[index_of(s, out->variant)] = true;
    return out->cost != NULL;
}

/* Takes a step's share of the variants with a cost, if the first may suit. With no fallback after
 * them, that is all, since any might be the only one that the driver builds. */
static bool take_rivals(descent *d, const variant_spec *first, const variant_spec *end)
{
    arena pool = {0};
    rival_list rivals = {0};
    size_t place = 0;
    for (const variant_spec *variant = first; variant < end; variant++) {
        rival made = {.variant = variant, .place = place};
        const bool open = applies(d, variant);
        place += open && !variant->cost;
        if (open && variant->cost && weigh(d, &pool, &made)) PUSH(&pool, rivals, made);
        if (!rivals.count) break;
    }
    const char *named = d->s->g->request->kept_variant;
    const bool spared = rivals.count && place > rivals.items[rivals.count - 1].place;
    if (spared) shortlist(&d->s->g->classes[d->goal.device_class], d->s->in->dims, rivals, take, d);
    for (size_t i = 0; i < rivals.count; i++)
        if (!spared || (named && names_equal(named, rivals.items[i].variant->name)))
            take(d, rivals.items[i].variant);
    arena_free(&pool);
    return rivals.count > 0;
}

static void spread_target(spreader *s, target goal, uint8_t *types)
{
    const variant_list *variants = &s->in->op->variants;
    const variant_spec *end = variants->items + variants->count;
    descent d = {s, goal, storages_in_use(s->in, goal.storage), .types = types, .hidden = end};
    if (s->crossing_to) d.used = CROSSED;
    d.goal.storage = d.used & (d.used - 1) ? KILN_STORAGE_DEFAULT : last_storage(d.used);
    d.goal.types = types;
    d.goal.formats = d.formats;
    bool shortlisted = false;
    for (const variant_spec *variant = variants->items; variant < end; variant++) {
        if (variant >= d.hidden && !(d.weighed && variant->cost)) continue;
        if (!variant->cost || !s->in->is_node)
            take(&d, variant);
        else if (!shortlisted)
            shortlisted = take_rivals(&d, variant, end);
    }
    if (d.refusal && !d.served && !s->refusal) s->refusal = d.refusal;
}

static void warn_of_refusals(const spreader *s)
{
    const variant_list *variants = &s->in->op->variants;
    for (size_t i = 0; i < variants->count && gen_warns(s->g); i++) {
        const source *file = source_at(&s->g->all, variants->items[i].at);
        if (s->left_out[i] && file && !file->builtin)
            warning(&s->g->all, s->left_out[i]->at, "%s, so the variant '%s' is left out",
                    s->left_out[i]->message, variants->items[i].name);
    }
}

/* Whoever picks out both storages wants pictures in and out. Asking for all is no such wish. */
static bool wants_crossings(const instance *in, uint32_t asked)
{
    bool reads = false, writes = false;
    for (size_t i = 0; i < in->op->args.count; i++) {
        const arg *a = &in->args.items[i];
        if (follows_op(a)) *(a->flags & KILN_ARG_WRITE ? &writes : &reads) = true;
    }
    const uint32_t all = KILN_BIT(KILN_STORAGE_END) - KILN_BIT(KILN_STORAGE_DENSE);
    return !in->is_node && reads && writes && (asked & CROSSED) == CROSSED && asked != all;
}

static void spread_storages(spreader *s, target goal, uint32_t asked, uint8_t *types)
{
    for (goal.storage = KILN_STORAGE_DENSE; goal.storage < KILN_STORAGE_END; goal.storage++)
        if (asked & KILN_BIT(goal.storage)) spread_target(s, goal, types);
    if (!wants_crossings(s->in, asked)) return;
    const kiln_storage ends[] = {KILN_STORAGE_DENSE, KILN_STORAGE_SINGLE_IMAGE2D};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        goal.storage = s->crossing_to = ends[i];
        spread_target(s, goal, types);
    }
    s->crossing_to = KILN_STORAGE_DEFAULT;
}

static void spread_types(spreader *s, uint8_t *types)
{
    const instance *in = s->in;
    for (int c = 1; c < KILN_CLASS_END; c++) {
        for (int p = 1; p < KILN_PRECISION_END; p++) {
            uint32_t asked = 0;
            for (int storage = 1; storage < KILN_STORAGE_END; storage++)
                if (in->wanted.classes[p][storage] & KILN_BIT(c)) asked |= KILN_BIT(storage);
            /* An op that works in none of the storages asked for gets its own first. */
            const uint32_t allowed = in->is_node ? 0 : in->op->storages;
            if (asked && allowed)
                asked = asked & allowed ? asked & allowed : allowed & (0 - allowed);
            const target goal = {.device_class = (kiln_class)c, .precision = (kiln_precision)p};
            spread_storages(s, goal, asked, types);
        }
    }
}

/* Steps to the next choice of types, the last argument fastest. False after the last. */
static bool next_choice(const arg_list *args, size_t *choice)
{
    for (size_t i = args->count; i--;) {
        if (args->items[i].same_type_as < 0 && ++choice[i] < args->items[i].type_count) return true;
        choice[i] = 0;
    }
    return false;
}

typedef LIST(kiln_variant) table_variants;

/* Ends the table with a record of each name that one of its variants replaces. */
static void add_retired_names(spreader *s, table_variants *variants)
{
    const variant_list *written = &s->in->op->variants;
    const size_t count = variants->count;
    for (size_t i = 0; i < written->count; i++) {
        const variant_spec *heir = &written->items[i];
        if (!heir->replaces || heir->tuned) continue;
        size_t at = 0;
        while (at < count && strcmp(variants->items[at].name, heir->name) != 0) at++;
        for (size_t j = 0; at < count && j < node_count(heir->replaces); j++) {
            const kiln_variant record = {
                .name = gen_intern_name(s->g, node_item(heir->replaces, j)->value.text),
                .params = variants->items[at].name,
                .formats = variants->items[at].formats};
            PUSH(&s->g->pool, *variants, record);
        }
    }
}

/* One entry becomes a variant for each distinct set of classes that its precisions have. */
static void collect(spreader *s)
{
    table_variants variants = {0};
    LIST(kiln_sets) sets = {0};
    LIST(kiln_code) costs = {0};
    bool wide = false, weighed = false;
    for (size_t rank = 0, next; rank != SIZE_MAX; rank = next) {
        next = SIZE_MAX;
        for (size_t i = 0; i < s->entries.count; i++) {
            entry *e = s->entries.items[i];
            if (e->rank > rank && e->rank < next) next = e->rank;
            for (int p = 1; e->rank == rank && p < KILN_PRECISION_END; p++) {
                kiln_variant variant = e->variant;
                if (!(variant.classes = e->classes[p])) continue;
                for (int other = p; other < KILN_PRECISION_END; other++) {
                    if (e->classes[other] != variant.classes) continue;
                    variant.precisions |= KILN_BIT(other);
                    e->classes[other] = 0;
                }
                PUSH(&s->g->pool, variants, variant);
                PUSH(&s->pool, sets, e->sets);
                PUSH(&s->pool, costs, e->cost);
                weighed |= e->cost != 0;
                wide |= (e->sets.features | e->sets.quirks) > UINT32_MAX;
            }
        }
    }
    add_retired_names(s, &variants);
    while (sets.count < variants.count) PUSH(&s->pool, sets, (kiln_sets){0});
    while (costs.count < variants.count) PUSH(&s->pool, costs, 0);
    s->in->table.costs = weighed ? GEN_INTERN(s->g, costs.items, costs.count) : NULL;
    s->in->table.sets = wide ? GEN_INTERN(s->g, sets.items, sets.count) : NULL;
    s->in->table.variants = variants.items;
    s->in->table.variant_count = (uint32_t)variants.count;
}

static void spread_choices(spreader *s)
{
    const arg_list *args = &s->in->args;
    size_t *choice = NEW(&s->pool, size_t, args->count);
    uint8_t types[2 * LIMIT_ARGUMENTS] = {0};
    do {
        for (size_t i = 0; i < args->count; i++) {
            const size_t root =
                args->items[i].same_type_as < 0 ? i : (size_t)args->items[i].same_type_as;
            types[i] = args->items[root].types[choice[root]];
        }
        spread_types(s, types);
    } while (s->build_count <= LIMIT_VARIANTS && next_choice(args, choice));
}

/* A spare need not work for the targets that another serves, so it may fail, or refuse links. */
static bool spread_spares(spreader *s)
{
    const bool muted = s->g->all.muted;
    s->g->all.muted = s->sparing = true;
    spread_choices(s);
    s->g->all.muted = muted;
    s->in->declined = false;
    return !s->g->box.exceeded || fault(&s->g->all, s->in->op->at,
                                        "a variant of '%s' passes a limit of Lua's", s->in->name);
}

bool instance_build_variants(gen *g, instance *in)
{
    size_t combinations = 1;
    for (size_t i = 0; i < in->args.count && combinations <= LIMIT_VARIANTS; i++)
        if (in->args.items[i].same_type_as < 0 && in->args.items[i].type_count)
            combinations *= in->args.items[i].type_count;
    if (combinations > LIMIT_VARIANTS) return too_many(g, in);

    spreader s = {.g = g, .in = in};
    s.memos.pool = s.by_content.pool = &s.pool;
    s.failed = NEW(&s.pool, bool, in->op->variants.count);
    s.lost = NEW(&s.pool, losses, in->op->variants.count);
    s.left_out = NEW(&s.pool, const finding *, in->op->variants.count);
    spread_choices(&s);
    bool ok = !memchr(s.failed, true, in->op->variants.count);
    for (size_t i = 0; i < in->op->variants.count && !in->is_node; i++)
        ok &= losses_report(&s.lost[i], g, in->op, &in->op->variants.items[i]);
    if (ok && s.refusal && instance_is_fused(in))
        in->declined = true;
    else if (ok && s.refusal)
        ok = fault(&g->all, s.refusal->at, "%s, so '%s' has no variant for %s", s.refusal->message,
                   in->op->name, names_backends.names[g->backend]);
    if (ok && !in->declined) warn_of_refusals(&s);
    if (ok && !in->declined && s.wants_spares) ok = spread_spares(&s);
    if (ok && !in->declined) collect(&s);
    for (size_t i = 0; i < s.references.count; i++)
        luaL_unref(g->box.lua, LUA_REGISTRYINDEX, s.references.items[i]);
    arena_free(&s.pool);
    return ok;
}
