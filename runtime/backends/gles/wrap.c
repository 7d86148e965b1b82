/* The caller's objects as Kiln's memory, and Kiln's memory as the caller's objects. */
#include "api/handles.h"
#include "binding.h"
#include "format.h"
#include "kiln_gles.h"

#define WORK "wrapping an object"

static kiln_status enter_adopted(kiln_context *context, kiln_gl_session **out)
{
    if (context->link.backend->api != KILN_BACKEND_GLES ||
        kiln_gl_session_of(&context->link)->thread) {
        (void)kiln_fail(KILN_ERR_ARGUMENT, "GL's names need a context from kiln_gles_adopt");
        return KILN_ERR_ARGUMENT;
    }
    *out = kiln_gl_session_of(&context->link);
    return kiln_gl_enter(*out);
}

static kiln_status refuse(kiln_gl_session *s, const char *kind, GLuint name, const char *why)
{
    KILN_TRY(kiln_gl_check(s, WORK)); /* A lost context answers every question with zero. */
    return kiln_fail(KILN_ERR_ARGUMENT, "%s %u %s", kind, name, why);
}

static kiln_status inspect_buffer(kiln_gl_session *s, GLuint name, kiln_gl_memory *memory)
{
    if (!s->call.glIsBuffer(name)) return refuse(s, "buffer", name, "is not one of this context");
    GLint64 size = 0;
    s->call.glBindBuffer(GL_COPY_READ_BUFFER, name);
    s->call.glGetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    if (!size || size % 4)
        return refuse(s, "buffer", name,
                      "must have a size that is a multiple of 4 bytes, and not 0");
    memory->object.buffer = name;
    memory->bytes = (size_t)size;
    memory->contents = (kiln_contents){{(uint64_t)size, 1, 1}, KILN_STORAGE_DENSE, 0};
    return KILN_OK;
}

static GLuint ask_level(const kiln_gl_session *s, GLenum target, GLenum name)
{
    GLint value = 0;
    s->call.glGetTexLevelParameteriv(target, 0, name, &value);
    return (GLuint)value;
}

static GLint ask_texture(const kiln_gl_session *s, GLenum target, GLenum name)
{
    GLint value = 0;
    s->call.glGetTexParameteriv(target, name, &value);
    return value;
}

static kiln_status bind_texture(kiln_gl_session *s, kiln_gl_memory *memory)
{
    const GLuint name = memory->object.texture;
    uint32_t *storage = &memory->contents.storage;
    for (*storage = KILN_STORAGE_IMAGE_BUFFER; *storage <= KILN_STORAGE_IMAGE3D; ++*storage)
        if (kiln_gl_target_of(*storage) == memory->target) break;
    if (*storage > KILN_STORAGE_IMAGE3D)
        return refuse(s, "texture", name, "must be a GL_TEXTURE_2D, _2D_ARRAY, _3D or _BUFFER");
    if (!s->call.glIsTexture(name)) return refuse(s, "texture", name, "is not one of this context");
    kiln_gl_edit_texture(s, memory);
    return kiln_gl_take_error(s) ? refuse(s, "texture", name, "has another target") : KILN_OK;
}

static kiln_status inspect_texture(kiln_gl_session *s, kiln_gl_memory *memory)
{
    static const uint16_t sizes[] = {GL_TEXTURE_WIDTH, GL_TEXTURE_HEIGHT, GL_TEXTURE_DEPTH};
    KILN_TRY(bind_texture(s, memory));
    const GLenum target = memory->target;
    const GLuint name = memory->object.texture;
    kiln_contents *contents = &memory->contents;
    for (int i = 0; i < 3; i++) contents->size[i] = ask_level(s, target, sizes[i]);
    if (!contents->size[0]) return refuse(s, "texture", name, "has no storage");
    contents->format = kiln_gl_format_of(ask_level(s, target, GL_TEXTURE_INTERNAL_FORMAT));
    if (!kiln_gl_format_is_writable(s, contents->format)) memory->read_only = KILN_GL_UNWRITABLE;
    bool sampled_as_real = false;
    if (target == GL_TEXTURE_BUFFER_EXT) {
        contents->size[1] = contents->size[2] = 1;
        memory->object.buffer = ask_level(s, target, GL_TEXTURE_BUFFER_DATA_STORE_BINDING_EXT);
        memory->origin = ask_level(s, target, GL_TEXTURE_BUFFER_OFFSET_EXT);
    } else {
        if (ask_texture(s, target, GL_TEXTURE_BASE_LEVEL))
            return refuse(s, "texture", name, "must have the base level 0");
        if (!memory->read_only && !ask_texture(s, target, GL_TEXTURE_IMMUTABLE_FORMAT))
            memory->read_only = "is a texture that is not from glTexStorage";
        const GLenum type = ask_level(s, target, GL_TEXTURE_RED_TYPE);
        sampled_as_real = type != GL_INT && type != GL_UNSIGNED_INT;
    }
    if (!contents->format && sampled_as_real) contents->format = KILN_GL_OTHER_FORMAT;
    return contents->format ? KILN_OK : refuse(s, "texture", name, "has a format that Kiln lacks");
}

static kiln_status wrap(kiln_context *context, bool buffer, GLenum target, GLuint name, cl_mem *out)
{
    if (out) *out = NULL;
    if (!context || !out) return kiln_null_argument();
    kiln_gl_session *s;
    KILN_TRY(enter_adopted(context, &s));
    kiln_gl_memory *memory = kiln_gl_new_object(s, sizeof *memory);
    if (!memory) return kiln_gl_leave(s, KILN_ERR_MEMORY, WORK);
    memory->object.borrowed = memory->exposed = true;
    memory->target = target;
    if (!buffer) memory->object.texture = name;
    return kiln_gl_deliver(s, buffer ? inspect_buffer(s, name, memory) : inspect_texture(s, memory),
                           WORK, memory, out);
}

kiln_status kiln_gles_wrap_buffer(kiln_context *context, unsigned buffer, cl_mem *out)
{
    return wrap(context, true, 0, buffer, out);
}

kiln_status kiln_gles_wrap_texture(kiln_context *context, unsigned target, unsigned texture,
                                   cl_mem *out)
{
    return wrap(context, false, target, texture, out);
}

void kiln_gles_release(cl_mem mem)
{
    kiln_handle *handle = kiln_untag(mem);
    if (handle) handle->driver->release_memory(mem);
}

kiln_status kiln_gles_get_names(kiln_context *context, cl_mem mem, kiln_gles_names *out)
{
    if (!context || !out) return kiln_null_argument();
    *out = (kiln_gles_names){0};
    KILN_TRY(kiln_check_handle(&context->link, mem, "`mem`"));
    kiln_gl_session *s;
    KILN_TRY(enter_adopted(context, &s));
    kiln_gl_memory *memory = kiln_gl_memory_of(mem);
    if (!memory->exposed && memory->history.written)
        s->visit.owed = kiln_gl_public_barrier(s, memory);
    KILN_TRY(kiln_gl_leave(s, KILN_OK, "a barrier"));
    memory->exposed = true;
    *out = (kiln_gles_names){memory->object.buffer, memory->object.texture, memory->target};
    return KILN_OK;
}
