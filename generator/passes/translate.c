#include "passes/translate.h"

#include "lang/check.h"
#include "passes/export.h"
#include "spirv/glslang.h"

#define FEATURE(name) KILN_WIDE_BIT(KILN_FEATURE_##name)

/* What a driver would define. `offsetof` is only pretended for the checks, so it must go. */
static const char macros[] =
    "-D__OPENCL_VERSION__=120 -D__OPENCL_C_VERSION__=120 -DCL_VERSION_1_0=100 -DCL_VERSION_1_1=110 "
    "-DCL_VERSION_1_2=120 -D__ENDIAN_LITTLE__ -D__IMAGE_SUPPORT__ -DNULL=((void*)0) "
    "-DHUGE_VAL=INFINITY -DHALF_MAX=65504.0h -DHALF_MIN=0x1p-14h -DHALF_EPSILON=0x1p-10h "
    "-DFP_ILOGB0=INT_MIN -DFP_ILOGBNAN=INT_MAX -D__builtin_offsetof(type,member)=offsetof";

static bool glslang_has_matrices(build *b)
{
    static const char why[] =
        "variants that need cooperative_matrix are left out, since kiln-spirv "
        "must be built with glslang 13 or later for them";
    if (spirv_has_cooperative_matrix()) return true;
    if (gen_warns(b->g) && !b->g->request->text_only) notice(&b->g->all, b->variant->at, why);
    if (!b->in->refusal) b->in->refusal = "glslang has no cooperative_matrix";
    b->skipped = true;
    return false;
}

bool translate_allows(build *b)
{
    const uint64_t gles = FEATURE(INT64) | FEATURE(IMAGES) | FEATURE(IMAGE_BUFFERS) |
                          FEATURE(IMAGE_ARRAYS) | FEATURE(IMAGES_3D) | FEATURE(LOCAL_MEMORY) |
                          FEATURE(ROUND_TO_NEAREST);
    const uint64_t possible[] = {[KILN_BACKEND_OPENCL] = ~FEATURE(COOPERATIVE_MATRIX),
                                 [KILN_BACKEND_GLES] = gles,
                                 [KILN_BACKEND_VULKAN] = gles | FEATURE(FP16) | FEATURE(SUBGROUPS) |
                                                         FEATURE(COOPERATIVE_MATRIX) |
                                                         FEATURE(DOT8) |
                                                         FEATURE(READ_WRITE_IMAGES)};
    const uint64_t lacking = b->needs & ~possible[b->g->backend];
    if (!lacking) return !(b->needs & FEATURE(COOPERATIVE_MATRIX)) || glslang_has_matrices(b);
    b->skipped = true;
    if (!b->in->refusal)
        b->in->refusal =
            arena_format(&b->g->pool, "%s has no %s", names_backends.names[b->g->backend],
                         names_join(&b->pool, &names_features, lacking, " and no "));
    return false;
}

uint64_t translate_optional_slots(const build *b, const kiln_dispatch *dispatch)
{
    uint64_t slots = 0;
    for (size_t i = 0; i < dispatch->slot_count; i++) {
        const size_t value = dispatch->slots[i].value;
        if (value < b->in->args.count && b->in->args.items[value].flags & KILN_ARG_OPTIONAL)
            slots |= UINT64_C(1) << (i < 63 ? i : 63);
    }
    return slots;
}

typedef struct translator {
    build *b;
    const step_spec *step;
    const binding *kernel;
    uint64_t optional;
    translation *out;
    finding refusal;
} translator;

static const char *text_field(lua_State *lua, arena *pool, const char *key)
{
    lua_getfield(lua, -1, key);
    const char *value = lua_isstring(lua, -1) ? arena_format(pool, "%s", lua_tostring(lua, -1)) : 0;
    lua_pop(lua, 1);
    return value;
}

/* From the kiln.glsl.Shader on top of the stack. */
static void read_shader(lua_State *lua, build *b, translation *out)
{
    out->version = text_field(lua, &b->pool, "version");
    out->code = (text){.pool = &b->pool};
    text_put(&out->code, text_field(lua, &b->pool, "code"));
    const size_t count = lua_rawlen(lua, -1);
    kiln_resource *resources = NEW(&b->pool, kiln_resource, count);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, -1, (lua_Integer)i + 1);
        resources[i].kind =
            (uint8_t)names_find(&names_resources, text_field(lua, &b->pool, "kind"));
        resources[i].binding = (uint8_t)sandbox_get_integer(lua, "binding");
        lua_pop(lua, 1);
    }
    out->shader = NEW(&b->g->pool, kiln_shader, 1);
    *out->shader = (kiln_shader){.flags = (uint16_t)sandbox_get_integer(lua, "flags"),
                                 .resource_count = (uint16_t)count,
                                 .vector_count = (uint16_t)sandbox_get_integer(lua, "vector_count"),
                                 .shared_bytes = (uint32_t)sandbox_get_integer(lua, "shared_bytes"),
                                 .resources = GEN_INTERN(b->g, resources, count)};
    lua_getfield(lua, -1, "matrix");
    for (int i = 0; i < 3; i++) {
        lua_rawgeti(lua, -1, i + 1);
        out->shader->matrix[i] = (uint32_t)lua_tointeger(lua, -1);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

/* Takes the translator, and the module. */
static int call_module(lua_State *lua)
{
    translator *t = lua_touserdata(lua, 1);
    lua_getfield(lua, 2, "types");
    export_kernel(lua, t->kernel);
    lua_getfield(lua, 2, "translate");
    lua_insert(lua, -2);
    lua_pushstring(lua, names_backends.names[t->b->g->backend]);
    lua_pushinteger(lua, (lua_Integer)t->optional);
    lua_call(lua, 3, 1);
    t->refusal.message = text_field(lua, &t->b->pool, "refusal");
    t->refusal.at = (origin)sandbox_get_integer(lua, "at");
    if (!t->refusal.message) read_shader(lua, t->b, t->out);
    return 0;
}

static void visit(void *context, const binding *kernel)
{
    translator *t = context;
    sandbox *box = &t->b->g->box;
    t->kernel = kernel;
    lua_pushcfunction(box->lua, call_module);
    lua_pushlightuserdata(box->lua, t);
    if (sandbox_require(box, "targets.glsl.shader", t->step->at))
        sandbox_call(box, 2, 0, t->step->at);
    else
        lua_pop(box->lua, 2);
}

bool translate(build *b, const step_spec *step, const token_list *tokens, uint64_t optional,
               const void *key, size_t key_size, translation *out)
{
    gen *g = b->g;
    b->refusal = map_get(&g->refusals, key, key_size);
    if (!b->refusal) {
        const size_t count = node_count(step->options);
        snippet *options = NEW(&b->pool, snippet, count + 1);
        options[0] = (snippet){.text = macros, .size = sizeof macros - 1};
        for (size_t i = 0; i < count; i++) options[i + 1] = node_item(step->options, i)->value;
        translator t = {.b = b, .step = step, .optional = optional, .out = out};
        const check_request request = {tokens, options, count + 1, .modern = true, .context = &t};
        const finding *mistake = check_visit(g->lang, &b->pool, &request, visit);
        finding why = mistake ? *mistake : t.refusal;
        if (!why.message) return out->shader != NULL;
        why.message = arena_format(&g->pool, "in GLSL, %s", why.message);
        if (!why.at) why.at = step->at;
        b->refusal = arena_copy(&g->pool, &why, sizeof why);
        map_put(&g->refusals, key, key_size, (void *)b->refusal);
    }
    /* No other back end could run this variant, so to leave it out would hide a mistake. */
    if (b->needs & FEATURE(COOPERATIVE_MATRIX) && !instance_is_fused(b->in))
        return fault(&g->all, b->refusal->at, "%s", b->refusal->message);
    b->skipped = true;
    return false;
}
