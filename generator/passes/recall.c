#include "passes/recall.h"

#include "passes/layout.h"
#include "passes/script.h"
#include "passes/translate.h"

/* What building a kernel gave, and what that did to its variant. */
typedef struct leaf {
    kiln_dispatch dispatch;
    const size_t *packed; /* As in `kernel`. */
    const bool *stored;
    uint64_t needs, asked_quirks, optional_slots;
    bool bare_halves;
    int policy_reads; /* In Lua's registry. */
} leaf;

/* A place in the tree. It has one of the two, or neither if no build has gone on from it. */
typedef struct trail {
    const question *next;
    const leaf *end;
} trail;

static void go_to(build *b, const text *key)
{
    gen *g = b->g;
    trail *found = map_get(&g->trails, key->bytes, key->size);
    if (!found) map_put(&g->trails, key->bytes, key->size, found = NEW(&g->pool, trail, 1));
    b->current.trail = found;
}

/* The root stands for all that templates can learn without asking. */
static void start(build *b, const step_spec *step, const token_list *grid, const int64_t fixed[3])
{
    const target *goal = &b->goal;
    const uint64_t head[] = {(uintptr_t)b->in->form, (uintptr_t)b->variant, (uintptr_t)step,
                             goal->device_class,     goal->precision,       goal->storage,
                             goal->quirks,           b->g->backend,         b->needs,
                             b->lessons.mixing,      b->lessons.own_names,  b->g->all.muted};
    text key = {.pool = &b->pool};
    text_add(&key, head, sizeof head);
    text_add(&key, fixed, 3 * sizeof *fixed);
    text_add(&key, goal->types, b->values.count);
    text_add(&key, goal->formats, b->values.count * sizeof *goal->formats);
    text_add(&key, b->filled, b->values.count * sizeof *b->filled);
    print_plain(grid->items, grid->count, &key);
    /* A leaf knows its uniforms by their places, and a grid may add some that its code lacks. */
    for (size_t i = 0; i < b->current.symbols.count; i++)
        text_join(&key, " ", b->current.symbols.items[i]->name);
    b->current.answers = (map){.pool = &b->pool};
    go_to(b, &key);
}

static void step_down(build *b, const question *asked, const answer *given)
{
    gen *g = b->g;
    trail *here = b->current.trail;
    if (!here->next) {
        question *kept = arena_copy(&g->pool, asked, sizeof *asked);
        kept->text = gen_intern_name(g, asked->text);
        kept->wish = gen_intern_name(g, asked->wish);
        here->next = kept;
    }
    const uint64_t head[] = {(uintptr_t)here, given->number ? given->number->hash : 0};
    text key = {.pool = &b->pool};
    text_add(&key, head, sizeof head);
    if (given->name) text_put(&key, given->name);
    go_to(b, &key);
}

bool recall_ask(build *b, const question *asked, answer *out)
{
    if (!b->current.trail) return question_ask(b, asked, out);
    const int head[] = {asked->link, (int)asked->lane};
    text key = {.pool = &b->pool};
    text_add(&key, head, sizeof head);
    if (asked->wish) text_add(&key, asked->wish, strlen(asked->wish) + 1);
    text_put(&key, asked->text);
    const answer *earlier = map_get(&b->current.answers, key.bytes, key.size);
    if (earlier) {
        *out = *earlier;
        return true;
    }
    /* What a let asks in turn is no part of the trail, since a let may have been parsed before. */
    trail *here = b->current.trail;
    b->current.trail = NULL;
    const bool ok = question_ask(b, asked, out);
    b->current.trail = here;
    if (!ok) return false;
    map_put(&b->current.answers, key.bytes, key.size, arena_copy(&b->pool, out, sizeof *out));
    step_down(b, asked, out);
    return true;
}

static uint64_t optional_slots(const build *b, const kiln_dispatch *dispatch)
{
    return b->g->backend == KILN_BACKEND_OPENCL ? 0 : translate_optional_slots(b, dispatch);
}

static bool restore(build *b, const leaf *end, kiln_dispatch *out)
{
    if (optional_slots(b, &end->dispatch) != end->optional_slots) return false;
    lua_State *lua = script_push(b->g, "read_again");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, end->policy_reads);
    if (!sandbox_call(&b->g->box, 1, 0, b->at)) return false;
    b->needs = end->needs;
    b->asked_quirks |= end->asked_quirks;
    b->in->bare_halves |= end->bare_halves;
    for (size_t i = 0; i < b->values.count; i++) b->stored[i] |= end->stored[i];
    out->source = end->dispatch.source;
    layout_repeat(b, &end->dispatch, end->packed, out);
    return true;
}

/* After a miss, the build asks what was asked here first, so it finds the kernel as it would. */
bool recall_kernel(build *b, const step_spec *step, const token_list *grid, const int64_t fixed[3],
                   kiln_dispatch *out)
{
    /* A user's Lua may keep state of its own. */
    if (!b->current.shared || !instance_is_standard(b->in)) return false;
    start(b, step, grid, fixed);
    for (const trail *here = NULL; here != b->current.trail && b->current.trail->next;) {
        here = b->current.trail;
        if (!recall_ask(b, here->next, &(answer){0})) return false;
    }
    return b->current.trail->end && restore(b, b->current.trail->end, out);
}

void recall_keep(build *b, const kiln_dispatch *made)
{
    gen *g = b->g;
    if (!b->current.trail || b->current.trail->end) return;
    lua_State *lua = script_push(g, "policy_reads");
    if (!sandbox_call(&g->box, 0, 1, b->at)) return;
    leaf *end = NEW(&g->pool, leaf, 1);
    *end = (leaf){
        .dispatch = *made,
        .packed =
            arena_copy(&g->pool, b->current.packed.items, made->uniform_count * sizeof(size_t)),
        .stored = arena_copy(&g->pool, b->stored, b->values.count * sizeof *b->stored),
        .needs = b->needs,
        .asked_quirks = b->asked_quirks,
        .optional_slots = optional_slots(b, made),
        .bare_halves = b->in->bare_halves,
        .policy_reads = luaL_ref(lua, LUA_REGISTRYINDEX),
    };
    b->current.trail->end = end;
}
