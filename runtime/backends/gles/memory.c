#include "memory.h"

#include "entries.h"
#include "format.h"

#define WORK "allocating memory"

static kiln_status make_buffer(kiln_gl_session *s, kiln_gl_memory *memory, uint64_t bytes,
                               GLenum usage)
{
    /* Shaders reach whole vectors, and GL binds no empty buffer. */
    memory->bytes = bytes ? (size_t)((bytes + 15) & ~(uint64_t)15) : 16;
    s->call.glGenBuffers(1, &memory->object.buffer);
    s->call.glBindBuffer(GL_COPY_WRITE_BUFFER, memory->object.buffer);
    KILN_TRY(kiln_gl_check(s, WORK)); /* Or the storage would go to a buffer of the caller's. */
    /* A usage is only a hint, but storage that cannot be mapped has no cause to leave the GPU. */
    if (s->has_buffer_storage && usage == GL_STATIC_COPY)
        s->call.glBufferStorageEXT(GL_COPY_WRITE_BUFFER, (GLsizeiptr)memory->bytes, NULL,
                                   GL_DYNAMIC_STORAGE_BIT_EXT);
    else
        s->call.glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)memory->bytes, NULL, usage);
    return kiln_gl_check(s, WORK);
}

kiln_status kiln_gl_new_buffer(kiln_gl_session *s, size_t bytes, GLenum usage, kiln_gl_memory **out)
{
    *out = kiln_gl_new_object(s, sizeof **out);
    if (!*out) return KILN_ERR_MEMORY;
    const kiln_status status = make_buffer(s, *out, bytes, usage);
    if (status == KILN_OK) return KILN_OK;
    kiln_gl_release(*out);
    *out = NULL;
    return status;
}

void kiln_gl_edit_texture(const kiln_gl_session *s, const kiln_gl_memory *memory)
{
    s->call.glActiveTexture(GL_TEXTURE0);
    s->call.glBindTexture(memory->target, memory->object.texture);
}

static kiln_status make_texture(kiln_gl_session *s, kiln_gl_memory *memory)
{
    const kiln_gl_functions *call = &s->call;
    const GLenum target = memory->target, format = kiln_gl_internal_format(memory->contents.format);
    const uint64_t *size = memory->contents.size;
    call->glGenTextures(1, &memory->object.texture);
    kiln_gl_edit_texture(s, memory);
    KILN_TRY(kiln_gl_check(s, WORK));
    if (target == GL_TEXTURE_BUFFER_EXT) {
        call->glTexBufferEXT(target, format, memory->object.buffer);
        return KILN_OK;
    }
    if (target == GL_TEXTURE_2D)
        call->glTexStorage2D(target, 1, format, (GLsizei)size[0], (GLsizei)size[1]);
    else
        call->glTexStorage3D(target, 1, format, (GLsizei)size[0], (GLsizei)size[1],
                             (GLsizei)size[2]);
    /* With the default filters one of floats or integers is incomplete, and takes no stores. */
    call->glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    call->glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return KILN_OK;
}

/* A copy of a texture is made by sampling it, so normalised texels become floats. */
static uint32_t format_for(const kiln_link *link, const kiln_footprint *footprint, cl_mem like)
{
    if (!like)
        return kiln_pixel_format(footprint->type, kiln_image_channels(&link->device, footprint),
                                 false);
    const kiln_gl_memory *model = kiln_gl_memory_of(like);
    return model->object.buffer || !kiln_gl_format_is_normalised(model->contents.format)
               ? model->contents.format
               : kiln_pixel_format(KILN_F32, 4, false);
}

static kiln_status make_memory(const kiln_link *link, const kiln_footprint *footprint, cl_mem like,
                               kiln_gl_memory *memory)
{
    kiln_gl_session *s = kiln_gl_session_of(link);
    kiln_contents *contents = &memory->contents;
    for (int i = 0; i < 3; i++) contents->size[i] = footprint->size[i] ? footprint->size[i] : 1;
    contents->storage = kiln_storage_kind(footprint->storage);
    memory->target = kiln_gl_target_of(footprint->storage);
    memory->shared = footprint->shared;
    if (memory->target) contents->format = format_for(link, footprint, like);
    if (footprint->type == KILN_UNORM16 && !s->has_norm16)
        return kiln_fail(KILN_ERR_UNSUPPORTED, "images of unorm16 need GL_EXT_texture_norm16");
    if (memory->target && !kiln_gl_format_is_writable(s, contents->format))
        memory->read_only = KILN_GL_UNWRITABLE;
    if (contents->storage <= KILN_STORAGE_IMAGE_BUFFER)
        KILN_TRY(make_buffer(s, memory, contents->size[0] * kiln_pixel_bytes(contents->format),
                             memory->shared ? GL_DYNAMIC_READ : GL_STATIC_COPY));
    return memory->target ? make_texture(s, memory) : KILN_OK;
}

kiln_status kiln_gl_deliver(kiln_gl_session *s, kiln_status status, const char *work,
                            kiln_gl_memory *memory, cl_mem *out)
{
    status = kiln_gl_leave(s, status, work);
    if (status == KILN_OK)
        *out = kiln_tag(&memory->object.handle);
    else
        kiln_gl_release(memory);
    return status;
}

kiln_status kiln_gl_create_memory(const kiln_link *link, const kiln_footprint *footprint,
                                  cl_mem like, cl_mem *out)
{
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    kiln_gl_sweep(s);
    kiln_gl_memory *memory = kiln_gl_new_object(s, sizeof *memory);
    const kiln_status status =
        memory ? make_memory(link, footprint, like, memory) : KILN_ERR_MEMORY;
    return kiln_gl_deliver(s, status, WORK, memory, out);
}

kiln_status kiln_gl_check_memory(const kiln_link *link, const kiln_footprint *footprint,
                                 bool texture, cl_mem mem, kiln_place *out)
{
    (void)link;
    const kiln_gl_memory *memory = kiln_gl_memory_of(mem);
    KILN_TRY(kiln_check_contents(&memory->contents, footprint, texture, out));
    out->forbidden = memory->read_only ? KILN_ARG_WRITE : 0;
    out->reason = memory->read_only;
    out->origin = memory->origin;
    /* The caller may wrap one object twice, so its root is its name, with a tag that no mem has. */
    const uintptr_t buffer = memory->object.buffer, image = memory->object.texture;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a root is only compared. */
    out->root = memory->exposed ? (const void *)(buffer ? buffer << 2 | 2 : image << 2 | 3) : mem;
    return KILN_OK;
}

kiln_status kiln_gl_retain_memory(cl_mem mem)
{
    kiln_gl_retain(kiln_untag(mem));
    return KILN_OK;
}

void kiln_gl_release_memory(cl_mem mem)
{
    kiln_gl_release(kiln_untag(mem));
}
