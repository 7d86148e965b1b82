/* What shaders are built from and bound to, and the program cache. */
#include "helpers.h"
#include "v.h"

static void every_storage_is_bound(kiln_context *context)
{
    float in[2 * 3 * 5 * 6], out[COUNT(in)];
    for (size_t i = 0; i < COUNT(in); i++) in[i] = (float)i;
    for (kiln_storage storage = KILN_STORAGE_DENSE; storage <= KILN_STORAGE_IMAGE3D; storage++) {
        if (!works(context, storage)) continue;
        kiln_tensor tensors[3];
        for (int i = 0; i < 3; i++) {
            tensors[i] = (kiln_tensor){.rank = 4, .shape = {2, 3, 5, 6}, .storage = storage};
            OK(kiln_tensor_alloc(context, &tensors[i]));
            OK(kiln_tensor_write(context, &tensors[i], in, sizeof in));
        }
        kiln_op *op = prepare(context, &v_add_const_table,
                              &(v_add_const_args){tensors[0], tensors[1], tensors[2]});
        /* The op has a copy of its const input. */
        OK(kiln_tensor_write(context, &tensors[1], memset(out, 0, sizeof out), sizeof out));
        OK(kiln_op_run(op, NULL));
        OK(kiln_tensor_read(context, &tensors[2], out, sizeof out));
        for (size_t i = 0; i < COUNT(in); i++) CHECK(out[i] == 2 * in[i]);
        kiln_op_destroy(op);
        for (int i = 0; i < 3; i++) kiln_tensor_free(&tensors[i]);
    }
}

static void a_step_runs_at_prepare(kiln_context *context)
{
    v_weigh_args args = {make_ramp(context, 9, 0, 1), make_ramp(context, 1, 4, 0),
                         make_ramp(context, 9, 0, 0)};
    CALLS(CmdDispatch) = 0;
    kiln_op *op = prepare(context, &v_weigh_table, &args);
    CHECK(CALLS(CmdDispatch) == 1);
    cl_event each[2];
    OK(kiln_op_run(op, &(kiln_run_desc){.dispatch_events = each}));
    CHECK(!each[0] && each[1] && CALLS(CmdDispatch) == 2 && is_ramp(context, &args.dst, 0, 5));
    kiln_event_release(each[1]);
    kiln_op_destroy(op);
    kiln_buffer_free(&args.src);
    kiln_buffer_free(&args.weights);
    kiln_buffer_free(&args.dst);
}

static void sizes_are_specialised(kiln_context *context)
{
    CALLS(CreateComputePipelines) = 0;
    const int sizes[] = {4, 64, 4};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const int size = sizes[i], groups = 128 / size;
        v_turn_args args = {size, make_ramp(context, 128, 0, 1)};
        OK(v_turn(context, &args));
        float got[128];
        OK(kiln_buffer_read(context, &args.data, got, sizeof got));
        for (int at = 0; at < 128; at++)
            CHECK(got[at] == (float)(at - at % size + (at + 1) % size + groups));
        kiln_buffer_free(&args.data);
        kiln_context_clear(context);
    }
    CHECK(CALLS(CreateComputePipelines) == 2);
}

static void bytes_are_stored_as_the_device_can(kiln_context *context)
{
    uint8_t bytes[7] = {9, 9, 9, 9, 9, 9, 9};
    kiln_buffer all = {.length = 7, .type = KILN_U8};
    OK(kiln_buffer_alloc(context, &all));
    OK(kiln_buffer_write(context, &all, bytes, 7));
    kiln_op *op = prepare(context, &v_number_table, &(v_number_args){{all.mem, 5, 1, KILN_U8}});
    OK(kiln_op_run(op, NULL));
    OK(kiln_buffer_read(context, &all, bytes, 7));
    CHECK(!memcmp(bytes, (uint8_t[]){9, 0, 1, 2, 3, 4, 9}, 7));

    kiln_dispatch_info info;
    OK(kiln_op_get_dispatch(op, 0, &info));
    const kiln_shader *shader = info.dispatch->source->shader;
    const bool narrow =
        kiln_device_has_extension(kiln_context_get_info(context)->device, "VK_KHR_8bit_storage");
    CHECK(spy.code && spy.code == (narrow ? shader->narrow : shader->spirv).words);
    kiln_op_destroy(op);
    kiln_buffer_free(&all);
}

static struct {
    struct {
        uint64_t key, size, checksum;
    } head;
    uint8_t data[1 << 20];
} entry;
static size_t entry_size, stores;

static size_t load(void *user, const char *key, void *data, size_t capacity)
{
    (void)user;
    (void)key;
    if (data && capacity >= entry_size) memcpy(data, &entry, entry_size);
    return entry_size;
}

static void store(void *user, const char *key, const void *data, size_t size)
{
    (void)user;
    (void)key;
    CHECK(size <= sizeof entry);
    memcpy(&entry, data, entry_size = size);
    stores++;
}

static bool cache_hits(void)
{
    kiln_context *context = open_context((kiln_context_desc){.cache = {load, store, NULL}});
    v_saxpy_args args = {3, make_ramp(context, 9, 0, 1), make_ramp(context, 9, 1, 0)};
    stores = 0;
    OK(v_saxpy(context, &args));
    CHECK(is_ramp(context, &args.y, 1, 3) && CALLS(CreateComputePipelines) == 1);
    CHECK(spy.cached_bytes == (stores ? 0 : entry.head.size) && entry.head.size >= 32);
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
    close_context(context);
    return !stores;
}

static void only_a_sound_entry_is_taken(void)
{
    CHECK(!cache_hits() && cache_hits());
    entry.data[entry.head.size - 1] ^= 1;
    CHECK(!cache_hits() && cache_hits());
    /* Whole, but of another vendor, device or driver. */
    for (int at = 8; at <= 16; at += 4) {
        entry.data[at] ^= 1;
        entry.head.checksum = kiln_hash(entry.head.key, entry.data, entry.head.size);
        CHECK(!cache_hits());
    }
}

int main(void)
{
    kiln_context *context = open_context((kiln_context_desc){0});
    every_storage_is_bound(context);
    a_step_runs_at_prepare(context);
    sizes_are_specialised(context);
    bytes_are_stored_as_the_device_can(context);
    CHECK(!CALLS(CreatePipelineCache));
    close_context(context);
    only_a_sound_entry_is_taken();
    return 0;
}
