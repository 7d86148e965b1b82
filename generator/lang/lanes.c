/* The proof is by induction. Every vector starts as an operand or as copies of one scalar, every
 * operation on it is lanewise, and no scalar depends on a vector. */
#include "lang/lanes.h"

#include "lang/bind.h"

typedef struct prover {
    unit *u;
    uint64_t mark; /* In a binding's `proofs`. */
    LIST(const tree *) waiting;
} prover;

static void follow(prover *p, binding *b)
{
    if (!b || !b->defined || b->proofs & p->mark) return;
    b->proofs |= p->mark;
    PUSH(p->u->pool, p->waiting, b->defined);
}

/* Whether the bytes of one type can be seen as another's through it. */
static bool may_disguise(ctype t)
{
    while (t.kind == C_POINTER || t.kind == C_ARRAY) t = *t.of;
    return t.kind <= C_VOID || (t.kind == C_RECORD && t.record->is_union);
}

static bool may_be_private(ctype t)
{
    if (t.kind != C_POINTER && t.kind != C_ARRAY) return false;
    const int space = t.kind == C_ARRAY ? t.space : t.of->space;
    return space == SPACE_PRIVATE || space == SPACE_GENERIC;
}

static bool call_holds(prover *p, const tree *call)
{
    const tree *name = call->first;
    follow(p, call->binding);
    if (call->binding) return call->binding->defined != NULL;
    const builtin *function = name->at->is->builtin; /* As the result's type is known. */
    if (function->tags & BUILTIN_BITS) return call->type.lanes == name->next->type.lanes;
    return function->tags & BUILTIN_LANEWISE ||
           (lexeme_is(name->at, "vload_half") && !may_be_private(name->next->next->type));
}

/* Kiln packs unrelated scalars into vectors, and takes them out again. */
static bool is_uniform(const tree *swizzle)
{
    const tree *vector = swizzle->first;
    return swizzle->at->part == PART_GENERATED && vector->kind == T_NAME &&
           vector->binding->is_parameter && bind_is_kilns(vector->at);
}

static bool node_holds(prover *p, const tree *t)
{
    const bool is_call = t->kind == T_CALL;
    if (t->kind < T_EMPTY && t->kind != T_DESIGNATED &&
        (is_call ? !t->type.kind : t->type.kind != C_VOID && may_disguise(t->type)))
        return false;
    const bool writes = t->kind == T_ASSIGN || t->op == S_INCREMENT || t->op == S_DECREMENT;
    if (writes) return t->first->type.space == SPACE_PRIVATE;
    /* Memory may give a scalar, which is then the same for every lane. */
    const bool from_memory = t->is_object && t->kind != T_NAME && t->type.space > SPACE_PRIVATE;
    if (from_memory && !ctype_is_scalar(t->type) && t->type.kind != C_ARRAY) return false;
    switch (t->kind) {
    case T_NAME:
        if (t->type.space > SPACE_PRIVATE) follow(p, t->binding);
        return t->type.space <= SPACE_PRIVATE || t->binding->defined;
    case T_CALL: return call_holds(p, t);
    case T_INDEX: return !t->first->type.lanes;
    case T_SWIZZLE: return is_uniform(t);
    case T_CAST: return !may_be_private(t->type) && !may_be_private(t->first->type);
    case T_LIST: return !t->type.lanes || !t->first;
    case T_VECTOR:
    case T_SIZE:
    case T_OPAQUE: return false;
    default: return true;
    }
}

static bool tree_holds(prover *p, const tree *t)
{
    if (!node_holds(p, t)) return false;
    if (t->kind == T_DESIGNATED) return tree_holds(p, t->first);
    for (const tree *child = t->kind == T_CALL ? t->first->next : t->first; child;
         child = child->next)
        if (!tree_holds(p, child)) return false;
    return true;
}

bool lanes_are_independent(unit *u, const tree *block)
{
    prover p = {.u = u, .mark = UINT64_C(1) << block->at->part};
    PUSH(u->pool, p.waiting, block);
    for (size_t i = 0; i < p.waiting.count; i++)
        if (!tree_holds(&p, p.waiting.items[i])) return false;
    return !u->puns;
}
