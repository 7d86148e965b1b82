#include "passes/build.h"

#include "passes/script.h"

void build_open(build *b, gen *g, instance *in, const variant_spec *variant, const target *goal,
                bool (*expand)(const scope *in, const node *written, snippet *out))
{
    *b = (build){.g = g, .in = in, .variant = variant};
    if (goal) b->goal = *goal;
    for (size_t i = 0; i < in->args.count; i++) PUSH(&b->pool, b->values, in->args.items[i]);
    for (size_t i = 0; variant && i < variant->scratch.count; i++)
        PUSH(&b->pool, b->values, variant->scratch.items[i]);
    b->filled = NEW(&b->pool, bool, b->values.count);
    b->stored = NEW(&b->pool, bool, b->values.count);
    b->root = (scope){.all = &g->all,
                      .pool = &b->pool,
                      .values = &b->values,
                      .let = in->op->let,
                      .params = in->op->params,
                      .dims = &in->op->dims,
                      .formats = b->goal.formats,
                      .facts = in->facts,
                      .expand = expand,
                      .context = b};
    if (variant) {
        b->needs = variant->needs;
        b->parsed_lets.pool = &b->pool;
        /* A user's `${...}` need not give the same text twice. */
        if (instance_is_standard(in)) b->root.parsed_lets = &b->parsed_lets;
        b->root.let = node_merge(&b->pool, b->root.let, variant->let);
        b->root.params = node_merge(&b->pool, b->root.params, variant->params);
        b->root.params = node_merge(&b->pool, b->root.params, variant->tuned_params);
    }
    g->box.user = b;
}

void build_close(build *b)
{
    b->g->box.user = NULL;
    arena_free(&b->pool);
}

scope build_scope(build *b, int link)
{
    scope in = b->root;
    if (!link) return in;
    const op_link *linked = &b->in->links.items[link - 1];
    in.own = &linked->op->args;
    in.own_values = linked->values;
    in.let = linked->op->let;
    in.params = linked->op->params;
    return in;
}

const char *build_precision_name(const instance *in, kiln_precision precision)
{
    const spec *op = in->op;
    const bool in_float = op->elementwise && (op->standard || in->is_node) && !in->counts_on_halves;
    return names_precisions
        .names[precision == KILN_PRECISION_F16 && in_float ? KILN_PRECISION_MIXED : precision];
}

lua_State *build_push(build *b, const char *function)
{
    if (!b->begun) {
        lua_State *lua = script_push(b->g, "begin_variant");
        lua_pushstring(lua, names_classes.names[b->goal.device_class]);
        lua_pushstring(lua, build_precision_name(b->in, b->goal.precision));
        lua_pushstring(lua, b->goal.storage ? names_storages.names[b->goal.storage] : "several");
        if (!sandbox_call(&b->g->box, 3, 0, b->in->op->at)) return NULL;
        b->begun = true;
    }
    return script_push(b->g, function);
}

const char *build_call_text(build *b, int argument_count, origin at)
{
    lua_State *lua = b->g->box.lua;
    if (!sandbox_call(&b->g->box, argument_count, 1, at)) return NULL;
    size_t size = 0;
    const char *result = lua_tolstring(lua, -1, &size);
    if (result)
        result = arena_copy(&b->pool, result, size);
    else
        fault(&b->g->all, at, "Lua gave %s where code was expected", luaL_typename(lua, -1));
    lua_pop(lua, 1);
    return result;
}
