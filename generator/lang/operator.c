#include "lang/operator.h"

#include "lang/convert.h"

static const ctype unknown = {.kind = C_UNKNOWN};

static ctype promoted(ctype t)
{
    return !t.lanes && t.kind && t.kind < C_INT ? ctype_of(C_INT, 1) : t;
}

static ctype truth_of(ctype t)
{
    return t.lanes ? ctype_mask(t) : t.kind ? ctype_of(C_INT, 1) : unknown;
}

static bool is_index(ctype t)
{
    return ctype_is_integer(t) && !t.lanes;
}

static bool repeats_a_lane(const tree *t)
{
    for (; t->kind == T_SWIZZLE; t = t->first)
        if (t->value) return true;
    return false;
}

static void check_target(unit *u, const tree *target)
{
    const ctype type = target->type;
    const tree *root = target;
    while (root->kind == T_MEMBER || root->kind == T_SWIZZLE || root->kind == T_INDEX ||
           (root->kind == T_UNARY && root->op == '*'))
        root = root->first;
    const char *why = NULL;
    if (!type.kind) return;
    if (!target->is_object)
        why = "it is not a variable";
    else if (type.space == SPACE_CONSTANT)
        why = "it is in constant memory";
    else if (type.flags & C_CONST)
        why = "it is constant";
    else if (type.kind == C_ARRAY || type.kind == C_IMAGE || type.kind == C_SAMPLER)
        why = type.kind == C_ARRAY ? "it is an array" : "images and samplers are fixed";
    else if (repeats_a_lane(target))
        why = "it names a lane twice";
    if (!why) return;
    const char *name = root->kind == T_NAME ? unit_spelling(u, root->at) : NULL;
    unit_error(u, target->start, "cannot write to %s: %s",
               !name ? "this"
                     : arena_format(u->pool, root == target ? "'%s'" : "this part of '%s'", name),
               why);
}

static ctype address_of(unit *u, const tree *t)
{
    const tree *operand = t->first;
    const bool is_lane =
        operand->kind == T_SWIZZLE || (operand->kind == T_INDEX && operand->first->type.lanes);
    if (operand->is_object && !is_lane) return ctype_pointer(u->pool, operand->type);
    unit_error(u, t->at, is_lane ? "a vector's lanes have no address" : "this has no address");
    return unknown;
}

ctype operator_unary(unit *u, tree *t)
{
    if (!t->first->type.kind) return unknown;
    if (t->op == '&') return address_of(u, t);
    const ctype a = convert_read(u, t->first);
    if (t->op == S_INCREMENT || t->op == S_DECREMENT) {
        check_target(u, t->first);
        if (ctype_is_scalar(a) || ctype_is_integer(a)) return a;
    } else if (t->op == '*') {
        t->is_object = a.kind == C_POINTER && a.of->kind != C_VOID;
        if (a.kind == C_POINTER) return *a.of;
    } else if (t->op == '!') {
        if (ctype_is_number(a) || a.kind == C_POINTER) return truth_of(a);
    } else if (t->op == '~' ? ctype_is_integer(a) : ctype_is_number(a)) {
        return promoted(a);
    }
    unit_error(u, t->at, "'%s' cannot take %s", t->at->is->text, unit_type(u, a));
    return unknown;
}

static ctype refuse(unit *u, const tree *t, ctype a, ctype b, const char *advice)
{
    unit_error(u, t->at, "'%s' cannot take %s and %s%s",
               t->kind == T_CONDITIONAL ? "?:" : t->at->is->text, unit_type(u, a), unit_type(u, b),
               advice);
    return unknown;
}

/* What two numbers have in common, with no promotion. A scalar may not outrank a vector. */
static ctype common(unit *u, const tree *t, ctype a, ctype b)
{
    if (!ctype_is_number(a) || !ctype_is_number(b)) return refuse(u, t, a, b, "");
    if (!a.lanes && !b.lanes) return a.kind >= b.kind ? a : b;
    if (a.lanes && b.lanes)
        return ctype_same(a, b)
                   ? a
                   : refuse(u, t, a, b,
                            a.lanes == b.lanes ? convert_advice(u, a, b) : ", whose widths differ");
    const ctype vector = a.lanes ? a : b, scalar = a.lanes ? b : a;
    if (scalar.kind <= vector.kind) return vector;
    return refuse(u, t, a, b,
                  arena_format(u->pool, "; cast the %s to %s, or convert the vector",
                               unit_type(u, scalar), ctype_kind_name(vector.kind)));
}

/* For a comparison or a choice, of which one side at least is a pointer. */
static ctype common_pointer(unit *u, const tree *t, const tree *left, ctype a, ctype b)
{
    const bool first = a.kind == C_POINTER && !(convert_is_null(left) && b.kind == C_POINTER);
    const ctype pointer = first ? a : b, other = first ? b : a;
    if (convert_is_null(first ? left->next : left) || is_index(other)) return pointer;
    if (other.kind != C_POINTER) return refuse(u, t, a, b, "");
    if (!a.of->kind || !b.of->kind) return unknown;
    const bool holds_b = convert_space_fits(a.of->space, b.of->space);
    if (!holds_b && !convert_space_fits(b.of->space, a.of->space))
        return refuse(u, t, a, b, ", which are in different address spaces");
    ctype to = holds_b ? *a.of : *b.of;
    to.flags |= (a.of->flags | b.of->flags) & C_CONST;
    return ctype_same(*a.of, *b.of) ? ctype_pointer(u->pool, to) : unknown;
}

static ctype pointer_arithmetic(unit *u, const tree *t, ctype a, ctype b)
{
    if (t->op == '+' ? is_index(a) || is_index(b) : is_index(b)) return is_index(a) ? b : a;
    if (t->op == '-' && a.kind == b.kind && ctype_same(*a.of, *b.of))
        return common_pointer(u, t, t->first, a, b).kind ? (ctype){C_LONG, .flags = C_ADDRESS_SIZED}
                                                         : unknown;
    if (!ctype_is_number(b)) return refuse(u, t, a, b, "");
    unit_error(u, t->first->next->start, "an offset must be an integer, not %s", unit_type(u, b));
    return unknown;
}

ctype operator_binary(unit *u, const tree *t)
{
    const ctype a = convert_read(u, t->first), b = convert_read(u, t->first->next);
    if (t->op == ',') return b;
    if (!a.kind || !b.kind) {
        const bool decided = t->op == (t->first->value ? S_OR : S_AND) && u->in_directive;
        return decided && t->first->constancy == KNOWN ? truth_of(a) : unknown;
    }
    const bool pointers = a.kind == C_POINTER || b.kind == C_POINTER;
    const bool whole = ctype_is_integer(a) && ctype_is_integer(b);
    switch (t->op) {
    case '+':
    case '-': return pointers ? pointer_arithmetic(u, t, a, b) : promoted(common(u, t, a, b));
    case '*':
    case '/': return promoted(common(u, t, a, b));
    case S_LEFT:
    case S_RIGHT:
        return whole && (!b.lanes || a.lanes == b.lanes) ? promoted(a) : refuse(u, t, a, b, "");
    case S_AND:
    case S_OR:
        return ctype_is_scalar(a) && ctype_is_scalar(b) ? truth_of(a)
                                                        : truth_of(common(u, t, a, b));
    case '%':
    case '&':
    case '|':
    case '^':
        if (whole) return promoted(common(u, t, a, b));
        return refuse(u, t, a, b, t->op == '%' && !pointers ? "; use fmod" : "");
    default: return truth_of(pointers ? common_pointer(u, t, t->first, a, b) : common(u, t, a, b));
    }
}

ctype operator_assign(unit *u, const tree *t)
{
    const tree *target = t->first;
    check_target(u, target);
    const ctype to = convert_read(u, target);
    tree result = {.start = target->next->start};
    if (t->op != '=') result.type = operator_binary(u, t);
    if (target->is_object && target->type.kind != C_ARRAY)
        convert_check(u, to, t->op == '=' ? target->next : &result,
                      target->kind == T_NAME ? "for" : "here",
                      target->kind == T_NAME ? target->at : NULL);
    return to;
}

/* A vector chooses lane by lane, among values of its own width and size. */
static ctype choose_lanes(unit *u, const tree *t, ctype mask, ctype a, ctype b)
{
    const ctype both = common(u, t, a, b), result = ctype_of(both.kind, mask.lanes);
    if (!both.kind) return unknown;
    if ((!both.lanes || both.lanes == mask.lanes) &&
        ctype_same(ctype_mask(result), ctype_mask(mask)))
        return result;
    unit_error(u, t->at, "a condition of %s cannot choose among %s, which needs %s",
               unit_type(u, mask), unit_type(u, both),
               unit_type(u, ctype_mask(both.lanes ? both : result)));
    return unknown;
}

ctype operator_conditional(unit *u, const tree *t)
{
    const tree *left = t->first->next;
    const ctype condition = convert_read(u, t->first);
    const ctype a = convert_read(u, left), b = convert_read(u, left->next);
    if (condition.kind && !ctype_is_integer(condition) && condition.kind != C_POINTER) {
        unit_error(u, t->first->start, "the condition of '?:' cannot be %s; compare it with 0",
                   unit_type(u, condition));
        return unknown;
    }
    if (!condition.kind || !a.kind || !b.kind) return unknown;
    if (condition.lanes) return choose_lanes(u, t, condition, a, b);
    if (a.kind == C_VOID || b.kind == C_VOID) return ctype_of(C_VOID, 1);
    if (a.kind == C_POINTER || b.kind == C_POINTER) return common_pointer(u, t, left, a, b);
    if (a.kind == C_RECORD && ctype_same(a, b)) return a;
    return promoted(common(u, t, a, b));
}
