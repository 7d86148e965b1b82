#include "lang/convert.h"

ctype convert_read(unit *u, const tree *value)
{
    unit_require(u, value->start, value->type);
    return ctype_value(u->pool, value->type);
}

bool convert_is_null(const tree *value)
{
    return value->constancy == KNOWN && !value->value;
}

bool convert_space_fits(int to, int from)
{
    return to == from || (to == SPACE_GENERIC && from != SPACE_CONSTANT);
}

static fit number_fit(ctype to, ctype from)
{
    if (from.lanes) return from.kind == to.kind && from.lanes == to.lanes ? FIT_EXACT : FIT_NONE;
    if (to.lanes) return FIT_SPREAD;
    if (from.kind == to.kind || (from.flags & C_ENUM && to.kind == C_UINT)) return FIT_EXACT;
    const bool promoted =
        to.kind == C_INT ? from.kind < C_INT : to.kind == C_DOUBLE && from.kind == C_FLOAT;
    return promoted ? FIT_PROMOTED : FIT_CONVERTED;
}

static fit pointer_fit(ctype to, ctype from)
{
    if (!to.kind || !from.kind) return FIT_EXACT;
    /* Only a built-in's parameter has no space. */
    const bool any_space = !to.space && (to.flags & C_CONST || from.space != SPACE_CONSTANT);
    if (!any_space && !convert_space_fits(to.space, from.space)) return FIT_NONE;
    if (from.flags & ~to.flags & C_CONST && from.space != SPACE_CONSTANT) return FIT_DOUBTFUL;
    if (ctype_same(to, from)) return FIT_EXACT;
    return to.kind == C_VOID || from.kind == C_VOID ? FIT_CONVERTED : FIT_DOUBTFUL;
}

fit convert_fit(ctype to, ctype from, const tree *value)
{
    if (ctype_is_number(to) && ctype_is_number(from)) return number_fit(to, from);
    if (!to.kind || !from.kind) return FIT_EXACT;
    const bool from_integer = ctype_is_integer(from) && !from.lanes;
    switch (to.kind) {
    case C_POINTER:
        if (from.kind != C_POINTER && !from_integer) return FIT_NONE;
        if (convert_is_null(value)) return FIT_CONVERTED;
        return from_integer ? FIT_DOUBTFUL : pointer_fit(*to.of, *from.of);
    case C_IMAGE:
        return from.kind == C_IMAGE && from.image == to.image &&
                       !(to.flags & ~from.flags & (C_READS | C_WRITES))
                   ? FIT_EXACT
                   : FIT_NONE;
    case C_SAMPLER: return from.kind == C_SAMPLER || from_integer ? FIT_EXACT : FIT_NONE;
    case C_EVENT: return from.kind == C_EVENT || convert_is_null(value) ? FIT_EXACT : FIT_NONE;
    case C_RECORD: return ctype_same(to, from) ? FIT_EXACT : FIT_NONE;
    default:
        if (from.kind != C_POINTER || !ctype_is_integer(to) || to.lanes) return FIT_NONE;
        return to.kind == C_BOOL ? FIT_CONVERTED : FIT_DOUBTFUL;
    }
}

const char *convert_advice(unit *u, ctype to, ctype from)
{
    if (!ctype_is_number(to) || !ctype_is_number(from)) return "";
    if (to.lanes == from.lanes) return arena_format(u->pool, "; use convert_%s", unit_type(u, to));
    return from.lanes && !to.lanes ? "; take one lane, such as .x" : "";
}

void convert_check(unit *u, ctype to, const tree *value, const char *role, const lexeme *name)
{
    const ctype from = convert_read(u, value);
    const fit how = convert_fit(to, from, value);
    if (how < FIT_DOUBTFUL) return;
    u->puns = true;
    const char *named = name ? arena_format(u->pool, " '%s'", unit_spelling(u, name)) : "";
    (how == FIT_NONE ? unit_error : unit_warn)(u, value->start, "expected %s %s%s, not %s%s",
                                               unit_type(u, to), role, named, unit_type(u, from),
                                               convert_advice(u, to, from));
}

static bool casts(ctype to, ctype from, const tree *value)
{
    if (to.kind == C_VOID || (to.kind == C_RECORD && to.record->is_union)) return true;
    if (to.kind != C_POINTER || from.kind != C_POINTER || !to.of->kind || !from.of->kind)
        return convert_fit(to, from, value) != FIT_NONE;
    return convert_is_null(value) || convert_space_fits(to.of->space, from.of->space) ||
           convert_space_fits(from.of->space, to.of->space);
}

void convert_check_cast(unit *u, ctype to, const tree *value)
{
    const ctype from = convert_read(u, value);
    if (casts(to, from, value)) return;
    const bool pointers = to.kind == C_POINTER && from.kind == C_POINTER;
    /* Clang puts the address in each lane. */
    const bool spreads = from.kind == C_POINTER && to.lanes && ctype_is_integer(to);
    (spreads ? unit_warn : unit_error)(
        u, value->start, "%s cannot be cast to %s%s", unit_type(u, from), unit_type(u, to),
        pointers ? ", which is in another address space" : convert_advice(u, to, from));
}
