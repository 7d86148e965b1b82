#include "lang/statement.h"

#include "base/names.h"
#include "lang/attribute.h"
#include "lang/bind.h"
#include "lang/convert.h"
#include "lang/declaration.h"
#include "lang/declarator.h"
#include "lang/expression.h"

struct body {
    map labels; /* Their lexemes, by name. */
    LIST(const lexeme *) label_names, jumps;
    map *cases; /* Of the innermost switch, by value. `default` is the empty key. */
    bool in_loop;
};

static tree *parse_statement(parser *p);

static tree *parse_test(parser *p, const lexeme *keyword)
{
    tree *test = expression_parse(p);
    const ctype type = convert_read(p->u, test);
    const bool is_switch = keyword->is->code == K_SWITCH;
    if (type.kind && (!ctype_is_scalar(type) || (is_switch && !ctype_is_integer(type))))
        unit_error(p->u, test->start, "'%s' cannot test %s%s", keyword->is->text,
                   unit_type(p->u, type), type.lanes && !is_switch ? "; use any() or all()" : "");
    return test;
}

static tree *parse_bracketed_test(parser *p, const lexeme *keyword)
{
    cursor_expect(p, '(');
    tree *test = parse_test(p, keyword);
    cursor_expect(p, ')');
    return test;
}

static tree *parse_loop_body(parser *p)
{
    const bool outer = p->body->in_loop;
    p->body->in_loop = true;
    tree *body = parse_statement(p);
    p->body->in_loop = outer;
    return body;
}

static void parse_if(parser *p, tree *t)
{
    tree *last = NULL;
    do {
        last = tree_append(p->u, t, last, parse_bracketed_test(p, t->at));
        last = tree_append(p->u, t, last, parse_statement(p));
        if (!take(p, K_ELSE)) return;
    } while (take(p, K_IF));
    tree_append(p->u, t, last, parse_statement(p));
}

static void parse_for(parser *p, tree *t)
{
    unit *u = p->u;
    bind_enter(u);
    cursor_expect(p, '(');
    tree *last = tree_make(u, T_BLOCK, p->at);
    if (declarator_starts_declaration(p)) {
        declaration_parse(p, last, NULL);
    } else if (!take(p, ';')) {
        last = expression_parse(p);
        cursor_expect(p, ';');
    }
    tree_append(u, t, NULL, last);
    last = tree_append(u, t, last,
                       peek(p, 0) == ';' ? tree_make(u, T_EMPTY, p->at) : parse_test(p, t->at));
    cursor_expect(p, ';');
    last = tree_append(u, t, last,
                       peek(p, 0) == ')' ? tree_make(u, T_EMPTY, p->at) : expression_parse(p));
    cursor_expect(p, ')');
    tree_append(u, t, last, parse_loop_body(p));
    bind_leave(u);
}

static void parse_switch(parser *p, tree *t)
{
    map cases = {.pool = p->u->pool}, *outer = p->body->cases;
    tree_append(p->u, t, NULL, parse_bracketed_test(p, t->at));
    p->body->cases = &cases;
    tree_append(p->u, t, t->first, parse_statement(p));
    p->body->cases = outer;
}

static void parse_return(parser *p, tree *t)
{
    const binding *function = p->function;
    const ctype result = function->type.signature->result;
    /* A macro can hide one in linked code, which would skip the steps after it. */
    const bool linked = t->at->part > PART_KERNEL && function->name->part == PART_GENERATED;
    p->u->crossed |= linked;
    if (peek(p, 0) == ';') {
        if (linked && result.kind != C_VOID)
            unit_error(p->u, t->at, "elementwise code cannot return; it updates in_out_value");
        else if (result.kind && result.kind != C_VOID)
            unit_error(p->u, t->at, "'%s' must return %s", unit_spelling(p->u, function->name),
                       unit_type(p->u, result));
        return;
    }
    const tree *value = tree_append(p->u, t, NULL, expression_parse(p));
    if (result.kind != C_VOID)
        convert_check(p->u, result, value, "as the result", NULL);
    else if (value->type.kind && value->type.kind != C_VOID)
        unit_error(p->u, value->start, "%s returns nothing",
                   function->is_kernel ? "a kernel" : "this function");
}

static void parse_jump(parser *p, tree *t)
{
    if (t->op == K_RETURN) {
        parse_return(p, t);
    } else if (t->op == K_GOTO) {
        const lexeme *label = cursor_expect_name(p);
        PUSH(p->u->pool, p->body->jumps, label);
    } else if (!p->body->in_loop && (t->op == K_CONTINUE || !p->body->cases)) {
        unit_error(p->u, t->at, "'%s' is not in a loop", t->at->is->text);
    }
    cursor_expect(p, ';');
}

/* Only the operands are code: `"=r"(x)`, in the parts that colons divide. */
static void parse_assembly(parser *p, tree *t)
{
    tree *last = NULL;
    while (peek(p, 0) >= W_NAME) p->at++;
    cursor_expect(p, '(');
    while (!take(p, ')')) {
        if (take(p, '(')) {
            last = tree_append(p->u, t, last, expression_parse(p));
            cursor_expect(p, ')');
        } else if (take(p, '[')) {
            cursor_expect_name(p);
            cursor_expect(p, ']');
        } else if (!take(p, W_STRING) && !take(p, ':') && !take(p, ',')) {
            cursor_refuse(p, "a string, an operand or ')'");
        }
    }
    cursor_expect(p, ';');
}

static bool starts_label(const parser *p)
{
    return peek(p, 0) == K_CASE || peek(p, 0) == K_DEFAULT ||
           (peek(p, 0) == W_NAME && peek(p, 1) == ':');
}

static tree *parse_label(parser *p)
{
    unit *u = p->u;
    tree *t = tree_make(u, T_LABEL, p->at++);
    const bool named = t->at->is->code == W_NAME;
    const void *key = named ? t->at->is->text : "";
    size_t size = strlen(key);
    if (t->at->is->code == K_CASE) {
        const tree *value = tree_append(u, t, NULL, expression_assignment(p));
        if (value->constancy == VARIES || (value->type.kind && !ctype_is_integer(value->type)))
            unit_error(u, value->start, "expected an integer that is known at build time");
        if (take(p, S_ELLIPSIS)) expression_assignment(p);
        key = value->constancy == KNOWN ? &value->value : NULL;
        size = sizeof value->value;
    }
    cursor_expect(p, ':');
    map *taken = named ? &p->body->labels : p->body->cases;
    if (!taken) unit_error(u, t->at, "'%s' is not in a switch", t->at->is->text);
    if (taken && key && map_get(taken, key, size))
        unit_error(u, t->at, "there is such a %s already", named ? "label" : "case");
    if (taken && key) map_put(taken, key, size, (void *)t->at);
    if (named) PUSH(u->pool, p->body->label_names, t->at);
    return t;
}

static tree *parse_keyword(parser *p, tree_kind kind)
{
    tree *t = tree_make(p->u, kind, p->at++);
    t->op = (uint8_t)t->at->is->code;
    if (kind == T_IF) parse_if(p, t);
    if (kind == T_FOR) parse_for(p, t);
    if (kind == T_SWITCH) parse_switch(p, t);
    if (kind == T_JUMP) parse_jump(p, t);
    if (kind == T_OPAQUE) parse_assembly(p, t);
    if (kind == T_WHILE) {
        tree_append(p->u, t, NULL, parse_bracketed_test(p, t->at));
        tree_append(p->u, t, t->first, parse_loop_body(p));
    } else if (kind == T_DO) {
        tree_append(p->u, t, NULL, parse_loop_body(p));
        if (!take(p, K_WHILE)) cursor_refuse(p, "'while'");
        tree_append(p->u, t, t->first, parse_bracketed_test(p, p->at - 1));
        cursor_expect(p, ';');
    }
    return t;
}

static tree *parse_unlabelled(parser *p)
{
    attribute_parse(p);
    switch (peek(p, 0)) {
    case '{': return statement_block(p);
    case ';': return parse_keyword(p, T_EMPTY);
    case K_IF: return parse_keyword(p, T_IF);
    case K_FOR: return parse_keyword(p, T_FOR);
    case K_WHILE: return parse_keyword(p, T_WHILE);
    case K_DO: return parse_keyword(p, T_DO);
    case K_SWITCH: return parse_keyword(p, T_SWITCH);
    case K_RETURN:
    case K_GOTO:
    case K_BREAK:
    case K_CONTINUE: return parse_keyword(p, T_JUMP);
    default: break;
    }
    if (attribute_is_assembly(p)) return parse_keyword(p, T_OPAQUE);
    tree *t = expression_parse(p);
    cursor_expect(p, ';');
    return t;
}

/* One with labels becomes a block. */
static tree *parse_statement(parser *p)
{
    cursor_begin(p);
    cursor_descend(p);
    tree *block = starts_label(p) ? tree_make(p->u, T_BLOCK, p->at) : NULL, *last = NULL;
    while (starts_label(p)) last = tree_append(p->u, block, last, parse_label(p));
    tree *t = parse_unlabelled(p);
    if (block) tree_append(p->u, block, last, t);
    p->depth--;
    return block ? block : t;
}

static tree *parse_items(parser *p)
{
    tree *block = tree_make(p->u, T_BLOCK, p->at), *last = NULL;
    cursor_expect(p, '{');
    for (cursor_begin(p); !take(p, '}'); cursor_begin(p)) {
        p->opened = block->at;
        if (peek(p, 0) == W_END && !p->unclosed) p->unclosed = block->at;
        attribute_parse(p);
        if (starts_label(p))
            last = tree_append(p->u, block, last, parse_label(p));
        else if (declarator_starts_declaration(p))
            last = declaration_parse(p, block, last);
        else
            last = tree_append(p->u, block, last, parse_statement(p));
    }
    const lexeme *close = p->at - 1;
    if (block->at->part != close->part && !p->unclosed)
        p->unclosed = close->part == PART_GENERATED ? block->at : close;
    return block;
}

tree *statement_block(parser *p)
{
    bind_enter(p->u);
    tree *block = parse_items(p);
    bind_leave(p->u);
    return block;
}

tree *statement_body(parser *p)
{
    unit *u = p->u;
    struct body own = {.labels = {.pool = u->pool}};
    p->body = &own;
    tree *block = parse_items(p);
    p->body = NULL;
    for (size_t i = 0; i < own.jumps.count; i++) {
        const lexeme *name = own.jumps.items[i], *label = map_get_name(&own.labels, name->is->text);
        if (label) {
            unit_meet(u, name, label->part);
            continue;
        }
        hint meant = {.pool = u->pool, .wrong = unit_spelling(u, name)};
        for (size_t j = 0; j < own.label_names.count; j++)
            hint_offer(&meant, unit_spelling(u, own.label_names.items[j]));
        unit_error(u, name, "there is no label '%s'%s", meant.wrong, hint_text(&meant));
    }
    return block;
}
