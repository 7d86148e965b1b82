#include "lang/qualifier.h"

static void clash(unit *u, const lexeme *at, const lexeme *earlier)
{
    unit_error(u, at, "'%s' cannot be combined with '%s'", at->is->text, earlier->is->text);
}

void qualifier_add(unit *u, type_words *seen, const lexeme *keyword)
{
    const int code = keyword->is->code;
    if (code >= K_PRIVATE) {
        const uint8_t space = (uint8_t)(SPACE_PRIVATE + code - K_PRIVATE);
        if (seen->qualifiers.space && seen->qualifiers.space != space)
            unit_error(u, keyword, "this type has an address space already");
        seen->qualifiers.space = space;
    } else if (code == K_RESTRICT) {
        seen->restricted = keyword;
    } else if (code == K_CONST || code == K_VOLATILE) {
        seen->qualifiers.flags |= code == K_CONST ? C_CONST : C_VOLATILE;
    } else {
        if (seen->access && seen->access->is->code != code) clash(u, keyword, seen->access);
        seen->access = keyword;
    }
}

void qualifier_add_type(unit *u, type_words *seen, const lexeme *at, ctype type)
{
    const int code = at->is->code;
    const bool sizes = code == K_SHORT || code == K_LONG;
    const bool signs = code == K_SIGNED || code == K_UNSIGNED;
    const lexeme **slot = sizes ? &seen->size : signs ? &seen->sign : &seen->base;
    const bool again = *slot && (*slot)->is == at->is && (sizes || signs);
    if (*slot && !again) clash(u, at, *slot);
    seen->long_long |= again && code == K_LONG;
    *slot = at;
    if (slot == &seen->base) seen->named = type;
}

static ctype unqualified(unit *u, const type_words *seen, const lexeme *at)
{
    const int base = seen->base ? seen->base->is->code : K_INT;
    if (seen->has_unknown || (seen->long_long && !u->driverless) ||
        (base == K_DOUBLE && seen->size))
        return ctype_of(C_UNKNOWN, 1);
    if (!seen->size && !seen->sign) {
        if (!seen->base) unit_warn(u, at, "the type is missing here, so it is int");
        return seen->base ? seen->named : ctype_of(C_INT, 1);
    }
    if (base != K_INT && (base != K_CHAR || seen->size))
        clash(u, seen->size ? seen->size : seen->sign, seen->base);
    const int kind = seen->size ? (seen->size->is->code == K_LONG ? C_LONG : C_SHORT)
                                : (base == K_CHAR ? C_CHAR : C_INT);
    return ctype_of(kind + (seen->sign && seen->sign->is->code == K_UNSIGNED), 1);
}

ctype qualifier_finish(unit *u, const type_words *seen, const lexeme *at)
{
    ctype type = unqualified(u, seen, at);
    type.flags |= seen->qualifiers.flags;
    if (seen->qualifiers.space) type.space = seen->qualifiers.space;
    if (seen->restricted && type.kind && type.kind != C_POINTER)
        unit_error(u, seen->restricted, "'restrict' is for pointers; put it after the '*'");
    if (seen->access && type.kind && type.kind != C_IMAGE)
        unit_error(u, seen->access, "'%s' is for images", seen->access->is->text);
    if (type.kind != C_IMAGE || (!seen->access && type.flags & (C_READS | C_WRITES))) return type;
    const int access = seen->access ? seen->access->is->code : K_READ_ONLY;
    type.flags = (access != K_WRITE_ONLY ? C_READS : 0) | (access != K_READ_ONLY ? C_WRITES : 0);
    return type;
}
