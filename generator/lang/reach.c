#include "lang/reach.h"

#include "lang/bind.h"

typedef struct walker {
    unit *u;
    reach *out;
    LIST(binding *) waiting;
} walker;

static void enqueue(walker *w, binding *function)
{
    if (function->reached || !function->defined) return;
    function->reached = true;
    PUSH(w->u->pool, w->waiting, function);
}

static void walk(walker *w, const tree *t);

static void walk_call(walker *w, const tree *call)
{
    const tree *callee = call->first;
    if (call->binding) enqueue(w, call->binding);
    /* Any overload may be the one, if the arguments did not tell. */
    for (binding *b = callee->binding; b && b->kind == B_FUNCTION && !call->type.kind; b = b->outer)
        enqueue(w, b);
    const builtin *function = callee->kind == T_NAME && !callee->binding
                                  ? language_find(w->u->lang, callee->at->is)
                                  : NULL;
    const int tags = function ? function->tags : 0;
    const int part = callee->at->part;
    if (tags & BUILTIN_COLLECTIVE && !w->out->collective[part])
        w->out->collective[part] = callee->at;
    if (tags & BUILTIN_PLACE && !w->out->place[part]) w->out->place[part] = callee->at;

    const field_list *parameters =
        call->binding ? &call->binding->type.signature->parameters : NULL;
    size_t i = 0;
    for (const tree *a = callee->next; a; a = a->next, i++) {
        const lexeme *name = parameters && i < parameters->count ? parameters->items[i].name : NULL;
        if (a->kind != T_NAME || !name || name->is != a->at->is) walk(w, a);
    }
}

/* For `if` with its chain of `else if`, and for `?:`. */
static void walk_choices(walker *w, const tree *test)
{
    for (; test && test->next; test = test->next->next) {
        walk(w, test);
        if (test->constancy != KNOWN || test->value) walk(w, test->next);
        if (test->constancy == KNOWN && test->value) return;
    }
    if (test) walk(w, test);
}

static void walk(walker *w, const tree *t)
{
    const tree *test = t->kind == T_FOR ? t->first->next : t->kind == T_WHILE ? t->first : NULL;
    if (t->kind == T_CALL) {
        walk_call(w, t);
    } else if (t->kind == T_IF || t->kind == T_CONDITIONAL) {
        walk_choices(w, t->first);
    } else if (t->kind == T_NAME) {
        if (t->binding && t->binding->is_parameter && !t->binding->reached &&
            bind_is_kilns(t->at)) {
            t->binding->reached = true;
            PUSH(w->u->pool, w->out->used, t->at->is);
        }
    } else if (test && test->constancy == KNOWN && !test->value) {
        walk(w, t->first);
    } else if (t->constancy != KNOWN) {
        for (const tree *child = t->first; child; child = child->next) {
            if (child->kind == T_BLOCK && child->at->part > PART_KERNEL && t->kind == T_BLOCK &&
                t->at->part == PART_GENERATED)
                w->out->blocks[child->at->part] = child;
            walk(w, child);
        }
    }
}

void reach_find(unit *u, binding *kernel, reach *out)
{
    walker w = {.u = u, .out = out};
    enqueue(&w, kernel);
    for (size_t i = 0; i < w.waiting.count; i++) walk(&w, w.waiting.items[i]->defined);
}
