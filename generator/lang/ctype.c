#include "lang/ctype.h"

int ctype_lane_size(ctype t)
{
    if (ctype_is_real(t)) return 2 << (t.kind - C_HALF);
    return t.kind == C_BOOL ? 1 : 1 << (t.kind - C_CHAR) / 2;
}

ctype ctype_mask(ctype t)
{
    const int size = ctype_lane_size(t);
    return ctype_of(size == 1 ? C_CHAR : size == 2 ? C_SHORT : size == 4 ? C_INT : C_LONG, t.lanes);
}

ctype ctype_pointer(arena *pool, ctype to)
{
    return (ctype){.kind = C_POINTER, .of = arena_copy(pool, &to, sizeof to)};
}

ctype ctype_array(arena *pool, ctype of, int32_t length)
{
    const ctype array = {.kind = C_ARRAY, .length = length, .of = ctype_pointer(pool, of).of};
    return ctype_within(of, array);
}

ctype ctype_within(ctype whole, ctype part)
{
    part.space = whole.space;
    part.flags |= whole.flags & (C_CONST | C_VOLATILE);
    return part;
}

ctype ctype_value(arena *pool, ctype t)
{
    if (t.kind == C_ARRAY) return ctype_pointer(pool, ctype_within(t, *t.of));
    t.space = SPACE_NONE;
    t.flags &= (uint8_t) ~(C_CONST | C_VOLATILE);
    return t;
}

static bool same_signature(const signature *a, const signature *b)
{
    if (a->parameters.count != b->parameters.count) return false;
    for (size_t i = 0; i < a->parameters.count; i++)
        if (!ctype_same(a->parameters.items[i].type, b->parameters.items[i].type)) return false;
    return ctype_same(a->result, b->result);
}

bool ctype_same(ctype a, ctype b)
{
    if (!a.kind || !b.kind) return true;
    if (a.kind != b.kind || a.lanes != b.lanes) return false;
    switch (a.kind) {
    case C_POINTER:
        return ctype_same(*a.of, *b.of) &&
               (!a.of->kind || !b.of->kind ||
                (a.of->space == b.of->space && !((a.of->flags ^ b.of->flags) & C_CONST)));
    case C_ARRAY:
        return (a.length == b.length || a.length < 0 || b.length < 0) && ctype_same(*a.of, *b.of);
    case C_RECORD: return a.record == b.record;
    case C_FUNCTION: return same_signature(a.signature, b.signature);
    case C_IMAGE: return a.image == b.image && !((a.flags ^ b.flags) & (C_READS | C_WRITES));
    default: return true;
    }
}

bool ctype_is_complete(ctype t)
{
    if (t.kind == C_RECORD) return t.record->complete;
    return t.kind != C_VOID && (t.kind != C_ARRAY || t.length != LENGTH_NONE);
}

layout ctype_layout(ctype t)
{
    const int64_t largest = INT32_MAX; /* So that no sum or product of sizes overflows. */
    if (t.kind == C_RECORD) return t.record->layout;
    if (t.kind == C_ARRAY) {
        layout whole = ctype_layout(*t.of);
        whole.size = (whole.size < largest ? whole.size : largest) * (t.length < 0 ? 0 : t.length);
        if (whole.size > largest) whole.size = largest;
        return whole;
    }
    const int lanes = t.lanes == 3 ? 4 : t.lanes ? t.lanes : 1;
    const int size = ctype_is_number(t) ? ctype_lane_size(t) * lanes : t.kind > C_VOID ? 4 : 1;
    return (layout){size, size};
}

static int64_t round_up(int64_t size, int64_t alignment)
{
    return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

void ctype_complete_record(record *of)
{
    layout whole = {0, 1};
    for (size_t i = 0; i < of->members.count; i++) {
        field *member = &of->members.items[i];
        const layout own = ctype_layout(member->type);
        member->offset = of->is_union ? 0 : round_up(whole.size, own.alignment);
        if (member->offset + own.size > whole.size) whole.size = member->offset + own.size;
        if (own.alignment > whole.alignment) whole.alignment = own.alignment;
    }
    of->layout = (layout){round_up(whole.size, whole.alignment), whole.alignment};
    of->complete = true;
}

int ctype_depth(ctype t)
{
    int depth = 0;
    for (; t.kind == C_POINTER || t.kind == C_ARRAY; t = *t.of) depth++;
    if (t.kind == C_FUNCTION) return depth + 1 + ctype_depth(t.signature->result);
    return t.kind == C_RECORD ? depth + t.record->depth : depth;
}

const char *ctype_kind_name(int kind)
{
    static const char *const names[] = {"?",   "void", "bool", "char",  "uchar", "short", "ushort",
                                        "int", "uint", "long", "ulong", "half",  "float", "double"};
    return names[kind];
}

const char *ctype_name(arena *pool, ctype t)
{
    static const char *const spaces[] = {"", "", "__global ", "__local ", "__constant ", ""};
    static const char *const accesses[] = {"", "__read_only ", "__write_only ", "__read_write "};
    switch (t.kind) {
    case C_POINTER:
        return arena_format(pool, "%s%s%s *", spaces[t.of->space],
                            t.of->flags & C_CONST ? "const " : "", ctype_name(pool, *t.of));
    case C_ARRAY: return arena_format(pool, "%s[]", ctype_name(pool, *t.of));
    case C_RECORD: return t.record->name;
    case C_FUNCTION: return "function";
    case C_IMAGE: return arena_format(pool, "%s%s", accesses[t.flags / C_READS % 4], t.image->text);
    case C_SAMPLER: return "sampler_t";
    case C_EVENT: return "event_t";
    default: break;
    }
    if (t.flags & C_ADDRESS_SIZED) return ctype_is_unsigned(t) ? "size_t" : "ptrdiff_t";
    return arena_format(pool, t.lanes ? "%s%d" : "%s", ctype_kind_name(t.kind), t.lanes);
}
