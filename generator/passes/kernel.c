#include "passes/kernel.h"

#include "base/bounds.h"
#include "passes/expand.h"
#include "passes/include.h"
#include "passes/layout.h"
#include "passes/recall.h"
#include "passes/resolve.h"
#include "passes/script.h"
#include "passes/translate.h"
#include "passes/verify.h"

static bool expand_and_resolve(build *b, const node *written, token_list *out)
{
    token_list tokens = {0};
    return include_expand(b, written, 0, &tokens) && resolve(b, 0, &tokens, out);
}

static bool build_attributes(build *b, const node *written, token_list *out)
{
    for (size_t i = 0; i < node_count(written); i++) {
        if (i) PUSH(&b->pool, *out, token_first(",", true));
        if (i) PUSH(&b->pool, *out, token_first(" ", true));
        if (!expand_and_resolve(b, node_item(written, i), out)) return false;
    }
    for (size_t i = 0; i < out->count; i++)
        if (token_is(&out->items[i], "reqd_work_group_size"))
            return fault(&b->g->all, out->items[i].at,
                         "the runtime must know this size; give 'workgroup' and 'guard: false'");
    return true;
}

static bool build_code(build *b, const step_spec *step, token_list *body, token_list *attributes)
{
    const node *path = step->template_path;
    const node *written = path ? expand_find(b->g, path->value.text, path->at) : step->body;
    if (!written || !expand_push_environment(b, 0, b->root.params)) return false;
    token_list prelude = {0};
    bool ok = !step->prelude || expand_and_resolve(b, step->prelude, &prelude);
    resolve_add_definition(b, &prelude);
    ok = ok && expand_and_resolve(b, written, body) &&
         build_attributes(b, step->attributes, attributes);
    lua_pop(b->g->box.lua, 1);
    return ok;
}

/* Sets a field of the table on top of the stack to a number, or to the name of a uniform. */
static void set_operand(build *b, const char *axis, const char *key, const expr *e, bool fixed)
{
    lua_State *lua = b->g->box.lua;
    const char *name = expr_known(e) && !fixed ? "" : arena_format(&b->pool, "%s.%s", axis, key);
    const answer given = question_settle(
        b, &(question){.text = name, .wish = name, .lane = KILN_LANE_INT}, e, fixed);
    if (given.number)
        lua_pushinteger(lua, e->value);
    else
        lua_pushstring(lua, given.name);
    lua_setfield(lua, -2, key);
}

/* Appends the axis to the list on top of the stack. */
static bool read_axis(build *b, const node *name, const node *written, int index, bool windowed,
                      kiln_axis *out)
{
    const scope *in = &b->root;
    const node *stride = node_get(written, "step");
    if (written->kind == NODE_MAP) written = node_get(written, "size");
    bool fixed = false;
    scope watched = *in;
    watched.used_fact = &fixed;
    const expr *size = expr_parse_integer(&watched, written);
    const expr *step = stride ? expr_parse_integer(in, stride) : expr_integer(in, 1);
    if (!size || !step) return false;
    if (stride && (!expr_known(step) || step->value < 1 || step->value > INT32_MAX))
        return fault(in->all, stride->at, "a step must be positive, and known at build time");
    *out = (kiln_axis){gen_intern_name(b->g, name->value.text),
                       instance_label(b->in, instance_encode(b->in, size), written->value.text),
                       (uint32_t)step->value};

    lua_State *lua = b->g->box.lua;
    lua_newtable(lua);
    sandbox_set_text(lua, "name", out->name);
    set_operand(b, out->name, "start",
                windowed ? expr_leaf(in, KILN_OP_WINDOW_START, index) : expr_integer(in, 0), false);
    set_operand(b, out->name, "count",
                windowed ? expr_leaf(in, KILN_OP_WINDOW_COUNT, index)
                         : expr_apply(in, KILN_OP_CEIL_DIVIDE, size, step),
                fixed);
    set_operand(b, out->name, "step", windowed ? expr_leaf(in, KILN_OP_WINDOW_STEP, index) : step,
                false);
    lua_rawseti(lua, -2, index + 1);
    return true;
}

/* Fills in the axes, and gives the code that finds a work-item's place on them. */
static bool build_grid(build *b, const step_spec *step, kiln_dispatch *out, token_list *code)
{
    kiln_axis axes[KILN_MAX_AXES];
    lua_State *lua = script_push(b->g, "grid");
    lua_newtable(lua);
    for (size_t i = 0; i < step->grid->count; i++) {
        if (!strcmp(step->grid->keys[i]->value.text, "guard")) continue;
        if (!read_axis(b, step->grid->keys[i], step->grid->items[i], out->axis_count,
                       out->flags & KILN_DISPATCH_WINDOWED, &axes[out->axis_count])) {
            lua_pop(lua, 2);
            return false;
        }
        out->axis_count++;
    }
    out->axes = GEN_INTERN(b->g, axes, (size_t)out->axis_count);
    const char *generated = build_call_text(b, 1, step->grid->at);
    return generated && resolve_generated(b, generated, 0, code);
}

/* `fixed` receives the sizes, or keeps a zero unless all are known at build time. */
static bool read_workgroup(build *b, const node *written, kiln_dispatch *out, int64_t fixed[3])
{
    for (size_t i = 0; node_count(written) && i < 3; i++) {
        const node *item = i < node_count(written) ? node_item(written, i) : NULL;
        const expr *size = item ? expr_parse_integer(&b->root, item) : expr_integer(&b->root, 1);
        if (!size) return false;
        if (item && expr_known(size) && size->value < 1)
            return fault(&b->g->all, item->at, "a work-group size must be positive");
        fixed[i] = expr_known(size) ? size->value : 0;
        out->workgroup[i] = instance_encode(b->in, size);
    }
    return true;
}

static bool read_largest_literal(build *b, const node *written)
{
    if (!written) return true;
    const expr *most = expr_parse_integer(&b->root, written);
    if (!most) return false;
    b->current.largest_literal = most->value;
    b->current.shared =
        b->in->is_node && !b->lessons.literals && expr_known(most) && most->value >= 0;
    return true;
}

/* Cuts at blank lines, so that kernels share the pieces that they have in common, and within the
 * length that C promises for a string literal. */
static void cut_pieces(gen *g, const char *first, const text *all, kiln_source *out)
{
    enum { SHORTEST = 120, LONGEST = 4000 };
    LIST(const char *) pieces = {0};
    if (first) PUSH(&g->pool, pieces, gen_intern_name(g, first));
    for (size_t start = 0, end; start < all->size; start = end) {
        const size_t limit = all->size - start > LONGEST ? start + LONGEST : all->size;
        end = limit;
        for (size_t i = start + SHORTEST; i < limit; i++) {
            if (all->bytes[i - 1] != '\n') continue;
            const bool blank = all->bytes[i - 2] == '\n';
            if (blank || limit < all->size) end = i;
            if (blank) break;
        }
        PUSH(&g->pool, pieces,
             gen_intern_name(g, arena_copy(all->pool, all->bytes + start, end - start)));
    }
    out->pieces = pieces.items;
    out->piece_count = (uint32_t)pieces.count;
}

/* As in kiln_source. Equal lists have one address. */
static const char *const *intern_substitutions(build *b, const node *pairs)
{
    if (!pairs || !pairs->count) return NULL;
    const char **texts = NEW(&b->pool, const char *, 2 * pairs->count + 1);
    for (size_t i = 0; i < pairs->count; i++) {
        texts[2 * i] = gen_intern_name(b->g, pairs->keys[i]->value.text);
        snippet replacement = {.text = ""};
        expand_expression(&b->root, pairs->items[i], &replacement);
        texts[2 * i + 1] = gen_intern_name(b->g, replacement.text);
    }
    return GEN_INTERN(b->g, texts, 2 * pairs->count + 1);
}

static const kiln_source *intern_source(build *b, const step_spec *step, const char *name,
                                        const token_list *tokens, const kiln_dispatch *dispatch)
{
    gen *g = b->g;
    const text options = b->current.options;
    translation out = {.code = {.pool = &b->pool}};
    const text *all = &out.code;
    print_tokens(&g->all, tokens, &out.code);
    const bool translates = g->backend != KILN_BACKEND_OPENCL;
    const uint64_t optional = translates ? translate_optional_slots(b, dispatch) : 0;
    const char *const *substitutions = intern_substitutions(b, step->substitutions);
    const uint64_t key[] = {all->size,
                            kiln_hash(0, all->bytes, all->size),
                            kiln_hash(1, all->bytes, all->size),
                            kiln_hash(0, text_string(&options), options.size),
                            (uintptr_t)substitutions,
                            translates ? b->needs << 2 | g->backend : 0,
                            optional};
    /* The verdict is the same for every back end. */
    if (!verify_kernel(b, step, tokens, key, sizeof key - 2 * sizeof *key, dispatch)) return NULL;
    kiln_source *made = map_get(&g->kernels, key, sizeof key);
    if (made) return made;
    if (translates && !translate(b, step, tokens, optional, key, sizeof key, &out)) return NULL;
    if ((g->kernel_bytes += all->size) > LIMIT_OUTPUT_BYTES) {
        fault(&g->all, step->at, "the kernels pass the limit of %d MiB in all",
              LIMIT_OUTPUT_BYTES >> 20);
        return NULL;
    }
    made = NEW(&g->pool, kiln_source, 1);
    made->kernel = gen_intern_name(g, name);
    made->options = gen_intern_name(g, out.shader ? "" : text_string(&options));
    made->shader = out.shader;
    made->substitutions = substitutions;
    cut_pieces(g, out.version, all, made);
    map_put(&g->kernels, key, sizeof key, made);
    return made;
}

static bool only_packs(const build *b, const kiln_dispatch *dispatch)
{
    bool reads_constant = false;
    for (size_t i = 0; i < dispatch->slot_count; i++) {
        const size_t value = dispatch->slots[i].value;
        if (value >= b->in->args.count) continue;
        if (!(b->values.items[value].flags & KILN_ARG_CONST)) return false;
        reads_constant = true;
    }
    return reads_constant;
}

/* The runtime shares constants that equal sources made of equal inputs. So the name leaves out the
 * op where different ops of a pipeline may pack one weight alike. */
static const char *kernel_name(build *b, const step_spec *step, const kiln_dispatch *dispatch)
{
    const char *op = b->in->is_node && only_packs(b, dispatch) ? "constants" : b->in->op->name;
    return arena_format(&b->pool, "kiln_%s%s%s", op, *step->name ? "_" : "", step->name);
}

static bool assemble(build *b, const step_spec *step, const token_list *body,
                     const token_list *attributes, const int64_t fixed[3], kiln_dispatch *out)
{
    lua_State *lua = script_push(b->g, "assemble");
    if (!layout_finish(b, body, out)) {
        lua_pop(lua, 1);
        return false;
    }
    const char *name = kernel_name(b, step, out);
    lua_pushstring(lua, name);
    lua_pushstring(lua, resolve_fragment(b, &b->current.definitions));
    lua_pushstring(lua, resolve_fragment(b, body));
    lua_pushstring(lua, attributes->count ? resolve_fragment(b, attributes) : NULL);
    for (int i = 0; i < 3; i++) lua_pushinteger(lua, fixed[i]);
    const char *generated = build_call_text(b, 8, step->at);
    token_list whole = {0};
    if (!generated || !resolve_generated(b, generated, 0, &whole) || !translate_allows(b))
        return false;
    out->source = intern_source(b, step, name, &whole, out);
    return out->source != NULL;
}

/* `body` starts with the grid's code. */
static bool build_source(build *b, const step_spec *step, token_list *body, const int64_t fixed[3],
                         kiln_dispatch *out)
{
    token_list attributes = {0};
    if (!build_code(b, step, body, &attributes)) return false;
    if (body->items[body->count - 1].kind != TOKEN_NEWLINE)
        PUSH(&b->pool, *body, token_first("\n", true));
    if (!assemble(b, step, body, &attributes, fixed, out)) return false;
    recall_keep(b, out);
    return true;
}

bool kernel_build(build *b, const step_spec *step, kiln_dispatch *out)
{
    lua_State *lua = build_push(b, "begin_kernel");
    if (!lua) return false;
    lua_pushboolean(lua, step->guard);
    if (!sandbox_call(&b->g->box, 1, 0, step->at)) return false;
    layout_begin(b);
    b->at = step->at;
    b->current.options = (text){.pool = &b->pool};
    for (size_t i = 0; i < node_count(step->options); i++)
        text_join(&b->current.options, " ", node_item(step->options, i)->value.text);

    out->name = gen_intern_name(b->g, step->name);
    if (step->guard) out->flags |= KILN_DISPATCH_GUARDED;
    if (step->guard && b->variant->steps.count == 1 && !b->in->is_node)
        out->flags |= KILN_DISPATCH_WINDOWED;

    const node *outer = b->root.params;
    if (step->params)
        b->root.params = node_merge(&b->pool, node_merge(&b->pool, outer, step->params),
                                    b->variant->tuned_params);
    token_list body = {0};
    int64_t fixed[3] = {0};
    const bool ok =
        read_largest_literal(b, step->largest_literal) && build_grid(b, step, out, &body) &&
        read_workgroup(b, step->workgroup, out, fixed) &&
        (recall_kernel(b, step, &body, fixed, out) || build_source(b, step, &body, fixed, out));
    b->current.trail = NULL;
    b->root.params = outer;
    return ok;
}
