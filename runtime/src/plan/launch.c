#include "launch.h"

#include "base/error.h"
#include "device/workgroup.h"
#include "fit.h"
#include "programs.h"
#include "table/evaluate.h"
#include "table/view.h"

void kiln_set_range(kiln_launch *launch, const kiln_window *window)
{
    for (int i = 0; i < 3; i++) launch->command.items[i] = 1;
    for (int i = 0; i < window->axis_count; i++) {
        const struct kiln_range *range = &window->axes[i];
        launch->command.items[i < 2 ? i : 2] *=
            (size_t)kiln_ceil_div(range->end - range->start, range->step);
    }
    kiln_cover_items(&launch->command);
}

static kiln_status check_grid(const kiln_launch *launch)
{
    int64_t folded = 1;
    for (int i = 0; i < launch->grid.axis_count; i++) {
        const struct kiln_range *range = &launch->grid.axes[i];
        if (range->end <= INT32_MAX && i >= 2) folded *= kiln_ceil_div(range->end, range->step);
        if (range->end > INT32_MAX || folded > INT32_MAX)
            return kiln_fail(KILN_ERR_ARGUMENT, "grid axis %s: the grid passes 31 bits",
                             launch->command.dispatch->axes[i].name);
    }
    return KILN_OK;
}

static kiln_status measure_grid(kiln_launch *launch)
{
    const kiln_dispatch *dispatch = launch->command.dispatch;
    launch->grid.axis_count = dispatch->axis_count;
    for (unsigned i = 0; i < dispatch->axis_count; i++) {
        const kiln_axis *axis = &dispatch->axes[i];
        struct kiln_range *range = &launch->grid.axes[i];
        KILN_TRY(kiln_error_prefix(kiln_evaluate(&launch->scope, axis->size, 0, &range->end),
                                   "grid axis %s", axis->name));
        range->step = axis->step ? axis->step : 1;
        if (range->end < 0) range->end = 0;
    }
    launch->scope.window = &launch->grid;
    return kiln_cover_grid(launch);
}

/* `limit` is the most work-items in a group. */
static kiln_status size_groups(const kiln_device *device, kiln_launch *launch, size_t limit)
{
    const kiln_dispatch *dispatch = launch->command.dispatch;
    if (!(dispatch->workgroup[0] | dispatch->workgroup[1] | dispatch->workgroup[2])) {
        kiln_pick_workgroup(device, launch->command.items, limit, launch->command.local);
        return KILN_OK;
    }
    size_t *local = launch->command.local;
    for (int i = 0; i < 3; i++) {
        int64_t size = 1;
        if (dispatch->workgroup[i])
            KILN_TRY(kiln_error_prefix(
                kiln_evaluate(&launch->scope, dispatch->workgroup[i], 0, &size), "workgroup"));
        local[i] = size < 1 ? 1 : size > 1 << 20 ? 1 << 20 : (size_t)size;
    }
    const size_t x = local[0], y = local[1], z = local[2];
    if (!kiln_shrink_workgroup(device, limit, local) || dispatch->flags & KILN_DISPATCH_GUARDED)
        return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED,
                     "work-group %zux%zux%zu passes the limit of %zux%zux%zu and %zu in all", x, y,
                     z, device->max_items[0], device->max_items[1], device->max_items[2], limit);
}

/* With no guard, the work-items that fill the last groups compute their positions too. */
static kiln_status check_spare_items(const kiln_launch *launch)
{
    const int count = launch->grid.axis_count;
    for (int i = 0;
         i < count && i < 3 && !(launch->command.dispatch->flags & KILN_DISPATCH_GUARDED); i++)
        if (((int64_t)launch->command.global[i] - 1) * launch->grid.axes[i].step > INT32_MAX &&
            (i < 2 || count == 3))
            return kiln_fail(KILN_ERR_ARGUMENT, "grid axis %s: its whole work-groups pass 31 bits",
                             launch->command.dispatch->axes[i].name);
    return KILN_OK;
}

kiln_status kiln_cover_grid(kiln_launch *launch)
{
    KILN_TRY(check_grid(launch));
    kiln_set_range(launch, &launch->grid);
    return check_spare_items(launch);
}

static bool needs(const kiln_scope *scope, kiln_feature feature)
{
    return kiln_variant_sets(scope->table, scope->variant).features & KILN_WIDE_BIT(feature);
}

/* For a kernel's own arrays and its parameters together. */
static int64_t local_limit(const kiln_link *link, const kiln_scope *scope)
{
    enum { LARGE = 227 << 10, ALIGNMENT = 128 };
    const int64_t limit = link->device.figures[KILN_FIGURE_LOCAL_MEMORY];
    if (kiln_runs_shaders(link)) return limit;
    /* NVIDIA adds an array's alignment to its size, yet runs one that takes the whole limit. */
    return (needs(scope, KILN_FEATURE_LARGE_LOCAL_MEMORY) ? LARGE : limit) +
           (kiln_has_quirk(link, KILN_QUIRK_PADDED_LOCAL_SIZE) ? ALIGNMENT : 0);
}

/* `local_bytes` is what its parameters take. */
static kiln_status compile(kiln_plan *plan, kiln_launch *launch, uint64_t local_bytes)
{
    const kiln_device *device = &plan->link->device;
    KILN_TRY(kiln_find_program(plan, launch));
    const kiln_built *built = &launch->program->built;
    KILN_TRY(kiln_check_space("local", local_bytes + built->local_bytes,
                              local_limit(plan->link, &launch->scope)));
    if (!built->max_items || built->max_items >= (size_t)device->figures[KILN_FIGURE_MAX_WORKGROUP])
        return KILN_OK;
    KILN_TRY(size_groups(device, launch, built->max_items));
    /* A shader has its work-group's size built in. */
    return kiln_runs_shaders(plan->link) ? kiln_find_program(plan, launch) : KILN_OK;
}

kiln_status kiln_add_launch(kiln_plan *plan, const kiln_scope *scope, const kiln_dispatch *dispatch,
                            bool compiling)
{
    const kiln_device *device = &plan->link->device;
    const size_t item_limit = (size_t)device->figures[KILN_FIGURE_MAX_WORKGROUP];
    kiln_launch *launch = kiln_pool_alloc(
        &plan->values.pool, sizeof *launch + dispatch->slot_count * sizeof *launch->parameters);
    if (!launch) return KILN_ERR_MEMORY;
    launch->scope = *scope;
    launch->command.dispatch = dispatch;
    /* Only on request: a ragged group changes get_local_size, and needs a newer language. */
    launch->command.ragged =
        needs(scope, KILN_FEATURE_NON_UNIFORM_GROUPS) && dispatch->flags & KILN_DISPATCH_GUARDED;

    uint64_t local_bytes = 0;
    KILN_TRY(measure_grid(launch));
    KILN_TRY(kiln_check_parameters(plan->link, launch, &local_bytes));
    KILN_TRY(kiln_check_space("local", local_bytes, device->figures[KILN_FIGURE_LOCAL_MEMORY]));
    KILN_TRY(size_groups(device, launch, item_limit));
    if (compiling) KILN_TRY(compile(plan, launch, local_bytes));
    KILN_TRY(kiln_cover_grid(launch));
    kiln_append_launch(plan, launch);
    return KILN_OK;
}
