#include "lang/member.h"

#include "base/names.h"
#include "lang/convert.h"

static const ctype unknown = {.kind = C_UNKNOWN};

ctype member_index(unit *u, tree *t)
{
    const tree *base = t->first, *index = base->next;
    ctype a = ctype_value(u->pool, base->type), i = convert_read(u, index);
    if (i.kind == C_POINTER && a.kind != C_POINTER && !a.lanes) {
        const ctype swapped = a;
        a = i;
        i = swapped;
    }
    if (i.kind && (!ctype_is_integer(i) || i.lanes)) {
        unit_error(u, index->start, "an index must be an integer, not %s", unit_type(u, i));
        return unknown;
    }
    t->is_object = a.kind == C_POINTER || base->is_object;
    if (a.kind == C_POINTER && a.of->kind != C_VOID) return *a.of;
    if (a.lanes) return ctype_within(base->type, ctype_of(a.kind, 1));
    if (a.kind && i.kind) unit_error(u, t->at, "%s cannot be indexed", unit_type(u, a));
    return unknown;
}

/* Members of a record with no name count as those of the record around it. */
static int search(const record *in, const word *name, ctype *type, hint *meant)
{
    for (size_t i = 0; i < in->members.count; i++) {
        const field *member = &in->members.items[i];
        if (member->name && meant) hint_offer(meant, member->name->is->text);
        *type = member->type;
        if (member->name ? member->name->is == name
                         : search(member->type.record, name, type, meant) >= 0)
            return (int)i;
    }
    return -1;
}

int member_find(unit *u, ctype whole, const lexeme *name, ctype *type)
{
    const int place = whole.kind == C_RECORD ? search(whole.record, name->is, type, NULL) : -1;
    if (place >= 0) return place;
    hint meant = {.pool = u->pool, .wrong = name->is->text};
    if (whole.kind == C_RECORD) search(whole.record, NULL, type, &meant);
    unit_error(u, name, "%s has no member '%s'%s", unit_type(u, whole), name->is->text,
               whole.kind == C_POINTER ? "; use '->'" : hint_text(&meant));
    *type = unknown;
    return -1;
}

static ctype swizzle(unit *u, tree *t, ctype vector)
{
    const char *name = t->at->is->text;
    if (!strcmp(name, "lo") || !strcmp(name, "hi") || !strcmp(name, "even") || !strcmp(name, "odd"))
        return ctype_of(vector.kind, (vector.lanes + 1) / 2);
    const bool numbered = (*name | ' ') == 's' && name[1];
    const char *letters = numbered ? "0123456789abcdef" : strchr("rgba", *name) ? "rgba" : "xyzw";
    uint32_t seen = 0;
    int count = 0;
    for (const char *c = name + numbered; *c; c++, count++) {
        const char *found = strchr(letters, numbered ? *c | ' ' : *c);
        if (!found || found - letters >= vector.lanes) {
            unit_error(u, t->at, "%s has no lane '%s%c'; expected %s%.*s, or lo, hi, even or odd",
                       unit_type(u, vector), numbered ? "s" : "", *c,
                       numbered ? "s and digits of " : "letters of ", vector.lanes, letters);
            return unknown;
        }
        t->value |= seen >> (found - letters) & 1;
        seen |= 1U << (found - letters);
    }
    if (count <= 4 || count == 8 || count == 16) return ctype_of(vector.kind, count);
    unit_error(u, t->at, "'%s' names %d lanes, and a vector has 2, 3, 4, 8 or 16", name, count);
    return unknown;
}

ctype member_select(unit *u, tree *t)
{
    ctype whole = t->first->type, part;
    t->is_object = t->op == S_ARROW || t->first->is_object;
    if (t->op == S_ARROW && whole.kind) {
        whole = ctype_value(u->pool, whole);
        if (whole.kind != C_POINTER) {
            unit_error(u, t->at, "'->' needs a pointer, not %s; use '.'", unit_type(u, whole));
            return unknown;
        }
        whole = *whole.of;
    }
    if (!whole.kind) return unknown;
    if (whole.lanes) {
        t->kind = T_SWIZZLE;
        part = swizzle(u, t, whole);
    } else {
        member_find(u, whole, t->at, &part);
    }
    return ctype_within(whole, part);
}
