#include "texels.h"

#include "binding.h"
#include "device/knowledge.h"
#include "format.h"
#include "program.h"

#include <stdio.h>

#define PACKER_ITEMS 64
#define PACKER_GROUPS 65535

/* ES cannot read a texture back, and a framebuffer takes only some formats. So this packs texels
 * into words. Its uniforms are (width, height, channels, bits of an element) and (elements, words,
 * the integer that stands for 1.0 if it is normalised).
 */
static const char packer[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) writeonly buffer Words { uint words[]; };\n"
    "uniform uvec4 kiln_uniforms[2];\n"
    "#define S kiln_uniforms[0]\n"
    "#define N kiln_uniforms[1]\n"
    "uint bits(float v) { return N.z != 0u ? uint(v * float(N.z) + 0.5) :\n"
    "S.w == 16u ? packHalf2x16(vec2(v)) : floatBitsToUint(v); }\n"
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

kiln_status kiln_gl_pack(kiln_gl_session *s, kiln_gl_memory *from, const kiln_footprint *part,
                         uint32_t format, kiln_gl_memory *staging)
{
    const size_t bytes = kiln_part_bytes(part, format);
    if (bytes > s->max_bound_size)
        return kiln_fail(KILN_ERR_UNSUPPORTED, "%zu bytes of texels pass the device's limit of %zu",
                         bytes, s->max_bound_size);
    const kiln_gl_program *program;
    KILN_TRY(find_packer(s, from->target, format, &program));
    const GLuint element = kiln_type_size(kiln_gl_format_type(format));
    const GLuint words = (GLuint)((bytes + 3) / 4), groups = words / PACKER_ITEMS + 1;
    const GLuint one = kiln_gl_format_is_normalised(format) ? ~0U >> (32 - 8 * element) : 0;
    const GLuint uniforms[2][4] = {{(GLuint)part->size[0], (GLuint)part->size[1],
                                    kiln_gl_format_channels(format), 8 * element},
                                   {(GLuint)(bytes / element), words, one}};
    kiln_gl_use(s, program);
    kiln_gl_bind(s, from, (kiln_resource){KILN_RESOURCE_TEXTURE, 0}, KILN_ARG_READ);
    kiln_gl_bind(s, staging, (kiln_resource){KILN_RESOURCE_BUFFER, 0}, KILN_ARG_WRITE);
    kiln_gl_barrier(s);
    kiln_gl_touch(s, from, KILN_ARG_READ);
    kiln_gl_touch(s, staging, KILN_ARG_WRITE);
    s->call.glUniform4uiv(program->uniforms, 2, uniforms[0]);
    s->call.glDispatchCompute(groups < PACKER_GROUPS ? groups : PACKER_GROUPS, 1, 1);
    return KILN_OK;
}

/* The caller's way of unpacking must not apply, and must come back. */
kiln_status kiln_gl_unpack(kiln_gl_session *s, kiln_gl_memory *to, const kiln_footprint *part,
                           const void *texels, kiln_gl_memory *staging)
{
    static const uint16_t names[] = {GL_UNPACK_ALIGNMENT,    GL_UNPACK_ROW_LENGTH,
                                     GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_PIXELS,
                                     GL_UNPACK_SKIP_ROWS,    GL_UNPACK_SKIP_IMAGES};
    const kiln_gl_functions *call = &s->call;
    GLint saved[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) saved[i] = (GLint)kiln_gl_integer(s, names[i]);
    const GLuint saved_buffer = (GLuint)kiln_gl_integer(s, GL_PIXEL_UNPACK_BUFFER_BINDING);
    for (size_t i = 0; i < COUNT_OF(names); i++) call->glPixelStorei(names[i], i == 0);
    call->glBindBuffer(GL_PIXEL_UNPACK_BUFFER, staging ? staging->object.buffer : 0);

    if (staging) kiln_gl_expect(s, staging, KILN_GL_PIXEL_BUFFER, false);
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
