/* An op with the `params` that a pipeline's step gives it. */
#include "spec/spec.h"

static bool offers(hint *meant, const node *params, const char *name)
{
    bool found = false;
    for (size_t i = 0; params && i < params->count; i++) {
        hint_offer(meant, params->keys[i]->value.text);
        found |= !strcmp(params->keys[i]->value.text, name);
    }
    return found;
}

/* A variant takes the params that it or its op has, on top of any that were tuned. */
static bool set_param(sources *all, spec *op, const node *key, const node *value)
{
    const char *name = key->value.text;
    hint meant = {.pool = all->pool, .wrong = name};
    const bool is_shared = offers(&meant, op->params, name);
    bool found = is_shared;
    if (is_shared) op->params = node_with(all->pool, op->params, name, value);
    for (size_t i = 0; i < op->variants.count; i++) {
        variant_spec *variant = &op->variants.items[i];
        bool has = offers(&meant, variant->params, name) || is_shared;
        for (size_t j = 0; j < variant->steps.count; j++)
            has |= offers(&meant, variant->steps.items[j].params, name);
        if (has) variant->tuned_params = node_with(all->pool, variant->tuned_params, name, value);
        found |= has;
    }
    return found ||
           fault(all, key->at, "%s has no param '%s'%s", op->name, name, hint_text(&meant));
}

/* NOLINTNEXTLINE(misc-no-recursion): the reader of YAML bounds the depth. */
static void add_identity(const node *in, text *key)
{
    const size_t head[] = {in->kind, in->plain, in->count, in->value.size};
    text_add(key, head, sizeof head);
    if (in->kind == NODE_SCALAR) text_put(key, in->value.text);
    for (size_t i = 0; i < in->count; i++) {
        if (in->kind == NODE_MAP) add_identity(in->keys[i], key);
        add_identity(in->items[i], key);
    }
}

const spec *spec_with_params(registry *specs, const spec *op, const node *params)
{
    sources *all = specs->all;
    const int faults = all->fault_count;
    spec_check_names(all, op, params, "'params'");
    if (all->fault_count > faults) return NULL;

    /* Steps that give the same params have one op, and so share their kernels. */
    text key = {.pool = specs->with_params.pool = all->pool};
    text_add(&key, (const void *)&op, sizeof op);
    add_identity(params, &key);
    spec *made = map_get(&specs->with_params, key.bytes, key.size);
    if (made) return made;
    made = arena_copy(all->pool, op, sizeof *op);
    made->variants.items =
        arena_copy(all->pool, op->variants.items, op->variants.count * sizeof(variant_spec));
    for (size_t i = 0; i < params->count; i++)
        if (!set_param(all, made, params->keys[i], params->items[i])) return NULL;
    map_put(&specs->with_params, key.bytes, key.size, made);
    return made;
}
