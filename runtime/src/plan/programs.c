#include "programs.h"

#include "base/error.h"
#include "base/threads.h"

typedef struct job {
    struct job *next;
    kiln_program *program;
    kiln_recipe recipe;
} job;

typedef struct crew {
    kiln_task task;
    kiln_link *link;
    job *waiting; /* Guarded by the link's lock. */
} crew;

static uint32_t image_format(const kiln_device *device, const kiln_launch *launch, unsigned slot)
{
    const kiln_value *value = kiln_slot_base(launch, slot);
    if (!value->count) { /* It gets a placeholder. */
        const unsigned index = launch->command.dispatch->slots[slot].value;
        return kiln_pixel_format(launch->scope.variant->formats[index].type, 4, false);
    }
    const kiln_binding *binding = kiln_binding_of(value);
    if (binding->given && !binding->needs_stand_in) return binding->place.format;
    const kiln_footprint *footprint = &kiln_home_of(value)->footprint;
    return kiln_pixel_format(footprint->type, kiln_image_channels(device, footprint), false);
}

static kiln_status describe_shader(kiln_plan *plan, const kiln_launch *launch, kiln_setting *out)
{
    const kiln_dispatch *dispatch = launch->command.dispatch;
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
    out->resources = resources;
    for (int i = 0; i < 3; i++) out->group[i] = (uint32_t)launch->command.local[i];
    return KILN_OK;
}

static kiln_status describe(kiln_plan *plan, const kiln_launch *launch, kiln_recipe *out)
{
    const kiln_source *source = launch->command.dispatch->source;
    *out = (kiln_recipe){.source = source, .options = ""};
    if (kiln_runs_shaders(plan->link)) return describe_shader(plan, launch, &out->setting);

    const kiln_scope *scope = &launch->scope;
    if (scope->table->version >= 4) out->setting.substitutions = source->substitutions;
    const char *own = source->options ? source->options : "";
    char common[KILN_OPTIONS_SIZE];
    plan->link->backend->options(plan->link,
                                 kiln_variant_sets(scope->table, scope->variant).features, common);
    const size_t common_size = strlen(common), own_size = strlen(own) + 1;
    char *options = kiln_pool_alloc(&plan->values.pool, common_size + own_size);
    if (!options) return KILN_ERR_MEMORY;
    out->options = memcpy(options, common, common_size + 1);
    memcpy(options + common_size, own, own_size);
    return KILN_OK;
}

kiln_status kiln_find_program(kiln_plan *plan, kiln_launch *launch)
{
    kiln_recipe recipe;
    KILN_TRY(describe(plan, launch, &recipe));
    (void)kiln_program_find(plan->link, &recipe, &launch->program);
    if (!launch->program) return kiln_out_of_memory();
    return kiln_program_build(plan->link, launch->program, &recipe);
}

static void work(kiln_task *task)
{
    crew *all = (crew *)task;
    for (;;) {
        kiln_lock_take(&all->link->lock);
        const job *taken = all->waiting;
        if (taken) all->waiting = taken->next;
        kiln_lock_give(&all->link->lock);
        if (!taken) return;
        (void)kiln_program_build(all->link, taken->program, &taken->recipe);
    }
}

void kiln_build_ahead(kiln_plan *plan, const kiln_launch *launch)
{
    crew all = {{work}, plan->link, NULL};
    const unsigned most = plan->link->compile_threads;
    unsigned threads = 0;
    for (; launch && most > 1; launch = launch->next) {
        job made = {.next = all.waiting};
        if (describe(plan, launch, &made.recipe) != KILN_OK) break;
        if (!kiln_program_find(plan->link, &made.recipe, &made.program)) continue;
        job *kept = kiln_pool_alloc(&plan->values.pool, sizeof made);
        if (!kept) break;
        all.waiting = memcpy(kept, &made, sizeof made);
        threads += threads < most;
    }
    if (threads > 1) kiln_run_together(&all.task, threads);
}
