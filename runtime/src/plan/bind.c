#include "bind.h"

#include "base/error.h"
#include "base/number.h"
#include "block.h"
#include "device/handle.h"
#include "device/memory.h"
#include "overlap.h"
#include "table/evaluate.h"
#include "table/view.h"

/* A kernel parameter that one of the caller's arguments fills, alone or as a lane of a vector. */
typedef struct kiln_use {
    struct kiln_use *next;
    kiln_launch *launch;
    const kiln_uniform *uniform;
    unsigned slot;
} kiln_use;

/* Checking, retaining and releasing a cl_mem cost a few percent of a small dispatch. So a value
 * keeps the last few that are no larger than this, and a ring of buffers costs no call but the
 * binding. */
#define SMALL_BYTES ((size_t)1 << 20)

/* Whether the variants that were chosen for a value's last memory can take this. Those for 16 or 32
 * bytes stay with better alignment, or a ring of buffers from malloc would plan at every turn. */
static bool serves_the_plan(const kiln_plan *plan, const kiln_value *value, const kiln_place *place)
{
    const kiln_binding *binding = kiln_binding_of(value);
    const unsigned planned = value->skew ? value->skew : KILN_MAX_ALIGNMENT;
    const uint64_t constant_memory =
        (uint64_t)plan->link->device.figures[KILN_FIGURE_CONSTANT_MEMORY];
    const unsigned access = binding->needs_stand_in ? KILN_ARG_WRITE : binding->access;
    const bool in_constant_memory = kiln_home_of(value)->alone && !kiln_runs_shaders(plan->link);
    if (place->forbidden & access || (in_constant_memory && place->size > constant_memory))
        return false;
    /* A shader is built for the format of each image that it writes. */
    if (access & KILN_ARG_WRITE && place->format != binding->place.format) return false;
    return planned < 16 ? place->skew == planned : place->skew % planned == 0;
}

static kiln_status check_and_retain(const kiln_plan *plan, kiln_value *value, cl_mem mem,
                                    kiln_place *place)
{
    const kiln_driver *backend = plan->link->backend;
    const unsigned kind = value->arg->kind;
    KILN_TRY(kiln_check_handle(plan->link, mem, "its mem"));
    if (kind != KILN_KIND_CUSTOM)
        KILN_TRY(backend->check_memory(plan->link, &kiln_home_of(value)->footprint,
                                       kind == KILN_KIND_TEXTURE, mem, place));
    if (!plan->info.variant)
        value->skew = place->skew;
    else if (!serves_the_plan(plan, value, place))
        return KILN_ERR_STATE;
    if (plan->borrowing && !kiln_lifetime_of(value)->constant) return KILN_OK;
    return backend->retain_memory(mem);
}

static kiln_status hold(const kiln_plan *plan, kiln_value *value, cl_mem mem)
{
    kiln_binding *binding = kiln_binding_of(value);
    const kiln_driver *backend = plan->link->backend;
    cl_mem *earlier = binding->earlier;
    int at = 0;
    while (at < KILN_EARLIER_MEMS - 1 && earlier[at] != mem) at++;
    kiln_place place = {0};
    if (mem && earlier[at] == mem) {
        place.root = mem;
        place.format = binding->place.format;
    } else {
        const kiln_status status = check_and_retain(plan, value, mem, &place);
        if (status != KILN_OK) return kiln_error_in(status, value->arg->name);
        kiln_memory_release(backend, &earlier[at]);
    }
    /* The newest comes first. A sub-buffer would keep all of its parent alive, and in a range an
     * earlier one may be too small by now. */
    for (; at; at--) earlier[at] = earlier[at - 1];
    earlier[0] = binding->retained ? binding->given : NULL;
    if (binding->place.root != binding->given || binding->place.size > SMALL_BYTES || plan->range)
        kiln_memory_release(backend, &earlier[0]);

    binding->retained = !plan->borrowing || kiln_lifetime_of(value)->constant;
    binding->given = mem;
    if (!binding->needs_stand_in) value->view.mem = mem;
    binding->place = place;
    return KILN_OK;
}

kiln_status kiln_hold_arguments(kiln_plan *plan)
{
    for (unsigned i = 0; i < plan->scope.table->arg_count; i++) {
        kiln_value *value = plan->scope.values[i];
        const kiln_arg *arg = value->arg;
        if (!value->external || arg->kind <= KILN_KIND_INTS) continue;
        kiln_home *home = kiln_home_of(value);
        kiln_lifetime_of(value)->constant = arg->flags & KILN_ARG_CONST &&
                                            !(arg->flags & KILN_ARG_WRITE) &&
                                            arg->kind != KILN_KIND_CUSTOM;
        if (!value->count) continue;
        kiln_footprint_of(&value->view, value->lanes, &home->footprint);
        if (kiln_storage_is_image(value->view.storage))
            KILN_TRY(kiln_error_in(kiln_footprint_check(&plan->link->device, &home->footprint),
                                   arg->name));
        KILN_TRY(hold(plan, value, value->view.mem));
    }
    return kiln_check_overlap(&plan->scope);
}

/* The number of the scalar or vector that a uniform merely passes on, or -1. */
static int scalar_of(const kiln_launch *launch, const kiln_uniform *uniform)
{
    const uint8_t *code = launch->scope.table->code + uniform->code;
    const bool item =
        *code == KILN_OP_ITEM && kiln_arg_is_vector(kiln_scope_arg(&launch->scope, code[1]));
    return item || *code == KILN_OP_SCALAR ? code[1] : -1;
}

static const kiln_arg *scalar_arg(const kiln_launch *launch, const kiln_uniform *uniform)
{
    const int passed = scalar_of(launch, uniform);
    return passed < 0 ? NULL : kiln_scope_arg(&launch->scope, (unsigned)passed);
}

static kiln_status refuse_uniform(const kiln_launch *launch, const kiln_uniform *uniform)
{
    const kiln_arg *scalar = scalar_arg(launch, uniform);
    return kiln_error_prefix(KILN_ERR_ARGUMENT, "%s of %s", scalar ? scalar->name : "a parameter",
                             launch->command.dispatch->source->kernel);
}

kiln_status kiln_put_uniform(kiln_launch *launch, const kiln_uniform *uniform, int64_t number,
                             bool fault)
{
    static const uint8_t types[] = {[KILN_LANE_INT] = KILN_I32,
                                    [KILN_LANE_LOW] = KILN_U32,
                                    [KILN_LANE_HIGH] = KILN_U32,
                                    [KILN_LANE_FLOAT] = KILN_F32,
                                    [KILN_LANE_HALF] = KILN_F16};
    const unsigned type = types[uniform->lane];
    uint8_t *lane = launch->parameters[uniform->slot].vector + uniform->byte_offset;
    int32_t word = (int32_t)number;
    if (fault) {
        (void)kiln_fail(KILN_ERR_ARGUMENT, "cannot be computed");
        return refuse_uniform(launch, uniform);
    }
    if (type == KILN_I32 && word == number) { /* The common case, which needs no call. */
        if (!memcmp(lane, &word, sizeof word)) return KILN_OK;
        memcpy(lane, &word, sizeof word);
    } else {
        /* A half may travel as a float, and be narrowed by the kernel. */
        const kiln_arg *scalar = scalar_arg(launch, uniform);
        const unsigned narrowest = scalar && scalar->type == KILN_F16 ? KILN_F16 : type;
        if (type != KILN_U32 && kiln_number_check(number, type, narrowest) != KILN_OK)
            return refuse_uniform(launch, uniform);
        if (uniform->lane == KILN_LANE_HIGH) number = (int64_t)((uint64_t)number >> 32);
        kiln_number_store(type, lane, number);
    }
    launch->unsent |= (uint64_t)1 << uniform->slot % 64;
    return KILN_OK;
}

static kiln_status fill_uniform(kiln_launch *launch, const kiln_uniform *uniform)
{
    int64_t number;
    /* Lanes hold any ulong, which an expression does not. */
    if ((uniform->lane == KILN_LANE_LOW || uniform->lane == KILN_LANE_HIGH) &&
        scalar_arg(launch, uniform))
        (void)kiln_try_evaluate(&launch->scope, uniform->code, 0, &number);
    else if (kiln_evaluate(&launch->scope, uniform->code, 0, &number) != KILN_OK)
        return refuse_uniform(launch, uniform);
    return kiln_put_uniform(launch, uniform, number, false);
}

kiln_status kiln_fill_uniforms(kiln_launch *launch)
{
    for (unsigned i = 0; i < launch->command.dispatch->uniform_count; i++)
        KILN_TRY(fill_uniform(launch, &launch->command.dispatch->uniforms[i]));
    return KILN_OK;
}

static kiln_status set_parameter(const kiln_plan *plan, const kiln_launch *launch, unsigned index,
                                 kiln_kernel *kernel, unsigned first)
{
    const kiln_slot *slot = &launch->command.dispatch->slots[index];
    const void *bytes = &launch->parameters[index];
    size_t size = kiln_slot_size(slot);
    const kiln_value *value = NULL;
    if (slot->value != KILN_NO_VALUE) {
        value = launch->scope.values[slot->value]->base;
        if (kiln_takes_memory(value)) bytes = (const void *)&value->view.mem;
        if (value->arg->flags & KILN_ARG_LOCAL) {
            size = kiln_local_size(value);
            bytes = NULL;
        }
    }
    const kiln_status status =
        plan->link->backend->set_parameter(kernel, first + index, size, bytes);
    if (status == KILN_OK) return KILN_OK;
    return kiln_error_prefix(status, "%s (parameter %u)", value ? value->arg->name : "scalars",
                             first + index);
}

kiln_status kiln_set_parameters(const kiln_plan *plan, const kiln_launch *launch,
                                kiln_kernel *kernel, unsigned first)
{
    for (unsigned i = 0; i < launch->command.dispatch->slot_count; i++)
        KILN_TRY(set_parameter(plan, launch, i, kernel, first));
    return KILN_OK;
}

kiln_status kiln_send_vectors(const kiln_plan *plan, kiln_launch *launch)
{
    for (unsigned i = 0; launch->unsent && i < launch->command.dispatch->slot_count; i++)
        if (launch->unsent >> i % 64 & 1)
            KILN_TRY(set_parameter(plan, launch, i, launch->command.kernel, 0));
    launch->unsent = 0;
    return KILN_OK;
}

/* An image parameter cannot be NULL, and a kernel may clamp an index into an empty buffer. */
static kiln_status add_placeholder(kiln_plan *plan, kiln_launch *launch, unsigned index,
                                   kiln_plan *old)
{
    const kiln_slot *slot = &launch->command.dispatch->slots[index];
    const kiln_value *value = launch->scope.values[slot->value];
    if (slot->kind == KILN_SLOT_CUSTOM || value->arg->flags & KILN_ARG_LOCAL ||
        (slot->kind == KILN_SLOT_BUFFER && !value->present))
        return KILN_OK;
    kiln_footprint footprint = {{KILN_MAX_ALIGNMENT, 1, 1}, .storage = KILN_STORAGE_DENSE};
    if (slot->kind != KILN_SLOT_BUFFER)
        footprint = (kiln_footprint){
            .size = {1, 1, 1},
            .storage = (uint16_t)(KILN_STORAGE_IMAGE_BUFFER + slot->kind - KILN_SLOT_IMAGE_BUFFER),
            .type = launch->scope.variant->formats[slot->value].type,
            .channels = 4};
    kiln_block *block = kiln_add_block(plan, &footprint);
    if (!block) return KILN_ERR_MEMORY;
    KILN_TRY(kiln_provide_block(plan, block, old));
    launch->parameters[index].placeholder = block->mem;
    return KILN_OK;
}

static kiln_status note_use(kiln_plan *plan, kiln_value *value, kiln_use use)
{
    kiln_binding *binding = kiln_binding_of(value);
    if (!value->external || kiln_lifetime_of(value)->constant) return KILN_OK;
    use.next = binding->uses;
    binding->uses = kiln_pool_alloc(&plan->values.pool, sizeof use);
    if (!binding->uses) return KILN_ERR_MEMORY;
    *binding->uses = use;
    return KILN_OK;
}

kiln_status kiln_bind_launch(kiln_plan *plan, kiln_launch *launch, kiln_plan *old)
{
    const kiln_dispatch *dispatch = launch->command.dispatch;
    for (unsigned i = 0; !plan->range && i < dispatch->uniform_count; i++) {
        const kiln_uniform *uniform = &dispatch->uniforms[i];
        const int passed = scalar_of(launch, uniform);
        if (passed < 0) continue;
        kiln_value *value = launch->scope.values[passed];
        if (launch->once)
            kiln_binding_of(value)->baked = true;
        else
            KILN_TRY(note_use(plan, value, (kiln_use){NULL, launch, uniform, uniform->slot}));
    }
    if (launch->once && !launch->due) return KILN_OK;

    for (unsigned i = 0; i < dispatch->slot_count; i++) {
        kiln_value *value = kiln_slot_value(launch, i);
        if (value) {
            kiln_binding_of(value)->access |= dispatch->slots[i].access;
            KILN_TRY(note_use(plan, value, (kiln_use){NULL, launch, NULL, i}));
        } else if (dispatch->slots[i].value != KILN_NO_VALUE) {
            KILN_TRY(add_placeholder(plan, launch, i, old));
        }
    }
    if (!plan->range) KILN_TRY(kiln_fill_uniforms(launch));
    return kiln_set_parameters(plan, launch, launch->command.kernel, 0);
}

/* Shapes and layouts are left to kiln_resize. A format may be spelt out, once it is known. */
static bool same_format(const kiln_value *value, const void *now, const void *before)
{
    kiln_tensor a = {0}, b = {0};
    kiln_view_load(&a, value->arg->kind, now);
    kiln_view_load(&b, value->arg->kind, before);
    return (a.type == b.type || a.type == value->view.type) &&
           (a.storage == b.storage || a.storage == value->view.storage) &&
           !memcmp(&a.padding, &b.padding, sizeof a.padding) &&
           (value->arg->flags & KILN_ARG_WRITE ||
            !memcmp(&a.invalid, &b.invalid, sizeof a.invalid));
}

/* Field by field, because the bytes between fields can hold anything. */
static bool same_but_for_mem(const kiln_value *value, const void *now, const void *before)
{
    if (kiln_view_may_change(value)) return same_format(value, now, before);
    switch (value->arg->kind) {
    case KILN_KIND_TENSOR: {
        const kiln_tensor *a = now, *b = before;
        const size_t rest = offsetof(kiln_tensor, shape);
        return a->rank == b->rank &&
               !memcmp((const char *)a + rest, (const char *)b + rest, sizeof *a - rest);
    }
    case KILN_KIND_BUFFER: {
        const kiln_buffer *a = now, *b = before;
        return a->length == b->length && a->offset == b->offset && a->type == b->type;
    }
    case KILN_KIND_TEXTURE: {
        const kiln_texture *a = now, *b = before;
        return a->width == b->width && a->height == b->height && a->depth == b->depth &&
               a->type == b->type;
    }
    case KILN_KIND_SCALAR:
        return kiln_form_of(value)->input || !(value->shaping || kiln_binding_of(value)->baked) ||
               !memcmp(now, before, kiln_plain_size(value->arg));
    case KILN_KIND_INTS: return !memcmp(now, before, sizeof(kiln_ints));
    case KILN_KIND_WEIGHTS: return !kiln_weights_changed(now, before);
    default: return true;
    }
}

bool kiln_plan_suits(const kiln_plan *plan, const void *args)
{
    for (unsigned i = 0; i < plan->scope.table->arg_count; i++) {
        const kiln_value *value = plan->scope.values[i];
        const kiln_arg *arg = value->arg;
        if (!value->external) continue;
        const void *now = (const char *)args + arg->offset;
        const void *before = (const char *)plan->args + arg->offset;
        if (!same_but_for_mem(value, now, before)) return false;
        if (arg->kind < KILN_KIND_BUFFER || arg->kind > KILN_KIND_CUSTOM) continue;
        if (kiln_view_may_change(value) && !(arg->flags & KILN_ARG_OPTIONAL)) continue;
        /* Each of these kinds starts with its cl_mem. A NULL one can mean that it is absent. */
        cl_mem mem = *(const cl_mem *)now, first = *(const cl_mem *)before;
        if (kiln_lifetime_of(value)->constant ? mem != first : !mem != !first) return false;
    }
    return true;
}

/* A float or an int goes into its lane as it is, which spares the interpreter. */
static kiln_status refill_uniform(const kiln_use *use, const kiln_arg *arg, const void *scalar)
{
    const unsigned type = kiln_arg_is_vector(arg) ? 0 : arg->type;
    const kiln_uniform *uniform = use->uniform;
    if (uniform->lane != (type == KILN_F32   ? KILN_LANE_FLOAT
                          : type == KILN_I32 ? KILN_LANE_INT
                                             : KILN_LANE_END))
        return fill_uniform(use->launch, uniform);
    memcpy(use->launch->parameters[use->slot].vector + uniform->byte_offset, scalar, 4);
    return KILN_OK;
}

/* The same memory may now be too small, and an empty view needs none. */
static kiln_status hold_at_any_size(const kiln_plan *plan, kiln_value *value, cl_mem mem)
{
    kiln_binding *binding = kiln_binding_of(value);
    if (value->count) return hold(plan, value, mem);
    if (binding->needs_stand_in || kiln_storage_is_image(value->view.storage))
        return kiln_form_of(value)->bytes ? KILN_ERR_STATE : KILN_OK;
    binding->place.root = NULL;
    value->view.mem = plan->range->blank;
    return KILN_OK;
}

kiln_status kiln_rebind(kiln_plan *plan, const void *args, bool all)
{
    bool moved = false;
    for (unsigned i = 0; i < plan->scope.table->arg_count; i++) {
        kiln_value *value = plan->scope.values[i];
        const kiln_arg *arg = value->arg;
        const void *now = (const char *)args + arg->offset;
        const kiln_binding *binding = kiln_binding_of(value);
        if (kiln_view_may_change(value)) {
            cl_mem bound = value->view.mem;
            KILN_TRY(hold_at_any_size(plan, value, *(const cl_mem *)now));
            moved = true;
            if (value->view.mem == bound && !all && !plan->borrowing) continue;
        } else if (binding->given && !kiln_lifetime_of(value)->constant) {
            cl_mem mem = *(const cl_mem *)now;
            if (mem == binding->given && !all && !plan->borrowing) continue;
            KILN_TRY(hold(plan, value, mem));
            moved = true;
        } else if (binding->uses) {
            if (!kiln_value_renew(value, now) && !all) continue;
        }
        for (const kiln_use *use = binding->uses; use; use = use->next) {
            if (use->uniform) KILN_TRY(refill_uniform(use, arg, now));
            KILN_TRY(set_parameter(plan, use->launch, use->slot, use->launch->command.kernel, 0));
        }
    }
    return moved ? kiln_check_overlap(&plan->scope) : KILN_OK;
}
