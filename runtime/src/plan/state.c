#include "state.h"

#include "base/error.h"
#include "device/memory.h"

#include <stdlib.h>

kiln_status kiln_zero_state(const kiln_link *link, const kiln_state *state)
{
    /* Pages that are only read take no room. An image may have more channels than were asked for.
     */
    kiln_footprint widest = state->footprint;
    if (widest.channels) widest.channels = 4;
    void *zeros = calloc(1, (size_t)kiln_footprint_bytes(&widest));
    if (!zeros) return kiln_out_of_memory();
    const kiln_status status = link->backend->transfer(&(kiln_move){
        link, state->footprint, .mem = state->view.mem, .access = KILN_MAP_WRITE, .host = zeros});
    free(zeros);
    return status;
}

void kiln_free_state(const kiln_link *link, kiln_state *list)
{
    while (list) {
        kiln_state *state = list;
        list = state->next;
        kiln_memory_release(link->backend, &state->view.mem);
        free(state);
    }
}

static kiln_status create(const kiln_link *link, const kiln_state *wanted, kiln_state **out)
{
    kiln_state *state = malloc(sizeof *state);
    if (!state) return kiln_out_of_memory();
    *state = *wanted;
    kiln_status status = kiln_memory_create(link, &state->footprint, NULL, &state->view.mem);
    if (status == KILN_OK) status = kiln_zero_state(link, state);
    if (status == KILN_OK)
        *out = state;
    else
        kiln_free_state(link, state);
    return status;
}

static kiln_status bind(kiln_plan *plan, kiln_value *value)
{
    kiln_state wanted = {.name = value->arg->name, .view = value->view}, **at = plan->state;
    kiln_footprint_of(&value->view, value->lanes, &wanted.footprint);
    if (value->lanes > 1) wanted.view.shape[0] *= value->lanes;
    while (*at && strcmp((*at)->name, wanted.name) != 0) at = &(*at)->next;
    if (!*at) KILN_TRY(create(plan->link, &wanted, at));
    const kiln_tensor *kept = &(*at)->view;
    if (kept->type != wanted.view.type || kept->storage != wanted.view.storage ||
        memcmp(kept->shape, wanted.view.shape, sizeof kept->shape) != 0)
        return kiln_fail(KILN_ERR_ARGUMENT,
                         "these arguments need the state in another format; prepare a new op");
    value->view.mem = kept->mem;
    plan->info.persistent_bytes += kiln_footprint_bytes(&wanted.footprint);
    return KILN_OK;
}

kiln_status kiln_bind_state(kiln_plan *plan)
{
    const unsigned count = plan->scope.table->arg_count + plan->scope.variant->scratch_count;
    for (unsigned i = 0; i < count; i++) {
        kiln_value *value = plan->scope.values[i];
        if (value->arg->flags & KILN_ARG_STATE && value->count)
            KILN_TRY(kiln_error_in(bind(plan, value), value->arg->name));
    }
    return KILN_OK;
}
