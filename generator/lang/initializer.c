#include "lang/initializer.h"

#include "lang/convert.h"
#include "lang/member.h"

static bool is_aggregate(ctype t)
{
    return t.kind == C_ARRAY || t.kind == C_RECORD;
}

/* Whether the value is all of an aggregate, and not just its first element. */
static bool is_whole(ctype type, const tree *value)
{
    if (type.kind == C_RECORD) return value->type.kind == C_RECORD && ctype_same(type, value->type);
    return value->at->is->code == W_STRING && type.of->kind <= C_UCHAR && !type.of->lanes;
}

void initializer_check_lanes(unit *u, ctype vector, tree *list)
{
    int lanes = 0;
    for (tree *part = list->first; part; part = part->next) {
        if (!part->type.kind) return;
        convert_check(u, ctype_of(vector.kind, part->type.lanes), part, "among the lanes", NULL);
        lanes += part->type.lanes ? part->type.lanes : 1;
    }
    if (lanes != vector.lanes && lanes != (list->kind == T_VECTOR))
        unit_error(u, list->at, "%s has %d lanes, and this gives %d", unit_type(u, vector),
                   vector.lanes, lanes);
}

/* The type that one step of a designator leads to, and its place. */
static ctype designate(unit *u, ctype type, const tree *step, int64_t *place)
{
    ctype part = {.kind = C_UNKNOWN};
    *place = -1;
    if (!type.kind) return part;
    if (step->kind == T_MEMBER) {
        *place = member_find(u, type, step->at, &part);
    } else if (type.kind != C_ARRAY) {
        unit_error(u, step->at, "%s cannot be indexed", unit_type(u, type));
    } else {
        if (step->first->constancy == KNOWN && step->first->value < INT32_MAX)
            *place = step->first->value;
        part = *type.of;
    }
    return part;
}

typedef struct filler {
    unit *u;
    tree *next;
    bool lost; /* It is not certain which element the next item is for. */
} filler;

static int64_t fill_parts(filler *f, ctype type, bool braced);

static void fill_one(filler *f, ctype type)
{
    tree *item = f->next;
    if (item->kind != T_LIST && is_aggregate(type) && !is_whole(type, item)) {
        f->lost |= !item->type.kind;
        fill_parts(f, type, false);
        f->lost |= f->next == item;
        return;
    }
    f->lost |= !type.kind;
    f->next = item->next;
    initializer_check(f->u, type, item, NULL);
}

/* Gives the place that the designator names. */
static int64_t fill_designated(filler *f, ctype type)
{
    tree *value = f->next->first;
    int64_t place = -1, inner = -1;
    ctype part = designate(f->u, type, value->next, &place);
    for (const tree *step = value->next->next; step; step = step->next)
        part = designate(f->u, part, step, &inner);
    const bool elided = value->kind != T_LIST && is_aggregate(part) && !is_whole(part, value);
    if (!elided) initializer_check(f->u, part, value, NULL);
    f->lost |= elided || place < 0 || value->next->next;
    f->next = f->next->next;
    return place;
}

/* Takes the items for an aggregate: all of its own list, or as many of the outer one as it has
 * parts. Gives the number of parts that were reached. */
static int64_t fill_parts(filler *f, ctype type, bool braced)
{
    const field_list *members = type.kind == C_RECORD ? &type.record->members : NULL;
    int64_t count = members ? (int64_t)members->count : type.length, reached = 0;
    if (members && count && type.record->is_union) count = 1;
    f->lost |= count < 0 && !braced;
    for (int64_t place = 0; f->next && !f->lost; place++) {
        if (f->next->kind == T_DESIGNATED && braced) {
            place = fill_designated(f, type);
        } else if (f->next->kind == T_DESIGNATED || (count >= 0 && place >= count)) {
            if (braced) unit_warn(f->u, f->next->start, "this is past the end, and is ignored");
            break;
        } else {
            fill_one(f, members ? members->items[place].type : *type.of);
        }
        if (place >= reached) reached = place + 1;
    }
    return reached;
}

ctype initializer_check(unit *u, ctype type, tree *value, const lexeme *name)
{
    const bool unsized = type.kind == C_ARRAY && type.length == LENGTH_NONE;
    const bool is_list = value->kind == T_LIST && !value->is_object;
    int64_t length = LENGTH_UNKNOWN;
    if (!is_list && type.kind != C_ARRAY) {
        convert_check(u, type, value, name ? "for" : "here", name);
    } else if (!is_list) {
        if (value->type.kind && !is_whole(type, value) && value->kind != T_LIST)
            unit_error(u, value->start, "an array's initializer needs braces");
    } else if (is_aggregate(type)) {
        filler f = {u, value->first, false};
        length = fill_parts(&f, type, true);
        if (f.lost) length = LENGTH_UNKNOWN;
    } else if (type.lanes) {
        initializer_check_lanes(u, type, value);
    } else if (value->first && value->first->kind != T_DESIGNATED) {
        initializer_check(u, type, value->first, name);
    } else if (type.kind && value->first) {
        unit_error(u, value->first->start, "%s has no parts", unit_type(u, type));
    }
    if (unsized) type.length = (int32_t)length;
    if (is_list) value->type = type;
    return type;
}
