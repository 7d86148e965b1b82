#include "fit.h"

#include "base/names.h"
#include "base/number.h"
#include "table/view.h"

#define READ_AND_WRITE (KILN_ARG_READ | KILN_ARG_WRITE)

kiln_status kiln_check_space(const char *space, uint64_t bytes, int64_t limit)
{
    if (bytes <= (uint64_t)limit) return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED, "%llu bytes pass the device's %lld of %s memory",
                     (unsigned long long)bytes, (long long)limit, space);
}

static kiln_status check_access(kiln_value *value, unsigned access)
{
    kiln_binding *binding = kiln_binding_of(value);
    const kiln_place *place = &binding->place;
    if (!(place->forbidden & access)) return KILN_OK;
    /* A copy of a view with gaps would undo what other outputs put there. A texture's format may
     * be one of the caller's own. */
    binding->needs_stand_in =
        place->forbidden == KILN_ARG_READ && !(value->arg->flags & KILN_ARG_READ) &&
        value->arg->kind != KILN_KIND_TEXTURE &&
        (value->view.storage > KILN_STORAGE_DENSE || kiln_view_contiguous(&value->view));
    if (binding->needs_stand_in) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT, "a kernel %s it, but its mem %s",
                     place->forbidden & KILN_ARG_READ ? "reads" : "writes", place->reason);
}

/* Kernels load whole vectors of a buffer, and whole slices, in parts of up to 16 bytes. */
static kiln_status check_alignment(const kiln_value *value)
{
    const unsigned lanes = value->view.storage == KILN_STORAGE_BUFFER ? 4 : value->lanes;
    const unsigned unit = lanes * kiln_type_size(value->view.type), wanted = unit < 16 ? unit : 16;
    if (value->skew % wanted == 0) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT, "its host pointer must be aligned to %u bytes", wanted);
}

/* A limit of zero is none. */
static kiln_status check_count(const kiln_launch *launch, const char *what, size_t used,
                               size_t most)
{
    if (!most || used <= most) return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED, "%s has %zu %s, past the device's limit of %zu",
                     launch->command.dispatch->source->kernel, used, what, most);
}

static kiln_status check_counts(const kiln_link *link, const kiln_launch *launch)
{
    static const char names[] = "bytes of parameters\0constant buffers\0images to read\0"
                                "images to write\0writable images\0";
    size_t used[KILN_LIMIT_END] = {0};
    for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++) {
        const kiln_slot *slot = &launch->command.dispatch->slots[i];
        const size_t size = kiln_slot_size(slot); /* It is aligned to that, too. */
        used[KILN_LIMIT_BYTES] = (used[KILN_LIMIT_BYTES] + 2 * size - 1) & ~(size - 1);
        if (kiln_slot_is_image(slot)) {
            used[KILN_LIMIT_READ_IMAGES] += !(slot->access & KILN_ARG_WRITE);
            used[KILN_LIMIT_WRITE_IMAGES] += slot->access == KILN_ARG_WRITE;
            used[KILN_LIMIT_READ_WRITE_IMAGES] += slot->access == READ_AND_WRITE;
        } else if (slot->value != KILN_NO_VALUE &&
                   kiln_scope_arg(&launch->scope, slot->value)->flags & KILN_ARG_CONSTANT_SPACE) {
            used[KILN_LIMIT_CONSTANTS]++;
        }
    }
    if (used[KILN_LIMIT_READ_WRITE_IMAGES])
        used[KILN_LIMIT_READ_WRITE_IMAGES] += used[KILN_LIMIT_WRITE_IMAGES];
    for (unsigned i = 0; i < KILN_LIMIT_END; i++)
        KILN_TRY(check_count(launch, kiln_nth_name(names, i), used[i], link->limits.most[i]));
    return KILN_OK;
}

static kiln_status check_shader(const kiln_link *link, const kiln_launch *launch,
                                uint64_t *local_bytes)
{
    const kiln_shader *shader = launch->command.dispatch->source->shader;
    size_t buffers = 0;
    for (unsigned i = 0; i < shader->resource_count; i++)
        buffers += shader->resources[i].kind == KILN_RESOURCE_BUFFER;
    *local_bytes += shader->shared_bytes;
    return check_count(launch, "storage buffers", buffers, (size_t)link->device.max_buffers);
}

static kiln_status check_image(const kiln_link *link, const kiln_launch *launch, unsigned index,
                               const kiln_value *value)
{
    const kiln_slot *slot = &launch->command.dispatch->slots[index];
    const bool both = slot->access == READ_AND_WRITE;
    const uint8_t *listed = both ? link->limits.read_write_channels : link->device.image_channels;
    const unsigned channels = kiln_image_channels(&link->device, &kiln_home_of(value)->footprint);
    /* The lists leave out normalised formats, whose images are all the caller's. */
    if ((both || !kiln_binding_of(value)->given) && !kiln_type_is_normalised(value->view.type) &&
        !(listed[value->view.type] & KILN_BIT(channels)))
        return kiln_fail(KILN_ERR_UNSUPPORTED, "the device has no %simages of %u channels of %s",
                         both ? "read-write " : "", channels, kiln_type_name(value->view.type));
    if (!(slot->access & KILN_ARG_WRITE)) return KILN_OK;
    if (slot->kind == KILN_SLOT_IMAGE2D_ARRAY && kiln_has_quirk(link, KILN_QUIRK_NO_ARRAY_WRITES))
        return kiln_fail(KILN_ERR_UNSUPPORTED, "the device cannot write image arrays");
    for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++)
        if (i != index && kiln_slot_value(launch, i) == value)
            return kiln_fail(KILN_ERR_UNSUPPORTED,
                             "a kernel cannot write an image that it has twice");
    return KILN_OK;
}

/* A buffer is bound from its start, so only the end of the view counts. */
static kiln_status check_range(const kiln_link *link, uint64_t end)
{
    const uint64_t most = link->device.max_bound_size;
    if (!most || end <= most) return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED,
                     "it ends %llu bytes into its buffer, and the device binds at most %llu",
                     (unsigned long long)end, (unsigned long long)most);
}

static kiln_status check_object(const kiln_link *link, const kiln_launch *launch, unsigned index,
                                uint64_t *local_bytes)
{
    const kiln_slot *slot = &launch->command.dispatch->slots[index];
    const kiln_arg *arg = kiln_scope_arg(&launch->scope, slot->value);
    kiln_value *value = launch->scope.values[slot->value]->base;
    if (!value->count || !kiln_kind_has_elements(arg->kind)) return KILN_OK;
    const kiln_binding *binding = kiln_binding_of(value);
    kiln_home *home = kiln_home_of(value);
    kiln_footprint_of(&value->view, value->lanes, &home->footprint);
    const uint64_t bytes = kiln_footprint_bytes(&home->footprint);
    /* A run's kernels are given a copy of a const input, and all of any other. */
    const bool direct = binding->given && !kiln_lifetime_of(value)->constant;
    if (direct) KILN_TRY(check_access(value, slot->access));
    if (!kiln_slot_is_image(slot) &&
        (direct || launch->command.dispatch->flags & KILN_DISPATCH_ONCE))
        KILN_TRY(check_alignment(value));
    if (arg->flags & KILN_ARG_LOCAL) {
        *local_bytes += bytes;
        return KILN_OK;
    }
    if (arg->flags & KILN_ARG_CONSTANT_SPACE) {
        home->alone = true;
        /* To a shader it is a storage buffer like any other. */
        if (!kiln_runs_shaders(link))
            return kiln_check_space("constant", direct ? binding->place.size : bytes,
                                    link->device.figures[KILN_FIGURE_CONSTANT_MEMORY]);
    }
    if (!binding->given) KILN_TRY(kiln_footprint_check(&link->device, &home->footprint));
    return kiln_slot_is_image(slot) ? check_image(link, launch, index, value)
                                    : check_range(link, bytes);
}

kiln_status kiln_check_parameters(const kiln_link *link, const kiln_launch *launch,
                                  uint64_t *local_bytes)
{
    for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++) {
        const unsigned value = launch->command.dispatch->slots[i].value;
        if (value != KILN_NO_VALUE)
            KILN_TRY(kiln_error_in(check_object(link, launch, i, local_bytes),
                                   launch->scope.values[value]->base->arg->name));
    }
    if (kiln_runs_shaders(link)) KILN_TRY(check_shader(link, launch, local_bytes));
    return check_counts(link, launch);
}
