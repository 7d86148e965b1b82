#include "lang/bind.h"

#include "base/bounds.h"
#include "base/names.h"

enum { MOST_HINTED = 50 }; /* Of a driver's names, since each search takes long. */

static binding **slot_of(const binding *b)
{
    return b->kind == B_TAG ? &b->name->is->tag : &b->name->is->binding;
}

void bind_enter(unit *u)
{
    u->scope_depth++;
}

void bind_leave(unit *u)
{
    for (; u->scopes.count; u->scopes.count--) {
        binding *last = u->scopes.items[u->scopes.count - 1];
        if (last->depth < u->scope_depth) break;
        *slot_of(last) = last->outer;
    }
    u->scope_depth--;
}

/* The declaration of the same function, among those that the name has. */
static binding *find_function(binding *known, const binding *wanted)
{
    for (int tried = 0; known && known->kind == B_FUNCTION && tried++ < LIMIT_CODE_NESTING;
         known = known->outer)
        if (ctype_same(known->type, wanted->type)) return known;
    return NULL;
}

static bool may_repeat(const binding *known, const binding *wanted)
{
    if (known->kind == B_FUNCTION && wanted->kind == B_FUNCTION)
        return known->overloadable || wanted->overloadable;
    if (known->tentative && !known->type.kind) return true;
    return known->kind == wanted->kind && ctype_same(known->type, wanted->type) &&
           (known->kind == B_TYPE || known->tentative || wanted->tentative);
}

binding *bind_declare(unit *u, binding wanted)
{
    binding **slot = slot_of(&wanted), *known = *slot;
    const bool clashes = known && known->depth == u->scope_depth;
    if (clashes) unit_meet(u, wanted.name, known->name->part);
    binding *same = wanted.kind == B_FUNCTION ? find_function(known, &wanted) : NULL;
    if (same) return same;
    if (clashes && !may_repeat(known, &wanted))
        unit_error(u, wanted.name, "'%s' is already declared%s", unit_spelling(u, wanted.name),
                   known->kind == B_FUNCTION && wanted.kind == B_FUNCTION ? " with other types"
                   : known->name->part != wanted.name->part ? ", as an axis or by Kiln"
                                                            : "");
    wanted.depth = u->scope_depth;
    wanted.outer = known;
    *slot = arena_copy(u->pool, &wanted, sizeof wanted);
    PUSH(u->pool, u->scopes, *slot);
    return *slot;
}

binding *bind_find(unit *u, const lexeme *name)
{
    binding *found = name->is->binding;
    if (found && found->name) unit_meet(u, name, found->name->part);
    return found;
}

const char *bind_argument_hint(unit *u, const lexeme *name)
{
    const char *meant = u->as_argument ? u->as_argument(u->context, name->part, name->is->text) : 0;
    return meant ? arena_format(u->pool, "; did you mean '%s'?", meant) : "";
}

/* There are thousands, and most are too long or too short to be meant. */
static void offer(hint *meant, const char *name)
{
    const size_t wrong = strlen(meant->wrong), own = strlen(name), slack = (wrong + 2) / 3;
    if (own <= wrong + slack && wrong <= own + slack) hint_offer(meant, name);
}

/* The kernel's own names are offered first, since the first of equally near ones is taken. */
static hint nearest(unit *u, const lexeme *name, bool as_type, size_t most_edits)
{
    hint meant = {.pool = u->pool, .wrong = name->is->text, .unlisted = true, .most = most_edits};
    for (size_t i = u->scopes.count; i--;) {
        const binding *b = u->scopes.items[i];
        const bool is_kind = as_type ? b->kind == B_TYPE : b->kind != B_TAG;
        if (is_kind && b->type.kind && !bind_is_kilns(b->name))
            offer(&meant, unit_spelling(u, b->name));
    }
    const words *all = &u->lang->words;
    for (size_t i = 0; i < all->names.count; i++) {
        const word *w = all->names.items[i];
        const bool is_value = w->code > W_NAME || w->macro || (w->builtin && w->builtin->forms);
        if (w->code >= K_VOID || (w->binding && !w->binding->name) || (is_value && !as_type))
            offer(&meant, w->text);
    }
    return meant;
}

/* Drivers' names come in families, so only one that is very near another is a sign of a slip. */
static void doubt(unit *u, const lexeme *name, const char *what)
{
    const char *spelt = name->is->text;
    u->doubt = name;
    if (name->is->builtin || u->in_directive || ++u->doubt_count > MOST_HINTED) return;
    const hint meant = nearest(u, name, false, 1 + (*spelt == '_'));
    if (meant.distance <= meant.most && *hint_text(&meant))
        unit_warn(u, name, "%s '%s'%s", what, spelt, hint_text(&meant));
}

void bind_unknown(unit *u, const lexeme *name, bool as_type)
{
    const char *spelt = unit_spelling(u, name),
               *what = as_type ? "unknown type" : "undeclared name";
    const char *meant = as_type ? "" : bind_argument_hint(u, name);
    const builtin *entry = language_find(u->lang, name->is);
    if (entry ? !entry->forms : u->extended && !bind_is_kilns(name) && !*meant) {
        doubt(u, name, what);
        return;
    }
    if (bind_is_kilns(name) && name->at) {
        unit_error(u, name,
                   "a function that uses '%s' must take KILN_PARAMS, and be called with KILN_ARGS",
                   spelt);
        return;
    }
    if (name->plain && strstr(spelt, "FLT") && !strstr(spelt, "FLT_")) {
        meant = "; an #include is plain C, so use a template's include() for FLT";
    } else if (!*meant) {
        const hint near = nearest(u, name, as_type, 0);
        meant = hint_text(&near);
    }
    (u->doubt ? unit_warn : unit_error)(u, name, "%s '%s'%s", what, spelt, meant);
    /* Once is enough. */
    if (!name->is->binding && !entry)
        bind_declare(u, (binding){as_type ? B_TYPE : B_VARIABLE, name, .tentative = true});
}
