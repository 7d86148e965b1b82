#include "lang/expression.h"

#include "lang/declarator.h"
#include "lang/initializer.h"

static tree *parse_unary(parser *p);

/* An operator's node with its first operand, or its only one. */
static tree *operation(parser *p, tree_kind kind, const lexeme *at, tree *first)
{
    tree *t = tree_make(p->u, kind, at);
    t->op = (uint8_t)at->is->code;
    t->start = first->start;
    tree_append(p->u, t, NULL, first);
    return t;
}

/* Appends what stands between the commas, and takes the closing parenthesis. */
static void parse_list(parser *p, tree *t, tree *last)
{
    do {
        /* A driver's built-in may take a type. */
        if (p->u->doubt && t->kind == T_CALL && declarator_starts_type(p, 0))
            declarator_type_name(p);
        else
            last = tree_append(p->u, t, last, expression_assignment(p));
    } while (take(p, ','));
    if (!take(p, ')')) cursor_refuse(p, "',' or ')'");
}

static tree *parse_primary(parser *p)
{
    const lexeme *at = p->at;
    const int code = peek(p, 0);
    if (code == W_NAME && !declarator_starts_type(p, 0))
        return typing_finish(p->u, tree_make(p->u, T_NAME, p->at++));
    if ((code >= W_NUMBER && code <= W_STRING) || code == K_TRUE || code == K_FALSE) {
        for (p->at++; code == W_STRING && peek(p, 0) == W_STRING;) p->at++;
        return typing_finish(p->u, tree_make(p->u, T_LITERAL, at));
    }
    if (code == '^' && p->u->modern) unit_stop(p->u, GAVE_UP, at, "this is a block");
    if (!take(p, '(')) cursor_refuse(p, "an expression");
    tree *t = peek(p, 0) == '{' && p->function ? operation(p, T_OPAQUE, at, p->block(p))
                                               : expression_parse(p);
    cursor_expect(p, ')');
    if (t->kind != T_NAME && at->part == t->start->part) t->start = at;
    return t;
}

static tree *parse_postfixes(parser *p, tree *t)
{
    for (;; t = typing_finish(p->u, t)) {
        const lexeme *at = p->at;
        tree *operand = t;
        if (take(p, '(')) {
            t = operation(p, T_CALL, at, operand);
            if (!take(p, ')')) parse_list(p, t, operand);
        } else if (take(p, '[')) {
            t = operation(p, T_INDEX, at, operand);
            tree_append(p->u, t, operand, expression_parse(p));
            cursor_expect(p, ']');
        } else if (take(p, '.') || take(p, S_ARROW)) {
            t = operation(p, T_MEMBER, at, operand);
            t->at = cursor_expect_name(p);
        } else if (take(p, S_INCREMENT) || take(p, S_DECREMENT)) {
            t = operation(p, T_POSTFIX, at, operand);
        } else {
            return t;
        }
    }
}

/* After a type in parentheses: a compound literal, a vector literal or a cast. */
static tree *parse_typed(parser *p, const lexeme *at, ctype type)
{
    unit *u = p->u;
    if (peek(p, 0) == '{') {
        tree *list = expression_initializer(p);
        list->type = initializer_check(u, type, list, NULL);
        if (!type.space) list->type.space = SPACE_PRIVATE;
        list->is_object = true;
        list->start = at;
        return parse_postfixes(p, list);
    }
    const bool listed =
        type.lanes && peek(p, 0) == '(' && peek(p, 1) != '{' && !declarator_starts_type(p, 1);
    tree *t = tree_make(u, listed ? T_VECTOR : T_CAST, at);
    t->type = type.kind == C_ARRAY ? type : ctype_value(u->pool, type);
    if (!listed) {
        tree_append(u, t, NULL, parse_unary(p));
        return typing_finish(u, t);
    }
    p->at++;
    parse_list(p, t, NULL);
    if (!t->first->next) t->kind = T_CAST;
    return parse_postfixes(p, typing_finish(u, t));
}

/* False, and takes nothing, unless a type in parentheses is next. */
static bool parse_bracketed_type(parser *p, ctype *out)
{
    if (peek(p, 0) != '(' || !declarator_starts_type(p, 1)) return false;
    p->at++;
    *out = declarator_type_name(p);
    cursor_expect(p, ')');
    return true;
}

static tree *parse_size(parser *p, const lexeme *at)
{
    tree *t = tree_make(p->u, T_SIZE, at);
    t->op = (uint8_t)at->is->code;
    if (!parse_bracketed_type(p, &t->type))
        t->type = parse_unary(p)->type;
    else if (peek(p, 0) == '{' || (peek(p, 0) == '(' && t->type.lanes))
        t->type = parse_typed(p, at + 1, t->type)->type;
    return typing_finish(p->u, t);
}

static tree *parse_unary(parser *p)
{
    const lexeme *at = p->at;
    const int code = peek(p, 0);
    tree *t;
    ctype type;
    cursor_descend(p);
    if (code == S_INCREMENT || code == S_DECREMENT ||
        (code && code < 128 && strchr("+-!~*&", code))) {
        p->at++;
        t = typing_finish(p->u, operation(p, T_UNARY, at, parse_unary(p)));
        t->start = at;
    } else if (take(p, K_SIZEOF) || take(p, K_VEC_STEP)) {
        t = parse_size(p, at);
    } else if (parse_bracketed_type(p, &type)) {
        t = parse_typed(p, at, type);
    } else {
        t = parse_postfixes(p, parse_primary(p));
    }
    p->depth--;
    return t;
}

/* 0 for what is no binary operator. */
static int precedence(int code)
{
    static const uint8_t levels[W_NAME] = {
        [S_OR] = 1,      [S_AND] = 2, ['|'] = 3, ['^'] = 4,       ['&'] = 5,        [S_EQUAL] = 6,
        [S_UNEQUAL] = 6, ['<'] = 7,   ['>'] = 7, [S_AT_MOST] = 7, [S_AT_LEAST] = 7, [S_LEFT] = 8,
        [S_RIGHT] = 8,   ['+'] = 9,   ['-'] = 9, ['*'] = 10,      ['/'] = 10,       ['%'] = 10};
    return code < W_NAME ? levels[code] : 0;
}

static tree *parse_binary(parser *p, int above)
{
    tree *t = parse_unary(p);
    for (int level; (level = precedence(peek(p, 0))) > above; t = typing_finish(p->u, t)) {
        t = operation(p, T_BINARY, p->at++, t);
        tree_append(p->u, t, t->first, parse_binary(p, level));
    }
    return t;
}

static tree *parse_conditional(parser *p)
{
    tree *t = parse_binary(p, 0);
    if (peek(p, 0) != '?') return t;
    cursor_descend(p);
    t = operation(p, T_CONDITIONAL, p->at++, t);
    /* `a ?: b` gives a itself, which compilers type in ways of their own. */
    tree *chosen = peek(p, 0) == ':' ? tree_make(p->u, T_OPAQUE, p->at) : expression_parse(p);
    cursor_expect(p, ':');
    tree_append(p->u, t, t->first, chosen);
    tree_append(p->u, t, chosen, parse_conditional(p));
    p->depth--;
    return typing_finish(p->u, t);
}

tree *expression_assignment(parser *p)
{
    tree *t = parse_conditional(p);
    if (peek(p, 0) != '=' && peek(p, 0) != S_UPDATE) return t;
    cursor_descend(p);
    const char first = *p->at->is->text;
    t = operation(p, T_ASSIGN, p->at++, t);
    t->op = first == '<' ? S_LEFT : first == '>' ? S_RIGHT : (uint8_t)first;
    tree_append(p->u, t, t->first, expression_assignment(p));
    p->depth--;
    return typing_finish(p->u, t);
}

tree *expression_parse(parser *p)
{
    tree *t = expression_assignment(p);
    for (; peek(p, 0) == ','; t = typing_finish(p->u, t)) {
        t = operation(p, T_BINARY, p->at++, t);
        tree_append(p->u, t, t->first, expression_assignment(p));
    }
    return t;
}

static tree *parse_designated(parser *p)
{
    tree *t = tree_make(p->u, T_DESIGNATED, p->at), *last = NULL;
    while (peek(p, 0) == '.' || peek(p, 0) == '[') {
        const bool named = take(p, '.');
        last = tree_append(p->u, t, last,
                           named ? tree_make(p->u, T_MEMBER, cursor_expect_name(p))
                                 : tree_make(p->u, T_INDEX, p->at++));
        if (named) continue;
        tree_append(p->u, last, NULL, parse_conditional(p));
        if (peek(p, 0) == S_ELLIPSIS) unit_stop(p->u, GAVE_UP, p->at, "this is a range");
        cursor_expect(p, ']');
    }
    if (last->kind == T_MEMBER || peek(p, 0) == '=') cursor_expect(p, '=');
    tree *steps = t->first, *value = tree_append(p->u, t, NULL, expression_initializer(p));
    value->next = steps;
    t->constancy = value->constancy;
    return t;
}

tree *expression_initializer(parser *p)
{
    if (peek(p, 0) != '{') return expression_assignment(p);
    cursor_descend(p);
    tree *t = tree_make(p->u, T_LIST, p->at++), *last = NULL;
    t->constancy = CONSTANT;
    for (bool more = true; more && peek(p, 0) != '}'; more = take(p, ',')) {
        const bool designated = peek(p, 0) == '.' || peek(p, 0) == '[';
        last = tree_append(p->u, t, last,
                           designated ? parse_designated(p) : expression_initializer(p));
        if (last->constancy == VARIES) t->constancy = VARIES;
    }
    cursor_expect(p, '}');
    p->depth--;
    return t;
}
