#include "stand_in.h"

#include "base/error.h"
#include "base/number.h"
#include "block.h"
#include "table/view.h"

kiln_status kiln_make_stand_ins(kiln_plan *plan, kiln_plan *old)
{
    for (kiln_value *value = plan->values.list; value; value = value->next) {
        if (!kiln_binding_of(value)->needs_stand_in) continue;
        kiln_home *home = kiln_home_of(value);
        home->block = kiln_add_block(plan, &home->footprint);
        if (!home->block) return KILN_ERR_MEMORY;
        uint64_t *size = home->block->footprint.size;
        if (!home->footprint.channels && *size < kiln_form_of(value)->most)
            *size = kiln_form_of(value)->most;
        KILN_TRY(kiln_provide_block(plan, home->block, old));
        value->view.mem = home->block->mem;
        plan->has_stand_ins = true;
    }
    return KILN_OK;
}

kiln_status kiln_copy_stand_ins(const kiln_plan *plan, bool back)
{
    for (const kiln_value *value = plan->values.list; value; value = value->next) {
        if (!kiln_binding_of(value)->needs_stand_in) continue;
        /* What lies around the view may be another argument's. */
        const kiln_span span = kiln_view_span(&value->view, false);
        const size_t unit = (size_t)value->lanes * kiln_type_size(value->view.type);
        const size_t start = (size_t)span.low * unit;
        kiln_footprint part = kiln_home_of(value)->footprint;
        if (!kiln_storage_is_image(part.storage)) part.size[0] = (size_t)span.high * unit - start;
        cl_mem mems[] = {kiln_binding_of(value)->given, value->view.mem};
        KILN_TRY(plan->link->backend->copy_memory(plan->link, &part, mems[back], start, mems[!back],
                                                  start));
    }
    return KILN_OK;
}
