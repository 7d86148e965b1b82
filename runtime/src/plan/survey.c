#include "survey.h"

#include "bands.h"
#include "base/error.h"
#include "choose.h"
#include "options.h"
#include "outline.h"

#include <stdlib.h>

/* Variants for smaller sizes may pack this much of the weights anew: all that a small network
 * wants, and little beside a large one. */
#define ALLOWANCE ((uint64_t)4 << 20)

kiln_status kiln_open_range(kiln_plan *plan, const kiln_plan *failed)
{
    const kiln_op_table *table = plan->scope.table;
    if (!kiln_dim_count(table) && !kiln_has_state(table)) return KILN_OK;
    unsigned most = 0;
    for (uint32_t i = 0; i < table->variant_count; i++)
        if (most < table->variants[i].node_count) most = table->variants[i].node_count;
    plan->range = calloc(1, sizeof *plan->range + most * sizeof(kiln_step));
    if (!plan->range) return kiln_out_of_memory();
    for (unsigned i = 0; failed && i < most; i++)
        plan->range->steps[i].plain = failed->range->steps[i].plain;
    return KILN_OK;
}

static bool is_valid(const kiln_size_range *range)
{
    return kiln_tape_value(&range->tape, range->valid);
}

static bool may_be_plain(const kiln_step *step, const kiln_node *node)
{
    if (step->roles & KILN_STEP_RUNS) return step->roles & KILN_STEP_OPTIONAL && !step->plain;
    return node->table->variant_count && !step->plain;
}

/* Makes plain the steps whose roles fail at a valid size. Other roles decide what is valid. */
static kiln_status check_roles(kiln_plan *plan, unsigned band_count)
{
    kiln_size_range *range = plan->range;
    kiln_status status = KILN_OK;
    for (unsigned number = 0; number < band_count; number++) {
        const kiln_band band = kiln_band_of(plan, number, band_count);
        for (unsigned point = 0; point < band.points; point++) {
            kiln_visit(plan, &band, point);
            for (unsigned i = 0; is_valid(range) && i < range->step_count; i++) {
                kiln_step *step = &range->steps[i];
                if (kiln_tape_value(&range->tape, step->guard) ||
                    !may_be_plain(step, &plan->scope.variant->nodes[i]))
                    continue;
                step->plain = true;
                status = KILN_ERR_STATE;
            }
        }
    }
    for (unsigned i = 0; i < range->step_count; i++)
        range->valid = kiln_tape_both(&range->tape, range->valid, range->steps[i].guard);
    return status;
}

/* Notes which of an option's constants are none, since they differ at this size. */
static void watch(const kiln_tape *tape, const kiln_option *option)
{
    for (kiln_launch *launch = option->first; launch; launch = launch->next)
        launch->varies |= !kiln_tape_value(tape, launch->steady);
}

/* Makes room for its values at this size. Local and constant memory are too scarce for a guess. */
static void measure(const kiln_tape *tape, const kiln_option *option, bool guessing)
{
    for (const kiln_launch *launch = option->first; launch; launch = launch->next) {
        for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++) {
            const kiln_value *value = kiln_slot_base(launch, i);
            if (!value) continue;
            if (guessing && (value->arg->flags & KILN_ARG_LOCAL || kiln_home_of(value)->alone))
                continue;
            kiln_form *form = kiln_form_of(value);
            const int64_t bytes = kiln_tape_value(tape, form->bytes);
            if (bytes > (int64_t)form->most) form->most = (uint64_t)bytes;
        }
    }
}

static kiln_status serve(kiln_plan *plan, kiln_demand demand, uint64_t *allowance)
{
    const kiln_size_range *range = plan->range;
    const kiln_op_table *table = plan->scope.table;
    kiln_status status = kiln_find_options(plan, demand, allowance);
    for (unsigned i = table->dim_count; status != KILN_OK && i--;)
        status = kiln_error_prefix(status, "where %s is %lld", table->dims[i].name,
                                   (long long)kiln_tape_value(&range->tape, KILN_REF_DIMS + i));
    for (unsigned i = 0; status == KILN_OK && i < range->step_count; i++) {
        if (!range->steps[i].chosen) continue;
        watch(&range->tape, range->steps[i].chosen);
        measure(&range->tape, range->steps[i].chosen, false);
    }
    return status;
}

static kiln_status serve_band(kiln_plan *plan, const kiln_band *band, uint64_t *allowance)
{
    const kiln_size_range *range = plan->range;
    kiln_demand demand = KILN_WANT_BEST;
    for (unsigned point = 0; point < band->points; point++) {
        kiln_visit(plan, band, point);
        if (!is_valid(range)) continue;
        KILN_TRY(serve(plan, demand, allowance));
        demand = KILN_WANT_SPARE;
    }
    if (!band->sampled || !band->points) return KILN_OK;
    /* The samples may miss an option's largest size, so each gets room for the top, valid or not.
     */
    kiln_visit(plan, band, 0);
    const uint64_t bit = kiln_band_bit(plan);
    for (unsigned i = 0; i < range->step_count; i++)
        for (const kiln_option *option = range->steps[i].options; option; option = option->next)
            if ((option->best | option->spare) & bit) measure(&range->tape, option, true);
    return KILN_OK;
}

/* From now on an option also needs its values to fit their memory, and its constants to be so. */
static void settle_option(kiln_plan *plan, kiln_option *option)
{
    kiln_tape *tape = &plan->range->tape;
    watch(tape, option);
    tape->assumed = option->guard;
    for (kiln_launch *launch = option->first, *next; launch; launch = next) {
        if (!launch->varies) kiln_tape_require(tape, launch->steady);
        for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++) {
            const kiln_value *value = kiln_slot_base(launch, i);
            const kiln_form *form = value ? kiln_form_of(value) : NULL;
            if (!form || !form->bytes || value->external) continue;
            kiln_tape_require_at_most(tape, form->bytes, (int64_t)form->most);
            kiln_home_of(value)->footprint =
                (kiln_footprint){{form->most, 1, 1}, .storage = KILN_STORAGE_DENSE};
        }
        next = launch->next;
        kiln_append_launch(plan, launch);
    }
    option->guard = kiln_tape_take(tape);
}

kiln_status kiln_survey(kiln_plan *plan)
{
    kiln_size_range *range = plan->range;
    int64_t given[KILN_MAX_DIMS];
    memcpy(given, plan->scope.dims, plan->scope.table->dim_count * sizeof *given);
    KILN_TRY(kiln_choose(plan, KILN_CHOOSE_ROLES));
    kiln_drop_launches_after(plan, NULL);
    KILN_TRY(kiln_outline_pipeline(plan));
    const unsigned band_count = kiln_cut_bands(plan);
    KILN_TRY(check_roles(plan, band_count));

    uint64_t allowance = ALLOWANCE;
    for (unsigned number = band_count; number--;) {
        const kiln_band band = kiln_band_of(plan, number, band_count);
        KILN_TRY(serve_band(plan, &band, &allowance));
    }
    kiln_go_to(plan, given);
    KILN_TRY(serve(plan, KILN_WANT_ANY, &allowance));
    kiln_refresh_values(plan);
    for (kiln_step *step = range->steps; step < range->steps + range->step_count; step++) {
        for (kiln_option *option = step->options; option; option = option->next)
            settle_option(plan, option);
        step->chosen = NULL;
    }
    return range->tape.exhausted ? kiln_out_of_memory() : KILN_OK;
}
