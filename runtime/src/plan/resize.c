#include "resize.h"

#include "bands.h"
#include "base/error.h"
#include "base/number.h"
#include "bind.h"
#include "launch.h"
#include "options.h"
#include "symbolic.h"
#include "table/dims.h"
#include "table/view.h"

kiln_status kiln_trace_uniforms(kiln_plan *plan)
{
    kiln_size_range *range = plan->range;
    kiln_tape *tape = &range->tape;
    for (kiln_launch *launch = plan->first; launch; launch = launch->next) {
        const kiln_dispatch *dispatch = launch->command.dispatch;
        if (launch->once) continue;
        for (unsigned i = 0; i < dispatch->uniform_count; i++)
            launch->cells[dispatch->axis_count + i] =
                kiln_follow(tape, &launch->scope, dispatch->uniforms[i].code, 0, launch->cells);
        range->valid = kiln_tape_both(tape, range->valid, kiln_tape_take(tape));
        launch->command.items[0] = 0;
    }
    kiln_drop_launches_after(plan, NULL);
    return tape->exhausted ? kiln_out_of_memory() : KILN_OK;
}

bool kiln_has_fixed_sizes(const kiln_plan *plan, const void *args)
{
    for (unsigned i = 0; plan->range && i < plan->scope.table->arg_count; i++) {
        const kiln_value *value = plan->scope.values[i];
        if (!kiln_view_may_change(value) || !(value->arg->flags & KILN_ARG_READ)) continue;
        kiln_tensor view = {0};
        kiln_view_load(&view, value->arg->kind, (const char *)args + value->arg->offset);
        for (int j = 0; j < value->view.rank; j++) {
            const kiln_cell *size = &plan->range->tape.cells[kiln_form_of(value)->shape[j]];
            if (!size->inputs && size->value != view.shape[j]) return false;
        }
    }
    return true;
}

static bool take_scalar(kiln_tape *tape, kiln_value *value, const void *from)
{
    const unsigned type = value->arg->type;
    (void)kiln_value_renew(value, from);
    for (unsigned i = 0; i < value->lanes; i++) {
        if (type == KILN_F16 && kiln_number_check(value->items[i], type, type) != KILN_OK)
            return false;
        if (type == KILN_U64 && value->shaping && value->items[i] < 0) return false;
        kiln_tape_set(tape, kiln_form_of(value)->input + i, value->items[i]);
    }
    return true;
}

/* As validation would load it, with the shape of the tape for an output that has none. */
static bool take_view(const kiln_plan *plan, kiln_value *value, const void *from)
{
    kiln_tape *tape = &plan->range->tape;
    const kiln_form *form = kiln_form_of(value);
    kiln_tensor view = {0};
    kiln_view_load(&view, value->arg->kind, from);
    if (kiln_view_check_format(&view) != KILN_OK) return false;
    const bool open =
        !(value->arg->flags & KILN_ARG_READ) && kiln_view_is_unset(&view, value->arg->kind);
    if (open) view.rank = value->view.rank;
    if (view.rank != value->view.rank) return false;
    for (int i = 0; open && i < view.rank; i++)
        view.shape[i] = kiln_tape_value(tape, form->shape[i]);
    view.mem = value->view.mem;
    view.type = value->view.type;
    view.storage = value->view.storage;
    view.invalid = value->view.invalid;
    value->view = view;
    if (kiln_value_settle(value) != KILN_OK) return false;

    kiln_tape_set(tape, form->input, value->view.offset);
    for (int i = 0; form->strided && i < view.rank; i++)
        kiln_tape_set(tape, form->strides[i], value->view.strides[i]);
    kiln_footprint *footprint = &kiln_home_of(value)->footprint;
    kiln_footprint_of(&value->view, value->lanes, footprint);
    const uint64_t bytes = kiln_footprint_bytes(footprint),
                   most = plan->link->device.max_bound_size;
    const kiln_block *stand_in = kiln_home_of(value)->block;
    if (kiln_storage_is_image(view.storage))
        return !stand_in || !memcmp(footprint, &stand_in->footprint, sizeof *footprint);
    return (!most || bytes <= most) && (!stand_in || bytes <= stand_in->footprint.size[0]);
}

static bool has_its_form(const kiln_tape *tape, const kiln_value *value)
{
    const kiln_form *form = kiln_form_of(value);
    for (int i = 0; i < value->view.rank; i++)
        if (value->view.shape[i] != kiln_tape_value(tape, form->shape[i]) ||
            value->view.strides[i] != kiln_tape_value(tape, form->strides[i]))
            return false;
    return true;
}

/* Scalars and dims give the shapes, and then come the layouts. False unless all is valid. */
static bool take_arguments(kiln_plan *plan, const char *args, const int64_t *dims)
{
    kiln_size_range *range = plan->range;
    kiln_value **values = plan->scope.values, **end = values + plan->scope.table->arg_count;
    for (kiln_value **at = values; at < end; at++)
        if (kiln_form_of(*at)->input && !kiln_form_of(*at)->traced &&
            !take_scalar(&range->tape, *at, args + (*at)->arg->offset))
            return false;
    kiln_go_to(plan, dims);
    for (kiln_value **at = values; at < end; at++)
        if (kiln_view_may_change(*at) && !take_view(plan, *at, args + (*at)->arg->offset))
            return false;
    kiln_go_to(plan, dims);
    for (kiln_value **at = values; at < end; at++)
        if (kiln_view_may_change(*at) && !has_its_form(&range->tape, *at)) return false;
    return kiln_tape_value(&range->tape, range->valid);
}

static kiln_status aim(const kiln_plan *plan, kiln_launch *launch, bool all)
{
    const kiln_cell *cells = plan->range->tape.cells;
    const kiln_dispatch *dispatch = launch->command.dispatch;
    const kiln_ref *ref = launch->cells;
    bool moved = all;
    for (unsigned i = 0; i < dispatch->axis_count; i++, ref++) {
        moved |= launch->grid.axes[i].end != cells[*ref].value;
        launch->grid.axes[i].end = cells[*ref].value;
    }
    if (moved) KILN_TRY(kiln_cover_grid(launch));
    for (unsigned i = 0; i < dispatch->uniform_count; i++, ref++)
        if (all || cells[*ref].inputs)
            KILN_TRY(kiln_put_uniform(launch, &dispatch->uniforms[i], cells[*ref].value,
                                      cells[*ref].fault));
    return kiln_send_vectors(plan, launch);
}

/* A back end that replays has every option's commands, and passes over those that are empty. */
static void retire(const kiln_option *option)
{
    kiln_launch *launch = option ? option->first : NULL;
    for (unsigned i = 0; option && i < option->launch_count; i++, launch = launch->following)
        if (!launch->once) launch->command.items[0] = 0;
}

/* A run on a CPU has emptied the caches, and waiting for each line would be most of an update. */
static void prefetch(const kiln_launch *launch)
{
#if defined(__GNUC__) && !defined(__OPTIMIZE_SIZE__)
    __builtin_prefetch(launch->cells);
    __builtin_prefetch(&launch->command.global);
    __builtin_prefetch(&launch->grid.axes[2]);
    __builtin_prefetch(&launch->parameters[4]);
    __builtin_prefetch(&launch->parameters[8]);
    __builtin_prefetch(launch->command.kernel);
#else
    (void)launch;
#endif
}

kiln_status kiln_resize(kiln_plan *plan, const void *args, bool all)
{
    kiln_size_range *range = plan->range;
    int64_t dims[KILN_MAX_DIMS];
    KILN_TRY(kiln_read_dims(plan->scope.table, args, dims));
    const bool was_stale = range->stale;
    range->stale = false;
    const bool valid = take_arguments(plan, args, dims), changed = range->stale;
    range->stale |= was_stale;
    if (!valid) return KILN_ERR_STATE;
    if (!changed && !all) return KILN_OK;

    const uint64_t band = kiln_band_bit(plan);
    kiln_drop_launches_after(plan, NULL);
    plan->info.dispatch_count = 0;
    plan->closing = NULL;
    for (kiln_step *step = range->steps; step < range->steps + range->step_count; step++) {
        if (!(step->roles & KILN_STEP_RUNS)) continue;
        kiln_option *option = kiln_pick_option(&range->tape, step, band, true);
        if (!option) return KILN_ERR_STATE;
        const bool other = option != step->chosen;
        if (other) retire(step->chosen);
        step->chosen = option;
        kiln_launch *launch = option->first;
        for (unsigned i = 0; i < option->launch_count; i++, launch = launch->following) {
            launch->resumed = all || other;
            if (!launch->once) prefetch(launch);
            kiln_append_launch(plan, launch);
        }
    }
    for (kiln_launch *launch = plan->first; launch; launch = launch->next) {
        if (!launch->once) KILN_TRY(aim(plan, launch, launch->resumed));
        kiln_count_launch(plan, launch);
    }
    return KILN_OK;
}
