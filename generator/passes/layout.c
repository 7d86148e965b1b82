#include "passes/layout.h"

#include "passes/script.h"

enum { LANES = 4 };

static symbol *add_symbol(build *b, symbol made)
{
    symbol *added = arena_copy(&b->pool, &made, sizeof made);
    PUSH(&b->pool, b->current.symbols, added);
    map_put_name(&b->current.by_name, added->name, added);
    return added;
}

void layout_begin(build *b)
{
    b->current = (kernel){.by_name = {.pool = &b->pool}, .defined = {.pool = &b->pool}};
    for (size_t i = 0; i < b->values.count; i++)
        if (b->values.items[i].object)
            add_symbol(b,
                       (symbol){.name = arena_format(&b->pool, "args_%s", b->values.items[i].name),
                                .value = (int)i});
}

const char *layout_uniform(build *b, const expr *e, kiln_lane lane, const char *wish,
                           const char *written)
{
    enum { LONGEST = 32 };
    for (size_t i = 0; i < b->current.symbols.count; i++) {
        const symbol *known = b->current.symbols.items[i];
        if (!known->uniform || known->uniform->hash != e->hash || known->lane != lane) continue;
        /* Two sizes that are equal in this step may differ in the next that has the kernel. */
        const bool by_chance = expr_known(e) || (e->is_size && b->current.shared);
        if (!by_chance || !strcmp(known->written, written)) return known->name;
    }
    text stem = {.pool = &b->pool};
    text_put(&stem, "args_");
    for (const char *c = strlen(wish) > LONGEST ? "value" : wish; *c; c++) {
        const bool kept = (*c >= '0' && *c <= '9') || ((*c | ' ') >= 'a' && (*c | ' ') <= 'z');
        if (kept || (c[1] && stem.bytes[stem.size - 1] != '_')) text_add(&stem, kept ? c : "_", 1);
    }
    const char *name = stem.bytes;
    for (int n = 2; map_get_name(&b->current.by_name, name); n++)
        name = arena_format(&b->pool, "%s_%d", stem.bytes, n);
    return add_symbol(
               b,
               (symbol){.name = name, .value = -1, .written = written, .uniform = e, .lane = lane})
        ->name;
}

static void mark_used(build *b, const token_list *tokens)
{
    for (size_t i = 0; i < tokens->count; i++) {
        const token *t = &tokens->items[i];
        symbol *named = t->kind == TOKEN_WORD && *t->text == 'a'
                            ? map_get(&b->current.by_name, t->text, t->size)
                            : NULL;
        if (named) named->used = true;
    }
}

typedef LIST(kiln_slot) slot_list;

/* Asks Lua what kind of parameter each object that is used needs, and how the kernel treats it. */
static bool list_objects(build *b, slot_list *out)
{
    for (size_t i = 0; i < b->current.symbols.count; i++) {
        const symbol *object = b->current.symbols.items[i];
        if (object->uniform || !object->used) continue;
        const arg *a = &b->values.items[object->value];
        lua_State *lua = script_push(b->g, "parameter");
        lua_pushstring(lua, a->name);
        if (!sandbox_call(&b->g->box, 1, 3, a->at)) return false;
        const int kind =
            lua_isstring(lua, -3) ? names_find(&names_slots, lua_tostring(lua, -3)) : -1;
        const int access = (lua_toboolean(lua, -2) ? KILN_ARG_READ : 0) |
                           (lua_toboolean(lua, -1) ? KILN_ARG_WRITE : 0);
        lua_pop(lua, 3);
        if (kind < 0 || kind >= KILN_SLOT_INT4)
            return fault(&b->g->all, a->at, "the type of '%s' gives no kind of parameter", a->name);
        PUSH(&b->pool, *out, (kiln_slot){(uint8_t)kind, (uint8_t)access, (uint16_t)object->value});
    }
    return true;
}

static kiln_slot_kind vector_of(kiln_lane lane)
{
    return lane == KILN_LANE_FLOAT  ? KILN_SLOT_FLOAT4
           : lane == KILN_LANE_HALF ? KILN_SLOT_HALF4
                                    : KILN_SLOT_INT4;
}

/* Appends {object = name} or {vector = kind} to the list on top of the stack. */
static void push_parameter(build *b, kiln_slot slot, lua_Integer index)
{
    lua_State *lua = b->g->box.lua;
    const bool packed = slot.value == KILN_NO_VALUE;
    lua_newtable(lua);
    if (packed)
        sandbox_set_text(lua, "vector", names_slots.names[slot.kind]);
    else
        sandbox_set_text(lua, "object", b->values.items[slot.value].name);
    lua_rawseti(lua, -2, index);
}

static kiln_code encode(build *b, const symbol *s)
{
    /* A scalar that only fills its own lane can change without a new validation. */
    const expr *e = s->uniform;
    const bool is_plain =
        e->op == KILN_OP_SCALAR || (e->op == KILN_OP_ITEM && expr_known(e->operands[0]) &&
                                    arg_is_vector(&b->values.items[e->value]));
    const kiln_code code =
        is_plain ? expr_encode(&b->in->code, &b->in->encoded, e) : instance_encode(b->in, e);
    return instance_label(b->in, code, s->written);
}

bool layout_finish(build *b, const token_list *body, kiln_dispatch *out)
{
    mark_used(b, &b->current.definitions);
    mark_used(b, body);
    slot_list objects = {0}, slots = {0};
    LIST(kiln_uniform) uniforms = {0};
    if (!list_objects(b, &objects)) return false;

    lua_State *lua = b->g->box.lua;
    lua_newtable(lua);
    for (int kind = 0; kind < KILN_SLOT_END; kind++) {
        for (size_t i = 0; i < objects.count; i++) {
            if (objects.items[i].kind != kind) continue;
            PUSH(&b->pool, slots, objects.items[i]);
            push_parameter(b, objects.items[i], (lua_Integer)slots.count);
        }
        int lanes = 0;
        for (size_t i = 0; i < b->current.symbols.count; i++) {
            const symbol *s = b->current.symbols.items[i];
            if (!s->uniform || !s->used || (int)vector_of(s->lane) != kind) continue;
            const int lane = lanes++ % LANES;
            if (!lane) {
                PUSH(&b->pool, slots, (kiln_slot){(uint8_t)kind, KILN_ARG_READ, KILN_NO_VALUE});
                push_parameter(b, slots.items[slots.count - 1], (lua_Integer)slots.count);
            }
            lua_rawgeti(lua, -1, (lua_Integer)slots.count);
            lua_pushstring(lua, s->name);
            lua_rawseti(lua, -2, lane + 1);
            lua_pop(lua, 1);
            PUSH(&b->pool, b->current.packed, i);
            PUSH(&b->pool, uniforms,
                 (kiln_uniform){encode(b, s), (uint16_t)(slots.count - 1),
                                (uint8_t)(lane * (kind == KILN_SLOT_HALF4 ? 2 : 4)),
                                (uint8_t)s->lane});
        }
    }
    out->slot_count = (uint16_t)slots.count;
    out->slots = GEN_INTERN(b->g, slots.items, slots.count);
    out->uniform_count = (uint16_t)uniforms.count;
    out->uniforms = GEN_INTERN(b->g, uniforms.items, uniforms.count);
    return true;
}

void layout_repeat(build *b, const kiln_dispatch *model, const size_t *packed, kiln_dispatch *out)
{
    const size_t count = model->uniform_count;
    kiln_uniform *uniforms = arena_copy(&b->pool, model->uniforms, count * sizeof *uniforms);
    for (size_t i = 0; i < count; i++)
        uniforms[i].code = encode(b, b->current.symbols.items[packed[i]]);
    out->slot_count = model->slot_count;
    out->slots = model->slots;
    out->uniform_count = model->uniform_count;
    out->uniforms = GEN_INTERN(b->g, uniforms, count);
}
