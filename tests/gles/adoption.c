/* Kiln in the caller's context, on the caller's objects. */
#include "g.h"
#include "host.h"
#include "state.h"

#include <GLES2/gl2ext.h>

enum { WIDTH = 5, HEIGHT = 3, PIXELS = WIDTH * HEIGHT };
static uint8_t pixels[PIXELS][4];

static GLuint make_texture(GLenum format, bool immutable)
{
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    if (immutable)
        glTexStorage2D(GL_TEXTURE_2D, 1, format, WIDTH, HEIGHT);
    else /* With no mipmaps, so by its own filters it is incomplete. */
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     pixels);
    return name;
}

/* Of one pixel, (1, 0, 1, 1), in a format that Kiln can only sample. */
static GLuint make_tint(void)
{
    const GLuint name = make_texture(GL_RGB565, true);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGB, GL_UNSIGNED_BYTE,
                    (uint8_t[]){255, 0, 255});
    return name;
}

static kiln_texture wrap(kiln_context *context, GLuint name)
{
    kiln_texture texture = {.width = WIDTH, .height = HEIGHT};
    OK(kiln_gles_wrap_texture(context, GL_TEXTURE_2D, name, &texture.mem));
    return texture;
}

/* Reads it as an attachment, with no barrier of our own. */
static void check_painted(GLuint texture)
{
    GLuint framebuffer;
    uint8_t read[PIXELS][4];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, read);
    CHECK(glGetError() == GL_NO_ERROR);
    for (int i = 0; i < PIXELS; i++)
        for (int c = 0; c < 4; c++) CHECK(read[i][c] == (c == 1 ? 0 : pixels[i][c]));
}

static void release_textures(const g_paint_args *args)
{
    kiln_gles_release(args->src.mem);
    kiln_gles_release(args->tint.mem);
    kiln_gles_release(args->dst.mem);
}

/* The image goes into a texture of that format, and from there to one of bytes. */
static void test_format(kiln_context *context, GLenum format)
{
    g_paint_args args = {.src = wrap(context, make_texture(GL_RGBA8, false)),
                         .tint = wrap(context, make_tint()),
                         .dst = wrap(context, make_texture(format, true))};
    kiln_op *op;
    OK(g_paint_prepare(context, &args, &op));
    *spy.trace = 0;
    OK(kiln_op_run(op, NULL));
    /* Before: for the caller's shaders. After: fetches, images, updates and framebuffers. */
    CHECK(traced("[28]D[528]"));
    const GLuint result = make_texture(GL_RGBA8, true);
    kiln_gles_release(args.src.mem);
    args.src = args.dst;
    args.dst = wrap(context, result);
    OK(g_paint_update(op, &args));
    OK(kiln_op_run(op, NULL));
    kiln_op_destroy(op);
    release_textures(&args);
    CHECK(glIsTexture(result));
    check_painted(result);
}

static void test_textures_as_tensors(kiln_context *context)
{
    kiln_tensor view = TENSOR(HEIGHT, WIDTH, 4);
    view.type = KILN_UNORM8;
    view.storage = KILN_STORAGE_IMAGE2D;
    g_shift_args args = {view, view};
    args.src.mem = wrap(context, make_texture(GL_RGBA8, false)).mem;
    args.dst.mem = wrap(context, make_texture(GL_RGBA8, true)).mem;
    OK(g_shift(context, &args));
    uint8_t found[PIXELS][4];
    OK(kiln_tensor_read(context, &args.dst, found, sizeof found));
    for (int i = 0; i < PIXELS; i++)
        CHECK(!memcmp(found[i], pixels[i / WIDTH * WIDTH + (i + 1) % WIDTH], 4));
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
}

static void test_refused_textures(kiln_context *context)
{
    const GLuint fixed = make_texture(GL_RGBA8, true), loose = make_texture(GL_RGBA8, false);
    g_paint_args args = {
        .src = wrap(context, fixed), .tint = wrap(context, loose), .dst = wrap(context, loose)};
    REFUSED(g_paint(context, &args), KILN_ERR_ARGUMENT,
            "dst: a kernel writes it, but its mem is a texture that is not from glTexStorage");
    kiln_gles_release(args.dst.mem);
    args.dst = wrap(context, make_texture(GL_SRGB8_ALPHA8, true));
    REFUSED(g_paint(context, &args), KILN_ERR_ARGUMENT, "has a format that shaders cannot write");
    kiln_gles_release(args.dst.mem);
    args.dst = wrap(context, fixed);
    REFUSED(g_paint(context, &args), KILN_ERR_ARGUMENT, "dst overlaps src");
    kiln_gles_release(args.src.mem);
    args.src = wrap(context, make_texture(GL_RGBA8UI, true));
    REFUSED(g_paint(context, &args), KILN_ERR_ARGUMENT, "src: its image's format");
    release_textures(&args);

    cl_mem mem;
    const GLuint odd = make_texture(GL_RGB8UI, true), raised = make_texture(GL_RGBA8, false);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1);
    const struct {
        GLenum target, name;
        const char *message;
    } cases[] = {{GL_TEXTURE_2D, 999, "texture 999 is not one"},
                 {GL_TEXTURE_3D, fixed, "another target"},
                 {GL_TEXTURE_CUBE_MAP, fixed, "must be a GL_TEXTURE_2D"},
                 {GL_TEXTURE_2D, odd, "a format that Kiln lacks"},
                 {GL_TEXTURE_2D, raised, "base level"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        REFUSED(kiln_gles_wrap_texture(context, cases[i].target, cases[i].name, &mem),
                KILN_ERR_ARGUMENT, cases[i].message);
        CHECK(!mem && glGetError() == GL_NO_ERROR);
    }
}

static GLuint make_gl_buffer(GLsizeiptr size, const void *data)
{
    GLuint name;
    glGenBuffers(1, &name);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, size, data, GL_DYNAMIC_DRAW);
    return name;
}

static float third_of(GLuint buffer)
{
    make_gl_buffer(12, NULL);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0, 12);
    const float *mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, 12, GL_MAP_READ_BIT);
    const float value = mapped[2];
    glUnmapBuffer(GL_ARRAY_BUFFER);
    return value;
}

static void test_buffers(kiln_context *context)
{
    const GLuint ours = make_gl_buffer(12, (float[]){1, 2, 3});
    kiln_buffer wrapped = {.length = 3}, kilns = make_buffer(context, 3, 0);
    OK(kiln_gles_wrap_buffer(context, ours, &wrapped.mem));
    OK(g_scale(context, &(g_scale_args){.gain = 2, .src = wrapped, .dst = kilns}));
    kiln_gles_names names;
    *spy.trace = 0;
    OK(kiln_gles_get_names(context, kilns.mem, &names));
    CHECK(traced("[7aef]") && !names.texture && third_of(names.buffer) == 6);
    OK(g_scale(context, &(g_scale_args){.gain = 5, .src = kilns, .dst = wrapped}));
    CHECK(traced("[2000]D[7aef]") && third_of(ours) == 30);
    kiln_buffer_free(&wrapped);
    CHECK(glIsBuffer(ours));
    REFUSED(kiln_gles_wrap_buffer(context, 999, &wrapped.mem), KILN_ERR_ARGUMENT, "is not one");
    REFUSED(kiln_gles_wrap_buffer(context, make_gl_buffer(6, NULL), &wrapped.mem),
            KILN_ERR_ARGUMENT, "multiple of 4");

    kiln_context *own = open_own((kiln_context_desc){0});
    REFUSED(kiln_gles_wrap_buffer(own, ours, &wrapped.mem), KILN_ERR_ARGUMENT, "kiln_gles_adopt");
    kiln_context_destroy(own);
    kiln_buffer_free(&kilns);
}

/* A tensor of Kiln's is wrapped again by its name, and read that way. */
static void test_names(kiln_context *context, kiln_storage storage)
{
    kiln_tensor tensor = TENSOR(2, 3, 8), twin;
    tensor.storage = storage;
    float values[48], read[48];
    for (int i = 0; i < 48; i++) values[i] = (float)i;
    OK(kiln_tensor_alloc(context, &tensor));
    OK(kiln_tensor_write(context, &tensor, values, sizeof values));
    kiln_gles_names names;
    OK(kiln_gles_get_names(context, tensor.mem, &names));
    CHECK(!names.buffer == (storage != KILN_STORAGE_IMAGE_BUFFER));
    twin = tensor;
    OK(kiln_gles_wrap_texture(context, names.target, names.texture, &twin.mem));
    OK(kiln_tensor_read(context, &twin, read, sizeof read));
    for (int i = 0; i < 48; i++) CHECK(read[i] == values[i]);
    kiln_tensor_free(&twin);
    kiln_tensor_free(&tensor);
}

static void test_state(void)
{
    const GLuint source = make_texture(GL_RGBA8, false), tint = make_tint();
    const GLuint result = make_texture(GL_RGBA8, true);
    upset_state();
    kiln_context *context = adopt((kiln_context_desc){.profiling = true});
    check_state(0, 0, 0);
    upset_state();
    test_names(context, KILN_STORAGE_IMAGE3D);
    check_state(1, 1, 0);
    const g_paint_args args = {
        .src = wrap(context, source), .tint = wrap(context, tint), .dst = wrap(context, result)};
    upset_state();
    OK(g_paint(context, &args));
    check_state(1, 2, 1);
    upset_state();
    release_textures(&args);
    kiln_context_destroy(context);
    check_state(0, 0, 0);

    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    for (GLenum name = GL_PACK_ROW_LENGTH; name <= GL_PACK_SKIP_PIXELS; name++)
        glPixelStorei(name, 0);
    check_painted(result);
}

int main(void)
{
    static const GLenum formats[] = {GL_RGBA8, GL_RGBA16F, GL_RGBA32F, GL_RGBA16_EXT,
                                     GL_RGBA16_SNORM_EXT};
    for (int i = 0; i < 4 * PIXELS; i++) pixels[i / 4][i % 4] = (uint8_t)random_below(256);
    EGLContext ours = make_gl_context();
    kiln_context *context = adopt((kiln_context_desc){0});
    for (size_t i = 0; i < COUNT(formats); i++) test_format(context, formats[i]);
    test_textures_as_tensors(context);
    test_refused_textures(context);
    test_buffers(context);
    for (kiln_storage image = KILN_STORAGE_IMAGE_BUFFER; image <= KILN_STORAGE_IMAGE3D; image++)
        test_names(context, image);
    kiln_context_destroy(context);
    test_state();
    CHECK(spy.objects == 0);
    destroy_gl_context(ours);
    return 0;
}
