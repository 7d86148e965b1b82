#include "program.h"

#include "base/error.h"
#include "device.h"

#include <stdio.h>
#include <stdlib.h>

/* Devices in one cl_context whose binaries can be told apart. With more, nothing is cached. */
#define MAX_DEVICES 32

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return kiln_hash(hash, text, strlen(text) + 1);
}

static uint64_t key_of(const kiln_device *device, const kiln_source *source, const char *options)
{
    const char *const parts[] = {source->kernel,           options,       device->platform,
                                 device->platform_version, device->name,  device->vendor,
                                 device->version,          device->driver};
    uint64_t key = sizeof(void *); /* A 32-bit process may get other binaries. */
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) key = hash_text(key, parts[i]);
    for (uint32_t i = 0; i < source->piece_count; i++) key = hash_text(key, source->pieces[i]);
    return key;
}

static void unload(kiln_program *program)
{
    if (program->spare) (void)clReleaseKernel(program->spare);
    if (program->handle) (void)clReleaseProgram(program->handle);
    program->spare = NULL;
    program->handle = NULL;
}

/* Drivers refuse a kernel with many codes: for its options, for its inline assembly, or only once
 * it is created. Running short of memory, or having no compiler, says nothing about the kernel. */
static kiln_status check_build(cl_int error, const char *call, cl_program handle, cl_device_id id,
                               const char *kernel)
{
    const kiln_status status = kiln_check_cl(error, call);
    if (error <= CL_SUCCESS && error >= CL_OUT_OF_HOST_MEMORY) return status;
    if (error == CL_BUILD_PROGRAM_FAILURE)
        (void)kiln_fail(status, "the OpenCL compiler refused %s", kernel);
    else
        (void)kiln_error_prefix(status, "the OpenCL compiler refused %s", kernel);
    size_t size = 0;
    (void)clGetProgramBuildInfo(handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log && clGetProgramBuildInfo(handle, id, CL_PROGRAM_BUILD_LOG, size, log, NULL) == 0 &&
        *log)
        kiln_error_append(":\n%s", log);
    free(log);
    return KILN_ERR_BUILD;
}

static kiln_status build(kiln_program *program, const kiln_device *device,
                         const kiln_source *source, const char *options)
{
    cl_device_id id = device->id;
    cl_int error = clBuildProgram(program->handle, 1, &id, options, NULL, NULL);
    KILN_TRY(check_build(error, "clBuildProgram", program->handle, id, source->kernel));
    program->spare = clCreateKernel(program->handle, source->kernel, &error);
    KILN_TRY(check_build(error, "clCreateKernel", program->handle, id, source->kernel));
    error = clGetKernelWorkGroupInfo(program->spare, id, CL_KERNEL_WORK_GROUP_SIZE,
                                     sizeof program->max_items, &program->max_items, NULL);
    if (error == CL_SUCCESS)
        error = clGetKernelWorkGroupInfo(program->spare, id, CL_KERNEL_LOCAL_MEM_SIZE,
                                         sizeof program->local_bytes, &program->local_bytes, NULL);
    /* NVIDIA's driver reports 256 for every kernel, even one that it compiled for a larger group.
     */
    size_t required[3] = {0};
    if (error == CL_SUCCESS && device->features & KILN_BIT(KILN_FEATURE_PTX))
        error = clGetKernelWorkGroupInfo(program->spare, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                         sizeof required, required, NULL);
    if (required[0]) program->max_items = required[0] * required[1] * required[2];
    return kiln_check_cl(error, "clGetKernelWorkGroupInfo");
}

static bool load_binary(const kiln_context *context, kiln_program *program,
                        const kiln_source *source, const char *options)
{
    kiln_cache_entry *entry = kiln_cache_load(&context->cache, program->key);
    if (!entry) return false;
    const size_t size = (size_t)entry->size;
    const unsigned char *binary = (const unsigned char *)(entry + 1);
    program->handle = clCreateProgramWithBinary(context->info.context, 1, &context->device.id,
                                                &size, &binary, NULL, NULL);
    const bool loaded =
        program->handle && build(program, &context->device, source, options) == KILN_OK;
    if (!loaded) unload(program);
    free(entry);
    return loaded;
}

/* Mali compiles at clCreateKernel, so this must come after that. */
static void store_binary(const kiln_context *context, const kiln_program *program)
{
    size_t sizes[MAX_DEVICES] = {0}, used = 0, ours = 0;
    if (!context->cache.store.store ||
        clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &used) != 0)
        return;
    /* It was built for one device, so only that one has a binary. */
    while (ours < MAX_DEVICES && !sizes[ours]) ours++;
    kiln_cache_entry *entry = ours < MAX_DEVICES ? calloc(1, sizeof *entry + sizes[ours]) : NULL;
    if (!entry) return;
    void *binaries[MAX_DEVICES] = {0};
    binaries[ours] = entry + 1;
    entry->key = program->key;
    entry->size = sizes[ours];
    if (clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, used, (void *)binaries, NULL) == 0)
        kiln_cache_store(&context->cache, entry);
    free(entry);
}

static kiln_status load(const kiln_context *context, kiln_program *program,
                        const kiln_source *source, const char *options)
{
    if (program->refusal) return kiln_fail(KILN_ERR_BUILD, "%s", program->refusal);
    if (program->handle || load_binary(context, program, source, options)) return KILN_OK;
    cl_int error;
    program->handle = clCreateProgramWithSource(context->info.context, source->piece_count,
                                                (const char **)source->pieces, NULL, &error);
    kiln_status status = kiln_check_cl(error, "clCreateProgramWithSource");
    if (status == KILN_OK) status = build(program, &context->device, source, options);
    if (status == KILN_OK)
        store_binary(context, program);
    else
        unload(program);
    if (status == KILN_ERR_BUILD) {
        const size_t size = strlen(kiln_error_message()) + 1;
        program->refusal = malloc(size);
        if (program->refusal) memcpy(program->refusal, kiln_error_message(), size);
    }
    return status;
}

static kiln_program *find_or_add(kiln_context *context, uint64_t key)
{
    kiln_lock_take(&context->lock);
    kiln_program *program = context->programs;
    while (program && program->key != key) program = program->next;
    if (!program) {
        program = calloc(1, sizeof *program);
        if (program) {
            kiln_lock_init(&program->lock);
            program->key = key;
            program->next = context->programs;
            context->programs = program;
        }
    }
    kiln_lock_give(&context->lock);
    return program;
}

kiln_status kiln_program_get(kiln_context *context, const kiln_source *source, uint32_t needs,
                             kiln_program **out)
{
    const char *own = source->options ? source->options : "";
    const size_t size = KILN_OPTIONS_SIZE + strlen(own) + sizeof "-w ";
    char *options = malloc(size);
    if (!options) return kiln_out_of_memory();
    char vendor[KILN_OPTIONS_SIZE];
    kiln_device_options(&context->device, needs, context->fast_math, vendor);
    /* Some drivers print warnings on the program's standard error. */
    (void)snprintf(options, size, "%s-w %s", vendor, own);

    kiln_program *program = *out = find_or_add(context, key_of(&context->device, source, options));
    kiln_status status;
    if (program) {
        kiln_lock_take(&program->lock);
        status = load(context, program, source, options);
        kiln_lock_give(&program->lock);
    } else {
        status = kiln_out_of_memory();
    }
    free(options);
    return status;
}

kiln_status kiln_program_kernel(kiln_program *program, const kiln_source *source, cl_kernel *out)
{
    kiln_lock_take(&program->lock);
    *out = program->spare;
    program->spare = NULL;
    cl_int error = CL_SUCCESS;
    if (!*out) *out = clCreateKernel(program->handle, source->kernel, &error);
    kiln_lock_give(&program->lock);
    return kiln_check_cl(error, "clCreateKernel");
}

void kiln_destroy_programs(kiln_program *list)
{
    while (list) {
        kiln_program *program = list;
        list = program->next;
        unload(program);
        kiln_lock_destroy(&program->lock);
        free(program->refusal);
        free(program);
    }
}
