#include "passes/rules.h"

/* Where the sizes come from, before single axes are overridden. */
typedef struct shape_rule {
    const scope *in;
    const arg *a;
    LIST(int) models;    /* Broadcast together: `like`, broadcast(...), or elementwise operands. */
    const node *written; /* `shape`, as a list or as an expression in `i`. */
    int list;            /* Or an `ints` argument; else -1. */
} shape_rule;

void rules_plain_arg(gen *g, const arg *a, kiln_arg *out)
{
    out->name = gen_intern_name(g, a->name);
    out->kind = (uint8_t)a->kind;
    out->type = a->type_count == 1 ? a->types[0] : 0;
    if (a->kind == KILN_KIND_SCALAR && out->type == TYPE_FLT) out->type = KILN_F32;
    out->lanes = a->lanes;
    out->max_rank = a->max_rank;
    out->flags = a->flags;
    out->data = a->data;
    out->data_type = (uint8_t)a->data_type;
    out->weight_offset = a->weight_offset;
    if (a->data && a->object)
        map_put(&g->data_sizes, &a->data, sizeof a->data,
                arena_copy(&g->pool, &a->data_size, sizeof a->data_size));
}

void rules_know_owned(scope *in, int value)
{
    scope_know(in, expr_leaf(in, KILN_OP_CONTIGUOUS, value), 1);
    scope_know(in, expr_leaf(in, KILN_OP_ALIGNMENT, value), KILN_MAX_ALIGNMENT);
}

bool rules_margins(const scope *in, const node *amounts, const expr *out[2])
{
    if (node_count(amounts) < 1 || node_count(amounts) > 2)
        return fault(in->all, amounts->at, "expected one amount, or [before, after]");
    out[0] = expr_parse_integer(in, node_item(amounts, 0));
    out[1] = expr_parse_integer(in, node_item(amounts, node_count(amounts) - 1));
    return out[0] && out[1];
}

static bool add_model(shape_rule *rule, const char *name, origin at)
{
    const scope *in = rule->in;
    const int value = scope_find(in, name);
    if (value < 0) return fault(in->all, at, "unknown argument '%s'%s", name, scope_hint(in, name));
    PUSH(in->pool, rule->models, value);
    return true;
}

static bool read_shape(shape_rule *rule, const node *shape)
{
    const scope *in = rule->in;
    const char *word = shape->kind == NODE_SCALAR ? shape->value.text : "";
    const size_t size = strlen(word);
    const int named = scope_find(in, word);
    if (named >= 0 && in->values->items[named].kind == KILN_KIND_INTS) {
        rule->list = named;
    } else if (!strncmp(word, "broadcast(", 10) && word[size - 1] == ')') {
        rule->models.count = 0;
        for (size_t at = 10, end; (at += strspn(word + at, " ,")) < size - 1; at = end) {
            end = at + strcspn(word + at + 1, " ,)") + 1;
            if (!add_model(rule, arena_copy(in->pool, word + at, end - at),
                           snippet_origin(&shape->value, at)))
                return false;
        }
    } else if (size > 6 && strchr(word, '.') == word + size - 6 &&
               !strcmp(word + size - 6, ".shape")) {
        rule->models.count = 0;
        return add_model(rule, arena_copy(in->pool, word, size - 6), shape->at);
    } else if (shape->kind == NODE_LIST && shape->count > rule->a->max_rank) {
        return fault(in->all, shape->at, "'%s' has at most %d axes%s", rule->a->name,
                     rule->a->max_rank,
                     rule->a->max_rank < KILN_MAX_RANK ? " unless it has 'axes: bdhwc'" : "");
    } else {
        rule->written = shape;
    }
    return true;
}

/* A size as written for one axis: a texture counts layers where the table counts channels. */
static const expr *written_size(const shape_rule *rule, const char *key)
{
    const expr *size = expr_parse_integer(rule->in, node_get(rule->a->keys, key));
    const bool layers = rule->a->kind == KILN_KIND_TEXTURE && !strcmp(key, "depth");
    return layers ? expr_with(rule->in, KILN_OP_MULTIPLY, size, 4) : size;
}

static const expr *base_rank(const shape_rule *rule)
{
    const scope *in = rule->in;
    const node *written = node_get(rule->a->keys, "rank");
    if (written) return expr_parse_integer(in, written);
    if (rule->list >= 0) return expr_leaf(in, KILN_OP_COUNT, rule->list);
    if (rule->written && rule->written->kind == NODE_LIST)
        return expr_integer(in, (int64_t)rule->written->count);
    const expr *rank = expr_integer(in, rule->a->data_rank);
    for (size_t i = 0; i < rule->models.count; i++) {
        const expr *other = expr_leaf(in, KILN_OP_RANK, rule->models.items[i]);
        rank = i ? expr_apply(in, KILN_OP_MAX, rank, other) : other;
    }
    return rank;
}

/* An axis that is given a size other than 1 exists, even if the model lacks it. */
static const expr *rule_rank(const shape_rule *rule)
{
    const scope *in = rule->in;
    if (rule->a->kind != KILN_KIND_TENSOR) return expr_integer(in, rule->a->max_rank);
    const expr *rank = base_rank(rule);
    for (size_t i = 0; i < COUNT_OF(arg_axis_keys); i++) {
        const node *written = node_get(rule->a->keys, arg_axis_keys[i]);
        if (!written) continue;
        const int axis = arg_named_axis(rule->a, arg_axis_keys[i]);
        if (axis < -KILN_MAX_RANK) {
            fault(in->all, written->at, "with 'axes: %s' there is no %s",
                  names_axes.names[rule->a->axes], arg_axis_keys[i]);
            return NULL;
        }
        const expr *grown = expr_with(in, KILN_OP_MAX, rank, -axis);
        const expr *is_one = expr_with(in, KILN_OP_EQUAL, written_size(rule, arg_axis_keys[i]), 1);
        rank = rule->models.count ? expr_select(in, is_one, rank, grown) : is_one ? grown : NULL;
    }
    return rank;
}

static const expr *data_size(const shape_rule *rule, const expr *from_last)
{
    const scope *in = rule->in;
    const arg *a = rule->a;
    int64_t count = 1;
    for (int i = 0; i < a->data_rank; i++) count *= a->data_shape[i];
    if (a->kind == KILN_KIND_BUFFER) return expr_integer(in, count / a->lanes);
    if (a->kind == KILN_KIND_TEXTURE && a->data_rank < 2)
        return expr_integer(in, expr_is(from_last, -1)   ? 4
                                : expr_is(from_last, -2) ? count / 4
                                                         : 1);
    const expr *size = expr_integer(in, 1);
    for (int i = 0; i < a->data_rank; i++)
        size = expr_select(in, expr_with(in, KILN_OP_EQUAL, from_last, i - a->data_rank),
                           expr_integer(in, a->data_shape[i]), size);
    return size;
}

static const expr *base_size(const shape_rule *rule, const expr *axis, const expr *from_last)
{
    const scope *in = rule->in;
    if (rule->list >= 0) return expr_indexed(in, KILN_OP_ITEM, rule->list, axis);
    if (rule->written && rule->written->kind != NODE_LIST) {
        scope inner = *in;
        inner.indices[0] = (loop_index){"i", axis};
        inner.index_count = 1;
        return expr_parse_integer(&inner, rule->written);
    }
    const expr *size = expr_integer(in, 1);
    if (rule->written) {
        scope inner = *in;
        inner.indices[0] = (loop_index){"", axis};
        inner.index_count = 1;
        const int64_t count = (int64_t)rule->written->count;
        for (int64_t i = 0; i < count; i++) {
            const expr *here = expr_with(in, KILN_OP_EQUAL, from_last, i - count);
            if (!expr_is(here, 0))
                size = expr_select(in, here, expr_parse_integer(&inner, rule->written->items[i]),
                                   size);
        }
        return size;
    }
    if (rule->a->data) return data_size(rule, from_last);
    if (rule->a->kind == KILN_KIND_TEXTURE && !rule->models.count && expr_is(from_last, -1))
        return expr_integer(in, 4);
    for (size_t i = 0; i < rule->models.count; i++) {
        const int model = rule->models.items[i];
        const expr *other = rule->a->kind == KILN_KIND_BUFFER
                                ? expr_leaf(in, KILN_OP_COUNT, model)
                                : expr_indexed(in, KILN_OP_SIZE, model, from_last);
        size = expr_is(other, 1)
                   ? size
                   : expr_select(in, expr_with(in, KILN_OP_EQUAL, size, 1), other, size);
    }
    return size;
}

static const expr *rule_size(const shape_rule *rule, const expr *axis, const expr *rank)
{
    const scope *in = rule->in;
    const expr *from_last = expr_apply(in, KILN_OP_SUBTRACT, axis, rank);
    const expr *size = base_size(rule, axis, from_last);
    /* Loops in a size must not take index 0, which the runtime holds the axis in. */
    scope inner = *in;
    inner.indices[0] = (loop_index){"", axis};
    inner.index_count = 1;
    shape_rule nested = *rule;
    nested.in = &inner;
    for (size_t i = 0; i < COUNT_OF(arg_axis_keys); i++) {
        if (!node_get(rule->a->keys, arg_axis_keys[i])) continue;
        const expr *here =
            expr_with(in, KILN_OP_EQUAL, from_last, arg_named_axis(rule->a, arg_axis_keys[i]));
        if (!expr_is(here, 0))
            size = expr_select(in, here, written_size(&nested, arg_axis_keys[i]), size);
    }
    return size;
}

static bool has_rule(const shape_rule *rule)
{
    bool any = rule->models.count || rule->written || rule->list >= 0 || rule->a->data;
    for (size_t i = 0; i < COUNT_OF(arg_axis_keys); i++)
        any |= node_get(rule->a->keys, arg_axis_keys[i]) != NULL;
    return any || node_get(rule->a->keys, "rank");
}

static bool check_data(const scope *in, int value)
{
    const arg *a = &in->values->items[value];
    int64_t given = 1;
    for (int i = 0; i < a->data_rank; i++) given *= a->data_shape[i];
    const expr *count =
        expr_with(in, KILN_OP_MULTIPLY, expr_leaf(in, KILN_OP_COUNT, value), a->lanes);
    if (!expr_known(count))
        return fault(in->all, a->at, "'%s' has data, so its shape must be constant", a->name);
    if (count->value == given) return true;
    return fault(in->all, node_key_at(a->keys, "data"),
                 "'%s' has %lld elements, but its data has %lld numbers", a->name,
                 (long long)count->value, (long long)given);
}

/* With a known rank each size is worked out alone, so that those that are known become facts. */
static const expr *rule_shape(const shape_rule *rule, scope *in, int value, const expr *rank,
                              bool certain)
{
    const expr *index = expr_leaf(in, KILN_OP_INDEX, 0), *shape = NULL;
    if (!expr_known(rank)) return rule_size(rule, index, rank);
    if (certain) scope_know(in, expr_leaf(in, KILN_OP_RANK, value), rank->value);
    for (int64_t i = rank->value - 1; i >= 0; i--) {
        const expr *size = rule_size(rule, expr_integer(in, i), rank);
        if (!size) return NULL;
        shape = shape ? expr_select(in, expr_with(in, KILN_OP_EQUAL, index, i), size, shape) : size;
        if (certain && size->is_size)
            scope_equate(in, expr_size(in, value, (int)(i - rank->value)), size);
    }
    return shape ? shape : expr_integer(in, 1);
}

/* The widest invalid margin among the inputs, plus the border. One that is broadcast along the
 * axis spoils all of it. */
static bool rule_invalid(instance *owner, const shape_rule *rule, int value, kiln_arg *out)
{
    const scope *in = rule->in;
    const node *valid = node_get(rule->a->keys, "valid"), *border = node_get(valid, "border");
    if (!valid && !(owner->op->elementwise && value == owner->op->output && !owner->is_node))
        return true;
    shape_rule from = {.in = in};
    if (!node_expect(in->all, valid, NODE_MAP, "'valid'") ||
        !node_check_keys(in->all, valid, "from border") ||
        !node_expect(in->all, border, NODE_MAP, "'border'") ||
        !node_check_keys(in->all, border, "batch depth height width channels"))
        return false;
    const node *names = node_get(valid, "from");
    for (size_t i = 0; i < node_count(names); i++)
        if (!node_expect(in->all, node_item(names, i), NODE_SCALAR, "an input") ||
            !add_model(&from, node_item(names, i)->value.text, node_item(names, i)->at))
            return false;
    if (!names) from = *rule;

    const expr *axis = expr_apply(in, KILN_OP_SUBTRACT, expr_leaf(in, KILN_OP_INDEX, 0),
                                  expr_leaf(in, KILN_OP_RANK, value));
    for (int side = 0; side < 2; side++) {
        const expr *margin = expr_integer(in, 0);
        for (size_t i = 0; i < from.models.count; i++) {
            const int model = from.models.items[i];
            const expr *own = expr_indexed(
                in, side ? KILN_OP_INVALID_AFTER : KILN_OP_INVALID_BEFORE, model, axis);
            const expr *spread =
                expr_apply(in, KILN_OP_MULTIPLY, own, expr_indexed(in, KILN_OP_SIZE, value, axis));
            const expr *single =
                expr_with(in, KILN_OP_EQUAL, expr_indexed(in, KILN_OP_SIZE, model, axis), 1);
            own = expr_select(in, single, spread, own);
            margin = i ? expr_apply(in, KILN_OP_MAX, margin, own) : own;
        }
        for (size_t i = 0; border && i < border->count; i++) {
            const expr *amounts[2];
            if (!rules_margins(in, border->items[i], amounts)) return false;
            const expr *here = expr_with(in, KILN_OP_EQUAL, axis,
                                         arg_named_axis(rule->a, border->keys[i]->value.text));
            margin = expr_apply(in, KILN_OP_ADD, margin,
                                expr_select(in, here, amounts[side], expr_integer(in, 0)));
        }
        *(side ? &out->invalid_after : &out->invalid_before) = instance_encode(owner, margin);
    }
    return true;
}

static bool start_rule(const instance *owner, int value, shape_rule *rule)
{
    const node *like = node_get(rule->a->keys, "like"), *shape = node_get(rule->a->keys, "shape");
    if (like && !add_model(rule, like->value.text, like->at)) return false;
    if (owner->op->elementwise && value == owner->op->output) {
        rule->models.count = 0;
        for (size_t i = 0; i < owner->op->args.count; i++)
            if (owner->op->args.items[i].broadcast) PUSH(rule->in->pool, rule->models, (int)i);
        return true;
    }
    if (shape && !read_shape(rule, shape)) return false;
    if (rule->written && rule->written->kind != NODE_LIST && !like &&
        !node_get(rule->a->keys, "rank"))
        return fault(rule->in->all, rule->written->at,
                     "a shape that is one expression needs 'rank' or 'like'");
    return true;
}

bool rules_of_value(instance *owner, scope *in, int value, kiln_arg *out, bool *reads)
{
    const arg *a = &in->values->items[value];
    shape_rule rule = {.in = in, .a = a, .list = -1};
    const node *when = node_get(a->keys, "when");
    const expr *present = when ? expr_truth(in, expr_parse(in, when)) : expr_integer(in, 1);
    if (!present || !start_rule(owner, value, &rule)) return false;
    if (expr_known(present)) scope_know(in, expr_leaf(in, KILN_OP_PRESENT, value), present->value);
    if (!expr_is(present, 1)) out->present = instance_encode(owner, present);
    if (!has_rule(&rule)) return true;

    const expr *rank = rule_rank(&rule);
    if (!rank) return false;
    if (expr_is(present, 0)) rank = expr_integer(in, 0);
    if (expr_known(rank) && (rank->value < 0 || rank->value > a->max_rank))
        return fault(in->all, a->at, "'%s' would have rank %lld; the limit is %d", a->name,
                     (long long)rank->value, a->max_rank);
    const expr *shape = rule_shape(&rule, in, value, rank, expr_known(present));
    if (!shape) return false;
    const expr *const parts[] = {present, rank, shape};
    for (size_t i = 0; reads && i < COUNT_OF(parts); i++) expr_mark_reads(parts[i], reads);
    out->rank = instance_encode(owner, rank);
    out->shape = instance_encode(owner, shape);
    /* Without formats the storage is open, unless the argument fixes it. */
    const kiln_storage storage = in->formats  ? in->formats[value].storage
                                 : a->storage ? a->storage
                                              : a->bound;
    if (a->flags & KILN_ARG_OWNED && storage == KILN_STORAGE_DENSE) rules_know_owned(in, value);
    return (!a->data || check_data(in, value)) && rule_invalid(owner, &rule, value, out);
}

/* An optional input has no facts, since it may be absent. */
static const expr *input_size(const scope *in, int value, int axis)
{
    const arg *a = &in->values->items[value];
    const node *written = arg_written_size(a, axis), *like = node_get(a->keys, "like");
    if (written) return expr_parse_integer(in, written);
    const bool is_copy = like && a->flags & KILN_ARG_OPTIONAL && !node_get(a->keys, "shape");
    return expr_size(in, is_copy ? scope_find(in, like->value.text) : value, axis);
}

bool rules_of_input(instance *owner, const scope *in, int value, kiln_arg *out)
{
    const node *written = node_get(in->values->items[value].keys, "shape");
    const expr *rank =
        written ? expr_integer(in, (int64_t)written->count) : expr_leaf(in, KILN_OP_RANK, value);
    const expr *index = expr_leaf(in, KILN_OP_INDEX, 0), *shape = NULL;
    const expr *from_last = expr_apply(in, KILN_OP_SUBTRACT, index, rank);
    for (int axis = -1; axis >= -KILN_MAX_RANK; axis--) {
        if (expr_known(rank) && -axis > rank->value) break;
        const expr *size = input_size(in, value, axis);
        if (!size) return false;
        shape = shape ? expr_select(in, expr_with(in, KILN_OP_EQUAL, from_last, axis), size, shape)
                      : size;
    }
    if (!shape || !shape->dims) return true;
    out->rank = instance_encode(owner, rank);
    out->shape = instance_encode(owner, shape);
    return true;
}
