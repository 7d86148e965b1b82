#include "lang/declarator.h"

#include "base/bounds.h"
#include "lang/attribute.h"
#include "lang/bind.h"
#include "lang/qualifier.h"

static bool is_undeclared(const lexeme *l)
{
    return l->is->code == W_NAME && !l->is->binding && !(l->is->builtin && l->is->builtin->forms);
}

bool declarator_starts_type(const parser *p, int ahead)
{
    return peek(p, ahead) >= K_VOID || bind_is_type(p->at + ahead);
}

bool declarator_starts_declaration(const parser *p)
{
    if (declarator_starts_type(p, 0)) return peek(p, 1) != ':';
    return is_undeclared(p->at) && !attribute_is_assembly(p) &&
           (peek(p, 1) == W_NAME || peek(p, 1) >= K_VOID ||
            (peek(p, 1) == '*' && is_undeclared(p->at + 2)));
}

static void check_depth(parser *p, int depth)
{
    if (depth > LIMIT_NESTING)
        unit_stop(p->u, PASSED_LIMIT, p->at - 1, "this type is nested deeper than the limit of %d",
                  LIMIT_NESTING);
}

static void add_member(parser *p, record *to, field member, const lexeme *at)
{
    unit *u = p->u;
    const ctype type = member.type;
    if (type.kind >= C_FUNCTION || (!ctype_is_complete(type) && type.kind != C_ARRAY) || type.space)
        unit_stop(u, STOPPED, at, "a member cannot be %s%s", unit_type(u, type),
                  type.space ? " in an address space of its own" : "");
    for (size_t i = 0; member.name && i < to->members.count && i < LIMIT_CODE_NESTING; i++)
        if (to->members.items[i].name && to->members.items[i].name->is == member.name->is)
            unit_error(u, at, "there is a member '%s' already", at->is->text);
    if (ctype_depth(type) >= to->depth) to->depth = ctype_depth(type) + 1;
    check_depth(p, to->depth);
    PUSH(u->pool, to->members, member);
}

static void parse_members(parser *p, record *of)
{
    while (!take(p, '}')) {
        if (take(p, ';')) continue;
        const lexeme *start = p->at;
        if (!declarator_starts_declaration(p)) cursor_refuse(p, "a member or '}'");
        const ctype base = declarator_specifiers(p).type;
        if (peek(p, 0) == ';' && base.kind == C_RECORD && p->at[-1].is->code == '}')
            add_member(p, of, (field){.type = base}, start);
        for (bool more = peek(p, 0) != ';'; more; more = take(p, ',')) {
            const field member = declarator_parse(p, base);
            if (!member.name) cursor_refuse(p, "a name");
            attribute_parse(p);
            add_member(p, of, member, member.name);
        }
        if (peek(p, 0) != '}') cursor_expect(p, ';');
    }
    attribute_check_layout(p);
    ctype_complete_record(of);
}

static void parse_constants(parser *p)
{
    tree next = {T_LITERAL, .constancy = KNOWN, .type = ctype_of(C_INT, 1)};
    do {
        const lexeme *name = cursor_expect_name(p);
        attribute_parse(p);
        if (take(p, '=')) {
            next = *p->expression(p);
            if (next.constancy == VARIES || (next.type.kind && !ctype_is_integer(next.type)))
                unit_error(p->u, next.start, "expected an integer that is known at build time");
        }
        const bool fits = next.constancy != KNOWN || next.value == (int32_t)next.value;
        bind_declare(p->u, (binding){B_CONSTANT, name, ctype_of(fits ? C_INT : C_UNKNOWN, 1),
                                     .defined = arena_copy(p->u->pool, &next, sizeof next)});
        next.value += fits && next.constancy == KNOWN;
    } while (take(p, ',') && peek(p, 0) != '}');
    cursor_expect(p, '}');
}

/* After `struct`, `union` or `enum`. */
static ctype parse_tagged(parser *p, const lexeme *keyword)
{
    unit *u = p->u;
    const int code = keyword->is->code;
    attribute_parse(p);
    const lexeme *name = take(p, W_NAME) ? p->at - 1 : NULL;
    const bool defines = take(p, '{');
    if (!name && !defines) cursor_refuse(p, "a name or '{'");
    const binding *tag = name ? name->is->tag : NULL;
    if (tag && defines && tag->depth != u->scope_depth) tag = NULL;
    if (tag) unit_meet(u, name, tag->name->part);

    ctype type = tag ? tag->type : (ctype){C_INT, .flags = C_ENUM};
    if (!tag && code != K_ENUM) {
        type = (ctype){C_RECORD, .record = NEW(u->pool, record, 1)};
        type.record->name = arena_format(u->pool, "%s %s", keyword->is->text,
                                         name ? unit_spelling(u, name) : "{...}");
        type.record->is_union = code == K_UNION;
    }
    if (!tag && name) bind_declare(u, (binding){.kind = B_TAG, name, type});
    const bool is_enum = type.kind != C_RECORD;
    if (tag && (code != (is_enum                 ? K_ENUM
                         : type.record->is_union ? K_UNION
                                                 : K_STRUCT) ||
                (defines && (is_enum || type.record->complete))))
        unit_stop(u, STOPPED, name, "'%s' is already declared", unit_spelling(u, name));
    if (defines && is_enum) parse_constants(p);
    if (defines && !is_enum) parse_members(p, type.record);
    return type;
}

static ctype parse_typeof(parser *p)
{
    cursor_expect(p, '(');
    const ctype type =
        declarator_starts_type(p, 0) ? declarator_type_name(p) : p->expression(p)->type;
    cursor_expect(p, ')');
    return type;
}

/* A name among specifiers. False if it is that of the declarator. */
static bool parse_named_type(parser *p, type_words *seen)
{
    const lexeme *name = p->at;
    const bool has_type = seen->base || seen->size || seen->sign;
    const bool before_more = peek(p, 1) == W_NAME || peek(p, 1) == '*' ||
                             (peek(p, 1) >= K_VOID && peek(p, 1) != K_ATTRIBUTE);
    if (bind_is_type(name) && !has_type) {
        qualifier_add_type(p->u, seen, p->at++, bind_find(p->u, name)->type);
        return true;
    }
    if (!before_more || (has_type && !(is_undeclared(name) && *name->is->text == '_')))
        return false;
    bind_unknown(p->u, p->at++, true);
    return seen->has_unknown = true;
}

static void add_specifier(parser *p, specifiers *out, const lexeme *at)
{
    const int code = at->is->code;
    if (code == K_INLINE || code == K_KERNEL) {
        out->function = at;
        out->is_kernel |= code == K_KERNEL;
    } else if (code == K_REGISTER) {
        unit_error(p->u, at, "OpenCL C has no '%s'", at->is->text);
    } else if (out->storage && out->storage->is != at->is) {
        unit_error(p->u, at, "'%s' cannot be combined with '%s'", at->is->text,
                   out->storage->is->text);
    } else {
        out->storage = at;
    }
}

specifiers declarator_specifiers(parser *p)
{
    static const int kinds[] = {C_VOID, C_BOOL, C_CHAR, C_INT, C_HALF, C_FLOAT, C_DOUBLE};
    specifiers out = {0};
    type_words seen = {0};
    cursor_descend(p);
    for (int code; (code = peek(p, 0)) >= K_VOID || code == W_NAME;) {
        if (code == W_NAME) {
            if (!parse_named_type(p, &seen)) break;
        } else if (code == K_ATTRIBUTE) {
            out.overloadable |= attribute_parse(p);
        } else if (code >= K_READ_ONLY) {
            qualifier_add(p->u, &seen, p->at++);
        } else if (code >= K_TYPEDEF) {
            add_specifier(p, &out, p->at++);
        } else {
            const lexeme *at = p->at++;
            const ctype type = code == K_TYPEOF ? parse_typeof(p)
                               : code >= K_STRUCT
                                   ? parse_tagged(p, at)
                                   : ctype_of(code < K_SHORT ? kinds[code - K_VOID] : 0, 1);
            qualifier_add_type(p->u, &seen, at, type);
        }
    }
    p->depth--;
    out.type = qualifier_finish(p->u, &seen, p->at);
    /* A pointer to single halves needs no extension. */
    if (out.type.kind != C_HALF || out.type.lanes) unit_require(p->u, seen.base, out.type);
    return out;
}

static ctype pointer_to(const parser *p, ctype to)
{
    if (to.kind == C_FUNCTION || to.kind == C_IMAGE || to.kind == C_SAMPLER)
        unit_error(p->u, p->at - 1, "there are no pointers to %s", unit_type(p->u, to));
    if (!to.space) to.space = p->u->modern || p->u->loose ? SPACE_GENERIC : SPACE_PRIVATE;
    return ctype_pointer(p->u->pool, to);
}

static field parse_parameter(parser *p)
{
    const lexeme *start = p->at;
    const int code = peek(p, 0); /* With no type, it is an int to clang. */
    if (code != W_NAME && code < K_VOID && code != '*' && code != '(' && code != '[')
        cursor_refuse(p, "a parameter");
    const specifiers given = declarator_specifiers(p);
    field made = declarator_parse(p, given.type);
    attribute_parse(p);
    if (made.type.kind == C_ARRAY)
        made.type = pointer_to(p, ctype_within(made.type, *made.type.of));
    if (given.storage || given.function || made.type.kind == C_VOID || made.type.kind == C_FUNCTION)
        unit_error(p->u, start, "a parameter cannot be declared so");
    else if (made.type.kind && made.type.kind != C_IMAGE && made.type.space > SPACE_PRIVATE)
        unit_error(p->u, start, "a parameter has no address space; did you mean a pointer?");
    unit_require(p->u, start, made.type);
    return made;
}

/* Old C lists only names, and a driver's macro may stand for any parameters. */
static bool may_lack_types(const parser *p)
{
    int after = 1;
    while (peek(p, after) == ',' && peek(p, after + 1) == W_NAME) after += 2;
    return peek(p, after) == ')' || p->u->extended || language_find(p->u->lang, p->at->is);
}

static ctype parse_function(parser *p, ctype result)
{
    signature *made = NEW(p->u->pool, signature, 1);
    made->result = result;
    if (result.kind == C_ARRAY || result.kind == C_FUNCTION || (result.kind && result.space))
        unit_error(p->u, p->at - 1, "a function cannot return this type");
    if (is_undeclared(p->at) && (peek(p, 1) == ',' || peek(p, 1) == ')'))
        unit_stop(p->u, may_lack_types(p) ? GAVE_UP : STOPPED, p->at, "this parameter has no type");
    p->at += peek(p, 0) == K_VOID && peek(p, 1) == ')';
    for (bool more = peek(p, 0) != ')'; more; more = take(p, ',')) {
        const field parameter = parse_parameter(p);
        PUSH(p->u->pool, made->parameters, parameter);
    }
    cursor_expect(p, ')');
    return (ctype){C_FUNCTION, .signature = made};
}

static int32_t parse_length(parser *p)
{
    while (peek(p, 0) >= K_CONST || peek(p, 0) == K_STATIC) p->at++;
    if (take(p, ']')) return LENGTH_NONE;
    const tree *length = p->expression(p);
    cursor_expect(p, ']');
    const bool known = length->constancy == KNOWN;
    if (length->type.kind && (!ctype_is_integer(length->type) || length->type.lanes))
        unit_error(p->u, length->start, "an array's length must be an integer, not %s",
                   unit_type(p->u, length->type));
    else if (length->constancy == VARIES)
        unit_error(p->u, length->start, "an array's length must be known at build time");
    else if (known && length->value < 0)
        unit_error(p->u, length->start, "an array's length cannot be negative");
    return known && length->value >= 0 && length->value < INT32_MAX ? (int32_t)length->value
                                                                    : LENGTH_UNKNOWN;
}

static ctype parse_suffixes(parser *p, ctype type)
{
    const lexeme *at = p->at;
    cursor_descend(p);
    if (take(p, '(')) {
        type = parse_function(p, type);
    } else if (take(p, '[')) {
        const int32_t length = parse_length(p);
        type = parse_suffixes(p, type);
        if (!ctype_is_complete(type) || type.kind == C_FUNCTION || type.kind == C_IMAGE)
            unit_error(p->u, at, "there are no arrays of %s", unit_type(p->u, type));
        type = ctype_array(p->u->pool, type, length);
    }
    p->depth--;
    check_depth(p, ctype_depth(type));
    return type;
}

field declarator_parse(parser *p, ctype base)
{
    while (take(p, '*')) {
        type_words seen = {.base = p->at - 1, .named = pointer_to(p, base)};
        for (attribute_parse(p); peek(p, 0) >= K_CONST; attribute_parse(p))
            qualifier_add(p->u, &seen, p->at++);
        base = qualifier_finish(p->u, &seen, p->at);
        check_depth(p, ctype_depth(base));
    }
    if (peek(p, 0) == '^' && p->u->modern) unit_stop(p->u, GAVE_UP, p->at, "this is a block");
    if (peek(p, 0) != '(' || peek(p, 1) == ')' || declarator_starts_type(p, 1)) {
        const lexeme *name = take(p, W_NAME) ? p->at - 1 : NULL;
        return (field){name, .type = parse_suffixes(p, base)};
    }
    /* What follows the parentheses applies before what is in them. */
    const lexeme *inside = p->at + 1;
    cursor_descend(p);
    cursor_skip_group(p);
    base = parse_suffixes(p, base);
    const lexeme *after = p->at;
    p->at = inside;
    const field made = declarator_parse(p, base);
    cursor_expect(p, ')');
    p->at = after;
    p->depth--;
    return made;
}

ctype declarator_type_name(parser *p)
{
    if (is_undeclared(p->at)) {
        bind_unknown(p->u, p->at++, true);
        return (ctype){0};
    }
    const specifiers given = declarator_specifiers(p);
    const field made = declarator_parse(p, given.type);
    const lexeme *extra = made.name ? made.name : given.storage ? given.storage : given.function;
    if (extra && extra->is->code == K_KERNEL)
        unit_warn(p->u, extra, "'%s' means nothing in a type", extra->is->text);
    else if (extra)
        unit_stop(p->u, STOPPED, extra, "expected just a type, not '%s'", extra->is->text);
    return made.type;
}
