#include "base/pool.h"
#include "check.h"
#include "stub.h"

static kiln_pool pool;

static void *copy(const void *from, size_t size)
{
    void *made = kiln_pool_alloc(&pool, size);
    CHECK(made);
    return from ? memcpy(made, from, size) : made;
}

static uint8_t resource_of(const kiln_op_table *table, const kiln_variant *variant, kiln_slot slot)
{
    const kiln_arg *arg = slot.value < table->arg_count
                              ? &table->args[slot.value]
                              : &variant->scratch[slot.value - table->arg_count];
    if (arg->flags & KILN_ARG_LOCAL) return KILN_RESOURCE_SHARED;
    if (slot.kind == KILN_SLOT_BUFFER) return KILN_RESOURCE_BUFFER;
    return slot.access & KILN_ARG_WRITE ? KILN_RESOURCE_IMAGE : KILN_RESOURCE_TEXTURE;
}

static void add_shader(const kiln_op_table *table, const kiln_variant *variant,
                       kiln_dispatch *dispatch, uint32_t shared_bytes)
{
    kiln_resource *resources = copy(NULL, dispatch->slot_count * sizeof *resources);
    kiln_shader shader = {.shared_bytes = shared_bytes, .resources = resources};
    for (unsigned i = 0; i < dispatch->slot_count && dispatch->slots[i].value != KILN_NO_VALUE; i++)
        resources[shader.resource_count++].kind = resource_of(table, variant, dispatch->slots[i]);
    kiln_source source = *dispatch->source;
    source.shader = copy(&shader, sizeof shader);
    dispatch->source = copy(&source, sizeof source);
}

/* NOLINTNEXTLINE(misc-no-recursion): nodes have tables. */
const kiln_op_table *stub_table(const kiln_op_table *table, kiln_backend backend,
                                uint32_t shared_bytes)
{
    kiln_op_table *made = copy(table, sizeof *table);
    kiln_variant *variants = copy(table->variants, table->variant_count * sizeof *variants);
    made->backend = (uint8_t)backend;
    made->next = table;
    made->args = copy(table->args, table->arg_count * sizeof *table->args);
    made->variants = variants;
    for (kiln_variant *v = variants; v < variants + table->variant_count; v++) {
        kiln_dispatch *dispatches = copy(v->dispatches, v->dispatch_count * sizeof *dispatches);
        kiln_node *nodes = copy(v->nodes, v->node_count * sizeof *nodes);
        for (unsigned i = 0; i < v->dispatch_count; i++)
            add_shader(table, v, &dispatches[i], shared_bytes);
        for (unsigned i = 0; i < v->node_count; i++)
            nodes[i].table = stub_table(nodes[i].table, backend, shared_bytes);
        v->dispatches = dispatches;
        v->nodes = nodes;
    }
    return made;
}

void stub_free_tables(void)
{
    kiln_pool_free(&pool);
}
