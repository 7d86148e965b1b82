#include "lifetimes.h"

/* Takes a launch out of prepare if it meets what runs change, and notes what it then changes
 * itself. Returns whether that is news. */
static bool spread_change(kiln_launch *launch)
{
    const unsigned count = launch->command.dispatch->slot_count;
    for (unsigned i = 0; i < count; i++) {
        const kiln_value *value = kiln_slot_value(launch, i);
        if (value && kiln_lifetime_of(value)->changes) launch->once = false;
    }
    bool news = false;
    for (unsigned i = 0; !launch->once && i < count; i++) {
        const kiln_value *value = kiln_slot_value(launch, i);
        if (!value || !kiln_slot_is_written(launch, i)) continue;
        news |= !kiln_lifetime_of(value)->changes;
        kiln_lifetime_of(value)->changes = true;
    }
    return news;
}

/* The tables' flag is not enough in a pipeline, where a step's const input may change each run. */
static void mark_once(kiln_plan *plan)
{
    for (kiln_value *value = plan->values.list; value; value = value->next) {
        kiln_lifetime *lifetime = kiln_lifetime_of(value);
        if (!value->external) lifetime->constant = kiln_is_stored(value->arg);
        lifetime->changes =
            value->external ? !lifetime->constant : value->arg->flags & KILN_ARG_STATE;
    }
    for (kiln_launch *launch = plan->first; launch; launch = launch->next)
        launch->once = launch->command.dispatch->flags & KILN_DISPATCH_ONCE && !launch->varies;
    for (bool news = true; news;) {
        news = false;
        for (kiln_launch *launch = plan->first; launch; launch = launch->next)
            news |= spread_change(launch);
    }
}

void kiln_mark_lifetimes(kiln_plan *plan)
{
    mark_once(plan);
    uint32_t index = 0;
    for (const kiln_launch *launch = plan->first; launch; launch = launch->next, index++) {
        for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++) {
            const kiln_value *value = kiln_slot_value(launch, i);
            if (!value) continue;
            kiln_lifetime *lifetime = kiln_lifetime_of(value);
            lifetime->constant |= launch->once;
            if (launch->once) continue;
            if (!lifetime->in_run) lifetime->first = index;
            lifetime->in_run = true;
            lifetime->last = index;
        }
    }
}
