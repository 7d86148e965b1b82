#include "spec/node.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static size_t find_key(const node *owner, const char *key)
{
    size_t i = 0;
    while (i < owner->count && !names_equal(owner->keys[i]->value.text, key)) i++;
    return i;
}

const node *node_get(const node *owner, const char *key)
{
    if (!owner || owner->kind != NODE_MAP) return NULL;
    const size_t i = find_key(owner, key);
    return i < owner->count && !node_is_null(owner->items[i]) ? owner->items[i] : NULL;
}

origin node_key_at(const node *owner, const char *key)
{
    const size_t i = find_key(owner, key);
    return i < owner->count ? owner->keys[i]->at : owner->at;
}

const node *node_merge(arena *pool, const node *base, const node *over)
{
    if (!base || !over || base->kind != NODE_MAP || over->kind != NODE_MAP)
        return over ? over : base;
    node *out = NEW(pool, node, 1);
    *out = *over;
    out->keys = NEW(pool, const node *, base->count + over->count);
    out->items = NEW(pool, const node *, base->count + over->count);
    out->count = 0;
    for (const node *from = base; from; from = from == base && base != over ? over : NULL) {
        for (size_t i = 0; i < from->count; i++) {
            const size_t place = from == base ? i : find_key(out, from->keys[i]->value.text);
            out->keys[place] = from->keys[i];
            out->items[place] = from->items[i];
            out->count += place == out->count;
        }
    }
    return out;
}

const node *node_with(arena *pool, const node *base, const char *key, const node *value)
{
    const node **pair = NEW(pool, const node *, 2);
    pair[0] = node_scalar(pool, key, value->at);
    pair[1] = value;
    node *entry = NEW(pool, node, 1);
    *entry = (node){.kind = NODE_MAP, .count = 1, .keys = pair, .items = pair + 1};
    entry->at = base ? base->at : value->at;
    return node_merge(pool, base, entry);
}

const node *node_scalar(arena *pool, const char *value, origin at)
{
    node *out = NEW(pool, node, 1);
    *out = (node){.at = at, .value = {value, strlen(value), NULL, at}, .plain = true};
    return out;
}

size_t node_count(const node *list)
{
    return !list ? 0 : list->kind == NODE_LIST ? list->count : 1;
}

const node *node_item(const node *list, size_t index)
{
    return list->kind == NODE_LIST ? list->items[index] : list;
}

/* Whether the node is one of these words, which each have a space on both sides. */
static bool is_word(const node *in, const char *words)
{
    if (in->kind != NODE_SCALAR || !in->plain || !in->value.size) return false;
    if (*in->value.text >= '0' && *in->value.text <= '9') return false; /* No word starts so. */
    for (const char *at = words; (at = strstr(at + 1, in->value.text));)
        if (at[-1] == ' ' && at[in->value.size] == ' ') return !strchr(in->value.text, ' ');
    return false;
}

bool node_is_null(const node *in)
{
    return (in->kind == NODE_SCALAR && in->plain && !in->value.size) ||
           is_word(in, " ~ null Null NULL ");
}

bool node_as_integer(const node *in, int64_t *out)
{
    if (in->kind != NODE_SCALAR || !in->plain || !in->value.size) return false;
    char *end = NULL;
    errno = 0;
    *out = strtoll(in->value.text, &end, strpbrk(in->value.text, "xX") ? 16 : 10);
    return !*end && !errno;
}

bool node_as_real(const node *in, double *out)
{
    if (in->kind != NODE_SCALAR || !in->plain) return false;
    const char *digits = in->value.text + (*in->value.text == '-' || *in->value.text == '+');
    char *end = NULL;
    *out = strtod(in->value.text, &end);
    if (*digits && strchr("0123456789.", *digits) && !*end) return true;
    *out = digits[0] && (digits[1] | ' ') == 'n' ? NAN
           : *in->value.text == '-'              ? -INFINITY
                                                 : INFINITY;
    return is_word(in, " .inf .Inf .INF +.inf +.Inf +.INF -.inf -.Inf -.INF .nan .NaN .NAN ");
}

bool node_as_boolean(const node *in, bool *out)
{
    *out = is_word(in, " true True TRUE ");
    return *out || is_word(in, " false False FALSE ");
}

bool node_expect(sources *all, const node *in, node_kind kind, const char *what)
{
    static const char *const kinds[] = {"a single value", "a list", "a map of keys to values"};
    if (!in || in->kind == kind) return true;
    return fault(all, in->at, "%s must be %s, not %s", what, kinds[kind], kinds[in->kind]);
}

bool node_check_keys(sources *all, const node *owner, const char *keys)
{
    bool ok = true;
    for (size_t i = 0; owner && i < owner->count; i++) {
        const node *key = owner->keys[i];
        const char *at = keys;
        for (size_t size; (size = strcspn(at, " ")); at += size + (at[size] == ' '))
            if (size == key->value.size && !strncmp(at, key->value.text, size)) break;
        if (*at) continue;
        hint meant = {.pool = all->pool, .wrong = key->value.text};
        for (size_t size; (size = strcspn(at = *at ? at : keys, " ")); at += size + 1) {
            hint_offer(&meant, arena_copy(all->pool, at, size));
            if (!at[size] || !at[size + 1]) break;
        }
        /* {a: max(x, y)} is read as the keys `a` and `y)`. */
        const bool split = strchr(key->value.text, ')') && node_is_null(owner->items[i]);
        ok = fault(all, key->at, "unknown key '%s'%s", key->value.text,
                   split ? "; quote an expression that has a comma in it" : hint_text(&meant));
    }
    return ok;
}

const char *node_text(sources *all, const node *owner, const char *key)
{
    const node *value = node_get(owner, key);
    if (!value || value->kind == NODE_SCALAR) return value ? value->value.text : NULL;
    node_expect(all, value, NODE_SCALAR, arena_format(all->pool, "'%s'", key));
    return NULL;
}

bool node_flag(sources *all, const node *owner, const char *key, bool missing)
{
    const node *value = node_get(owner, key);
    bool flag = missing;
    if (value && !node_as_boolean(value, &flag))
        fault(all, value->at, "'%s' must be true or false", key);
    return flag;
}

int node_member(sources *all, const node *name, const name_set *set)
{
    if (!node_expect(all, name, NODE_SCALAR, set->what)) return -1;
    const int member = names_find(set, name->value.text);
    if (member < 0)
        fault(all, name->at, "unknown %s '%s'%s", set->what, name->value.text,
              hint_among(all->pool, name->value.text, set->names, (size_t)set->count));
    return member;
}

uint64_t node_wide_members(sources *all, const node *names, const name_set *set)
{
    uint64_t members = 0;
    for (size_t i = 0; i < node_count(names); i++) {
        const int member = node_member(all, node_item(names, i), set);
        if (member >= 0) members |= KILN_WIDE_BIT(member);
    }
    return members;
}

uint32_t node_members(sources *all, const node *names, const name_set *set)
{
    return (uint32_t)node_wide_members(all, names, set);
}
