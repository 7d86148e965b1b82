/* Moves what buffers and textures hold. Reads go through a staging buffer, because a driver may
 * move a buffer that is mapped out of video memory, for good. */
#include "base/number.h"
#include "binding.h"
#include "device/knowledge.h"
#include "entries.h"
#include "format.h"
#include "program.h"

#include <stdio.h>

#define KEPT_BYTES ((size_t)16 << 20) /* A larger staging buffer lasts for one transfer. */
#define PACKER_ITEMS 64
#define PACKER_GROUPS 65535

/* ES cannot read a texture back, and a framebuffer takes only some formats. So this packs texels
 * into words. Its uniforms are (width, height, channels, bits of an element) and (elements, words).
 */
static const char packer[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) writeonly buffer Words { uint words[]; };\n"
    "uniform uvec4 kiln_uniforms[2];\n"
    "#define S kiln_uniforms[0]\n"
    "#define N kiln_uniforms[1]\n"
    "uint bits(float v) { return S.w == 16u ? packHalf2x16(vec2(v)) : floatBitsToUint(v); }\n"
    "uint bits(int v) { return uint(v); }\n"
    "uint bits(uint v) { return v; }\n"
    "void main() {\n"
    "uint n = 32u / S.w;\n"
    "for (uint w = gl_GlobalInvocationID.x; w < N.y; w += gl_NumWorkGroups.x * 64u) {\n"
    "uint word = 0u;\n"
    "for (uint i = 0u; i < n; i++) {\n"
    "uint e = min(w * n + i, N.x - 1u), p = e / S.z, row = p / S.x;\n"
    "uint v = bits(texelFetch(t, AT(ivec3(p % S.x, row % S.y, row / S.y)), 0)[e % S.z]);\n"
    "word |= (v & (0xffffffffu >> (32u - S.w))) << (i * S.w);\n"
    "}\n"
    "words[w] = word;\n"
    "}}\n";

static kiln_status find_packer(kiln_gl_session *s, GLenum target, uint32_t format,
                               const kiln_gl_program **out)
{
    const unsigned kind = kiln_gl_sampled_as(format);
    const unsigned shape = target == GL_TEXTURE_2D ? 0 : target == GL_TEXTURE_3D ? 1 : 2;
    kiln_gl_program **kept = &s->packers[kind * 3 + shape];
    kiln_status status = KILN_OK;
    if (!*kept) {
        char head[128];
        (void)snprintf(head, sizeof head,
                       "#version 310 es\n#define AT ivec%d\n"
                       "layout(binding = 0) uniform highp %s%s t;\n",
                       shape ? 3 : 2, kiln_nth_name("sampler\0isampler\0usampler\0", kind),
                       kiln_nth_name("2D\0003D\0002DArray\0", shape));
        status = kiln_gl_compile(s, "Kiln's reader of textures", 2, (const char *[]){head, packer},
                                 kept);
    }
    if (status != KILN_OK) {
        kiln_gl_release(*kept);
        *kept = NULL;
    }
    *out = *kept;
    return status;
}

static void drop_staging(kiln_gl_session *s)
{
    kiln_gl_release(s->staging);
    s->staging = NULL;
}

static kiln_status reserve_staging(kiln_gl_session *s, size_t bytes)
{
    if (s->staging && s->staging->bytes >= bytes) return KILN_OK;
    drop_staging(s);
    return kiln_gl_new_buffer(s, bytes, true, &s->staging);
}

static size_t bytes_of(const kiln_footprint *part, uint32_t format)
{
    return (size_t)(part->size[0] * part->size[1] * part->size[2]) * kiln_pixel_bytes(format);
}

/* Leaves that part of the texture in the staging buffer, as texels of `format`. */
static kiln_status pack(kiln_gl_session *s, kiln_gl_memory *from, const kiln_footprint *part,
                        uint32_t format)
{
    const size_t bytes = bytes_of(part, format);
    if (bytes > s->max_bound_size)
        return kiln_fail(KILN_ERR_UNSUPPORTED, "%zu bytes of texels pass the device's limit of %zu",
                         bytes, s->max_bound_size);
    const kiln_gl_program *program;
    KILN_TRY(find_packer(s, from->target, format, &program));
    KILN_TRY(reserve_staging(s, bytes));
    const GLuint element = kiln_type_size(kiln_gl_format_type(format));
    const GLuint words = (GLuint)((bytes + 3) / 4), groups = words / PACKER_ITEMS + 1;
    const GLuint uniforms[2][4] = {{(GLuint)part->size[0], (GLuint)part->size[1],
                                    kiln_gl_format_channels(format), 8 * element},
                                   {(GLuint)(bytes / element), words}};
    kiln_gl_use(s, program);
    kiln_gl_bind(s, from, (kiln_resource){KILN_RESOURCE_TEXTURE, 0}, KILN_ARG_READ);
    kiln_gl_bind(s, s->staging, (kiln_resource){KILN_RESOURCE_BUFFER, 0}, KILN_ARG_WRITE);
    kiln_gl_barrier(s);
    kiln_gl_touch(s, from, KILN_ARG_READ);
    kiln_gl_touch(s, s->staging, KILN_ARG_WRITE);
    s->call.glUniform4uiv(program->uniforms, 2, uniforms[0]);
    s->call.glDispatchCompute(groups < PACKER_GROUPS ? groups : PACKER_GROUPS, 1, 1);
    return KILN_OK;
}

/* From the host's `texels`, or with none from the staging buffer. The caller's way of unpacking
 * must not apply, and must come back. */
static kiln_status unpack(kiln_gl_session *s, kiln_gl_memory *to, const kiln_footprint *part,
                          const void *texels)
{
    static const uint16_t names[] = {GL_UNPACK_ALIGNMENT,    GL_UNPACK_ROW_LENGTH,
                                     GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_PIXELS,
                                     GL_UNPACK_SKIP_ROWS,    GL_UNPACK_SKIP_IMAGES};
    const kiln_gl_functions *call = &s->call;
    GLint saved[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) saved[i] = (GLint)kiln_gl_integer(s, names[i]);
    const GLuint saved_buffer = (GLuint)kiln_gl_integer(s, GL_PIXEL_UNPACK_BUFFER_BINDING);
    for (size_t i = 0; i < COUNT_OF(names); i++) call->glPixelStorei(names[i], i == 0);
    call->glBindBuffer(GL_PIXEL_UNPACK_BUFFER, texels ? 0 : s->staging->object.buffer);

    if (!texels) kiln_gl_expect(s, s->staging, KILN_GL_PIXEL_BUFFER, false);
    kiln_gl_expect(s, to, KILN_GL_TEXTURE_UPDATE, true);
    kiln_gl_barrier(s);
    kiln_gl_edit_texture(s, to);
    const GLsizei width = (GLsizei)part->size[0], height = (GLsizei)part->size[1];
    const GLenum format = kiln_gl_texel_format(to->contents.format),
                 type = kiln_gl_texel_type(to->contents.format);
    const kiln_status status = kiln_gl_check(s, "filling a texture");
    if (status == KILN_OK && to->target == GL_TEXTURE_2D)
        call->glTexSubImage2D(to->target, 0, 0, 0, width, height, format, type, texels);
    else if (status == KILN_OK)
        call->glTexSubImage3D(to->target, 0, 0, 0, 0, width, height, (GLsizei)part->size[2], format,
                              type, texels);

    call->glBindBuffer(GL_PIXEL_UNPACK_BUFFER, saved_buffer);
    for (size_t i = 0; i < COUNT_OF(names); i++) call->glPixelStorei(names[i], saved[i]);
    return status;
}

static void bind_for_update(kiln_gl_session *s, kiln_gl_memory *memory, GLenum target)
{
    kiln_gl_expect(s, memory, KILN_GL_BUFFER_UPDATE, target == GL_COPY_WRITE_BUFFER);
    kiln_gl_barrier(s);
    s->call.glBindBuffer(target, memory->object.buffer);
}

static void copy_buffer(kiln_gl_session *s, kiln_gl_memory *from, size_t from_start,
                        kiln_gl_memory *to, size_t to_start, size_t bytes)
{
    bind_for_update(s, from, GL_COPY_READ_BUFFER);
    bind_for_update(s, to, GL_COPY_WRITE_BUFFER);
    s->call.glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
                                (GLintptr)(from->origin + from_start),
                                (GLintptr)(to->origin + to_start), (GLsizeiptr)bytes);
}

static kiln_status read_staging(kiln_gl_session *s, void *host, size_t bytes)
{
    bind_for_update(s, s->staging, GL_COPY_READ_BUFFER);
    KILN_TRY(kiln_gl_check(s, "reading memory"));
    const void *mapped =
        s->call.glMapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)bytes, GL_MAP_READ_BIT);
    if (mapped) memcpy(host, mapped, bytes);
    if (mapped && s->call.glUnmapBuffer(GL_COPY_READ_BUFFER)) return KILN_OK;
    drop_staging(s);
    KILN_TRY(kiln_gl_check(s, "mapping a buffer"));
    return kiln_fail(KILN_ERR_DRIVER, "a buffer lost its contents while it was mapped");
}

static kiln_status read_buffer(kiln_gl_session *s, kiln_gl_memory *from, size_t start, char *host,
                               size_t bytes)
{
    for (size_t done = 0; done < bytes; done += KEPT_BYTES) {
        const size_t size = bytes - done < KEPT_BYTES ? bytes - done : KEPT_BYTES;
        KILN_TRY(reserve_staging(s, size));
        copy_buffer(s, from, start + done, s->staging, 0, size);
        KILN_TRY(read_staging(s, host + done, size));
    }
    return KILN_OK;
}

static kiln_status move(kiln_gl_session *s, const kiln_footprint *part, kiln_gl_memory *memory,
                        size_t start, void *host, bool writing)
{
    const size_t bytes = bytes_of(part, memory->contents.format);
    if (writing) kiln_gl_await(s, memory);
    if (!memory->object.buffer) {
        if (writing) return unpack(s, memory, part, host);
        KILN_TRY(pack(s, memory, part, memory->contents.format));
        return read_staging(s, host, bytes);
    }
    if (memory->target) start = 0;
    if (!writing) return read_buffer(s, memory, start, host, bytes);
    bind_for_update(s, memory, GL_COPY_WRITE_BUFFER);
    s->call.glBufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)(memory->origin + start),
                            (GLsizeiptr)bytes, host);
    return KILN_OK;
}

static kiln_status copy(kiln_gl_session *s, const kiln_footprint *part, kiln_gl_memory *from,
                        size_t from_start, kiln_gl_memory *to, size_t to_start)
{
    if (!to->object.buffer) {
        KILN_TRY(pack(s, from, part, to->contents.format));
        return unpack(s, to, part, NULL);
    }
    if (to->target) from_start = to_start = 0;
    copy_buffer(s, from, from_start, to, to_start, bytes_of(part, to->contents.format));
    return KILN_OK;
}

static kiln_status conclude(kiln_gl_session *s, kiln_status status, const char *work)
{
    if (s->staging && s->staging->bytes > KEPT_BYTES) drop_staging(s);
    return kiln_gl_leave(s, status, work);
}

kiln_status kiln_gl_transfer(const kiln_link *link, const kiln_footprint *part, cl_mem mem,
                             size_t start, void *host, bool writing)
{
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    return conclude(s, move(s, part, kiln_gl_memory_of(mem), start, host, writing), "a transfer");
}

kiln_status kiln_gl_copy_memory(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                                size_t from_start, cl_mem to, size_t to_start)
{
    kiln_gl_session *s = kiln_gl_session_of(link);
    KILN_TRY(kiln_gl_enter(s));
    return conclude(
        s, copy(s, part, kiln_gl_memory_of(from), from_start, kiln_gl_memory_of(to), to_start),
        "a copy");
}
