#include "lang/typing.h"

#include "base/bounds.h"
#include "lang/bind.h"
#include "lang/call.h"
#include "lang/constant.h"
#include "lang/convert.h"
#include "lang/initializer.h"
#include "lang/member.h"
#include "lang/operator.h"

tree *tree_make(unit *u, tree_kind kind, const lexeme *at)
{
    tree *made = arena_raw(u->pool, sizeof *made);
    *made = (tree){.kind = (uint8_t)kind, .at = at, .start = at};
    return made;
}

tree *tree_append(unit *u, tree *parent, tree *last, tree *child)
{
    *(last ? &last->next : &parent->first) = child;
    if (child->height >= parent->height) parent->height = child->height + 1;
    if (parent->height > LIMIT_TREE_HEIGHT)
        unit_stop(u, PASSED_LIMIT, parent->at, "this passes the limit of %d operators in a chain",
                  LIMIT_TREE_HEIGHT);
    return child;
}

static bool is_called(const lexeme *name)
{
    while ((++name)->is->code == ')') continue;
    return name->is->code == '(';
}

static void type_name(unit *u, tree *t)
{
    const builtin *function = t->at->is->builtin;
    const binding *b = t->binding = bind_find(u, t->at);
    t->constancy = CONSTANT;
    if (!b && !(function && function->forms)) {
        bind_unknown(u, t->at, false);
    } else if (!b || b->kind == B_FUNCTION) {
        if (!is_called(t->at))
            unit_error(u, t->at, "'%s' is a function, and is not called here%s",
                       unit_spelling(u, t->at), bind_argument_hint(u, t->at));
    } else {
        t->type = b->type;
        t->is_object = b->kind == B_VARIABLE;
        const bool fixed =
            !t->is_object || b->type.flags & C_CONST || b->type.space == SPACE_CONSTANT;
        /* The address of what lasts is a constant too. */
        if (b->type.kind && b->depth && !(fixed && b->defined)) t->constancy = VARIES;
        if (!fixed || !b->defined || b->defined->constancy == CONSTANT) return;
        tree value = *b->defined, cast = {T_CAST, .type = b->type, .first = &value};
        value.next = NULL;
        constant_fold(&cast);
        t->constancy = cast.constancy;
        t->value = cast.value;
    }
}

static void type_size(unit *u, tree *t)
{
    const ctype of = t->type;
    const bool steps = t->op == K_VEC_STEP;
    if (of.kind && (steps ? !ctype_is_number(of) : !ctype_is_complete(of)))
        unit_error(u, t->at, "'%s' cannot take %s", t->at->is->text, unit_type(u, of));
    const bool everywhere =
        ctype_is_number(of) && of.kind != C_BOOL && !(of.flags & C_ADDRESS_SIZED);
    t->constancy = everywhere || (u->driverless && of.kind) ? KNOWN : CONSTANT;
    if (t->constancy == KNOWN)
        t->value = ctype_layout(of).size / (steps && everywhere ? ctype_lane_size(of) : 1);
    t->type = steps ? ctype_of(C_INT, 1) : (ctype){C_ULONG, .flags = C_ADDRESS_SIZED};
}

static void type_operation(unit *u, tree *t)
{
    switch (t->kind) {
    case T_CALL: t->type = call_type(u, t); break;
    case T_INDEX: t->type = member_index(u, t); break;
    case T_MEMBER: t->type = member_select(u, t); break;
    case T_UNARY:
    case T_POSTFIX: t->type = operator_unary(u, t); break;
    case T_BINARY: t->type = operator_binary(u, t); break;
    case T_ASSIGN: t->type = operator_assign(u, t); break;
    case T_CONDITIONAL: t->type = operator_conditional(u, t); break;
    case T_CAST: convert_check_cast(u, t->type, t->first); break;
    case T_VECTOR: initializer_check_lanes(u, t->type, t); break;
    default: break;
    }
    constant_fold(t);
    /* A reinterpretation is the only call that compilers fold. */
    const builtin *function = t->kind == T_CALL ? t->first->at->is->builtin : NULL;
    if (t->kind == T_CALL && t->type.kind && !(function && function->tags & BUILTIN_BITS))
        t->constancy = VARIES;
}

tree *typing_finish(unit *u, tree *t)
{
    switch (t->kind) {
    case T_LITERAL: constant_read(u, t); break;
    case T_NAME: type_name(u, t); break;
    case T_SIZE: type_size(u, t); break;
    default: type_operation(u, t);
    }
    if (u->narrow && t->type.flags & C_ADDRESS_SIZED && t->type.kind >= C_LONG)
        t->type.kind -= C_LONG - C_INT;
    return t;
}
