#include "lang/cursor.h"

#include "base/bounds.h"

/* Just after the lexeme, if it stands in its file as it is spelt. */
static lexeme end_of(const unit *u, const lexeme *l)
{
    lexeme end = *l;
    const source *file = source_at(u->lang->all, l->at);
    const size_t size = strlen(l->is->text);
    if (file && !strncmp(file->text + (l->at - file->base), l->is->text, size))
        end.at += (origin)size;
    return end;
}

void cursor_check_braces(parser *p)
{
    if (!p->unclosed) return;
    unit_stop(p->u, STOPPED, p->unclosed,
              p->unclosed->is->code == '{' ? "this '{' is never closed"
                                           : "this '}' closes nothing");
}

void cursor_refuse(parser *p, const char *what)
{
    unit *u = p->u;
    if (u->error_count > p->errors_before) unit_leave(u, STOPPED); /* That one is the cause. */
    cursor_check_braces(p);
    const lexeme *found = p->at;
    if (!found->at || found->is->code == W_END || !strcmp(what, "';'")) {
        const lexeme end = end_of(u, found - 1);
        unit_stop(u, STOPPED, &end, "expected %s here", what);
    }
    unit_stop(u, STOPPED, found, "expected %s, not '%s'", what, unit_spelling(u, found));
}

void cursor_expect(parser *p, char symbol)
{
    if (!take(p, symbol)) cursor_refuse(p, (const char[]){'\'', symbol, '\'', 0});
}

const lexeme *cursor_expect_name(parser *p)
{
    if (!take(p, W_NAME)) cursor_refuse(p, "a name");
    return p->at - 1;
}

void cursor_skip_group(parser *p)
{
    cursor_expect(p, '(');
    for (int depth = 1; depth; p->at++) {
        if (peek(p, 0) == W_END) cursor_refuse(p, "')'");
        depth += (peek(p, 0) == '(') - (peek(p, 0) == ')');
    }
}

void cursor_descend(parser *p)
{
    if (++p->depth > LIMIT_CODE_NESTING)
        unit_stop(p->u, PASSED_LIMIT, p->at, "this code is nested deeper than the limit of %d",
                  LIMIT_CODE_NESTING);
}

void cursor_begin(parser *p)
{
    p->errors_before = p->u->error_count;
    p->u->doubt = p->aligned = NULL;
}
