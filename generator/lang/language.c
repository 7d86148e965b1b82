#include "lang/language.h"

#include <stdlib.h>

/* One line of builtins.txt, for one of its names. */
struct builtin_form {
    const lexeme *line;
    uint32_t kinds, widths; /* Sets of bits: what T and N stand for. */
    struct builtin_form *next;
};

struct builtin_prefix {
    const char *text;
    builtin entry;
};

static const int all_widths[] = {1, 2, 3, 4, 8, 16};

static void add_type(language *lang, const char *name, ctype type)
{
    binding *made = word_named(&lang->words, name)->binding = NEW(lang->words.pool, binding, 1);
    *made = (binding){.kind = B_TYPE, .type = type, .depth = -1};
}

static void add_types(language *lang)
{
    for (int kind = C_VOID; kind <= C_DOUBLE; kind++) {
        for (size_t i = 0; i < (kind > C_BOOL ? COUNT_OF(all_widths) : 1); i++) {
            const ctype type = ctype_of(kind, all_widths[i]);
            add_type(lang, ctype_name(lang->words.pool, type), type);
        }
    }
    static const char *const sized[] = {"ptrdiff_t", "size_t", "intptr_t", "uintptr_t"};
    for (size_t i = 0; i < COUNT_OF(sized); i++)
        add_type(lang, sized[i], (ctype){i % 2 ? C_ULONG : C_LONG, .flags = C_ADDRESS_SIZED});
    static const char *const images[] = {"image1d_t", "image1d_buffer_t", "image1d_array_t",
                                         "image2d_t", "image2d_array_t",  "image3d_t"};
    for (size_t i = 0; i < COUNT_OF(images); i++)
        add_type(lang, images[i], (ctype){C_IMAGE, .image = word_named(&lang->words, images[i])});
    add_type(lang, "sampler_t", ctype_of(C_SAMPLER, 1));
    add_type(lang, "event_t", ctype_of(C_EVENT, 1));
    add_type(lang, "cl_mem_fence_flags", ctype_of(C_UINT, 1));
}

/* What a capital of a pattern stands for. NULL for any other character. */
static const char *capital(char letter, int kind, int width, const char *rounding)
{
    static const char *const widths[] = {"", "", "2", "3", "4", [8] = "8", [16] = "16"};
    const int mask = ctype_mask(ctype_of(kind, 1)).kind;
    switch (letter) {
    case 'T': return ctype_kind_name(kind);
    case 'S': return ctype_kind_name(mask);
    case 'U': return ctype_kind_name(mask + 1);
    case 'W': return ctype_kind_name(kind + 2);
    case 'L': return kind == C_FLOAT ? "f" : kind == C_HALF ? "h" : kind == C_INT ? "i" : "ui";
    case 'N': return widths[width];
    case 'R': return rounding;
    default: return NULL;
    }
}

static word *spell(language *lang, const char *pattern, int kind, int width, const char *rounding)
{
    char name[80];
    size_t size = 0;
    for (const char *c = pattern; *c; c++) {
        const char *part = capital(*c, kind, width, rounding);
        if (!part) name[size++] = *c;
        while (part && *part) name[size++] = *part++;
    }
    return word_of(&lang->words, name, size);
}

static void add_form(language *lang, word *name, struct builtin_form form, int tags)
{
    if (!name->builtin) name->builtin = NEW(lang->words.pool, builtin, 1);
    name->builtin->tags = tags;
    form.next = name->builtin->forms;
    name->builtin->forms = arena_copy(lang->words.pool, &form, sizeof form);
}

/* Adds a form for each name that the pattern stands for. */
static void add_names(language *lang, const char *pattern, struct builtin_form form, int tags)
{
    static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    const bool typed = strpbrk(pattern, "TL"), sized = strchr(pattern, 'N');
    for (int kind = C_CHAR; kind <= (typed ? C_DOUBLE : C_CHAR); kind++) {
        for (size_t i = 0; i < (sized ? COUNT_OF(all_widths) : 1); i++) {
            struct builtin_form own = form;
            if (typed && !(own.kinds &= 1U << kind)) continue;
            if (sized && !(own.widths &= 1U << all_widths[i])) continue;
            for (size_t j = 0; j < (strchr(pattern, 'R') ? COUNT_OF(roundings) : 1); j++)
                add_form(lang, spell(lang, pattern, kind, all_widths[i], roundings[j]), own, tags);
        }
    }
}

/* Reads a `with` line into the form, and gives its tags. */
static int read_heading(const lexeme *at, const lexeme *end, struct builtin_form *form)
{
    static const char *const in_order[] = {"lanewise", "collective", "bits",
                                           "place",    "defined",    "foreign"};
    int tags = 0;
    *form = (struct builtin_form){0};
    for (; at < end; at++) {
        if (at->is->code == W_NUMBER) form->widths |= 1U << strtol(at->is->text, NULL, 10);
        if (at->is->binding) form->kinds |= 1U << at->is->binding->type.kind;
        for (size_t i = 0; i < COUNT_OF(in_order); i++) tags |= lexeme_is(at, in_order[i]) << i;
    }
    if (!form->kinds) form->kinds = 1U << C_INT;
    if (!form->widths) form->widths = 1U << 1;
    return tags;
}

static void read_line(language *lang, const lexeme *at, const lexeme *end, struct builtin_form form,
                      int tags)
{
    form.line = at->is->code == '?' ? NULL : at;
    while (at->is->code != (form.line ? ')' : '?')) at++;
    for (at++; at < end; at++) {
        const struct builtin_prefix entry = {at->is->text, {.tags = tags}};
        if (form.line) {
            add_names(lang, entry.text, form, tags);
        } else if (at + 1 < end && at[1].is->code == '*') {
            PUSH(lang->words.pool, lang->prefixes, entry);
            at++;
        } else {
            at->is->builtin = arena_copy(lang->words.pool, &entry.entry, sizeof entry.entry);
        }
    }
}

language *language_open(sources *all)
{
    language *lang = NEW(all->pool, language, 1);
    *lang = (language){.all = all, .words = {.pool = all->pool}};
    words_open(&lang->words);
    add_types(lang);
    lang->fp16 = word_named(&lang->words, "cl_khr_fp16");
    lang->fp64 = word_named(&lang->words, "cl_khr_fp64");
    lang->line = word_named(&lang->words, "__LINE__");
    lang->counter = word_named(&lang->words, "__COUNTER__");

    const source *file = source_builtin(all, "generator/lang/builtins.txt");
    arena pool = {0};
    token_list tokens = {0};
    lexeme_list lines = {0};
    lex(all, &pool, &(snippet){file->text, file->size, NULL, 0}, PART_GENERATED, &tokens);
    words_read(&lang->words, all->pool, &tokens, &lines);
    arena_free(&pool);

    struct builtin_form form = {0};
    int tags = 0;
    for (const lexeme *at = lines.items, *end; at < lines.items + lines.count; at = end) {
        for (end = at + 1; end < lines.items + lines.count && !end->starts_line;) end++;
        if (lexeme_is(at, "with"))
            tags = read_heading(at, end, &form);
        else if (at->is->code != '#')
            read_line(lang, at, end, form, tags);
        else
            for (; at < end; at++) PUSH(all->pool, lang->definitions, *at);
    }
    return lang;
}

builtin *language_find(language *lang, const word *name)
{
    for (size_t i = 0; !name->builtin && i < lang->prefixes.count; i++) {
        struct builtin_prefix *prefix = &lang->prefixes.items[i];
        if (!strncmp(name->text, prefix->text, strlen(prefix->text))) return &prefix->entry;
    }
    return name->builtin;
}

/* Reads a result or a parameter. `A` stands for the kind `any`. */
static ctype read_type(language *lang, const lexeme **at, int kind, int width, int any)
{
    ctype qualifiers = {0};
    for (int code; (code = (*at)->is->code) >= K_READ_ONLY; ++*at) {
        qualifiers.flags |= code == K_CONST        ? C_CONST
                            : code == K_READ_ONLY  ? C_READS
                            : code == K_WRITE_ONLY ? C_WRITES
                                                   : 0;
        if (code >= K_PRIVATE) qualifiers.space = (uint8_t)(SPACE_PRIVATE + code - K_PRIVATE);
    }
    const char *pattern = (*at)++->is->text;
    const binding *named = spell(lang, pattern, kind, width, "")->binding;
    while (named && named->name) named = named->outer; /* The kernel may have hidden it. */
    ctype type = named ? named->type : ctype_of(any, width);
    type.flags |= qualifiers.flags;
    type.space = qualifiers.space;
    if ((*at)->is->code != '*') return type;
    ++*at;
    return ctype_pointer(lang->words.pool, type);
}

static void add_overloads(language *lang, builtin *function, const lexeme *line, int kind,
                          int width)
{
    const bool any = *line[2].is->text == 'A';
    for (int other = C_CHAR; other <= (any ? C_DOUBLE : C_CHAR); other++) {
        const lexeme *at = line;
        signature made = {.result = read_type(lang, &at, kind, width, other)};
        field parameters[8];
        while (at->is->code != ')' && (++at)->is->code != ')') {
            if ((made.variadic = at->is->code == S_ELLIPSIS)) break;
            parameters[made.parameters.count++] =
                (field){.type = read_type(lang, &at, kind, width, other)};
        }
        made.parameters.items =
            arena_copy(lang->words.pool, parameters, made.parameters.count * sizeof(field));
        PUSH(lang->words.pool, function->overloads, made);
    }
}

void language_list_overloads(language *lang, builtin *function)
{
    if (function->overloads.count) return;
    for (const struct builtin_form *form = function->forms; form; form = form->next)
        for (int kind = C_CHAR; kind <= C_DOUBLE; kind++)
            for (size_t i = 0; form->kinds & 1U << kind && i < COUNT_OF(all_widths); i++)
                if (form->widths & 1U << all_widths[i])
                    add_overloads(lang, function, form->line, kind, all_widths[i]);
}
