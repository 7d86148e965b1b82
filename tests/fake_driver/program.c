/* Programs and kernels. Of a source, only the kernel's parameters are understood. A binary is the
 * source behind a mark. */
#include "state.h"

#include <stdio.h>

static const char binary_mark[] = "FAKE BINARY\n";
#define MARK_SIZE (sizeof binary_mark - 1)

static char *copy_text(const char *text, size_t length)
{
    return memcpy(fake_alloc(length + 1), text, length);
}

static cl_int create_program(object *context, cl_uint count, const char **pieces,
                             const size_t *lengths, object **made)
{
    REQUIRE(context, CL_INVALID_CONTEXT);
    REQUIRE(count && pieces, CL_INVALID_VALUE);
    size_t size = 0;
    for (cl_uint i = 0; i < count; i++)
        size += lengths && lengths[i] ? lengths[i] : strlen(pieces[i]);
    *made = fake_new(PROGRAM, context);
    char *end = (*made)->source = fake_alloc(size + 1);
    for (cl_uint i = 0; i < count; i++) {
        const size_t length = lengths && lengths[i] ? lengths[i] : strlen(pieces[i]);
        end = (char *)memcpy(end, pieces[i], length) + length;
    }
    return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    MAKE(create_program(fake_find(context, CONTEXT), count, strings, lengths, &made));
}

static cl_int load_program(object *context, const char *binary, size_t size, object **made)
{
    if (size <= MARK_SIZE || memcmp(binary, binary_mark, MARK_SIZE) != 0) return CL_INVALID_BINARY;
    const cl_int error = create_program(context, 1, &(const char *){binary + MARK_SIZE},
                                        &(size_t){size - MARK_SIZE}, made);
    if (!error) (*made)->from_binary = true;
    return error;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    (void)num_devices, (void)device_list;
    if (binary_status) *binary_status = CL_SUCCESS;
    MAKE(load_program(fake_find(context, CONTEXT), (const char *)*binaries, *lengths, &made));
}

/* Why a real compiler on this device would refuse the program, or "". */
static const char *build_log(const object *program)
{
    const fake_device *d = program->device;
    const char *options = program->options ? program->options : "";
    if (strstr(program->source, "#error")) return "error: #error";
    if (d->refuses[0] && strstr(program->source, d->refuses[0]) &&
        (!d->refuses[1] || strstr(program->source, d->refuses[1])))
        return "error: the compiler crashed";
    if (strstr(program->source, "cl_khr_fp16 : enable") && !fake_lists(d, "cl_khr_fp16"))
        return "error: cl_khr_fp16 is not supported";
    if (strstr(options, "-qcom") && !strstr(d->driver, "QUALCOMM"))
        return "error: unknown option -qcom";
    if (strstr(options, "-cl-std=CL3.0") && !d->compiles_c3) return "error: no OpenCL C 3.0";
    if (strstr(options, "-cl-std=CL2.0") && strstr(d->c_version, "C 1."))
        return "error: no OpenCL C 2.0";
    return "";
}

static void record_program(const object *program)
{
    fake_call *call = fake_this_call();
    call->source = fake_keep(program->source, strlen(program->source) + 1);
    call->options = fake_keep(program->options, strlen(program->options) + 1);
    call->from_binary = program->from_binary;
}

static cl_int build(object *program, const char *options)
{
    REQUIRE(program, CL_INVALID_PROGRAM);
    free(program->options);
    program->options = copy_text(options, strlen(options));
    record_program(program);
    program->built = !*build_log(program);
    return program->built ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data)
{
    (void)num_devices, (void)device_list, (void)pfn_notify, (void)user_data;
    return ENTER(build(fake_find(program, PROGRAM), options ? options : ""));
}

static cl_int build_info(const object *program, cl_uint name, reply to)
{
    REQUIRE(program, CL_INVALID_PROGRAM);
    return name == CL_PROGRAM_BUILD_LOG ? fake_reply_text(to, build_log(program))
                                        : CL_INVALID_VALUE;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, INFO)
{
    (void)device;
    return ENTER(build_info(fake_find(program, PROGRAM), param_name, TO));
}

static cl_int program_info(const object *program, cl_uint name, reply to)
{
    REQUIRE(program, CL_INVALID_PROGRAM);
    const size_t length = strlen(program->source);
    switch (name) {
    case CL_PROGRAM_NUM_DEVICES: return REPLY(cl_uint, 1);
    case CL_PROGRAM_DEVICES: return REPLY(cl_device_id, program->device);
    case CL_PROGRAM_BINARY_SIZES: return REPLY(size_t, MARK_SIZE + length);
    case CL_PROGRAM_BINARIES: {
        REQUIRE(program->built && to.out && to.capacity >= sizeof(char *), CL_INVALID_VALUE);
        char *binary = *(char **)to.out;
        if (binary)
            memcpy((char *)memcpy(binary, binary_mark, MARK_SIZE) + MARK_SIZE, program->source,
                   length);
        return CL_SUCCESS;
    }
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, INFO)
{
    return ENTER(program_info(fake_find(program, PROGRAM), param_name, TO));
}

static parameter read_parameter(const char *start, const char *end)
{
    static const struct {
        const char *mark;
        parameter parameter;
    } marks[] = {
        {"local ", {LOCAL, 0}},
        {"*", {OBJECT, CL_MEM_OBJECT_BUFFER}},
        {"image1d_buffer_t ", {OBJECT, CL_MEM_OBJECT_IMAGE1D_BUFFER}},
        {"image2d_t ", {OBJECT, CL_MEM_OBJECT_IMAGE2D}},
        {"image2d_array_t ", {OBJECT, CL_MEM_OBJECT_IMAGE2D_ARRAY}},
        {"image3d_t ", {OBJECT, CL_MEM_OBJECT_IMAGE3D}},
        {"int4 ", {VALUE_16, 0}},
        {"float4 ", {VALUE_16, 0}},
        {"half4 ", {VALUE_8, 0}},
    };
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        const char *found = strstr(start, marks[i].mark);
        if (found && found < end) return marks[i].parameter;
    }
    return (parameter){ANY_VALUE, 0};
}

/* `at` follows the opening parenthesis. */
static void read_parameters(object *kernel, const char *at)
{
    enum { MAX_PARAMETERS = 256 };
    kernel->parameters = fake_alloc(MAX_PARAMETERS * sizeof *kernel->parameters);
    const char *start = at;
    for (int depth = 0; *at && depth >= 0 && kernel->parameter_count < MAX_PARAMETERS; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth > 0 || (depth == 0 && *at != ',')) continue;
        if (at != start && strncmp(start, "void)", strlen("void)")) != 0)
            kernel->parameters[kernel->parameter_count++] = read_parameter(start, at);
        start = at + 1;
    }
    kernel->args = fake_alloc(kernel->parameter_count * sizeof *kernel->args);
}

static cl_int create_kernel(object *program, const char *name, object **made)
{
    REQUIRE(program && program->built, CL_INVALID_PROGRAM_EXECUTABLE);
    char opening[256];
    snprintf(opening, sizeof opening, "void %s(", name);
    const char *at = strstr(program->source, opening);
    REQUIRE(at, CL_INVALID_KERNEL_NAME);
    *made = fake_new(KERNEL, program);
    read_parameters(*made, at + strlen(opening));
    return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    MAKE(create_kernel(fake_find(program, PROGRAM), kernel_name, &made));
}

static cl_ulong local_memory_of(const object *kernel)
{
    cl_ulong bytes = 0;
    for (cl_uint i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].kind == LOCAL) bytes += kernel->args[i].size;
    return bytes;
}

/* Of the first array of chars in local memory. */
static cl_ulong declared_local_memory(const object *kernel)
{
    const char *at = strstr(kernel->parent->source, "__local char ");
    if (at) at = strchr(at, '[');
    return at ? strtoul(at + 1, NULL, 10) : 0;
}

/* Leaves `size` alone unless the source declares its work-group. */
static bool required_group(const object *kernel, size_t size[3])
{
    char *at = strstr(kernel->parent->source, "reqd_work_group_size(");
    if (at) at = strchr(at, '(');
    for (int i = 0; at && i < 3; i++) size[i] = strtoul(at + 1, &at, 10);
    return at != NULL;
}

static cl_int workgroup_info(const object *kernel, cl_uint name, reply to)
{
    REQUIRE(kernel, CL_INVALID_KERNEL);
    size_t required[3] = {0};
    (void)required_group(kernel, required);
    switch (name) {
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return fake_reply(to, required, sizeof required);
    case CL_KERNEL_WORK_GROUP_SIZE: return REPLY(size_t, kernel->device->kernel_workgroup);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return REPLY(size_t, 16);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return REPLY(cl_ulong, local_memory_of(kernel) + declared_local_memory(kernel));
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, INFO)
{
    (void)device;
    return ENTER(workgroup_info(fake_find(kernel, KERNEL), param_name, TO));
}

static cl_int set_arg(object *kernel, cl_uint index, size_t size, const void *value)
{
    REQUIRE(kernel, CL_INVALID_KERNEL);
    REQUIRE(index < kernel->parameter_count, CL_INVALID_ARG_INDEX);
    const parameter p = kernel->parameters[index];
    const size_t sizes[] = {[ANY_VALUE] = size,
                            [VALUE_8] = 8,
                            [VALUE_16] = 16,
                            [LOCAL] = size,
                            [OBJECT] = sizeof(cl_mem)};
    REQUIRE(size && size == sizes[p.kind], CL_INVALID_ARG_SIZE);
    REQUIRE(value ? p.kind != LOCAL : p.kind == LOCAL || p.kind == OBJECT, CL_INVALID_ARG_VALUE);

    fake_arg arg = {.index = index, .size = size};
    if (value) memcpy(arg.bytes, value, size < sizeof arg.bytes ? size : sizeof arg.bytes);
    if (p.kind == OBJECT) {
        cl_mem handle;
        memcpy(&handle, arg.bytes, sizeof(cl_mem));
        const object *m = fake_find(handle, MEMORY);
        REQUIRE(m ? m->memory.type == p.type : !handle && p.type == CL_MEM_OBJECT_BUFFER,
                CL_INVALID_MEM_OBJECT);
        if (m) arg.memory = m->memory;
    }
    fake_this_call()->arg = kernel->args[index] = arg;
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    return ENTER(set_arg(fake_find(kernel, KERNEL), arg_index, arg_size, arg_value));
}

static cl_int check_range(const object *kernel, const fake_call *call)
{
    const fake_device *d = kernel->device;
    const char *options = kernel->parent->options;
    const bool ragged_groups = strstr(options, "-cl-arm-non-uniform") ||
                               (strstr(options, "-cl-std=CL2.0") ||
                                (strstr(options, "-cl-std=CL3.0") && d->non_uniform_groups));
    for (size_t i = 0; i < 3; i++) {
        REQUIRE(call->global[i], CL_INVALID_GLOBAL_WORK_SIZE);
        REQUIRE(call->local[i] && call->local[i] <= d->max_items[i], CL_INVALID_WORK_ITEM_SIZE);
        REQUIRE(call->global[i] % call->local[i] == 0 ||
                    (ragged_groups && !strstr(options, "-cl-uniform")),
                CL_INVALID_WORK_GROUP_SIZE);
    }
    /* NVIDIA's driver runs a declared group, whatever limit it reports. */
    const bool declared = d->compute_capability && required_group(kernel, (size_t[3]){0});
    REQUIRE(declared || call->local[0] * call->local[1] * call->local[2] <= d->kernel_workgroup,
            CL_INVALID_WORK_GROUP_SIZE);
    return CL_SUCCESS;
}

static cl_int dispatch(command c, const object *kernel, cl_uint dimensions, const size_t *global,
                       const size_t *local)
{
    REQUIRE(kernel, CL_INVALID_KERNEL);
    REQUIRE(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
    fake_call *call = fake_this_call();
    record_program(kernel->parent);
    call->arg_count = kernel->parameter_count;
    call->args = fake_keep(kernel->args, kernel->parameter_count * sizeof *kernel->args);
    for (cl_uint i = 0; i < 3; i++) {
        call->global[i] = i < dimensions ? global[i] : 1;
        call->local[i] = i < dimensions && local ? local[i] : 1;
    }
    for (const fake_arg *arg = kernel->args; arg < kernel->args + kernel->parameter_count; arg++) {
        REQUIRE(arg->size, CL_INVALID_KERNEL_ARGS);
        REQUIRE(!arg->memory.handle || fake_find(arg->memory.handle, MEMORY),
                CL_INVALID_MEM_OBJECT);
    }
    REQUIRE(local_memory_of(kernel) <= kernel->device->local_memory, CL_OUT_OF_RESOURCES);
    const cl_int error = check_range(kernel, call);
    return error ? error : fake_enqueue(c, kernel);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, EVENTS)
{
    (void)global_work_offset;
    return ENTER(
        dispatch(COMMAND, fake_find(kernel, KERNEL), work_dim, global_work_size, local_work_size));
}
