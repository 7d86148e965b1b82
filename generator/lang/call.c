#include "lang/call.h"

#include "lang/bind.h"
#include "lang/convert.h"

enum { MOST_RANKED = 16, MOST_OVERLOADS = 512 }; /* Arguments, and forms to choose among. */

static const ctype unknown = {.kind = C_UNKNOWN};

typedef struct site {
    unit *u;
    const lexeme *name;
    size_t count;
    const tree *arguments[MOST_RANKED];
    ctype types[MOST_RANKED];
    bool has_unknown;
} site;

typedef struct candidate {
    const signature *of;
    uint8_t fits[MOST_RANKED];
} candidate;

typedef struct candidate_list {
    candidate items[MOST_OVERLOADS];
    size_t count;
} candidate_list;

static bool takes_count(const signature *f, size_t count)
{
    return f->variadic ? count >= f->parameters.count : count == f->parameters.count;
}

/* KILN_PARAMS and KILN_ARGS are left out of the count, as their author does not see them. */
static ctype refuse_count(unit *u, const tree *call, const signature *f)
{
    size_t wanted = 0, given = 0, hidden = 0;
    for (size_t i = 0; i < f->parameters.count; i++) {
        const lexeme *name = f->parameters.items[i].name;
        wanted += !name || !bind_is_kilns(name);
    }
    for (const tree *a = call->first->next; a; a = a->next) {
        const bool is_hidden =
            wanted < f->parameters.count && a->kind == T_NAME && bind_is_kilns(a->at);
        *(is_hidden ? &hidden : &given) += 1;
    }
    const char *name = unit_spelling(u, call->start);
    if (wanted < f->parameters.count && !hidden)
        unit_error(u, call->start, "'%s' takes KILN_PARAMS, so call it with KILN_ARGS", name);
    else
        unit_error(u, call->start, "'%s' takes %zu argument%s, not %zu", name, wanted,
                   wanted == 1 ? "" : "s", given);
    return unknown;
}

static ctype check_arguments(unit *u, tree *call, const signature *f, size_t count)
{
    /* A driver's macro may stand for several arguments. */
    if (!takes_count(f, count)) return u->doubt ? unknown : refuse_count(u, call, f);
    call->form = f;
    const tree *argument = call->first->next;
    for (size_t i = 0; i < f->parameters.count; i++, argument = argument->next) {
        const field *wanted = &f->parameters.items[i];
        if (convert_fit(wanted->type, convert_read(u, argument), argument) < FIT_DOUBTFUL) continue;
        const char *role = wanted->name
                               ? arena_format(u->pool, "for '%s' of", wanted->name->is->text)
                               : arena_format(u->pool, "for argument %zu of", i + 1);
        convert_check(u, wanted->type, argument, role, call->start);
    }
    return f->result;
}

/* False if an argument does not fit. */
static bool rank(const site *s, candidate *c)
{
    if (!takes_count(c->of, s->count)) return false;
    for (size_t i = 0; i < s->count && i < c->of->parameters.count; i++) {
        const fit how = convert_fit(c->of->parameters.items[i].type, s->types[i], s->arguments[i]);
        if (how == FIT_NONE) return false;
        c->fits[i] = (uint8_t)how;
    }
    return true;
}

static bool beats(const candidate *a, const candidate *b, size_t count)
{
    const bool doubtful = memchr(a->fits, FIT_DOUBTFUL, count);
    if (doubtful != (memchr(b->fits, FIT_DOUBTFUL, count) != NULL)) return !doubtful;
    for (size_t i = 0; i < count; i++)
        if (a->fits[i] > b->fits[i]) return false;
    return memcmp(a->fits, b->fits, count) != 0;
}

/* The one that beats all others, or NULL. */
static const signature *best_of(const candidate_list *viable, size_t count)
{
    const candidate *best = viable->items;
    for (size_t i = 1; i < viable->count; i++)
        if (beats(&viable->items[i], best, count)) best = &viable->items[i];
    for (size_t i = 0; i < viable->count; i++)
        if (&viable->items[i] != best && !beats(best, &viable->items[i], count)) return NULL;
    return viable->count ? best->of : NULL;
}

/* A device without half or double has fewer overloads to hesitate between. */
static bool device_has(unit *u, const signature *f)
{
    for (size_t i = 0; i < f->parameters.count; i++) {
        const int kind = f->parameters.items[i].type.kind;
        if (kind == C_HALF || kind == C_DOUBLE)
            return unit_guess_defined(u, kind == C_HALF ? u->lang->fp16 : u->lang->fp64);
    }
    return true;
}

static const char *list_types(const site *s, const signature *f)
{
    text out = {.pool = s->u->pool};
    for (size_t i = 0; i < s->count; i++)
        text_join(&out, ", ", unit_type(s->u, f ? f->parameters.items[i].type : s->types[i]));
    return text_string(&out);
}

/* How unlike the arguments the parameters are. Earlier ones count for more. */
static size_t distance(const site *s, const signature *f)
{
    size_t cost = 0;
    for (size_t i = 0; i < s->count; i++) {
        const ctype wanted = f->parameters.items[i].type, given = s->types[i];
        const fit how = convert_fit(wanted, given, s->arguments[i]);
        cost += (how ? 2 * s->count - i : 0) + (how == FIT_NONE) + (wanted.lanes != given.lanes) +
                (wanted.kind != given.kind);
    }
    return cost;
}

static void refuse_types(const site *s, const tree *call, const candidate_list *all)
{
    const signature *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < all->count; i++) {
        const signature *f = all->items[i].of;
        const size_t cost = f->parameters.count == s->count ? distance(s, f) : SIZE_MAX;
        if (cost < least) nearest = f;
        if (cost < least) least = cost;
    }
    if (nearest)
        unit_error(s->u, s->name, "'%s' cannot take (%s); the nearest form takes (%s)",
                   unit_spelling(s->u, s->name), list_types(s, NULL), list_types(s, nearest));
    else if (!s->u->doubt)
        refuse_count(s->u, call, all->items[all->count - 1].of);
}

/* NULL after an error, or if an argument's type is not known. */
static const signature *choose(const site *s, const tree *call, candidate_list *all)
{
    static const uint8_t exact[MOST_RANKED] = {FIT_EXACT};
    size_t viable = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (!rank(s, &all->items[i])) continue;
        if (s->has_unknown) return NULL;
        if (!memcmp(all->items[i].fits, exact, sizeof exact)) return all->items[i].of;
        all->items[viable++] = all->items[i];
    }
    if (!viable) {
        refuse_types(s, call, all);
        return NULL;
    }
    all->count = viable;
    const signature *best = best_of(all, s->count);
    if (best) return best;
    all->count = 0;
    for (size_t i = 0; i < viable; i++)
        if (device_has(s->u, all->items[i].of)) all->items[all->count++] = all->items[i];
    if (!(best = best_of(all, s->count)))
        unit_error(s->u, s->name, "'%s' has several forms that suit (%s) equally; add a cast",
                   unit_spelling(s->u, s->name), list_types(s, NULL));
    return best;
}

static ctype reinterpret(const site *s, ctype to)
{
    const ctype from = s->types[0];
    if (ctype_is_number(from) && ctype_layout(from).size != ctype_layout(to).size)
        unit_error(s->u, s->arguments[0]->start, "'%s' needs %d bytes, and %s has %d",
                   s->name->is->text, (int)ctype_layout(to).size, unit_type(s->u, from),
                   (int)ctype_layout(from).size);
    return to;
}

/* Among the kernel's own overloads, from `own` outward, and those of a built-in. */
static ctype call_overloaded(const site *s, tree *call, binding *own, const builtin *function)
{
    candidate_list all;
    all.count = 0;
    for (size_t i = 0; function && i < function->overloads.count; i++)
        all.items[all.count++] = (candidate){.of = &function->overloads.items[i]};
    for (const binding *b = own; b && b->kind == B_FUNCTION; b = b->outer) {
        if (all.count == MOST_OVERLOADS) return unknown;
        unit_meet(s->u, s->name, b->name->part);
        all.items[all.count++] = (candidate){.of = b->type.signature};
    }
    if (s->count > MOST_RANKED && own) return unknown;
    const signature *f =
        all.count == 1 || s->count > MOST_RANKED ? all.items->of : choose(s, call, &all);
    for (binding *b = own; f && b && b->kind == B_FUNCTION; b = b->outer)
        if (b->type.signature == f) call->binding = b;
    return f ? check_arguments(s->u, call, f, s->count) : unknown;
}

ctype call_type(unit *u, tree *call)
{
    const tree *callee = call->first;
    site s = {.u = u, .name = callee->at};
    for (const tree *a = callee->next; a; a = a->next, s.count++) {
        if (s.count >= MOST_RANKED) continue;
        s.arguments[s.count] = a;
        s.types[s.count] = convert_read(u, a);
        s.has_unknown |= !a->type.kind;
    }
    binding *own = callee->kind == T_NAME ? callee->binding : NULL;
    if (own && own->kind == B_FUNCTION && !own->overloadable) {
        call->binding = own;
        return check_arguments(u, call, own->type.signature, s.count);
    }
    if (callee->type.kind && callee->type.kind != C_FUNCTION) {
        unit_error(u, call->at, "%s cannot be called%s", unit_type(u, callee->type),
                   own && s.name->is->builtin ? "; this variable hides the built-in" : "");
        return unknown;
    }
    builtin *function = s.name->is->builtin;
    if (callee->kind != T_NAME || (own && own->kind != B_FUNCTION) ||
        (function ? !function->forms : !own))
        return unknown;
    if (function) language_list_overloads(u->lang, function);
    if (!own && function->tags & BUILTIN_BITS && s.count == 1)
        return reinterpret(&s, function->overloads.items->result);
    return call_overloaded(&s, call, own, function);
}
