#include "lang/preprocess.h"

#include "base/names.h"
#include "lang/macro.h"
#include "lang/parse.h"

typedef struct section {
    const lexeme *opened;
    bool active, done, has_else; /* Once it is done, no later branch is taken. */
} section;

typedef struct reader {
    unit *u;
    LIST(section) sections;
    const lexeme *end; /* Of the whole. */
} reader;

static const lexeme *expect_name(unit *u, const lexeme *at, const lexeme *end)
{
    if (at < end && at->is->code >= W_NAME) return at;
    unit_stop(u, STOPPED, at < end ? at : end - 1, "expected a macro's name");
}

static bool is_drivers(unit *u, const lexeme *name)
{
    if (u->driverless) return false;
    const builtin *entry = language_find(u->lang, name->is);
    return entry ? !entry->forms && !(entry->tags & BUILTIN_FOREIGN) : u->extended;
}

static bool is_defined(unit *u, const lexeme *name)
{
    const builtin *entry = name->is->builtin;
    return macro_is_defined(u, name) || (entry && entry->tags & BUILTIN_DEFINED) ||
           (is_drivers(u, name) && unit_guess_defined(u, name->is));
}

static lexeme as_number(unit *u, lexeme l, bool value)
{
    l.is = word_named(&u->lang->words, value ? "1" : "0");
    return l;
}

static bool condition_holds(unit *u, const lexeme *at, const lexeme *end)
{
    const lexeme *directive = at - 1;
    lexeme_list written = {0}, terms = {0};
    for (; at < end; at++) {
        lexeme l = *at;
        if (lexeme_is(at, "defined")) {
            const bool bracketed = at + 1 < end && at[1].is->code == '(';
            at = expect_name(u, at + 1 + bracketed, end);
            l = as_number(u, l, is_defined(u, at));
            if (bracketed && (++at == end || at->is->code != ')'))
                unit_stop(u, STOPPED, at - 1, "expected ')' after this name");
        }
        PUSH(u->pool, written, l);
    }
    if (!written.count) unit_stop(u, STOPPED, directive, "expected a condition");
    macro_expand(u, written.items, written.items + written.count, false, &terms);

    text spelt = {.pool = u->pool};
    for (size_t i = 0; i < terms.count; i++) {
        lexeme *l = &terms.items[i];
        if (lexeme_is(l, "defined")) unit_stop(u, GAVE_UP, l, "a macro gives 'defined'");
        if (l->is->code >= W_NAME && !is_drivers(u, l))
            *l = as_number(u, *l, l->is->code == K_TRUE);
        text_join(&spelt, " ", l->is->text);
    }
    const tree *value = parse_condition(u, &terms, directive);
    return value->constancy == KNOWN ? value->value != 0 : unit_guess_condition(u, spelt.bytes);
}

/* `#ifndef X` and then `#define X`: whatever its name, X is the kernel's own. */
static bool is_guard(const reader *r, const lexeme *name, const lexeme *next)
{
    return r->end - next >= 3 && lexeme_is(next + 1, "define") && next[2].is == name->is;
}

static bool branch_holds(reader *r, const lexeme *directive, const lexeme *end)
{
    unit *u = r->u;
    const char *test = strstr(directive->is->text, "if");
    if (!test) return true;
    if (!test[2]) return condition_holds(u, directive + 1, end);
    const lexeme *name = expect_name(u, directive + 1, end);
    if (test[2] != 'n') return is_defined(u, name);
    return !(is_guard(r, name, end) ? macro_is_defined(u, name) : is_defined(u, name));
}

static bool is_active(const reader *r)
{
    return !r->sections.count || r->sections.items[r->sections.count - 1].active;
}

static bool is_among(const lexeme *l, const char *const *names, size_t count)
{
    while (count && !lexeme_is(l, names[count - 1])) count--;
    return count;
}

/* False if it is none of the directives that choose among lines. */
static bool obey_conditional(reader *r, const lexeme *directive, const lexeme *end)
{
    static const char *const opening[] = {"if", "ifdef", "ifndef"};
    static const char *const later[] = {"elif", "elifdef", "elifndef", "else", "endif"};
    if (is_among(directive, opening, COUNT_OF(opening))) {
        const section made = {directive, .done = !is_active(r)};
        PUSH(r->u->pool, r->sections, made);
    } else if (!is_among(directive, later, COUNT_OF(later))) {
        return false;
    }
    const char *name = directive->is->text;
    if (!r->sections.count) unit_stop(r->u, STOPPED, directive, "this #%s has no #if", name);
    section *s = &r->sections.items[r->sections.count - 1];
    if (lexeme_is(directive, "endif")) return r->sections.count--;
    if (s->has_else) unit_stop(r->u, STOPPED, directive, "this #%s comes after an #else", name);
    s->has_else = lexeme_is(directive, "else");
    s->active = !s->done && branch_holds(r, directive, end);
    s->done |= s->active;
    return true;
}

static void obey_pragma(unit *u, const lexeme *at, const lexeme *end)
{
    u->unrolls = at + 1 == end && lexeme_is(at, "unroll");
    if (at == end || lexeme_is(at, "unroll") || lexeme_is(at, "nounroll")) return;
    if (end - at < 5 || !lexeme_is(at, "OPENCL") || !lexeme_is(at + 1, "EXTENSION")) {
        u->crossed |= at->part != PART_GENERATED; /* Such as FP_CONTRACT: it holds to the end. */
        return;
    }
    if (!lexeme_is(at + 4, "enable")) {
        u->crossed = true;
        return;
    }
    u->extended |= !at[2].is->builtin;
    lexeme *macro = arena_copy(u->pool, at + 2, sizeof *macro);
    macro->part = PART_GENERATED;
    /* A kernel that enables it is meant for the devices that have it. */
    if (macro->is == u->lang->fp16 || macro->is == u->lang->fp64) macro_define(u, macro, macro + 1);
}

/* One that is still here was not embedded. */
static void stop_at_include(unit *u, const lexeme *directive, const lexeme *file)
{
    if (!u->has_include_folders && lexeme_is(directive, "include") && file->is->code == W_STRING)
        unit_stop(u, STOPPED, file, "no file %s beside this one or in an --include folder",
                  file->is->text);
    unit_stop(u, GAVE_UP, directive, "%s is left for the driver to find",
              u->has_include_folders     ? "with -I in 'options', this file"
              : file->is->code >= W_NAME ? "a file that is not named in quotes"
                                         : "this file");
}

static void obey(reader *r, const lexeme *directive, const lexeme *end)
{
    static const char *const names[] = {"define", "undef", "include", "if",     "ifdef", "ifndef",
                                        "elif",   "else",  "endif",   "pragma", "error", "line"};
    static const char *const harmless[] = {"line", "warning", "ident", "sccs"};
    unit *u = r->u;
    const lexeme *rest = directive + 1;
    if (obey_conditional(r, directive, end) || !is_active(r)) return;
    if (lexeme_is(directive, "define")) {
        macro_define(u, expect_name(u, rest, end), end);
    } else if (lexeme_is(directive, "undef")) {
        macro_undefine(u, expect_name(u, rest, end));
    } else if (lexeme_is(directive, "pragma")) {
        obey_pragma(u, rest, end);
    } else if (lexeme_is(directive, "error")) {
        text message = {.pool = u->pool};
        for (; rest < end; rest++)
            text_format(&message, rest->spaced ? " %s" : "%s", rest->is->text);
        unit_stop(u, RULED_OUT, directive, "#error%s", text_string(&message));
    } else if (!strncmp(directive->is->text, "include", 7) || lexeme_is(directive, "import")) {
        stop_at_include(u, directive, rest < end ? rest : directive);
    } else if (directive->is->code != W_NUMBER &&
               !is_among(directive, harmless, COUNT_OF(harmless))) {
        unit_stop(u, STOPPED, directive, "unknown directive '#%s'%s", directive->is->text,
                  hint_among(u->pool, directive->is->text, names, COUNT_OF(names)));
    }
}

/* Digraphs, trigraphs, and a token that a backslash cuts in two. */
static bool is_exotic(const lexeme *l)
{
    if (l[1].spaced || l[1].starts_line) return false;
    const int left = l->is->code, right = l[1].is->code;
    if (left >= W_NAME || left == W_NUMBER)
        return right >= W_NAME || right == '$' || (right == W_NUMBER && *l[1].is->text != '.');
    return left == '$' || (left == '\\' && right == W_NAME) ||
           (left == '<' && (right == ':' || right == '%')) || (left == '%' && right == ':') ||
           (left == '?' && right == '?');
}

static bool starts_directive(const lexeme *l)
{
    return l->starts_line && l->is->code == '#';
}

void preprocess(unit *u, const lexeme_list *in, lexeme_list *out)
{
    if (!in->count) return;
    reader r = {.u = u, .end = in->items + in->count};
    for (const lexeme *at = in->items, *end; at < r.end; at = end) {
        const bool directive = starts_directive(at), active = is_active(&r);
        for (end = at + 1; end < r.end && !(directive ? end->starts_line : starts_directive(end));
             end++)
            if (active && is_exotic(end - 1))
                unit_stop(u, GAVE_UP, end - 1, "Kiln does not read this spelling");
        if (directive && at + 1 < end) obey(&r, at + 1, end);
        if (directive || !active) continue;
        const size_t first = out->count;
        macro_expand(u, at, end, end < r.end, out);
        if (first < out->count) out->items[first].unrolled = u->unrolls;
        u->unrolls = false;
    }
    if (r.sections.count)
        unit_stop(u, STOPPED, r.sections.items[r.sections.count - 1].opened,
                  "this #if has no #endif");
}
