/* Chooses the types of a step's arguments, and whether the step leaves halves for floats. */
#include "passes/probe.h"
#include "pipeline/plan.h"

const char *plan_type_name(int type)
{
    return type == TYPE_FLT ? "FLT" : names_types.names[type];
}

/* The argument's type that a value of type `given` can take, or NONE. */
static int accepted_type(const arg *a, int given, bool flexible)
{
    if (!flexible && memchr(a->types, given, a->type_count)) return given;
    if (type_is_real(given) && memchr(a->types, TYPE_FLT, a->type_count)) return TYPE_FLT;
    for (size_t i = 0; i < a->type_count; i++)
        if (a->types[i] == given) return given;
    for (size_t i = 0; i < a->type_count; i++)
        if (type_is_real(given) && type_is_real(a->types[i])) return a->types[i];
    return NONE;
}

/* Whether the input takes floats beside FLT with no bearing on later steps, as a mask does. */
static bool takes_floats_apart(const spec *op, size_t index)
{
    const arg *a = &op->args.items[index];
    bool apart = op->standard && !op->elementwise;
    for (size_t i = 0; i < op->args.count; i++)
        apart &= op->args.items[i].same_type_as != (int)index;
    return (apart || a->flags & KILN_ARG_OPTIONAL) && memchr(a->types, KILN_F32, a->type_count);
}

/* The type that a step's use brings, or NONE. Data only counts in the second round. A widened value
 * brings FLT, so that it is known for one in every step that follows, unless it is taken apart. */
static int given_type(const plan *p, const graph_step *step, size_t index, bool *flexible)
{
    const graph_use *use = &step->uses[index];
    const arg *a = &step->op->args.items[index];
    *flexible = false;
    if (arg_is_made(a)) return use->type;
    if (use->value == NONE) return NONE;
    const arg *given = plan_declaration(p, use->value);
    *flexible = p->placed[use->value] == NONE;
    const bool as_it_is = takes_floats_apart(step->op, index);
    if (!*flexible && !as_it_is && p->values.items[p->placed[use->value]].widened) return TYPE_FLT;
    return arg_has_elements(given) ? given->types[0] : NONE;
}

/* Arguments that share a type take it from the first value that has one of its own. */
static bool choose_types(plan *p, const graph_step *step, uint8_t *types)
{
    const arg_list *args = &step->op->args;
    bool *chosen = NEW(&p->pool, bool, args->count);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < args->count; i++) {
            const arg *a = &args->items[i];
            const size_t root = a->same_type_as < 0 ? i : (size_t)a->same_type_as;
            bool flexible = false;
            const int given = arg_has_elements(a) ? given_type(p, step, i, &flexible) : NONE;
            if (given == NONE || flexible != round) continue;
            const int type = chosen[root] ? types[root] : accepted_type(a, given, flexible);
            if (type == given || (type != NONE && type_is_real(type) && type_is_real(given))) {
                types[root] = (uint8_t)type;
                chosen[root] = true;
                continue;
            }
            text listed = {.pool = &p->pool};
            for (size_t j = 0; j < (chosen[root] ? 1 : a->type_count); j++)
                text_join(&listed, ", ", plan_type_name(chosen[root] ? type : a->types[j]));
            return fault(&p->source->g->all, step->uses[i].at,
                         "this is of type %s, but '%s' of %s takes %s%s; std/cast converts",
                         plan_type_name(given), a->name, step->op->name, listed.bytes,
                         chosen[root] ? " here" : "");
        }
    }
    for (size_t i = 0; i < args->count; i++)
        if (args->items[i].same_type_as >= 0) types[i] = types[args->items[i].same_type_as];
    return true;
}

static bool check_scalars(const plan *p, const graph_step *step, const uint8_t *types)
{
    for (size_t i = 0; i < step->op->args.count; i++) {
        const graph_use *use = &step->uses[i];
        if (use->value == NONE) continue;
        const arg *given = plan_declaration(p, use->value);
        if (given->kind == KILN_KIND_SCALAR && type_is_real(given->types[0]) &&
            !type_is_real(types[i]))
            return fault(&p->source->g->all, use->at,
                         "'%s' is a float, but '%s' of %s is of type %s here", given->name,
                         step->op->args.items[i].name, step->op->name, plan_type_name(types[i]));
    }
    return true;
}

/* What a step's uses say of its precision. */
enum {
    FLOAT_INPUT = 1 << 0,
    HALF_INPUT = 1 << 1,
    FLOAT_RESULT = 1 << 2, /* By `of`. */
    STAYS_FLOAT = 1 << 3,  /* Only tensors can be converted, and not where updated in place. */
    STAYS_HALF = 1 << 4,
    OTHER_RESULT = 1 << 5 /* No tensor, so later steps could not have it as halves again. */
};

static unsigned evidence_of(const plan *p, const graph_step *step, size_t index, uint8_t type)
{
    const arg *a = &step->op->args.items[index];
    const graph_use *use = &step->uses[index];
    const bool governed = type == TYPE_FLT;
    if (use->value == NONE || !arg_has_elements(a) || !type_is_real(type)) return 0;
    if (arg_is_made(a)) {
        if (!governed) return 0;
        return a->kind != KILN_KIND_TENSOR ? OTHER_RESULT
               : use->type == KILN_F32     ? FLOAT_RESULT
                                           : 0;
    }
    const arg *given = plan_declaration(p, use->value);
    const bool is_float = given->types[0] == KILN_F32;
    if (!arg_has_elements(given) || !(governed || step->op->standard)) return 0;
    /* Weights and data take the step's type, unless data is declared float. */
    if (p->placed[use->value] == NONE)
        return governed && is_float && !(given->flags & KILN_ARG_WEIGHT) ? FLOAT_INPUT : 0;
    const bool stays = governed && (a->kind != KILN_KIND_TENSOR || a->flags & KILN_ARG_WRITE);
    if (is_float) return stays ? FLOAT_INPUT | STAYS_FLOAT : FLOAT_INPUT;
    return stays ? HALF_INPUT | STAYS_HALF : HALF_INPUT;
}

static bool float_reaches(const plan *p, const graph_step *step, const uint8_t *types)
{
    unsigned found = 0;
    for (size_t i = 0; i < step->op->args.count; i++) found |= evidence_of(p, step, i, types[i]);
    const bool wanted = found & FLOAT_RESULT || (found & FLOAT_INPUT && !(found & HALF_INPUT));
    return !(found & STAYS_HALF) && (found & STAYS_FLOAT || (wanted && !(found & OTHER_RESULT))) &&
           !probe_counts_on_halves(p->source->g, step->op);
}

bool plan_choose_types(plan *p, const graph_step *written, plan_step *out)
{
    if (!choose_types(p, written, out->types) || !check_scalars(p, written, out->types))
        return false;
    if (p->precision == KILN_PRECISION_F32) return true;
    bool *keeps_halves = &p->keeps_halves[written - p->source->steps.items];
    if (!written->in_f32 && !*keeps_halves && float_reaches(p, written, out->types))
        out->keeps_halves = keeps_halves;
    out->in_f32 = written->in_f32 || out->keeps_halves;
    return true;
}
