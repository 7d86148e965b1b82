/* Builds programs, and makes their kernels. */
#include "entries.h"
#include "status.h"
#include "substitute.h"

#include <stdlib.h>

/* Devices in one cl_context whose binaries can be told apart. With more, nothing is cached. */
#define MAX_DEVICES 32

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

static kiln_status read_limits(const kiln_link *link, cl_kernel kernel, kiln_built *out)
{
    cl_device_id id = link->device.id;
    cl_int error = clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_WORK_GROUP_SIZE,
                                            sizeof out->max_items, &out->max_items, NULL);
    if (error == CL_SUCCESS)
        error = clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_LOCAL_MEM_SIZE,
                                         sizeof out->local_bytes, &out->local_bytes, NULL);
    /* NVIDIA's driver reports 256 for every kernel, even one compiled for a larger group. */
    size_t required[3] = {0};
    if (error == CL_SUCCESS && kiln_has_feature(link, KILN_FEATURE_PTX))
        error = clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                         sizeof required, required, NULL);
    if (required[0]) out->max_items = required[0] * required[1] * required[2];
    return kiln_check_cl(error, "clGetKernelWorkGroupInfo");
}

static kiln_status create(const kiln_link *link, const kiln_source *source,
                          const kiln_cache_entry *binary, void **out)
{
    cl_int error;
    if (!binary) {
        *out = clCreateProgramWithSource(link->info.context, source->piece_count,
                                         (const char **)source->pieces, NULL, &error);
        return kiln_check_cl(error, "clCreateProgramWithSource");
    }
    const size_t size = (size_t)binary->size;
    const unsigned char *bytes = (const unsigned char *)(binary + 1);
    *out = clCreateProgramWithBinary(link->info.context, 1, &link->device.id, &size, &bytes, NULL,
                                     &error);
    return kiln_check_cl(error, "clCreateProgramWithBinary");
}

static kiln_status build(const kiln_link *link, const kiln_source *source, const char *options,
                         const kiln_cache_entry *binary, kiln_built *out)
{
    KILN_TRY(create(link, source, binary, &out->handle));
    cl_device_id id = link->device.id;
    const cl_int error = clBuildProgram(out->handle, 1, &id, options, NULL, NULL);
    return check_build(error, "clBuildProgram", out->handle, id, source->kernel);
}

/* Replaces the program with one that is built from its own binary, edited. */
static kiln_status rebuild(const kiln_link *link, const kiln_source *source,
                           const char *const *substitutions, const char *options, kiln_built *out)
{
    kiln_cache_entry *binary = kiln_cl_export_program(out);
    if (!binary)
        return kiln_fail(KILN_ERR_BUILD, "the driver gives no binary of %s", source->kernel);
    kiln_cl_release_program(out);
    out->handle = NULL;
    kiln_status status = kiln_error_in(kiln_cl_substitute(&binary, substitutions), source->kernel);
    if (status == KILN_OK) status = build(link, source, options, binary, out);
    free(binary);
    /* A driver may refuse the edited text as soon as it sees it. */
    return status == KILN_OK || status == KILN_ERR_MEMORY ? status : KILN_ERR_BUILD;
}

/* Mali compiles only at clCreateKernel, so a program has no binary until that too is done. */
kiln_status kiln_cl_build_program(const kiln_link *link, const kiln_source *source,
                                  const kiln_setting *setting, const char *options,
                                  const kiln_cache_entry *binary, kiln_built *out)
{
    KILN_TRY(build(link, source, options, binary, out));
    if (!binary && setting->substitutions)
        KILN_TRY(rebuild(link, source, setting->substitutions, options, out));
    cl_device_id id = link->device.id;
    cl_int error;
    cl_kernel kernel = clCreateKernel(out->handle, source->kernel, &error);
    out->spare = (kiln_kernel *)kernel;
    KILN_TRY(check_build(error, "clCreateKernel", out->handle, id, source->kernel));
    return read_limits(link, kernel, out);
}

kiln_cache_entry *kiln_cl_export_program(const kiln_built *program)
{
    size_t sizes[MAX_DEVICES] = {0}, used = 0, ours = 0;
    if (clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &used) != 0)
        return NULL;
    /* It was built for one device, so only that one has a binary. */
    while (ours < MAX_DEVICES && !sizes[ours]) ours++;
    kiln_cache_entry *entry = ours < MAX_DEVICES ? calloc(1, sizeof *entry + sizes[ours]) : NULL;
    if (!entry) return NULL;
    void *binaries[MAX_DEVICES] = {0};
    binaries[ours] = entry + 1;
    entry->size = sizes[ours];
    if (clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, used, (void *)binaries, NULL) == 0)
        return entry;
    free(entry);
    return NULL;
}

void kiln_cl_release_program(const kiln_built *program)
{
    if (program->spare) kiln_cl_release_kernel(program->spare);
    if (program->handle) (void)clReleaseProgram(program->handle);
}

kiln_status kiln_cl_create_kernel(const kiln_built *program, kiln_command *command)
{
    cl_int error;
    command->kernel =
        (kiln_kernel *)clCreateKernel(program->handle, command->dispatch->source->kernel, &error);
    return kiln_check_cl(error, "clCreateKernel");
}

void kiln_cl_release_kernel(kiln_kernel *kernel)
{
    (void)clReleaseKernel((cl_kernel)kernel);
}
