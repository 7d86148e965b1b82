#include "stub.h"

#include "base/error.h"
#include "check.h"
#include "device/handle.h"
#include "device/knowledge.h"
#include "shader/device_id.h"

struct stub_state stub;
kiln_driver stub_gles, stub_vulkan;

typedef struct object {
    kiln_handle handle;
    int references;
    size_t size;
    uint32_t format;
} object;

static void *make_object(const kiln_link *link, size_t size, uint32_t format)
{
    object *made = malloc(sizeof *made);
    CHECK(made);
    *made = (object){{link->backend, link->owner}, 1, size, format};
    stub.live++;
    return kiln_tag(&made->handle);
}

/* The core must keep every other handle from us. */
static object *own(const void *handle)
{
    object *found = kiln_untag(handle);
    CHECK(found && found->references > 0);
    return found;
}

static void release(const void *handle)
{
    object *found = own(handle);
    if (--found->references) return;
    stub.live--;
    free(found);
}

static kiln_status describe(const kiln_driver *driver, uint32_t number, kiln_device *out,
                            kiln_sets *sets)
{
    const kiln_renderer renderer = {driver->api, .name = number ? "llvmpipe" : "Mali-G78"};
    kiln_renderer_classify(&renderer, out, sets);
    if (stub.max_buffers) out->max_buffers = stub.max_buffers;
    if (stub.max_bound_size) out->max_bound_size = stub.max_bound_size;
    out->max_image_args = STUB_RESOURCES;
    memset(out->image_channels, KILN_BIT(1) | KILN_BIT(4), sizeof out->image_channels);
    return kiln_settle_device(driver, number, number ? "" : "EXT_one EXT_one_more", out, sets);
}

static kiln_status find_devices(const kiln_driver *driver, kiln_devices *out)
{
    const kiln_status failure = stub.list_failure[driver->api];
    if (failure) return kiln_fail(failure, "stub %d is out", (int)driver->api);
    out->items = calloc(2, sizeof *out->items);
    CHECK(out->items);
    for (; out->count < 2; out->count++)
        OK(describe(driver, (uint32_t)out->count, &out->items[out->count], &(kiln_sets){0}));
    return KILN_OK;
}

static kiln_status find_gles(kiln_devices *out)
{
    return find_devices(&stub_gles, out);
}

static kiln_status find_vulkan(kiln_devices *out)
{
    return find_devices(&stub_vulkan, out);
}

static kiln_status open_link(kiln_link *link, const kiln_context_desc *desc, const void *native)
{
    stub.native = native;
    return describe(link->backend, native ? 1 : kiln_device_number(desc->device), &link->device,
                    &link->sets);
}

static void close_link(kiln_link *link)
{
    (void)link;
}

static kiln_status create_memory(const kiln_link *link, const kiln_footprint *footprint,
                                 cl_mem like, cl_mem *out)
{
    (void)like;
    const uint64_t bytes = kiln_footprint_bytes(footprint);
    uint32_t format = stub.next_format;
    if (!footprint->channels) {
        format = 0;
        if (bytes > stub.largest_buffer) stub.largest_buffer = bytes;
    } else if (!format) {
        format = kiln_pixel_format(footprint->type, kiln_image_channels(&link->device, footprint),
                                   false);
    }
    *out = make_object(link, (size_t)bytes, format);
    return KILN_OK;
}

static kiln_status check_memory(const kiln_link *link, const kiln_footprint *footprint,
                                bool texture, cl_mem mem, kiln_place *out)
{
    (void)footprint, (void)texture;
    const object *found = own(mem);
    CHECK(found->handle.owner == link->owner);
    *out = (kiln_place){.root = mem, .size = found->size, .format = found->format};
    return KILN_OK;
}

static kiln_status retain_memory(cl_mem mem)
{
    own(mem)->references++;
    return KILN_OK;
}

static void release_memory(cl_mem mem)
{
    release(mem);
}

static kiln_status transfer(const kiln_move *move)
{
    CHECK(own(move->mem)->handle.owner == move->link->owner);
    return KILN_OK;
}

static kiln_status build_program(const kiln_link *link, const kiln_source *source,
                                 const kiln_setting *setting, const char *options,
                                 const kiln_cache_entry *binary, kiln_built *out)
{
    (void)options, (void)binary;
    stub.builds++;
    if (stub.refusals && stub.refusals--) return kiln_fail(KILN_ERR_BUILD, "the stub refused");
    const size_t count = source->shader->resource_count;
    CHECK(count <= STUB_RESOURCES);
    stub.last_build = (stub_build){0};
    memcpy(stub.last_build.group, setting->group, sizeof setting->group);
    memcpy(stub.last_build.resources, setting->resources, count * sizeof *setting->resources);
    for (size_t i = 0; i < count; i++) stub.formats_seen |= setting->resources[i];
    const size_t items = (size_t)setting->group[0] * setting->group[1] * setting->group[2];
    *out = (kiln_built){make_object(link, items, 0), .max_items = stub.max_items};
    return KILN_OK;
}

static void release_program(const kiln_built *program)
{
    if (program->handle) release(program->handle);
}

static kiln_status create_kernel(const kiln_built *program, kiln_command *command)
{
    command->kernel = program->handle;
    return KILN_OK;
}

static void release_kernel(kiln_kernel *kernel)
{
    (void)kernel;
}

static kiln_status set_parameter(kiln_kernel *kernel, unsigned index, size_t size,
                                 const void *bytes)
{
    (void)index, (void)size, (void)bytes;
    stub.parameters_set++;
    return own(kernel) ? KILN_OK : KILN_ERR_DRIVER;
}

static kiln_status dispatch(const kiln_link *link, kiln_command *command, unsigned wait_count,
                            const cl_event *wait_list, cl_event *event)
{
    const size_t *local = command->local;
    CHECK(own(command->kernel)->size == local[0] * local[1] * local[2]);
    for (unsigned i = 0; i < wait_count; i++) CHECK(own(wait_list[i])->handle.owner == link->owner);
    stub.dispatches++;
    if (event) *event = make_object(link, 0, 0);
    return KILN_OK;
}

static kiln_status do_nothing(const kiln_link *link)
{
    (void)link;
    return KILN_OK;
}

static kiln_status wait_for(cl_event event)
{
    return own(event) ? KILN_OK : KILN_ERR_DRIVER;
}

static kiln_status event_times(cl_event event, uint64_t *start, uint64_t *end)
{
    *start = STUB_START;
    *end = STUB_END;
    return wait_for(event);
}

static void release_event(cl_event event)
{
    release(event);
}

void stub_reset(void)
{
    CHECK(!stub.live);
    stub = (struct stub_state){0};
    stub_gles = stub_vulkan = (kiln_driver){
        .api = KILN_BACKEND_GLES,
        .link_size = sizeof(kiln_link),
        .find_devices = find_gles,
        .list_extensions = kiln_copy_extensions,
        .open = open_link,
        .close = close_link,
        .create_memory = create_memory,
        .check_memory = check_memory,
        .retain_memory = retain_memory,
        .release_memory = release_memory,
        .transfer = transfer,
        .build_program = build_program,
        .release_program = release_program,
        .create_kernel = create_kernel,
        .release_kernel = release_kernel,
        .set_parameter = set_parameter,
        .dispatch = dispatch,
        .end_run = do_nothing,
        .wait = wait_for,
        .event_times = event_times,
        .release_event = release_event,
        .finish = do_nothing,
    };
    stub_vulkan.api = KILN_BACKEND_VULKAN;
    stub_vulkan.find_devices = find_vulkan;
}
