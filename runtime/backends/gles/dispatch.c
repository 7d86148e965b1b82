/* Kernels, and their dispatch. GL has no kernel object, so one here only remembers its parameters.
 */
#include "binding.h"
#include "entries.h"
#include "event.h"
#include "program.h"
#include "shader/split.h"

#include <stdlib.h>

struct kiln_kernel {
    const kiln_gl_program *program;
    const kiln_shader *shader;
    GLuint (*vectors)[4]; /* All of kiln_uniforms. */
    unsigned leading;     /* Those before the packed ones. */
    kiln_gl_memory *memories[];
};

kiln_status kiln_gl_create_kernel(const kiln_built *built, kiln_command *command)
{
    const kiln_shader *shader = command->dispatch->source->shader;
    const unsigned leading = shader->flags & KILN_SHADER_COUNTS_GROUPS ? 2 : 1;
    kiln_kernel *kernel = command->kernel =
        calloc(1, sizeof *kernel + shader->resource_count * sizeof(kiln_gl_memory *) +
                      (leading + shader->vector_count) * sizeof *kernel->vectors);
    if (!kernel) return kiln_out_of_memory();
    kernel->program = built->handle;
    kernel->shader = shader;
    kernel->vectors = (GLuint(*)[4])(kernel->memories + shader->resource_count);
    kernel->leading = leading;
    return KILN_OK;
}

void kiln_gl_release_kernel(kiln_kernel *kernel)
{
    /* A prepare that fails between two dispatches comes here, and not to the end of a run. */
    kiln_gl_session *s = kiln_gl_owner_of(&kernel->program->object);
    if (kiln_gl_is_entered(s)) kiln_gl_leave_quietly(s);
    free(kernel);
}

kiln_status kiln_gl_set_parameter(kiln_kernel *kernel, unsigned index, size_t size,
                                  const void *bytes)
{
    const unsigned count = kernel->shader->resource_count;
    if (index >= count) memcpy(kernel->vectors[kernel->leading + index - count], bytes, size);
    if (index >= count || !bytes) return KILN_OK;

    /* Nothing has checked the memory of a custom object. */
    kiln_gl_memory *memory = kiln_gl_memory_of(*(const cl_mem *)bytes);
    const bool buffer = kernel->shader->resources[index].kind == KILN_RESOURCE_BUFFER;
    if (memory ? buffer != !memory->target : !buffer)
        return kiln_fail(KILN_ERR_ARGUMENT, "its mem must be a %s", buffer ? "buffer" : "texture");
    kernel->memories[index] = memory ? memory : kiln_gl_owner_of(&kernel->program->object)->dummy;
    return KILN_OK;
}

static void bind_resources(kiln_gl_session *s, const kiln_kernel *kernel, const kiln_slot *slots)
{
    const kiln_shader *shader = kernel->shader;
    for (unsigned i = 0; i < shader->resource_count; i++)
        if (kernel->memories[i])
            kiln_gl_bind(s, kernel->memories[i], shader->resources[i], slots[i].access);
    kiln_gl_barrier(s);
    for (unsigned i = 0; i < shader->resource_count; i++)
        if (kernel->memories[i] && kernel->memories[i] != s->dummy)
            kiln_gl_touch(s, kernel->memories[i], slots[i].access);
}

/* Work-groups are independent, so the parts of a large grid need no barrier between them. */
static void run_parts(const kiln_gl_session *s, const kiln_command *command, const uint32_t *most)
{
    const kiln_kernel *kernel = command->kernel;
    const GLsizei count = (GLsizei)(kernel->leading + kernel->shader->vector_count);
    for (kiln_split split = {0}; kiln_next_part(command, most, &split);) {
        memcpy(kernel->vectors[0], split.first, sizeof split.first);
        if (kernel->leading == 2) memcpy(kernel->vectors[1], split.all, sizeof split.all);
        s->call.glUniform4uiv(kernel->program->uniforms, count, kernel->vectors[0]);
        s->call.glDispatchCompute(split.count[0], split.count[1], split.count[2]);
    }
}

/* The session stays entered until the run ends, and only then is GL asked for errors. The wait list
 * needs nothing, as in kiln_gl_mark. */
kiln_status kiln_gl_dispatch(const kiln_link *link, kiln_command *command, unsigned wait_count,
                             const cl_event *wait_list, cl_event *event)
{
    (void)wait_count;
    (void)wait_list;
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    kiln_gl_use(s, command->kernel->program);
    bind_resources(s, command->kernel, command->dispatch->slots);
    kiln_gl_event *made = NULL;
    const kiln_status status = kiln_gl_begin_event(s, event, &made);
    if (status != KILN_OK) return kiln_gl_leave(s, status, NULL);
    run_parts(s, command, link->device.max_groups);
    kiln_gl_end_event(s, made);
    if (made) *event = kiln_tag(&made->object.handle);
    /* A driver holds work back until it is flushed. The GPU can start on a long run meanwhile. */
    const unsigned count = ++s->visit.dispatch_count;
    if (count == 3 || count == 16) s->call.glFlush();
    return KILN_OK;
}

kiln_status kiln_gl_end_run(const kiln_link *link)
{
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    kiln_gl_sweep(s);
    return kiln_gl_leave(s, KILN_OK, "a dispatch");
}

kiln_status kiln_gl_finish(const kiln_link *link)
{
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    kiln_gl_sweep(s);
    kiln_gl_drain(s);
    return kiln_gl_leave(s, KILN_OK, "waiting for the device");
}
