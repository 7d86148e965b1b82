#include "options.h"

#include "bands.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "choose.h"
#include "outline.h"
#include "programs.h"
#include "symbolic.h"
#include "table/view.h"

/* A step that needs more is tied to its very sizes. The rest of those are planned when they come.
 */
#define MAX_OPTIONS 96

typedef struct seeker {
    kiln_judge judge;
    kiln_plan *plan;
    kiln_step *step;
    kiln_demand demand;
    uint64_t band, allowance;
} seeker;

kiln_option *kiln_pick_option(const kiln_tape *tape, const kiln_step *step, uint64_t band,
                              bool strangers)
{
    kiln_option *found = NULL;
    for (kiln_option *option = step->options; option; option = option->next) {
        if (!kiln_tape_value(tape, option->guard)) continue;
        if (option->best & band) return option;
        if (found ? option->spare & band && !(found->spare & band)
                  : strangers || option->spare & band)
            found = option;
    }
    return found;
}

static kiln_option describe(const kiln_scope *scope, kiln_launch *first)
{
    kiln_option made = {.first = first, .signature = (uintptr_t)scope->variant};
    for (const kiln_launch *launch = first; launch; launch = launch->next, made.launch_count++) {
        const kiln_command *command = &launch->command;
        made.signature = kiln_hash_bytes(made.signature, command->local, sizeof command->local);
        if (command->dispatch->flags & KILN_DISPATCH_ONCE)
            made.packing = kiln_hash_bytes(made.packing ^ (uintptr_t)command->dispatch->source,
                                           command->items, sizeof command->items);
    }
    return made;
}

/* What it costs to keep the step's constants in that form too. */
static uint64_t price_of(const kiln_step *step, const kiln_scope *scope, uint64_t packing)
{
    uint64_t bytes = 0;
    for (const kiln_option *option = step->options; option; option = option->next)
        if (option->packing == packing) return 0;
    for (unsigned i = 0; step->options && i < scope->table->arg_count; i++) {
        const kiln_value *value = scope->values[i];
        if (value->base->arg->flags & (KILN_ARG_CONST | KILN_ARG_WEIGHT))
            bytes += (uint64_t)value->count * value->lanes * kiln_type_size(value->view.type);
    }
    return bytes;
}

/* A variant should not need an image for each size, nor the weights once more. */
static bool is_thrifty(const kiln_judge *judge, const kiln_scope *scope, kiln_launch *first)
{
    const seeker *s = (const seeker *)judge;
    for (const kiln_launch *launch = first; launch; launch = launch->next) {
        const kiln_dispatch *dispatch = launch->command.dispatch;
        for (unsigned i = 0; i < dispatch->slot_count; i++) {
            const kiln_slot *slot = &dispatch->slots[i];
            if (!(dispatch->flags & KILN_DISPATCH_ONCE) && slot->access & KILN_ARG_WRITE &&
                slot->value >= scope->table->arg_count && kiln_slot_is_image(slot) &&
                s->plan->scope.table->dim_count)
                return false;
        }
    }
    return price_of(s->step, scope, describe(scope, first).packing) <= s->allowance;
}

static void adopt(const seeker *s, kiln_option *option)
{
    s->step->chosen = option;
    *(s->demand == KILN_WANT_BEST ? &option->best : &option->spare) |= s->band;
}

/* Chooses for the step. If it has that option, the step takes it and the new launches are dropped.
 */
static kiln_status seek(seeker *s, bool compiling, kiln_scope *scope, kiln_option *out)
{
    kiln_plan *plan = s->plan;
    kiln_step *step = s->step;
    kiln_launch *last = plan->last;
    const kiln_node *node = &plan->scope.variant->nodes[step - plan->range->steps];
    kiln_refresh_values(plan);
    const kiln_status status = kiln_choose_step(plan, node, compiling, &s->judge, scope);
    if (status != KILN_OK) {
        step->plain = step->roles & KILN_STEP_OPTIONAL && kiln_can_go_on(status);
        return step->plain ? KILN_ERR_STATE : status;
    }
    *out = describe(scope, last ? last->next : plan->first);
    for (kiln_option *option = step->options; option && !step->chosen; option = option->next)
        if (option->signature == out->signature &&
            kiln_tape_value(&plan->range->tape, option->guard))
            adopt(s, option);
    if (step->chosen) kiln_drop_launches_after(plan, last);
    return KILN_OK;
}

/* What kiln_add_launch has checked, and a program is built for, must stay so. */
static void require_fit(const kiln_plan *plan, const kiln_launch *launch)
{
    kiln_tape *tape = &plan->range->tape;
    const kiln_dispatch *dispatch = launch->command.dispatch;
    for (int i = 0; i < 3 && !(dispatch->flags & KILN_DISPATCH_GUARDED); i++)
        if (dispatch->workgroup[i])
            (void)kiln_tape_pin(
                tape, kiln_follow(tape, &launch->scope, dispatch->workgroup[i], 0, launch->cells));
    for (unsigned i = 0; i < dispatch->slot_count; i++) {
        const kiln_value *value = kiln_slot_base(launch, i);
        const kiln_ref bytes = value && !value->external ? kiln_form_of(value)->bytes : 0;
        if (!bytes) continue;
        int64_t most = (int64_t)plan->link->device.max_bound_size;
        if (kiln_scope_arg(&launch->scope, dispatch->slots[i].value)->flags &
            (KILN_ARG_LOCAL | KILN_ARG_CONSTANT_SPACE))
            most = kiln_tape_value(tape, bytes);
        else if (!most)
            continue;
        kiln_tape_require_at_most(tape, bytes, most);
    }
}

/* Holds while all that a launch is given stays as it is now. */
static kiln_ref steadiness(kiln_tape *tape, const kiln_launch *launch)
{
    const kiln_dispatch *dispatch = launch->command.dispatch;
    const kiln_ref guard = kiln_tape_take(tape);
    for (unsigned i = 0; i < dispatch->axis_count; i++) (void)kiln_tape_pin(tape, launch->cells[i]);
    for (unsigned i = 0; i < dispatch->uniform_count; i++)
        (void)kiln_tape_pin(
            tape, kiln_follow(tape, &launch->scope, dispatch->uniforms[i].code, 0, launch->cells));
    for (unsigned i = 0; i < dispatch->slot_count; i++)
        if (kiln_slot_base(launch, i))
            (void)kiln_tape_pin(tape, kiln_form_of(kiln_slot_base(launch, i))->bytes);
    const kiln_ref steady = kiln_tape_take(tape);
    tape->assumed = guard;
    return steady;
}

static kiln_status outline_launch(kiln_plan *plan, kiln_launch *launch)
{
    kiln_tape *tape = &plan->range->tape;
    const kiln_dispatch *dispatch = launch->command.dispatch;
    kiln_ref *cells = launch->cells =
        kiln_pool_alloc(&plan->values.pool,
                        ((size_t)dispatch->axis_count + dispatch->uniform_count) * sizeof *cells);
    if (!cells) return KILN_ERR_MEMORY;
    for (unsigned i = 0; i < dispatch->axis_count; i++) {
        const kiln_ref size = kiln_follow(tape, &launch->scope, dispatch->axes[i].size, 0, NULL);
        cells[i] = kiln_tape_apply(tape, KILN_OP_MAX, size, KILN_REF_ZERO);
        kiln_tape_require_at_most(tape, size, INT32_MAX);
    }
    require_fit(plan, launch);
    launch->steady = dispatch->flags & KILN_DISPATCH_ONCE ? steadiness(tape, launch) : KILN_REF_ONE;
    launch->varies = tape->cells[launch->steady].inputs & KILN_ON_SCALARS;
    return KILN_OK;
}

static kiln_status add_option(seeker *s)
{
    kiln_plan *plan = s->plan;
    kiln_tape *tape = &plan->range->tape;
    kiln_scope scope;
    kiln_option made;
    KILN_TRY(seek(s, true, &scope, &made));
    if (s->step->chosen) return KILN_OK;
    kiln_drop_launches_after(plan, NULL);
    kiln_outline_step(tape, &scope);
    for (kiln_launch *launch = made.first; launch; launch = launch->next)
        KILN_TRY(outline_launch(plan, launch));
    made.guard = kiln_tape_take(tape);
    made.next = s->step->options;
    const uint64_t price = price_of(s->step, &scope, made.packing);
    s->allowance -= price < s->allowance ? price : s->allowance;
    kiln_option *kept = kiln_pool_alloc(&plan->values.pool, sizeof made);
    if (!kept || tape->exhausted) return kiln_out_of_memory();
    adopt(s, s->step->options = memcpy(kept, &made, sizeof made));
    return KILN_OK;
}

static bool is_wanting(const seeker *s)
{
    if (s->step->chosen || !(s->step->roles & KILN_STEP_RUNS)) return false;
    unsigned count = 0;
    for (const kiln_option *option = s->step->options; option; option = option->next) count++;
    return count < MAX_OPTIONS || s->demand == KILN_WANT_ANY;
}

kiln_status kiln_find_options(kiln_plan *plan, kiln_demand demand, uint64_t *allowance)
{
    kiln_size_range *range = plan->range;
    kiln_step *end = range->steps + range->step_count;
    seeker s = {{is_thrifty}, plan, NULL, demand, kiln_band_bit(plan), *allowance};
    /* A rehearsal finds the options that are there already, and the rest then compile together. */
    const kiln_values before = plan->values;
    kiln_status status = KILN_OK;
    for (s.step = range->steps; s.step < end && status == KILN_OK; s.step++) {
        s.step->chosen =
            demand == KILN_WANT_BEST ? NULL : kiln_pick_option(&range->tape, s.step, s.band, false);
        if (is_wanting(&s)) status = seek(&s, false, &(kiln_scope){0}, &(kiln_option){0});
    }
    if (status == KILN_OK) kiln_build_ahead(plan, plan->first);
    kiln_drop_launches_after(plan, NULL);
    kiln_values_rewind(&plan->values, &before);
    for (s.step = range->steps; s.step < end && status == KILN_OK; s.step++)
        if (is_wanting(&s)) status = add_option(&s);
    *allowance = s.allowance;
    return status;
}
