#include "lang/parse.h"

#include "lang/bind.h"
#include "lang/declaration.h"
#include "lang/declarator.h"
#include "lang/expression.h"
#include "lang/statement.h"

/* The list's first lexeme is only there to be before the others. */
static parser open_parser(unit *u, lexeme_list *in)
{
    static word end = {"", W_END, NULL, NULL, NULL, NULL};
    for (int i = 0; i < 3; i++) PUSH(u->pool, *in, (lexeme){.is = &end});
    return (parser){u,
                    in->items + 1,
                    .errors_before = u->error_count,
                    .expression = expression_assignment,
                    .block = statement_block,
                    .type_name = declarator_type_name};
}

binding *parse_file(unit *u, lexeme_list *in)
{
    parser p = open_parser(u, in);
    tree *variables = tree_make(u, T_BLOCK, p.at);
    binding *kernel = NULL;
    for (cursor_begin(&p); peek(&p, 0) != W_END; cursor_begin(&p)) {
        if (take(&p, ';')) continue;
        if (p.unclosed && p.unclosed->is->code == '}' && peek(&p, 0) < K_VOID)
            cursor_check_braces(&p);
        if (peek(&p, 0) != W_NAME && peek(&p, 0) < K_VOID) cursor_refuse(&p, "a declaration");
        declaration_parse(&p, variables, NULL);
        if (!p.function) continue;
        p.function->defined = statement_body(&p);
        if (p.function->is_kernel) kernel = p.function;
        p.function = NULL;
        bind_leave(u);
    }
    return kernel;
}

const tree *parse_condition(unit *u, const lexeme_list *in, const lexeme *directive)
{
    lexeme_list own = {0};
    PUSH(u->pool, own, *directive);
    for (size_t i = 0; i < in->count; i++) PUSH(u->pool, own, in->items[i]);
    parser p = open_parser(u, &own);
    u->in_directive = true;
    const tree *condition = expression_parse(&p);
    if (peek(&p, 0) != W_END) cursor_refuse(&p, "an operator");
    if (condition->type.kind && !ctype_is_integer(condition->type))
        unit_error(u, condition->start, "#if takes only integers");
    u->in_directive = false;
    u->doubt = NULL;
    return condition;
}
