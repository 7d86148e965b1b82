/* Parses the text of an expression, by precedence climbing. */
#include "base/bounds.h"
#include "expr/expr.h"

#include <errno.h>
#include <stdlib.h>

/* Shared by an expression and the `let`s that it goes into. */
typedef struct budget {
    size_t nodes;
    int depth;
    bool failed;
    bool refused; /* Some part has a `refused_at`. */
} budget;

typedef struct parser {
    scope in;
    const snippet *written;
    size_t at;
    budget *used;
} parser;

static const expr *parse_conditional(parser *p);
static const expr *parse_node(const scope *in, const node *written, budget *used);

static const expr *fail(parser *p, size_t at, const char *format, ...) PRINTF_LIKE(3, 4);
static const expr *fail(parser *p, size_t at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *message = arena_vformat(p->in.pool, format, values);
    va_end(values);
    if (!p->used->failed) fault(p->in.all, snippet_origin(p->written, at), "%s", message);
    p->used->failed = true;
    return NULL;
}

static const char *rest(parser *p)
{
    for (char c; (c = p->written->text[p->at]) == ' ' || c == '\t' || c == '\n';) p->at++;
    return p->written->text + p->at;
}

static size_t word_size(const char *at)
{
    size_t size = 0;
    for (char c; (c = at[size]); size++)
        if (c != '_' && !((c | ' ') >= 'a' && (c | ' ') <= 'z') && !(size && c >= '0' && c <= '9'))
            break;
    return size;
}

static inline bool accept(parser *p, const char *symbol)
{
    const char *at = rest(p);
    size_t size = 0;
    for (; symbol[size]; size++)
        if (at[size] != symbol[size]) return false;
    if (*symbol >= 'a' && *symbol <= 'z' && word_size(at) != size) return false;
    p->at += size;
    return true;
}

static bool expect(parser *p, const char *symbol)
{
    if (accept(p, symbol)) return true;
    fail(p, p->at, "expected '%s'%s", symbol,
         *rest(p) ? "" : "; inside [ ] or { }, quote an expression that has a comma in it");
    return false;
}

static const char *parse_word(parser *p)
{
    const char *at = rest(p);
    const size_t size = word_size(at);
    if (!size)
        fail(p, p->at, *at ? "expected a number, a name or '('" : "the expression ends too soon");
    p->at += size;
    return size ? arena_copy(p->in.pool, at, size) : NULL;
}

static void note_term(parser *p, const char *shown, const expr *value, int object)
{
    term_list *terms = p->in.terms;
    for (size_t i = 0; i < terms->count; i++)
        if (!strcmp(terms->items[i].text, shown)) return;
    PUSH(p->in.pool, *terms, (term){shown, value, object});
}

static void note_object(parser *p, int value)
{
    const arg *a = &p->in.values->items[value];
    if (!p->in.terms || a->kind == KILN_KIND_SCALAR) return;
    if (a->computed) {
        for (int i = 0; i < ((const kiln_ints *)a->data)->count; i++)
            note_term(p, arena_format(p->in.pool, "%s[%d]", a->name, i),
                      expr_indexed(&p->in, KILN_OP_ITEM, value, expr_integer(&p->in, i)), -1);
        return;
    }
    note_term(p, arena_format(p->in.pool, a->kind == KILN_KIND_INTS ? "%s" : "%s.shape", a->name),
              NULL, value);
}

/* Inside a loop the value changes, so the message shows the whole object, if there is one. */
static const expr *note_value(parser *p, size_t start, const expr *e, int object)
{
    if (!e || !p->in.terms) return e;
    size_t size = p->at - start;
    while (strchr(" \t\n", p->written->text[start + size - 1])) size--;
    if (!p->in.index_count)
        note_term(p, arena_copy(p->in.pool, p->written->text + start, size), e, -1);
    else if (object >= 0)
        note_object(p, object);
    return e;
}

static const expr *parse_integer(parser *p)
{
    const size_t start = (size_t)(rest(p) - p->written->text);
    const expr *e = parse_conditional(p);
    return e && e->real ? fail(p, start, "expected a whole number here; use floor() or ceil()") : e;
}

static int parse_object(parser *p)
{
    const char *name = parse_word(p);
    const int value = name ? scope_find(&p->in, name) : -1;
    if (name && value < 0)
        fail(p, p->at - strlen(name), "unknown argument '%s'%s", name, scope_hint(&p->in, name));
    if (value >= 0) note_object(p, value);
    return value;
}

/* With a count that is known, the body is parsed once for each index, so that it folds. */
static const expr *parse_loop(parser *p, const char *function, size_t start)
{
    const bool any = !strcmp(function, "any"), all = !strcmp(function, "all");
    const kiln_opcode op = strcmp(function, "sum") ? KILN_OP_PRODUCT : KILN_OP_SUM;
    const char *name = parse_word(p);
    const expr *count = name && expect(p, ",") ? parse_integer(p) : NULL;
    if (!count || !expect(p, ",")) return NULL;
    const int index = p->in.index_count;
    if (index == KILN_MAX_INDICES) return fail(p, start, "loops are nested too deeply");

    const bool unroll = expr_known(count) && count->value > 0 && count->value <= KILN_MAX_LOOP;
    const size_t body_start = p->at;
    const expr *result = expr_integer(&p->in, op == KILN_OP_PRODUCT);
    p->in.index_count++;
    for (int64_t i = 0; result && i < (unroll ? count->value : 1); i++) {
        p->at = body_start;
        p->in.indices[index].name = name;
        p->in.indices[index].value =
            unroll ? expr_integer(&p->in, i) : expr_leaf(&p->in, KILN_OP_INDEX, index);
        const expr *body = parse_integer(p);
        body = any ? expr_not(&p->in, body) : all ? expr_truth(&p->in, body) : body;
        if (!unroll)
            result = body && expr_is(count, 0) ? result : expr_loop(&p->in, op, index, count, body);
        else if (any || all)
            result = expr_and(&p->in, result, body);
        else
            result = expr_apply(&p->in, op == KILN_OP_SUM ? KILN_OP_ADD : KILN_OP_MULTIPLY, result,
                                body);
    }
    p->in.index_count--;
    return any ? expr_not(&p->in, result) : result;
}

static const expr *negate(const scope *in, const expr *a)
{
    return expr_apply(in, KILN_OP_SUBTRACT, expr_integer(in, 0), a);
}

/* Notes the place of an operation that refuses its constants. Whether that is a fault shows only in
 * the whole expression, since it may be on a side not taken. */
static const expr *refuse_at(parser *p, size_t at, const expr *e)
{
    expr *placed = arena_copy(p->in.pool, e, sizeof *e);
    placed->refused_at = snippet_origin(p->written, at);
    p->used->refused = true;
    return placed;
}

static const expr *apply_at(parser *p, size_t at, kiln_opcode op, const expr *a, const expr *b)
{
    const expr *e = expr_apply(&p->in, op, a, b);
    if (!e || expr_known(e) || !expr_known(a) || (b && !expr_known(b))) return e;
    return refuse_at(p, at, e);
}

/* As 1 << log2(2 * (n - 1) + 1). That names n once, so nested uses do not multiply. */
static const expr *next_pow2(parser *p, size_t at, const expr *n)
{
    const scope *in = &p->in;
    const expr *less = expr_with(in, KILN_OP_SUBTRACT, expr_with(in, KILN_OP_MAX, n, 1), 1);
    const expr *twice = apply_at(p, at, KILN_OP_MULTIPLY, less, expr_integer(in, 2));
    const expr *log = expr_apply(in, KILN_OP_LOG2, expr_with(in, KILN_OP_ADD, twice, 1), NULL);
    return expr_apply(in, KILN_OP_SHIFT_LEFT, expr_integer(in, 1), log);
}

#define FUNCTIONS(X)                                                                               \
    X(SUM, "sum")                                                                                  \
    X(PRODUCT, "product")                                                                          \
    X(ALL, "all")                                                                                  \
    X(ANY, "any")                                                                                  \
    X(BROADCASTS, "broadcasts")                                                                    \
    X(MIN, "min")                                                                                  \
    X(MAX, "max")                                                                                  \
    X(ABS, "abs")                                                                                  \
    X(FLOOR, "floor")                                                                              \
    X(CEIL, "ceil")                                                                                \
    X(FLOAT, "float")                                                                              \
    X(POW, "pow")                                                                                  \
    X(EXP, "exp")                                                                                  \
    X(SQRT, "sqrt")                                                                                \
    X(LOG2, "log2")                                                                                \
    X(CEIL_DIV, "ceil_div") /* From here on, they take only whole numbers. */                      \
    X(ROUND_UP, "round_up")                                                                        \
    X(NEXT_POW2, "next_pow2")                                                                      \
    X(BIT, "bit")
#define FUNCTION_NAME(constant, name) name,
enum { FUNCTIONS(KILN_ENUMERATOR) };

/* A function of numbers. */
static const expr *parse_arithmetic(parser *p, int function, size_t start)
{
    const scope *in = &p->in;
    const expr *(*const operand)(parser *) =
        function >= CEIL_DIV ? parse_integer : parse_conditional;
    const expr *a = operand(p);
    switch (function) {
    case ABS: return expr_apply(in, KILN_OP_MAX, a, negate(in, a));
    case FLOOR: return expr_apply(in, KILN_OP_FLOOR, a, NULL);
    case CEIL: return negate(in, expr_apply(in, KILN_OP_FLOOR, negate(in, a), NULL));
    case FLOAT: return expr_apply(in, KILN_OP_TO_REAL, a, NULL);
    case EXP: return apply_at(p, start, KILN_OP_REAL_POW, expr_real(in, 2.718281828459045), a);
    case SQRT: return apply_at(p, start, KILN_OP_REAL_POW, a, expr_real(in, 0.5));
    case LOG2: return apply_at(p, start, KILN_OP_LOG2, a, NULL);
    case NEXT_POW2: return next_pow2(p, start, a);
    default: break;
    }
    if (a && *rest(p) == ')') return fail(p, start, "this function needs a second argument");
    if (!a || !expect(p, ",")) return NULL;
    if (function == MIN || function == MAX) {
        do a = expr_apply(in, function == MIN ? KILN_OP_MIN : KILN_OP_MAX, a, operand(p));
        while (a && accept(p, ","));
        return a;
    }
    const expr *b = operand(p);
    switch (function) {
    case POW: return apply_at(p, start, KILN_OP_POW, a, b);
    case BIT:
        return expr_with(in, KILN_OP_BIT_AND, apply_at(p, start, KILN_OP_SHIFT_RIGHT, a, b), 1);
    case CEIL_DIV: return expr_apply(in, KILN_OP_CEIL_DIVIDE, a, b);
    default: return expr_apply(in, KILN_OP_MULTIPLY, expr_apply(in, KILN_OP_CEIL_DIVIDE, a, b), b);
    }
}

static const expr *parse_call(parser *p, const char *name, size_t start)
{
    static const char *const functions[] = {FUNCTIONS(FUNCTION_NAME)};
    const int function =
        names_find(&(name_set){.names = functions, .count = COUNT_OF(functions)}, name);
    if (function < 0)
        return fail(p, start, "unknown function '%s'%s", name,
                    hint_among(p->in.pool, name, functions, COUNT_OF(functions)));
    if (function <= ANY) return parse_loop(p, name, start);
    if (function != BROADCASTS) return parse_arithmetic(p, function, start);
    const int a = parse_object(p);
    const int b = a >= 0 && expect(p, ",") ? parse_object(p) : -1;
    return b < 0 ? NULL : expr_broadcasts(&p->in, a, b);
}

static const expr *parse_index(parser *p)
{
    const expr *index = parse_integer(p);
    return index && expect(p, "]") ? index : NULL;
}

static const expr *parse_shape_comparison(parser *p, int value)
{
    const bool equal = accept(p, "==");
    if (!equal && !accept(p, "!="))
        return fail(p, p->at, "a shape takes an index, as in shape[0], or '==' and another shape");
    note_object(p, value);
    const int other = parse_object(p);
    if (other < 0 || !expect(p, ".") || !expect(p, "shape")) return NULL;
    const expr *same = expr_same_shape(&p->in, value, other);
    return equal ? same : expr_not(&p->in, same);
}

static const expr *parse_item(parser *p, int value, size_t start)
{
    const arg *a = &p->in.values->items[value];
    const expr *index = parse_index(p), *e = expr_indexed(&p->in, KILN_OP_ITEM, value, index);
    const int64_t count = a->lanes;
    const bool is_outside = e && arg_is_vector(a) && expr_known(index) &&
                            (index->value >= count || index->value < -count);
    return note_value(p, start, is_outside ? refuse_at(p, start, e) : e, value);
}

/* Kernels may write `.y` or `.g` for an item, but expressions may not. */
static const char *item_hint(arena *pool, const arg *vector, const char *wrong)
{
    static const char letters[] = "xyzwrgba";
    const char *letter = wrong[1] ? NULL : strchr(letters, *wrong);
    const int index = letter ? (int)(letter - letters) % 4 : -1;
    if (letter && index < (int)vector->lanes)
        return arena_format(pool, "; did you mean '%s[%d]'?", vector->name, index);
    return arena_format(pool, "; a vector has a length, and the items %s[0] to %s[%d]",
                        vector->name, vector->name, vector->lanes - 1);
}

static const expr *parse_value(parser *p, int value, size_t start)
{
    const scope *in = &p->in;
    const arg *a = &in->values->items[value];
    if (arg_is_list(a) && accept(p, "[")) return parse_item(p, value, start);
    /* A broadcast operand that a pipeline bound to a number still has a tensor's properties. */
    const bool has_properties = a->kind != KILN_KIND_SCALAR || a->broadcast || arg_is_list(a);
    if (!has_properties || !accept(p, ".")) {
        if (arg_is_vector(a))
            return fail(p, start, "'%s' is a vector; name an item, such as %s[0]", a->name,
                        a->name);
        if (a->kind == KILN_KIND_SCALAR)
            return note_value(p, start, expr_leaf(in, KILN_OP_SCALAR, value), -1);
        return fail(p, start, "'%s' is not a number; use a property, such as %s.%s", a->name,
                    a->name,
                    a->kind == KILN_KIND_BUFFER || a->kind == KILN_KIND_INTS ? "length" : "width");
    }
    const char *name = parse_word(p);
    if (!name) return NULL;
    const size_t name_at = p->at - strlen(name);
    const bool indexed = accept(p, "[");
    const expr *index = indexed ? parse_index(p) : NULL;
    if (indexed && !index) return NULL;
    if (!indexed && !strcmp(name, "shape")) return parse_shape_comparison(p, value);
    const expr *e = a->kind == KILN_KIND_CUSTOM ? NULL : expr_property(in, value, name, index);
    if (!e)
        return fail(p, name_at, "'%s' has no property '%s'%s", a->name, name,
                    arg_is_vector(a) ? item_hint(in->pool, a, name)
                                     : expr_property_hint(in->pool, name));
    /* An index may be in range only under a condition, so it is not safe to show alone. */
    if (indexed && !expr_known(index)) note_object(p, value);
    return indexed && !expr_known(index) ? e : note_value(p, start, e, value);
}

static const expr *parse_figure(parser *p, size_t start)
{
    const char *name = expect(p, ".") ? parse_word(p) : NULL;
    if (!name) return NULL;
    const int figure = names_find(&names_figures, name);
    if (figure < 0)
        return fail(p, p->at - strlen(name), "unknown device figure '%s'%s", name,
                    hint_among(p->in.pool, name, names_figures.names, KILN_FIGURE_END));
    if (!p->in.formats)
        return fail(p, start,
                    "validate has no device, so 'device' is only for variants and kernels");
    return expr_figure(&p->in, (kiln_figure)figure);
}

/* All that a let's value depends on, within one variant and outside any loop. */
typedef struct let_key {
    const void *written, *params, *own, *facts;
} let_key;

typedef struct let_value {
    const expr *value;
    size_t nodes;
    bool used_fact;
} let_value;

/* Lets build on one another, and a kernel asks for each many times. */
static const expr *parse_let(parser *p, const node *written)
{
    scope inner = p->in;
    inner.terms = NULL;
    if (!inner.parsed_lets || inner.index_count) return parse_node(&inner, written, p->used);
    const let_key key = {written, inner.params, inner.own_values, inner.facts.items};
    let_value *found = map_get(inner.parsed_lets, &key, sizeof key);
    if (found) {
        p->used->nodes += found->nodes;
    } else {
        found = NEW(inner.pool, let_value, 1);
        inner.used_fact = &found->used_fact;
        const size_t before = p->used->nodes;
        found->value = parse_node(&inner, written, p->used);
        found->nodes = p->used->nodes - before;
        if (found->value && !p->used->refused) map_put(inner.parsed_lets, &key, sizeof key, found);
    }
    if (p->in.used_fact) *p->in.used_fact |= found->used_fact;
    return found->value;
}

static const expr *parse_name(parser *p, size_t start)
{
    const char *name = parse_word(p);
    if (!name) return NULL;
    if (accept(p, "(")) {
        const expr *e = parse_call(p, name, start);
        return e && expect(p, ")") ? e : NULL;
    }
    for (int i = p->in.index_count - 1; i >= 0; i--)
        if (!strcmp(p->in.indices[i].name, name)) return p->in.indices[i].value;
    const int value = scope_find(&p->in, name);
    if (value >= 0) return parse_value(p, value, start);
    const dim_spec *dim = p->in.dims ? dim_find(p->in.dims, name) : NULL;
    if (dim) return note_value(p, start, expr_dim_source(&p->in, dim), -1);

    const node *named = node_get(p->in.params, name);
    if (!named) named = node_get(p->in.let, name);
    if (named) return note_value(p, start, parse_let(p, named), -1);
    if (!strcmp(name, "true") || !strcmp(name, "false")) return expr_integer(&p->in, *name == 't');
    if (!strcmp(name, "args"))
        return fail(p, start, "outside code, name an argument without 'args.'");
    if (!strcmp(name, "device")) return parse_figure(p, start);
    return fail(p, start, "unknown name '%s'%s", name, scope_hint(&p->in, name));
}

static const expr *parse_number(parser *p, size_t start)
{
    const char *at = p->written->text + start;
    const bool hexadecimal = at[0] == '0' && (at[1] | ' ') == 'x';
    char *end = NULL;
    errno = 0;
    const int64_t integer = strtoll(at, &end, hexadecimal ? 16 : 10);
    const bool real = !hexadecimal && (*end == '.' || (*end | ' ') == 'e');
    if (!real && errno) return fail(p, start, "the number does not fit 64 bits");
    const expr *e = real ? expr_real(&p->in, strtod(at, &end)) : expr_integer(&p->in, integer);
    if (end == at) return fail(p, start, "expected a number, a name or '('");
    p->at += (size_t)(end - at);
    return e;
}

static const expr *parse_unary(parser *p)
{
    const char *at = rest(p);
    const size_t start = p->at;
    if (++p->used->nodes > LIMIT_EXPRESSION_NODES)
        return fail(p, start, "the expression passes the limit of %d terms",
                    LIMIT_EXPRESSION_NODES);
    if (++p->used->depth > LIMIT_NESTING)
        return fail(p, start, "nested deeper than the limit of %d; does a 'let' use itself?",
                    LIMIT_NESTING);
    const expr *e = NULL;
    if (accept(p, "(")) {
        e = parse_conditional(p);
        if (e && !expect(p, ")")) e = NULL;
    } else if (accept(p, "-")) {
        e = negate(&p->in, parse_unary(p));
    } else if (accept(p, "!")) {
        e = expr_not(&p->in, parse_unary(p));
    } else if (accept(p, "~")) {
        e = parse_unary(p);
        e = e && e->real ? fail(p, start, "'~' takes a whole number")
                         : expr_with(&p->in, KILN_OP_BIT_XOR, e, -1);
    } else {
        e = (*at >= '0' && *at <= '9') || *at == '.' ? parse_number(p, start)
                                                     : parse_name(p, start);
    }
    p->used->depth--;
    return e;
}

enum {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_EQUALITY,
    LEVEL_ORDER,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT
};

/* Longer symbols come before those that they start with. */
static const struct binary {
    const char *symbol;
    int level;
    kiln_opcode op;
    bool swap, invert;
} binaries[] = {
    {"||", LEVEL_OR, KILN_OP_SELECT, false, false},
    {"or", LEVEL_OR, KILN_OP_SELECT, false, false},
    {"&&", LEVEL_AND, KILN_OP_SELECT, false, false},
    {"and", LEVEL_AND, KILN_OP_SELECT, false, false},
    {"|", LEVEL_BIT_OR, KILN_OP_BIT_OR, false, false},
    {"^", LEVEL_BIT_XOR, KILN_OP_BIT_XOR, false, false},
    {"&", LEVEL_BIT_AND, KILN_OP_BIT_AND, false, false},
    {"==", LEVEL_EQUALITY, KILN_OP_EQUAL, false, false},
    {"!=", LEVEL_EQUALITY, KILN_OP_EQUAL, false, true},
    {"<<", LEVEL_SHIFT, KILN_OP_SHIFT_LEFT, false, false},
    {">>", LEVEL_SHIFT, KILN_OP_SHIFT_RIGHT, false, false},
    {"<=", LEVEL_ORDER, KILN_OP_LESS_EQUAL, false, false},
    {">=", LEVEL_ORDER, KILN_OP_LESS_EQUAL, true, false},
    {"<", LEVEL_ORDER, KILN_OP_LESS, false, false},
    {">", LEVEL_ORDER, KILN_OP_LESS, true, false},
    {"+", LEVEL_SUM, KILN_OP_ADD, false, false},
    {"-", LEVEL_SUM, KILN_OP_SUBTRACT, false, false},
    {"*", LEVEL_PRODUCT, KILN_OP_MULTIPLY, false, false},
    {"/", LEVEL_PRODUCT, KILN_OP_DIVIDE, false, false},
    {"%", LEVEL_PRODUCT, KILN_OP_REMAINDER, false, false},
};

static const expr *divide(parser *p, size_t at, const expr *a, const expr *b)
{
    const expr *e = expr_apply(&p->in, KILN_OP_DIVIDE, a, b);
    const bool vanishes = expr_known(e) ? expr_is(e, 0) && !expr_is(a, 0) : expr_is(a, 1);
    if (p->in.gives_real && e && !e->real && vanishes)
        warning(p->in.all, snippet_origin(p->written, at),
                "integer division drops this fraction; make one side a real, as in 1.0 / n");
    return e;
}

static const expr *parse_binary(parser *p, int level)
{
    /* As in Python, `not a == b` and `not a & b` negate the whole. */
    bool negated = false, has_not = false;
    for (; level <= LEVEL_BIT_OR && accept(p, "not"); has_not = true) negated = !negated;
    const expr *left = has_not ? parse_binary(p, LEVEL_BIT_OR) : parse_unary(p);
    if (has_not) left = negated ? expr_not(&p->in, left) : expr_truth(&p->in, left);
    while (left) {
        const char next = *rest(p);
        if (!next || next == ')' || next == ']' || next == ',' || next == '?' || next == ':') break;
        const size_t start = p->at;
        const struct binary *b = binaries;
        while (b < binaries + COUNT_OF(binaries) && (*b->symbol != next || !accept(p, b->symbol)))
            b++;
        if (b == binaries + COUNT_OF(binaries) || b->level < level) {
            p->at = start;
            break;
        }
        const expr *right = parse_binary(p, b->level + 1);
        if (!right) return NULL;
        /* Plain arithmetic that fails is left to validate: its variant may never run. */
        if (b->op == KILN_OP_SELECT)
            left = (b->level == LEVEL_OR ? expr_or : expr_and)(&p->in, left, right);
        else if (b->op == KILN_OP_DIVIDE)
            left = divide(p, start, left, right);
        else if (b->op == KILN_OP_SHIFT_RIGHT)
            left = apply_at(p, start, b->op, left, right);
        else
            left = expr_apply(&p->in, b->op, b->swap ? right : left, b->swap ? left : right);
        if (!left) return fail(p, start, "'%s' takes whole numbers", b->symbol);
        if (b->invert) left = expr_not(&p->in, left);
    }
    return left;
}

static const expr *parse_conditional(parser *p)
{
    const expr *condition = parse_binary(p, LEVEL_OR);
    if (!condition || !accept(p, "?")) return condition;
    p->used->depth++;
    const expr *yes = parse_conditional(p);
    const expr *no = yes && expect(p, ":") ? parse_conditional(p) : NULL;
    p->used->depth--;
    return expr_select(&p->in, condition, yes, no);
}

static const expr *parse_whole(const scope *in, const snippet *written, budget *used)
{
    parser p = {*in, written, 0, used};
    const expr *e = parse_conditional(&p);
    if (e && *rest(&p))
        return fail(&p, p.at,
                    *rest(&p) == '=' ? "unexpected '='; compare with '=='"
                                     : "expected an operator");
    if (e && (e->depth > 2 * (size_t)LIMIT_NESTING || e->weight > LIMIT_EXPRESSION_NODES))
        return fail(&p, 0, "the expression passes the limit of %d terms or %d levels",
                    LIMIT_EXPRESSION_NODES, 2 * LIMIT_NESTING);
    return e;
}

static const expr *parse_node(const scope *in, const node *written, budget *used)
{
    if (written->kind != NODE_SCALAR) {
        fault(in->all, written->at, "expected an expression; quote one that has ': ' in it");
        return NULL;
    }
    double real = 0;
    const char *first = written->value.text + (*written->value.text == '-');
    if (*first == '.' && node_as_real(written, &real)) return expr_real(in, real);
    snippet expanded = written->value;
    if (strstr(expanded.text, "${") && !in->expand(in, written, &expanded)) return NULL;
    return parse_whole(in, &expanded, used);
}

/* False after a fault: for a refusal that every evaluation would meet, or for an item that its
 * vector lacks, if any might. */
static bool check_refusals(const scope *in, const expr *e, bool always_met)
{
    const expr *const *operands = e->operands;
    if (e->refused_at && e->op == KILN_OP_ITEM) {
        const arg *vector = &in->values->items[e->value];
        return fault(in->all, e->refused_at, "'%s' has the items 0 to %d, so none of index %lld",
                     vector->name, vector->lanes - 1, (long long)operands[0]->value);
    }
    if (e->refused_at && always_met)
        return fault(in->all, e->refused_at, "this cannot be computed (%s)",
                     kiln_code_fault(e->op, operands[1] ? operands[1]->value : 0));
    const bool branches =
        e->op == KILN_OP_SELECT || e->op == KILN_OP_SUM || e->op == KILN_OP_PRODUCT;
    for (int i = 0; i < 3 && operands[i]; i++)
        if (!check_refusals(in, operands[i], always_met && !(branches && i))) return false;
    return true;
}

const expr *expr_parse(const scope *in, const node *written)
{
    budget used = {0};
    const expr *e = parse_node(in, written, &used);
    return e && used.refused && !check_refusals(in, e, true) ? NULL : e;
}

const expr *expr_parse_snippet(const scope *in, const snippet *written)
{
    budget used = {0};
    const expr *e = parse_whole(in, written, &used);
    return e && used.refused && !check_refusals(in, e, true) ? NULL : e;
}

const expr *expr_parse_integer(const scope *in, const node *written)
{
    const expr *e = expr_parse(in, written);
    if (!e || !e->real) return e;
    fault(in->all, written->at, "expected a whole number here; use floor() or ceil()");
    return NULL;
}
