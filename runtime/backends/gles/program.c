#include "program.h"

#include "entries.h"
#include "format.h"

#include <stdio.h>
#include <stdlib.h>

#define LOG_SIZE 1024 /* A message holds no more. */
#define LINE_SIZE 64  /* More than any line of a preamble. */
#define WORK "building a program"

static kiln_status create(kiln_gl_session *s, kiln_gl_program **out)
{
    *out = kiln_gl_new_object(s, sizeof **out);
    if (!*out) return KILN_ERR_MEMORY;
    (*out)->object.program = s->call.glCreateProgram();
    return kiln_gl_check(s, WORK);
}

/* For a shader or a program. An error of GL's, such as a lack of memory, is not the kernel's. */
static kiln_status judge(kiln_gl_session *s, const char *name, GLuint object, bool linked)
{
    const kiln_gl_functions *call = &s->call;
    GLint good = GL_FALSE;
    char log[LOG_SIZE] = "";
    (linked ? call->glGetProgramiv
            : call->glGetShaderiv)(object, linked ? GL_LINK_STATUS : GL_COMPILE_STATUS, &good);
    if (!good)
        (linked ? call->glGetProgramInfoLog : call->glGetShaderInfoLog)(object, LOG_SIZE, NULL,
                                                                        log);
    KILN_TRY(kiln_gl_check(s, WORK));
    if (good) return KILN_OK;
    return kiln_fail(KILN_ERR_BUILD, "the GLES compiler refused %s:\n%s", name, log);
}

static kiln_status finish(kiln_gl_session *s, const char *name, kiln_gl_program *program)
{
    KILN_TRY(judge(s, name, program->object.program, true));
    program->uniforms = s->call.glGetUniformLocation(program->object.program, "kiln_uniforms");
    return kiln_gl_check(s, WORK);
}

kiln_status kiln_gl_compile(kiln_gl_session *s, const char *name, unsigned count,
                            const char *const *pieces, kiln_gl_program **out)
{
    KILN_TRY(create(s, out));
    const kiln_gl_functions *call = &s->call;
    const GLuint program = (*out)->object.program, shader = call->glCreateShader(GL_COMPUTE_SHADER);
    call->glShaderSource(shader, (GLsizei)count, pieces, NULL);
    call->glCompileShader(shader);
    const kiln_status status = judge(s, name, shader, false);
    if (status == KILN_OK) {
        call->glProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        call->glAttachShader(program, shader);
        call->glLinkProgram(program);
        call->glDetachShader(program, shader);
    }
    call->glDeleteShader(shader);
    return status == KILN_OK ? finish(s, name, *out) : status;
}

/* `out` has LINE_SIZE for each of its four first lines, and twice that for each resource. */
static void write_preamble(const kiln_link *link, const kiln_shader *shader,
                           const kiln_setting *setting, char *out)
{
    out +=
        snprintf(out, (size_t)4 * LINE_SIZE,
                 "\n#define KILN_GROUP_X %u\n#define KILN_GROUP_Y %u\n#define KILN_GROUP_Z %u\n"
                 "#define KILN_BLOCKS %d\n",
                 setting->group[0], setting->group[1], setting->group[2], link->device.max_buffers);
    for (unsigned i = 0; i < shader->resource_count; i++) {
        const unsigned kind = shader->resources[i].kind;
        const uint32_t value = setting->resources[i];
        if (kind == KILN_RESOURCE_SHARED)
            out += snprintf(out, LINE_SIZE, "#define KILN_BYTES_%u %u\n", i, value);
        if (kind != KILN_RESOURCE_IMAGE && kind != KILN_RESOURCE_IMAGE_BUFFER) continue;
        char format[16];
        kiln_gl_format_name(value, format);
        out += snprintf(
            out, (size_t)2 * LINE_SIZE, "%s#define KILN_FORMAT_%u %s\n",
            kiln_gl_format_is_core(value) ? "" : "#extension GL_NV_image_formats : require\n", i,
            format);
    }
}

static kiln_status compile_source(const kiln_link *link, const kiln_source *source,
                                  const kiln_setting *setting, kiln_gl_program **out)
{
    const unsigned count = source->piece_count + 1;
    const size_t lines = 4 + (size_t)2 * source->shader->resource_count;
    const char **pieces = (const char **)malloc(count * sizeof *pieces + lines * LINE_SIZE);
    if (!pieces) return kiln_out_of_memory();
    char *preamble = (char *)(pieces + count);
    write_preamble(link, source->shader, setting, preamble);
    for (unsigned i = 0; i < source->piece_count; i++) pieces[i + (i > 0)] = source->pieces[i];
    pieces[1] = preamble;
    const kiln_status status =
        kiln_gl_compile(kiln_gl_session_of(link), source->kernel, count, pieces, out);
    free((void *)pieces);
    return status;
}

/* An entry holds the binary's format, and then the binary. */
static kiln_status load_binary(kiln_gl_session *s, const char *name, const kiln_cache_entry *entry,
                               kiln_gl_program **out)
{
    const GLenum *format = (const GLenum *)(entry + 1);
    if (entry->size <= sizeof *format || entry->size > INT32_MAX)
        return kiln_fail(KILN_ERR_BUILD, "the binary of %s is not one", name);
    KILN_TRY(create(s, out));
    s->call.glProgramBinary((*out)->object.program, *format, format + 1,
                            (GLsizei)(entry->size - sizeof *format));
    return finish(s, name, *out);
}

/* A source's options are for OpenCL's compiler, and the generator has applied them. */
kiln_status kiln_gl_build_program(const kiln_link *link, const kiln_source *source,
                                  const kiln_setting *setting, const char *options,
                                  const kiln_cache_entry *binary, kiln_built *out)
{
    (void)options;
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    kiln_gl_program *program = NULL;
    const kiln_status status = binary ? load_binary(s, source->kernel, binary, &program)
                                      : compile_source(link, source, setting, &program);
    out->handle = program;
    return kiln_gl_leave(s, status, WORK);
}

kiln_cache_entry *kiln_gl_export_program(const kiln_built *built)
{
    const kiln_gl_object *object = built->handle;
    kiln_gl_session *s = kiln_gl_owner_of(object);
    if (!kiln_gl_enter_quietly(s)) return NULL;
    GLint capacity = 0;
    GLsizei size = 0;
    s->call.glGetProgramiv(object->program, GL_PROGRAM_BINARY_LENGTH, &capacity);
    kiln_cache_entry *entry =
        capacity > 0 ? calloc(1, sizeof *entry + sizeof(GLenum) + (size_t)capacity) : NULL;
    if (entry) {
        GLenum *format = (GLenum *)(entry + 1);
        s->call.glGetProgramBinary(object->program, capacity, &size, format, format + 1);
        entry->size = sizeof *format + (size_t)size;
    }
    kiln_gl_leave_quietly(s);
    if (size > 0) return entry;
    free(entry);
    return NULL;
}

void kiln_gl_release_program(const kiln_built *built)
{
    kiln_gl_release(built->handle);
}

void kiln_gl_use(kiln_gl_session *s, const kiln_gl_program *program)
{
    if (s->visit.program != program->object.program) s->call.glUseProgram(program->object.program);
    s->visit.program = program->object.program;
}
