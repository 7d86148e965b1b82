#include "lang/attribute.h"

#include "base/names.h"

enum { ANY_COUNT = -1, NEW_TYPE = -2, ONE_TYPE = -3 };

/* With the number of integers that each takes. */
static const struct {
    const char *name;
    int count;
} known[] = {{"reqd_work_group_size", 3},
             {"work_group_size_hint", 3},
             {"intel_reqd_sub_group_size", 1},
             {"qcom_reqd_sub_group_size", ANY_COUNT},
             {"max_constant_size", ANY_COUNT},
             {"vec_type_hint", ONE_TYPE},
             {"opencl_unroll_hint", ANY_COUNT},
             {"aligned", ANY_COUNT},
             {"endian", ANY_COUNT},
             {"always_inline", 0},
             {"noinline", 0},
             {"overloadable", 0},
             {"packed", 0},
             {"ext_vector_type", NEW_TYPE},
             {"vector_size", NEW_TYPE},
             {"address_space", NEW_TYPE},
             {"mode", NEW_TYPE}};

/* `__name__` is `name`. */
static const char *bare_name(unit *u, const lexeme *l)
{
    const char *name = l->is->text;
    const size_t size = strlen(name);
    const bool wrapped = size > 4 && !strncmp(name, "__", 2) && !strcmp(name + size - 2, "__");
    return wrapped ? arena_copy(u->pool, name + 2, size - 4) : name;
}

static void parse_integers(parser *p, const lexeme *name, int wanted)
{
    int count = 0;
    if (take(p, '(') && !take(p, ')')) {
        do {
            const tree *value = p->expression(p);
            if (value->constancy == VARIES || (value->type.kind && !ctype_is_integer(value->type)))
                unit_error(p->u, value->start, "expected an integer that is known at build time");
            count++;
        } while (take(p, ','));
        cursor_expect(p, ')');
    }
    if (count != wanted)
        unit_error(p->u, name, "'%s' takes %d argument%s, not %d", name->is->text, wanted,
                   wanted == 1 ? "" : "s", count);
}

void attribute_check_layout(const parser *p)
{
    if (p->aligned && p->u->driverless)
        unit_stop(p->u, STOPPED, p->aligned, "a type cannot be '%s'", p->aligned->is->text);
}

static bool parse_one(parser *p)
{
    const lexeme *at = p->at++;
    if (at->is->code == K_ATTRIBUTE)
        unit_stop(p->u, STOPPED, at, "this is in an attribute already; give only what it holds");
    const char *name = bare_name(p->u, at);
    size_t i = 0;
    while (i < COUNT_OF(known) && !names_equal(known[i].name, name)) i++;
    const int count = i < COUNT_OF(known) ? known[i].count : ANY_COUNT;
    if (count == NEW_TYPE)
        unit_stop(p->u, GAVE_UP, at, "Kiln does not know the type that this makes");
    if (names_equal(name, "aligned") || names_equal(name, "packed")) p->aligned = at;
    if (names_equal(name, "packed")) attribute_check_layout(p);
    if (count >= 0) {
        parse_integers(p, at, count);
    } else if (count == ONE_TYPE) {
        cursor_expect(p, '(');
        p->type_name(p);
        cursor_expect(p, ')');
    } else if (peek(p, 0) == '(') {
        cursor_skip_group(p);
    }
    if (i < COUNT_OF(known)) return names_equal(name, "overloadable");

    /* Compilers ignore what they do not know, so a slip would go unseen. */
    hint meant = {.pool = p->u->pool, .wrong = name};
    for (i = 0; i < COUNT_OF(known); i++) hint_offer(&meant, known[i].name);
    if (meant.distance <= 2 && strlen(name) > 5)
        unit_warn(p->u, at, "unknown attribute '%s'%s", name, hint_text(&meant));
    return false;
}

bool attribute_parse(parser *p)
{
    bool overloadable = false;
    while (take(p, K_ATTRIBUTE)) {
        cursor_expect(p, '(');
        cursor_expect(p, '(');
        do {
            if (peek(p, 0) >= W_NAME) overloadable |= parse_one(p);
        } while (take(p, ','));
        cursor_expect(p, ')');
        cursor_expect(p, ')');
    }
    return overloadable;
}

bool attribute_is_assembly(const parser *p)
{
    return peek(p, 0) == W_NAME && !p->at->is->binding &&
           (lexeme_is(p->at, "asm") || lexeme_is(p->at, "__asm") || lexeme_is(p->at, "__asm__"));
}
