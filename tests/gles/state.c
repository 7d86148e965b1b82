#include "state.h"

#include "host.h"

#define UNITS 8

/* A question, and its unit or index if it has one. */
typedef struct item {
    GLenum name;
    enum { PLAIN, OF_BUFFER, OF_TEXTURE, OF_IMAGE, OF_UNIFORMS } kind;
} item;

static const item items[] = {
    {GL_UNPACK_ALIGNMENT, PLAIN},
    {GL_UNPACK_ROW_LENGTH, PLAIN},
    {GL_UNPACK_IMAGE_HEIGHT, PLAIN},
    {GL_UNPACK_SKIP_PIXELS, PLAIN},
    {GL_UNPACK_SKIP_ROWS, PLAIN},
    {GL_UNPACK_SKIP_IMAGES, PLAIN},
    {GL_PACK_ALIGNMENT, PLAIN},
    {GL_PACK_ROW_LENGTH, PLAIN},
    {GL_PACK_SKIP_PIXELS, PLAIN},
    {GL_PACK_SKIP_ROWS, PLAIN},
    {GL_PIXEL_UNPACK_BUFFER_BINDING, PLAIN},
    {GL_PIXEL_PACK_BUFFER_BINDING, PLAIN},
    {GL_ARRAY_BUFFER_BINDING, PLAIN},
    {GL_UNIFORM_BUFFER_BINDING, PLAIN},
    {GL_TEXTURE_BUFFER_BINDING, PLAIN},
    {GL_DISPATCH_INDIRECT_BUFFER_BINDING, PLAIN},
    {GL_DRAW_FRAMEBUFFER_BINDING, PLAIN},
    {GL_READ_FRAMEBUFFER_BINDING, PLAIN},
    {GL_VERTEX_ARRAY_BINDING, PLAIN},
    {GL_SHADER_STORAGE_BUFFER_BINDING, OF_BUFFER},
    {GL_TEXTURE_BINDING_2D, OF_TEXTURE},
    {GL_SAMPLER_BINDING, OF_TEXTURE},
    {GL_IMAGE_BINDING_NAME, OF_IMAGE},
    {GL_UNIFORM_BUFFER_BINDING, OF_UNIFORMS},
};
static GLint expected[COUNT(items)][UNITS];

static GLint ask(item question, GLuint unit)
{
    GLint value = 0;
    if (question.kind == OF_TEXTURE) glActiveTexture(GL_TEXTURE0 + unit);
    if (question.kind == PLAIN || question.kind == OF_TEXTURE)
        glGetIntegerv(question.name, &value);
    else
        glGetIntegeri_v(question.name, unit, &value);
    return value;
}

static void fill_units(GLuint buffer)
{
    GLuint texture, sampler;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1);
    glGenSamplers(1, &sampler); /* Its filters want mipmaps, and formats that can be filtered. */
    for (GLuint unit = 0; unit < UNITS; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, texture);
        glBindSampler(unit, sampler);
        glBindImageTexture(unit, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, unit, buffer);
        glBindBufferBase(GL_UNIFORM_BUFFER, unit, buffer);
    }
}

void upset_state(void)
{
    static const GLenum targets[] = {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_PACK_BUFFER,
                                     GL_ARRAY_BUFFER,        GL_TEXTURE_BUFFER,
                                     GL_COPY_READ_BUFFER,    GL_DISPATCH_INDIRECT_BUFFER};
    GLuint buffer, framebuffer, array;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenBuffers(1, &buffer);
    for (size_t i = 0; i < COUNT(targets); i++) glBindBuffer(targets[i], buffer);
    glBufferData(GL_ARRAY_BUFFER, 64, NULL, GL_STATIC_DRAW);
    fill_units(buffer);
    for (size_t i = 0; items[i].name != GL_PIXEL_UNPACK_BUFFER_BINDING; i++)
        glPixelStorei(items[i].name, 8);
    for (size_t i = 0; i < COUNT(items); i++)
        for (GLuint unit = 0; unit < UNITS; unit++)
            CHECK((expected[i][unit] = ask(items[i], unit)) != 0);
    CHECK(glGetError() == GL_NO_ERROR);
    glEnable(0);
}

void check_state(unsigned buffers, unsigned textures, unsigned images)
{
    const unsigned used[] = {0, buffers, textures, images, 0};
    CHECK(glGetError() == GL_NO_ERROR);
    for (size_t i = 0; i < COUNT(items); i++)
        for (GLuint unit = 0; unit < UNITS; unit++) {
            const GLint value = ask(items[i], unit);
            if (unit >= used[items[i].kind])
                CHECK(value == expected[i][unit]);
            else if (items[i].name == GL_SAMPLER_BINDING)
                CHECK(value == 0);
        }
}
