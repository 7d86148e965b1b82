#include "lang/constant.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* The kinds of these two are 0 for a valid suffix of no known type, and -1 for a mistake. */
static int real_kind(unit *u, const char *spelt, bool hex)
{
    char *suffix = NULL;
    (void)strtod(spelt, &suffix);
    if (hex && !memchr(spelt, 'p', (size_t)(suffix - spelt)) &&
        !memchr(spelt, 'P', (size_t)(suffix - spelt)))
        return -1;
    if (!*suffix)
        return !u->single_constants && unit_guess_defined(u, u->lang->fp64) ? C_DOUBLE : C_FLOAT;
    if (!strcasecmp(suffix, "f")) return C_FLOAT;
    if (!strcasecmp(suffix, "h")) return C_HALF;
    return !strcasecmp(suffix, "l") || !strcasecmp(suffix, "f16") ? C_UNKNOWN : -1;
}

static int integer_kind(const unit *u, const char *spelt, int64_t *value)
{
    const bool binary = spelt[0] == '0' && (spelt[1] | ' ') == 'b' && spelt[2];
    char *suffix = NULL;
    errno = 0;
    const uint64_t bits = strtoull(spelt + (binary ? 2 : 0), &suffix, binary ? 2 : 0);
    const size_t size = strlen(suffix);
    const bool is_unsigned = size && ((suffix[0] | ' ') == 'u' || (suffix[size - 1] | ' ') == 'u');
    const size_t longs = strspn(suffix + ((*suffix | ' ') == 'u'), "lL");
    if (errno || longs > 2 || longs + is_unsigned != size) return -1;
    *value = (int64_t)bits;
    if (longs == 2 && !u->in_directive && !u->driverless) return C_UNKNOWN;
    const bool wide = longs || u->in_directive || bits > UINT32_MAX ||
                      (bits > INT32_MAX && !is_unsigned && *spelt != '0');
    return (wide ? C_LONG : C_INT) + (is_unsigned || bits > (wide ? INT64_MAX : INT32_MAX));
}

/* Just past the character, or the escape, that starts here. */
static const char *after_character(const char *at)
{
    if (*at++ != '\\') return at;
    if (*at == 'x') return at + 1 + strspn(at + 1, "0123456789abcdefABCDEF");
    const size_t octal = strspn(at, "01234567");
    return at + (octal > 3 ? 3 : octal ? octal : 1);
}

/* The bytes of this string and those that are joined to it, with their zero. */
static int string_size(const lexeme *first)
{
    int size = 1;
    for (const lexeme *each = first; each->is->code == W_STRING; each++) {
        const char *at = each->is->text, *end = at + strlen(at) - 1;
        for (at++; at < end; at = after_character(at)) size++;
    }
    return size;
}

void constant_read(unit *u, tree *literal)
{
    const word *is = literal->at->is;
    const char *spelt = is->text;
    literal->constancy = CONSTANT;
    if (is->code == W_STRING) {
        literal->type = ctype_array(u->pool, (ctype){C_CHAR, .space = SPACE_CONSTANT},
                                    u->driverless ? string_size(literal->at) : LENGTH_UNKNOWN);
        literal->is_object = true;
        return;
    }
    const bool hex = spelt[0] == '0' && (spelt[1] | ' ') == 'x';
    int kind = is->code == W_CHARACTER ? (spelt[1] == '\'' ? -1 : C_INT) : C_BOOL;
    literal->value = is->code == W_CHARACTER ? spelt[1] : is->code == K_TRUE;
    if (is->code == W_NUMBER)
        kind = strpbrk(spelt, hex ? ".pP" : ".eE") ? real_kind(u, spelt, hex)
                                                   : integer_kind(u, spelt, &literal->value);
    if (kind < 0) unit_error(u, literal->at, "%s is not a valid constant", spelt);
    literal->type = ctype_of(kind < 0 ? C_UNKNOWN : kind, 1);
    if (ctype_is_integer(literal->type) && (is->code != W_CHARACTER || strlen(spelt) == 3))
        literal->constancy = KNOWN;
}

static int64_t wrap(uint64_t bits, ctype type)
{
    if (type.kind == C_BOOL) return bits != 0;
    const uint64_t sign = UINT64_C(1) << (8 * ctype_lane_size(type) - 1);
    bits &= 2 * sign - 1;
    return (int64_t)(ctype_is_unsigned(type) ? bits : (bits ^ sign) - sign);
}

/* False where the result is not defined. */
static bool apply_binary(const tree *t, uint64_t *out)
{
    const tree *left = t->first, *right = left->next;
    const bool shifts = t->op == S_LEFT || t->op == S_RIGHT;
    int kind = shifts || left->type.kind > right->type.kind ? left->type.kind : right->type.kind;
    const ctype common = ctype_of(kind < C_INT ? C_INT : kind, 1);
    const int64_t x = wrap((uint64_t)left->value, common), y = wrap((uint64_t)right->value, common);
    const uint64_t a = (uint64_t)x, b = (uint64_t)y;
    const uint64_t count = b % (8 * (uint64_t)ctype_lane_size(common));
    const bool is_signed = !ctype_is_unsigned(common), less = is_signed ? x < y : a < b;
    if ((t->op == '/' || t->op == '%') && (!y || (y == -1 && x == INT64_MIN))) return false;
    switch (t->op) {
    case '+': *out = a + b; break;
    case '-': *out = a - b; break;
    case '*': *out = a * b; break;
    case '/': *out = is_signed ? (uint64_t)(x / y) : a / b; break;
    case '%': *out = is_signed ? (uint64_t)(x % y) : a % b; break;
    case '&': *out = a & b; break;
    case '|': *out = a | b; break;
    case '^': *out = a ^ b; break;
    case S_LEFT: *out = a << count; break;
    case S_RIGHT: *out = is_signed && x < 0 ? ~(~a >> count) : a >> count; break;
    case '<': *out = less; break;
    case '>': *out = !less && a != b; break;
    case S_AT_MOST: *out = less || a == b; break;
    case S_AT_LEAST: *out = !less; break;
    case S_EQUAL: *out = a == b; break;
    case S_UNEQUAL: *out = a != b; break;
    case S_AND: *out = a && b; break;
    case S_OR: *out = a || b; break;
    default: return false;
    }
    return true;
}

/* For a tree whose children are all known. */
static bool apply(const tree *t, uint64_t *out)
{
    const uint64_t a = (uint64_t)t->first->value;
    if (t->kind == T_BINARY) return apply_binary(t, out);
    *out = t->op == '-' ? 0 - a : t->op == '~' ? ~a : t->op == '!' ? !a : a;
    return t->kind == T_CAST || (t->kind == T_UNARY && t->op != '&' && t->op != '*');
}

void constant_fold(tree *t)
{
    const tree *first = t->first;
    const bool is_whole = ctype_is_integer(t->type) && !t->type.lanes;
    const bool changes = t->kind == T_ASSIGN || t->op == S_INCREMENT || t->op == S_DECREMENT;
    int least = changes ? VARIES : KNOWN;
    for (const tree *child = first; child; child = child->next)
        if (child->constancy < least) least = child->constancy;
    t->constancy = !t->type.kind || least == KNOWN ? CONSTANT : (uint8_t)least;

    const tree *taken = NULL;
    uint64_t bits = 0;
    if (!first || first->constancy != KNOWN) return;
    if (t->kind == T_CONDITIONAL) {
        taken = first->value ? first->next : first->next->next;
        least = taken->constancy;
        t->constancy = least == KNOWN ? CONSTANT : (uint8_t)least;
        bits = (uint64_t)taken->value;
    } else if (t->kind == T_BINARY && t->op == (first->value ? S_OR : S_AND)) {
        least = KNOWN;
        bits = first->value != 0;
    } else if (least == KNOWN && !apply(t, &bits)) {
        return;
    }
    /* A zero that is cast to a pointer stays the null constant. */
    const bool is_null = t->type.kind == C_POINTER && t->type.of->kind == C_VOID && !bits;
    if (least != KNOWN || (!is_whole && !is_null)) return;
    t->constancy = KNOWN;
    t->value = is_null ? 0 : wrap(bits, t->type);
}
