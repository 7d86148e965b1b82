/* Prints variants for a person: what each needs, its argument table, and its resolved source. */
#include "emit/emit.h"
#include "emit/spelling.h"

/* A slot's index and kind. A shader has bindings instead, and numbers its vectors of uniforms. */
static void put_place(const kiln_dispatch *d, size_t index, text *out)
{
    const kiln_shader *shader = d->source->shader;
    const char *kind = names_slots.names[d->slots[index].kind];
    if (shader && index < shader->resource_count) {
        kind = names_resources.names[shader->resources[index].kind];
        index = shader->resources[index].binding;
    } else if (shader) {
        kind = "uniforms";
        index =
            index - shader->resource_count + (shader->flags & KILN_SHADER_COUNTS_GROUPS ? 2 : 1);
    }
    text_format(out, "//   %-6zu %-14s ", index, kind);
}

static void put_parameters(const instance *in, const kiln_variant *v, const kiln_dispatch *d,
                           text *out)
{
    text_put(out, "//   index  kind           argument\n");
    for (size_t i = 0; i < d->slot_count; i++) {
        const kiln_slot *slot = &d->slots[i];
        put_place(d, i, out);
        if (slot->value != KILN_NO_VALUE) {
            const char *type = names_types.names[v->formats[slot->value].type];
            text_format(out, "%s (%s%s%s%s)\n", table_value(&in->table, v, slot->value)->name,
                        access_name(slot->access), type ? ", " : "", type ? type : "",
                        slot->value < in->table.arg_count ? "" : ", scratch");
        }
        for (size_t j = 0; j < d->uniform_count; j++) {
            const kiln_uniform *u = &d->uniforms[j];
            if (u->slot != i) continue;
            text_format(out, "%-*sbyte %-2d %s%s\n", u->byte_offset ? 27 : 0,
                        u->byte_offset ? "//" : "", u->byte_offset,
                        code_text(out->pool, in, v, u->code),
                        u->lane == KILN_LANE_HIGH ? " (high half)" : "");
        }
    }
}

static void put_dispatch(const instance *in, const kiln_variant *v, const kiln_dispatch *d,
                         text *out)
{
    text_format(out, "// kernel %s%s\n//   grid:", d->source->kernel,
                d->flags & KILN_DISPATCH_ONCE ? ", run once at prepare" : "");
    for (size_t i = 0; i < d->axis_count; i++) {
        text_format(out, "%s %s < %s", i ? "," : "", d->axes[i].name,
                    code_text(out->pool, in, v, d->axes[i].size));
        if (d->axes[i].step > 1) text_format(out, " by %u", d->axes[i].step);
    }
    for (size_t i = 0; d->workgroup[0] && i < 3; i++)
        text_format(out, "%s%s",
                    i ? ", " : "\n//   work-group: ", code_text(out->pool, in, v, d->workgroup[i]));
    text_format(out, "%s%s\n", *d->source->options ? "\n//   options: " : "", d->source->options);
    for (const char *const *pair = d->source->substitutions; pair && *pair; pair += 2) {
        text_put(out, "//   in its PTX: ");
        text_quote_json(out, pair[0]);
        text_put(out, " becomes ");
        text_quote_json(out, pair[1]);
        text_put(out, "\n");
    }
    if (d->source->shader && d->source->shader->shared_bytes)
        text_format(out, "//   shared memory: %u bytes\n", d->source->shader->shared_bytes);
    put_parameters(in, v, d, out);
    text_put(out, "\n");
    put_source(out, d->source);
    text_put(out, "\n");
}

static void put_table(const gen *g, const instance *in, const char *title, text *out)
{
    for (size_t i = 0; i < in->table.variant_count && in->table.variants[i].classes; i++) {
        const kiln_variant *v = &in->table.variants[i];
        text_format(out, "// ==== %s: variant %s for %s; %s; %s\n", title, v->name,
                    names_join(out->pool, &names_classes, v->classes, ", "),
                    names_join(out->pool, &names_precisions, v->precisions, ", "),
                    names_storages.names[v->storage]);
        for (size_t j = 0; j < in->table.dim_count; j++)
            text_format(out, "// dim: %s\n", dim_text(out->pool, &in->table, j));
        for (size_t j = 0; j < v->scratch_count; j++)
            if (v->scratch[j].flags & KILN_ARG_STATE)
                text_format(out, "// state: %s\n", v->scratch[j].name);
        if (*v->params) text_format(out, "// params: %s\n", v->params);
        const kiln_sets sets = kiln_variant_sets(&in->table, v);
        if (sets.features)
            text_format(out, "// needs: %s\n",
                        names_join(out->pool, &names_features, sets.features, ", "));
        if (sets.quirks)
            text_format(out, "// for the quirk: %s\n",
                        names_join(out->pool, &names_quirks, sets.quirks, ", "));
        if (v->family || v->model)
            text_format(out, "// only on: %s\n", v->model ? v->model : v->family);
        if (v->when) text_format(out, "// when: %s\n", code_text(out->pool, in, v, v->when));
        const char *cost = cost_text(out->pool, in, v);
        if (cost) text_format(out, "// cost: %s\n", cost);
        for (size_t j = 0; j < v->dispatch_count; j++) put_dispatch(in, v, &v->dispatches[j], out);
        for (size_t j = 0; j < v->node_count; j++)
            put_table(g, instance_find(g, v->nodes[j].table), v->nodes[j].steps, out);
    }
}

bool emit_show(const compile_result *result, FILE *stream)
{
    arena pool = {0};
    text out = {.pool = &pool};
    for (size_t i = 0; i < result->op_count; i++)
        put_table(result->gen, result->ops[i].instance, result->ops[i].table->name, &out);
    const bool ok = fputs(text_string(&out), stream) >= 0;
    arena_free(&pool);
    return ok;
}
