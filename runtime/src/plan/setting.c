#include "setting.h"

static uint32_t image_format(const kiln_device *device, const kiln_launch *launch, unsigned slot)
{
    const kiln_value *value = kiln_slot_value(launch, slot);
    if (!value) { /* It gets a placeholder. */
        const unsigned index = launch->command.dispatch->slots[slot].value;
        return kiln_pixel_format(launch->scope.variant->formats[index].type, 4, false);
    }
    const kiln_binding *binding = kiln_binding_of(value);
    if (binding->given && !binding->needs_stand_in) return binding->place.format;
    const kiln_footprint *footprint = &kiln_home_of(value)->footprint;
    return kiln_pixel_format(footprint->type, kiln_image_channels(device, footprint), false);
}

kiln_status kiln_find_program(kiln_plan *plan, kiln_launch *launch)
{
    const kiln_dispatch *dispatch = launch->command.dispatch;
    const uint64_t needs = kiln_variant_sets(launch->scope.table, launch->scope.variant).features;
    if (!kiln_runs_shaders(plan->link)) {
        kiln_setting setting = {0};
        if (launch->scope.table->version >= 4)
            setting.substitutions = dispatch->source->substitutions;
        return kiln_program_get(plan->link, dispatch->source, &setting, needs, &launch->program);
    }

    const kiln_shader *shader = dispatch->source->shader;
    uint32_t *resources =
        kiln_pool_alloc(&plan->values.pool, shader->resource_count * sizeof *resources);
    if (!resources) return KILN_ERR_MEMORY;
    for (unsigned i = 0; i < shader->resource_count; i++) {
        const unsigned kind = shader->resources[i].kind;
        if (kind == KILN_RESOURCE_SHARED)
            resources[i] =
                (uint32_t)kiln_local_size(launch->scope.values[dispatch->slots[i].value]->base);
        else if (kind == KILN_RESOURCE_IMAGE || kind == KILN_RESOURCE_IMAGE_BUFFER)
            resources[i] = image_format(&plan->link->device, launch, i);
    }
    kiln_setting setting = {.resources = resources};
    for (int i = 0; i < 3; i++) setting.group[i] = (uint32_t)launch->command.local[i];
    return kiln_program_get(plan->link, dispatch->source, &setting, needs, &launch->program);
}
