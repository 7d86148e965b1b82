#include "pipeline/frame.h"

typedef struct meaning {
    int value;
    bool writable;
} meaning;

int frame_add_value(const frame *in, graph_value value)
{
    graph *whole = in->whole;
    value.original = (int)whole->values.count;
    if (*in->prefix && !(value.declared.flags & KILN_ARG_WEIGHT))
        value.name = arena_format(&whole->g->pool, "%s%s", in->prefix, value.name);
    PUSH(&whole->g->pool, whole->values, value);
    return value.original;
}

void frame_name(frame *in, const char *name, int value, bool writable)
{
    const meaning made = {value, writable};
    in->names.pool = &in->whole->g->pool;
    map_put_name(&in->names, name, arena_copy(in->names.pool, &made, sizeof made));
}

static bool is_weight(const frame *in, const char *name)
{
    return in->pipeline->weights && map_get_name(&in->whole->weights.tensors, name);
}

bool frame_has(const frame *in, const char *name)
{
    return map_get_name(&in->names, name) || is_weight(in, name);
}

/* All frames share one value for it. */
static int find_weight(const frame *in, const node *name)
{
    graph *whole = in->whole;
    graph_value weight = {.name = name->value.text, .input = NONE, .is_data = true};
    const int *known = map_get_name(&whole->used_weights, weight.name);
    if (known) return *known;
    if (!weights_tensor(whole->g, &whole->weights, weight.name, name->at, &weight.declared))
        return NONE;
    const int number = frame_add_value(in, weight);
    map_put_name(&whole->used_weights, weight.name,
                 arena_copy(&whole->g->pool, &number, sizeof number));
    return number;
}

int frame_find(frame *in, const node *name)
{
    const graph *whole = in->whole;
    sources *all = &whole->g->all;
    if (!node_expect(all, name, NODE_SCALAR, "a value's name")) return NONE;
    const meaning *known = map_get_name(&in->names, name->value.text);
    if (known) return known->value;
    if (is_weight(in, name->value.text)) return find_weight(in, name);
    hint meant = {.pool = all->pool, .wrong = name->value.text};
    const size_t skipped = strlen(in->prefix);
    for (size_t i = 0; i < whole->values.count; i++) {
        const char *other = whole->values.items[i].name;
        if (!strncmp(other, in->prefix, skipped) && frame_has(in, other + skipped))
            hint_offer(&meant, other + skipped);
    }
    for (size_t i = 0; i < whole->weights.header.entries.count; i++)
        hint_offer(&meant, whole->weights.header.entries.items[i].name);
    fault(all, name->at, "no input, weight or earlier step gives '%s'%s", name->value.text,
          hint_text(&meant));
    return NONE;
}

static bool note_name(frame *in, const char *name, origin at, graph_formula *out)
{
    arena *pool = &in->whole->g->pool;
    if (!frame_has(in, name) || arg_find(&out->names, name) >= 0) return true;
    const int value = frame_find(in, node_scalar(pool, name, at));
    PUSH(pool, out->names, (arg){.name = name});
    PUSH(pool, out->values, value);
    return value != NONE;
}

/* Notes the item if it is a name, and else each of its words that is one. */
static bool note_names(frame *in, const node *item, graph_formula *out)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    if (item->kind != NODE_SCALAR) return true;
    const char *text = item->value.text;
    if (frame_has(in, text)) return note_name(in, text, item->at, out);
    for (size_t at = 0, size; text[at]; at += size ? size : 1) {
        size = strspn(text + at, letters);
        const char *word = arena_copy(&in->whole->g->pool, text + at, size);
        if (text_is_identifier(word) && !note_name(in, word, item->at, out)) return false;
    }
    return true;
}

const graph_formula *frame_formula(frame *in, const node *written)
{
    graph_formula *made = NEW(&in->whole->g->pool, graph_formula, 1);
    made->written = written;
    for (size_t i = 0; i < node_count(written); i++)
        if (!note_names(in, node_item(written, i), made)) return NULL;
    return made;
}

bool frame_read_type(sources *all, const node *keys, int *type)
{
    const node *of = node_get(keys, "of");
    const bool governed = of && of->kind == NODE_SCALAR && !strcmp(of->value.text, "FLT");
    *type = !of ? NONE : governed ? TYPE_FLT : node_member(all, of, &names_types);
    return !of || *type != NONE;
}

bool frame_check_new(const frame *in, const node *given, const char *output, const node **name,
                     int *type)
{
    sources *all = &in->whole->g->all;
    *name = given->kind == NODE_MAP ? node_get(given, "name") : given;
    if ((given->kind == NODE_MAP && !node_check_keys(all, given, "name of")) ||
        !frame_read_type(all, given, type))
        return false;
    if (!*name || (*name)->kind != NODE_SCALAR)
        return fault(all, given->at, "the output '%s' takes the name of a new value", output);
    return !frame_has(in, (*name)->value.text) ||
           fault(all, (*name)->at, "the value '%s' exists already; each output needs a new name",
                 (*name)->value.text);
}

static bool bind_output(frame *in, const spec *op, const arg *a, const node *given, graph_use *use)
{
    const node *name = NULL;
    if (!frame_check_new(in, given, a->name, &name, &use->type)) return false;
    use->value = frame_add_value(in, (graph_value){.declared = *a,
                                                   .name = name->value.text,
                                                   .input = NONE,
                                                   .storages = graph_storages(op, a)});
    frame_name(in, name->value.text, use->value, true);
    return true;
}

static bool fits(const graph_value *value, const arg *a)
{
    const arg *given = &value->declared;
    if (given->kind == KILN_KIND_SCALAR)
        return given->lanes == a->lanes &&
               (a->broadcast || (a->kind == KILN_KIND_SCALAR && a->types[0] == given->types[0]));
    if (value->is_data && a->kind == KILN_KIND_BUFFER) return true;
    return given->kind == a->kind && given->lanes == a->lanes;
}

static bool is_literal(const node *given)
{
    double real = 0;
    bool truth = false, all_are = true;
    for (size_t i = 0; i < node_count(given); i++)
        all_are &= node_as_real(node_item(given, i), &real) ||
                   node_as_boolean(node_item(given, i), &truth);
    return all_are;
}

/* Text that could as well be a misspelt name is taken for one. */
static bool is_expression(const graph_formula *formula)
{
    const node *written = formula->written;
    if (written->kind != NODE_SCALAR || formula->names.count) return written->kind != NODE_MAP;
    const char first = *written->value.text;
    return (first >= '0' && first <= '9') || strpbrk(written->value.text, " (*+");
}

static bool bind_value(frame *in, const spec *op, const arg *a, const node *given, graph_use *use)
{
    sources *all = &in->whole->g->all;
    const int number = frame_find(in, given);
    if (number == NONE) return false;
    graph_value *value = &in->whole->values.items[number];
    /* A dim is a number of whatever type is wanted. */
    const bool is_dim = value->size || (value->formula && !value->declared.keys);
    if (is_dim ? a->object && !a->broadcast : !fits(value, a))
        return fault(all, given->at, "'%s' has the type %s, but '%s' of %s takes %s",
                     given->value.text, arg_type_name(all->pool, &value->declared), a->name,
                     op->name, arg_type_name(all->pool, a));
    if (value->formula && is_literal(value->formula->written))
        use->number = value->formula->written;
    if (use->number || value->is_absent) return true;
    if (value->size || value->formula) return (use->formula = frame_formula(in, given)) != NULL;

    use->value = number;
    const bool updates = a->object && a->flags & KILN_ARG_WRITE;
    for (;; value = &in->whole->values.items[value->original]) {
        if (value->storages & graph_storages(op, a)) value->storages &= graph_storages(op, a);
        value->modified |= updates;
        if (value == &in->whole->values.items[value->original]) break;
    }
    const meaning *own = map_get_name(&in->names, given->value.text);
    return !updates || (own && own->writable) ||
           fault(all, given->at,
                 "%s updates '%s' in place, so that must be state, or an input with 'access: "
                 "read_write'",
                 op->name, given->value.text);
}

static bool bind_input(frame *in, const spec *op, const arg *a, const node *given, graph_use *use)
{
    if (a->object && !a->broadcast) return bind_value(in, op, a, given, use);
    if (is_literal(given)) {
        use->number = given;
        return true;
    }
    if (given->kind == NODE_SCALAR && frame_has(in, given->value.text))
        return bind_value(in, op, a, given, use);
    if (!(use->formula = frame_formula(in, given))) return false;
    return is_expression(use->formula) || bind_value(in, op, a, given, use);
}

static bool bind(frame *in, const graph_step *step, const node *with, size_t index)
{
    const arg *a = &step->op->args.items[index];
    const node *given = a->flags & KILN_ARG_OWNED ? NULL : node_get(with, a->name);
    graph_use *use = &step->uses[index];
    *use = (graph_use){.value = NONE, .type = NONE, .at = given ? given->at : step->at};
    if (given &&
        !(a->object && arg_is_made(a) ? bind_output : bind_input)(in, step->op, a, given, use))
        return false;
    if (use->value != NONE || use->number || use->formula || a->data ||
        a->flags & (KILN_ARG_OWNED | KILN_ARG_OPTIONAL) || node_get(a->keys, "when"))
        return true;
    return fault(&in->whole->g->all, with ? with->at : step->at, "this step must give '%s' of %s%s",
                 a->name, step->op->name, given ? ", but that input is left out" : "");
}

bool frame_bind(frame *in, const graph_step *step, const node *with)
{
    const arg_list *args = &step->op->args;
    bool ok = true;
    /* Inputs first, so that a step cannot read its own output. */
    for (int outputs = 0; ok && outputs <= 1; outputs++)
        for (size_t i = 0; i < args->count; i++)
            if ((args->items[i].object && arg_is_made(&args->items[i])) == outputs)
                ok &= bind(in, step, with, i);
    return ok;
}
