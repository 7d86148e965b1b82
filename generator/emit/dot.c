/* Draws pipelines for Graphviz: a box for each step, and a frame around those that are fused. */
#include "emit/emit.h"
#include "emit/spelling.h"

static void put_node(const char *kind, size_t number, const char *label, const char *shape,
                     text *out)
{
    text_format(out, "  %s%zu [shape=%s, label=", kind, number, shape);
    text_quote_json(out, label);
    text_put(out, "];\n");
}

static void put_step(const gen *g, const kiln_op_table *table, const kiln_variant *plan,
                     size_t index, bool *drawn, text *out)
{
    const kiln_node *n = &plan->nodes[index];
    put_node("step", index, n->steps, "box", out);
    for (size_t i = 0; i < n->table->arg_count; i++) {
        const size_t value = n->bindings[i];
        if (value == KILN_NO_VALUE) continue;
        const kiln_arg *a = table_value(table, plan, value);
        if (!drawn[value])
            put_node("value", value, a->name, value < table->arg_count ? "ellipse" : "plaintext",
                     out);
        drawn[value] = true;
        if (n->table->args[i].flags & KILN_ARG_WRITE)
            text_format(out, "  step%zu -> value%zu;\n", index, value);
        if (!arg_is_made(&instance_find(g, n->table)->args.items[i]))
            text_format(out, "  value%zu -> step%zu;\n", value, index);
    }
}

static void put_pipeline(const gen *g, const kiln_op_table *table, text *out)
{
    const kiln_variant *plan = &table->variants[0];
    bool *drawn = NEW(out->pool, bool, table->arg_count + plan->scratch_count);
    text_format(out, "digraph \"%s\" {\n", table->name);
    for (size_t i = 0; i < plan->node_count; i++) {
        const size_t covered = plan->nodes[i].replaces;
        if (!covered) {
            put_step(g, table, plan, i, drawn, out);
            continue;
        }
        text_format(out, "  subgraph cluster%zu {\n    label=\"fused\"; style=rounded;", i);
        for (size_t j = i - covered; j < i; j++) text_format(out, " step%zu;", j);
        text_put(out, "\n  }\n");
    }
    text_put(out, "}\n");
}

bool emit_dot(const compile_result *result, FILE *stream)
{
    arena pool = {0};
    text out = {.pool = &pool};
    for (size_t i = 0; i < result->op_count; i++)
        if (result->ops[i].instance->op->pipeline)
            put_pipeline(result->gen, result->ops[i].table, &out);
    const bool ok = out.size ? fputs(out.bytes, stream) >= 0
                             : fault(&result->gen->all, 0, "there is no pipeline to draw");
    arena_free(&pool);
    return ok;
}
