#include "lang/macro.h"

#include "base/bounds.h"

typedef struct macro {
    const lexeme *body, *end;
    LIST(const word *) parameters;
    bool has_parameters, variadic, pastes, predefined;
    bool active; /* Its expansion is being read. */
    int part;
} macro;

struct saved_macro {
    word *name;
    macro *before;
};

/* Lexemes that are yet to be read: the input, or the expansion of a macro. */
typedef struct frame {
    const lexeme *at, *end;
    macro *of;
    origin site; /* Of the call, for lexemes that have no origin of their own. */
} frame;

typedef struct expander {
    unit *u;
    LIST(frame) frames;
    bool cut;
    int depth;
} expander;

typedef struct argument {
    lexeme_list written, expanded;
} argument;

static void replace(unit *u, const lexeme *name, macro *by)
{
    /* What the language or a driver defines belongs to every part. */
    const macro *before = name->is->macro;
    u->crossed |= before ? before->part != name->part : !by && language_find(u->lang, name->is);
    PUSH(u->pool, u->saved_macros, (struct saved_macro){name->is, name->is->macro});
    name->is->macro = by;
}

static int parameter_index(const macro *m, const lexeme *l)
{
    for (size_t i = 0; l->is->code >= W_NAME && i < m->parameters.count; i++)
        if (m->parameters.items[i] == l->is) return (int)i;
    return -1;
}

/* `at` is the opening parenthesis. Returns what follows the closing one. */
static const lexeme *read_parameters(unit *u, macro *m, const lexeme *at, const lexeme *end)
{
    m->has_parameters = true;
    if (at + 1 < end && at[1].is->code == ')') return at + 2;
    while (++at < end) {
        const bool named = at->is->code >= W_NAME;
        if (named ? parameter_index(m, at) >= 0 : at->is->code != S_ELLIPSIS) break;
        if (m->parameters.count == LIMIT_CODE_NESTING)
            unit_stop(u, PASSED_LIMIT, at, "a macro has more than the limit of %d parameters",
                      LIMIT_CODE_NESTING);
        PUSH(u->pool, m->parameters, named ? at->is : word_named(&u->lang->words, "__VA_ARGS__"));
        at += named;
        m->variadic = at < end && at->is->code == S_ELLIPSIS;
        at += m->variadic;
        if (at < end && at->is->code == ')') return at + 1;
        if (at == end || at->is->code != ',' || m->variadic) break;
    }
    unit_stop(u, STOPPED, at < end ? at : end - 1, "expected a macro's parameters, and then ')'");
}

void macro_define(unit *u, const lexeme *at, const lexeme *end)
{
    macro *m = NEW(u->pool, macro, 1);
    *m = (macro){.body = at + 1, .end = end, .part = at->part, .predefined = !u->guesses};
    if (m->body < end && m->body->is->code == '(' && !m->body->spaced)
        m->body = read_parameters(u, m, m->body, end);
    for (const lexeme *l = m->body; l < end; l++) {
        m->pastes |= l->is->code == S_PASTE;
        if (l->is->code == S_PASTE && (l == m->body || l + 1 == end))
            unit_stop(u, STOPPED, l, "'##' needs something on each side");
        if (l->is->code == '#' && m->has_parameters &&
            (l + 1 == end || parameter_index(m, l + 1) < 0))
            unit_stop(u, STOPPED, l, "expected a parameter after '#'");
    }
    replace(u, at, m);
}

void macro_undefine(unit *u, const lexeme *name)
{
    replace(u, name, NULL);
}

bool macro_is_defined(unit *u, const lexeme *name)
{
    if (name->is->macro) unit_meet(u, name, name->is->macro->part);
    return name->is->macro != NULL;
}

void macro_restore(unit *u)
{
    for (; u->saved_macros.count; u->saved_macros.count--) {
        const struct saved_macro *saved = &u->saved_macros.items[u->saved_macros.count - 1];
        saved->name->macro = saved->before;
    }
}

static void spend(unit *u, const lexeme *at, size_t work)
{
    if ((u->expanded += work) > LIMIT_MACRO_TOKENS)
        unit_stop(u, PASSED_LIMIT, at, "macros expand to more than the limit of %d tokens",
                  LIMIT_MACRO_TOKENS);
}

/* The frame that has the next lexeme, or NULL at the end. */
static frame *current(expander *e)
{
    for (; e->frames.count; e->frames.count--) {
        frame *top = &e->frames.items[e->frames.count - 1];
        if (top->at < top->end) return top;
        if (top->of) top->of->active = false;
    }
    return NULL;
}

static lexeme take(frame *from)
{
    lexeme l = *from->at++;
    if (!l.at) l.at = from->site;
    l.painted |= l.is->macro && l.is->macro->active;
    return l;
}

/* The opening parenthesis is next. */
static argument *read_arguments(expander *e, const macro *m, const lexeme *name)
{
    unit *u = e->u;
    const size_t wanted = m->parameters.count;
    argument *arguments = NEW(u->pool, argument, wanted + 1);
    size_t count = 0;
    take(current(e));
    spend(u, name, wanted);
    for (int depth = 0;;) {
        frame *from = current(e);
        if (!from && e->cut)
            unit_stop(u, GAVE_UP, name, "a directive is in this macro's arguments");
        if (!from)
            unit_stop(u, STOPPED, name, "the '(' after '%s' is never closed", name->is->text);
        const lexeme l = take(from);
        spend(u, name, 1);
        if ((depth += (l.is->code == '(') - (l.is->code == ')')) < 0) break;
        if (!depth && l.is->code == ',' && !(m->variadic && count + 1 == wanted))
            count++;
        else if (count <= wanted)
            PUSH(u->pool, arguments[count].written, l);
    }
    count += count || wanted || arguments->written.count;
    if (count != wanted && !(m->variadic && count + 1 == wanted))
        unit_stop(u, STOPPED, name, "the macro '%s' takes %zu argument%s, not %zu",
                  unit_spelling(u, name), wanted, wanted == 1 ? "" : "s", count);
    return arguments;
}

static void paste(unit *u, lexeme *left, const lexeme *right)
{
    const char *both = arena_format(u->pool, "%s%s", left->is->text, right->is->text);
    const token joined = token_first(both, false);
    spend(u, left, joined.size);
    if (joined.size != strlen(both) || token_is_blank(&joined))
        unit_stop(u, STOPPED, left, "'##' gives '%s', which is not one token", both);
    left->is = word_named(&u->lang->words, both);
    left->painted = false;
}

static void run(expander e, const lexeme *at, const lexeme *end, lexeme_list *out);

/* What the lexeme at *at of the body becomes. `own` is room for a single one. */
static lexeme_list substitute(expander *e, const macro *m, argument *arguments, const lexeme **at,
                              lexeme *own)
{
    const lexeme *l = *at;
    const int index = parameter_index(m, l);
    *own = *l;
    if (m->has_parameters && l->is->code == '#') {
        own->is = word_named(&e->u->lang->words, "\"\""); /* No check reads a string. */
        ++*at;
    }
    if (index < 0) return (lexeme_list){own, 1, 1};
    argument *given = &arguments[index];
    if ((l > m->body && l[-1].is->code == S_PASTE) || (l + 1 < m->end && l[1].is->code == S_PASTE))
        return given->written;
    if (given->written.count && !given->expanded.count)
        run((expander){e->u, .depth = e->depth + 1}, given->written.items,
            given->written.items + given->written.count, &given->expanded);
    return given->expanded;
}

static lexeme_list fill_in(expander *e, const macro *m, argument *arguments, const lexeme *name)
{
    lexeme_list out = {0};
    bool has_left = false;
    for (const lexeme *at = m->body; at < m->end; at++) {
        bool pastes = at->is->code == S_PASTE && at + 1 < m->end;
        at += pastes;
        lexeme own;
        const lexeme_list part = substitute(e, m, arguments, &at, &own);
        spend(e->u, name, part.count + 1);
        /* `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are none. */
        if (pastes && has_left && m->variadic && out.items[out.count - 1].is->code == ',') {
            out.count -= !part.count;
            pastes = false;
        }
        for (size_t i = 0; i < part.count; i++) {
            if (!i && pastes && has_left)
                paste(e->u, &out.items[out.count - 1], part.items);
            else
                PUSH(e->u->pool, out, part.items[i]);
        }
        has_left = part.count || (pastes && has_left);
    }
    return out;
}

/* False if the name is of a macro with parameters, and no arguments follow. */
static bool enter(expander *e, const lexeme *name)
{
    macro *m = name->is->macro;
    frame made = {m->body, m->end, m, name->at};
    const frame *next = m->has_parameters ? current(e) : NULL;
    if (m->has_parameters && (!next || next->at->is->code != '(')) return false;
    unit_meet(e->u, name, m->part);
    if (m->has_parameters || m->pastes) {
        const lexeme_list body =
            fill_in(e, m, m->has_parameters ? read_arguments(e, m, name) : NULL, name);
        if (!body.count) return true;
        made.at = body.items;
        made.end = body.items + body.count;
    }
    spend(e->u, name, (size_t)(made.end - made.at) + 1);
    m->active = !m->predefined; /* Those outlast a unit that stops, and none names itself. */
    PUSH(e->u->pool, e->frames, made);
    return true;
}

/* What __LINE__ or __COUNTER__ stands for. Code pastes them, to make names that differ. */
static word *count_of(unit *u, const lexeme *name)
{
    const source *file = source_at(u->lang->all, u->read_last);
    size_t number = file ? source_line(file, u->read_last) : 1;
    if (name->is == u->lang->counter) {
        number = u->counter++;
        u->crossed |= name->part > PART_KERNEL;
    }
    return word_named(&u->lang->words, arena_format(u->pool, "%zu", number));
}

static void run(expander e, const lexeme *at, const lexeme *end, lexeme_list *out)
{
    if (e.depth > LIMIT_CODE_NESTING)
        unit_stop(e.u, PASSED_LIMIT, at, "macros are nested deeper than the limit of %d",
                  LIMIT_CODE_NESTING);
    PUSH(e.u->pool, e.frames, (frame){at, end, NULL, 0});
    for (frame *from; (from = current(&e));) {
        lexeme l = take(from);
        if (!e.depth && !from->of) e.u->read_last = l.at;
        if (l.is == e.u->lang->line || l.is == e.u->lang->counter) l.is = count_of(e.u, &l);
        if (!l.is->macro || l.painted || !enter(&e, &l)) PUSH(e.u->pool, *out, l);
    }
}

void macro_expand(unit *u, const lexeme *at, const lexeme *end, bool cut, lexeme_list *out)
{
    run((expander){u, .cut = cut}, at, end, out);
}
