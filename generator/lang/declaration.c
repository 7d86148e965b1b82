#include "lang/declaration.h"

#include "lang/attribute.h"
#include "lang/bind.h"
#include "lang/declarator.h"
#include "lang/expression.h"
#include "lang/initializer.h"

static int storage_of(const specifiers *given)
{
    return given->storage ? given->storage->is->code : 0;
}

/* Why a variable cannot be here, or NULL. */
static const char *misplaced(const parser *p, const specifiers *given, ctype type, bool has_value)
{
    const bool in_function = p->function != NULL, modern = p->u->modern || p->u->loose;
    const int storage = storage_of(given);
    if (given->function) return "is not a function";
    if (!type.kind || storage == K_EXTERN) return NULL;
    if (type.kind == C_IMAGE) return "is an image, which only a parameter can be";
    if (type.space == SPACE_CONSTANT && !has_value) return "is __constant, so it needs a value";
    if (type.space == SPACE_LOCAL && has_value) return "is __local, so it cannot have a value yet";
    if (!in_function || (storage == K_STATIC && modern)) {
        const bool lasts = type.space == SPACE_CONSTANT || type.kind == C_SAMPLER ||
                           (modern && (!type.space || type.space == SPACE_GLOBAL));
        return lasts ? NULL : "must be __constant, as it outlasts a call";
    }
    if (storage == K_STATIC) return "cannot be static inside a function";
    if (type.space == SPACE_GLOBAL) return "cannot be __global; did you mean a pointer?";
    if (type.space > SPACE_PRIVATE && (!p->function->is_kernel || p->u->scope_depth > 1))
        return type.space == SPACE_CONSTANT
                   ? "is __constant, so it belongs in the prelude or the kernel's outermost block"
                   : "has an address space, so it must be declared in the kernel's outermost block";
    return NULL;
}

static tree *declare_variable(parser *p, const specifiers *given, field declared)
{
    unit *u = p->u;
    const bool has_value = take(p, '='), lasts = !p->function || given->storage;
    const char *why = misplaced(p, given, declared.type, has_value);
    if (why) unit_error(u, declared.name, "'%s' %s", unit_spelling(u, declared.name), why);
    if (!declared.type.space) declared.type.space = lasts ? SPACE_GLOBAL : SPACE_PRIVATE;
    unit_require(u, declared.name, declared.type);

    tree *t = tree_make(u, T_DECLARE, declared.name);
    binding *b = t->binding = bind_declare(
        u, (binding){B_VARIABLE, declared.name, declared.type, .tentative = lasts && !has_value});
    if (has_value) {
        tree *value = tree_append(u, t, NULL, expression_initializer(p));
        if (b->type.kind != C_VOID) b->type = initializer_check(u, b->type, value, b->name);
        b->defined = value;
        if (value->constancy == VARIES && (lasts || b->type.space == SPACE_CONSTANT))
            unit_error(u, value->start, "this must be known at build time");
    }
    if (!ctype_is_complete(b->type) && storage_of(given) != K_EXTERN)
        unit_error(u, b->name, "'%s' cannot be %s, which has no size", unit_spelling(u, b->name),
                   unit_type(u, b->type));
    return t;
}

static void check_kernel(unit *u, const field *declared)
{
    const signature *f = declared->type.signature;
    if (f->result.kind && f->result.kind != C_VOID)
        unit_error(u, declared->name, "a kernel must return void");
    for (size_t i = 0; i < f->parameters.count; i++) {
        const field *parameter = &f->parameters.items[i];
        const ctype type = parameter->type;
        const int space = type.kind == C_POINTER && type.of->kind ? type.of->space : SPACE_GLOBAL;
        if (space == SPACE_PRIVATE || space == SPACE_GENERIC || type.kind == C_BOOL ||
            type.kind == C_EVENT || type.flags & C_ADDRESS_SIZED)
            unit_error(u, parameter->name ? parameter->name : declared->name,
                       "a kernel cannot take %s%s", unit_type(u, type),
                       type.kind == C_POINTER ? "; give it an address space" : "");
    }
}

static binding *declare_function(parser *p, const specifiers *given, field declared)
{
    if (given->is_kernel) check_kernel(p->u, &declared);
    binding *b = bind_declare(p->u, (binding){B_FUNCTION, declared.name, declared.type,
                                              .overloadable = given->overloadable});
    b->is_kernel |= given->is_kernel;
    return b;
}

static _Noreturn void refuse_nested(parser *p, const lexeme *name)
{
    if (name->part == PART_GENERATED && !p->unclosed) p->unclosed = p->opened;
    cursor_check_braces(p);
    unit_stop(p->u, STOPPED, name, "a function cannot be defined here; put it in 'prelude'");
}

static void begin_body(parser *p, binding *function, const field *declared)
{
    if (function->defined)
        unit_error(p->u, declared->name, "'%s' is already defined",
                   unit_spelling(p->u, declared->name));
    p->function = function;
    bind_enter(p->u);
    const field_list *parameters = &declared->type.signature->parameters;
    function->parameters = NEW(p->u->pool, binding *, parameters->count);
    for (size_t i = 0; i < parameters->count; i++) {
        field own = parameters->items[i];
        own.type.space = SPACE_PRIVATE;
        if (own.name)
            function->parameters[i] = bind_declare(
                p->u, (binding){.kind = B_VARIABLE, own.name, own.type, .is_parameter = true});
    }
}

tree *declaration_parse(parser *p, tree *parent, tree *last)
{
    specifiers given = declarator_specifiers(p);
    if (peek(p, 0) == ';') attribute_check_layout(p);
    for (bool more = peek(p, 0) != ';', first = true; more; more = take(p, ','), first = false) {
        attribute_parse(p);
        const field declared = declarator_parse(p, given.type);
        if (!declared.name) cursor_refuse(p, "a name");
        if (attribute_is_assembly(p)) {
            p->at++;
            cursor_skip_group(p);
        }
        given.overloadable |= attribute_parse(p);
        if (storage_of(&given) == K_TYPEDEF) {
            attribute_check_layout(p);
            bind_declare(p->u, (binding){.kind = B_TYPE, declared.name, declared.type});
            record *named = declared.type.kind == C_RECORD ? declared.type.record : NULL;
            if (named && strchr(named->name, '{')) named->name = unit_spelling(p->u, declared.name);
        } else if (declared.type.kind != C_FUNCTION) {
            last = tree_append(p->u, parent, last, declare_variable(p, &given, declared));
        } else {
            binding *function = declare_function(p, &given, declared);
            if (peek(p, 0) != '{' || !first) continue;
            if (p->function) refuse_nested(p, declared.name);
            begin_body(p, function, &declared);
            return last;
        }
    }
    cursor_expect(p, ';');
    return last;
}
