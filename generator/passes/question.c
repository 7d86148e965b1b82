#include "passes/question.h"

#include "passes/layout.h"

/* Elementwise code may divide by its scalars, for every element. */
static bool is_for_link(const build *b, const question *asked)
{
    const int value = arg_find(&b->in->args, asked->text);
    return asked->link ||
           (value >= 0 && (b->in->op->elementwise || (size_t)value >= b->in->op->args.count));
}

static bool stays_literal(const build *b, const question *asked, const expr *e, bool fixed)
{
    if (!fixed || !b->current.shared || is_for_link(b, asked)) return true;
    if (asked->lane == KILN_LANE_LOW || asked->lane == KILN_LANE_HIGH) return true;
    if (e->real) return false;
    const int64_t most = b->current.largest_literal;
    return (e->value >= -most && e->value <= most) || e->value < INT32_MIN || e->value > INT32_MAX;
}

answer question_settle(build *b, const question *asked, const expr *e, bool fixed)
{
    if (expr_known(e) && (!asked->wish || stays_literal(b, asked, e, fixed)))
        return (answer){.number = e};
    if (!asked->wish) return (answer){0};
    const kiln_lane plain = e->real ? KILN_LANE_FLOAT : KILN_LANE_INT;
    const char *written = arena_copy(&b->pool, asked->text, strlen(asked->text));
    return (answer){.name = layout_uniform(b, e, asked->lane == ANY_LANE ? plain : asked->lane,
                                           asked->wish, written)};
}

bool question_ask(build *b, const question *asked, answer *out)
{
    bool fixed = false;
    scope in = build_scope(b, asked->link);
    in.used_fact = &fixed;
    const expr *e =
        expr_parse_snippet(&in, &(snippet){asked->text, strlen(asked->text), NULL, asked->at});
    if (e) *out = question_settle(b, asked, e, fixed);
    return e != NULL;
}
