/* Filters one of its own GL textures into another, with no copy, and checks the result. */
#include "filters.h"
#include "kiln_gles.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 160, HEIGHT = 90 };
static unsigned char picture[HEIGHT][WIDTH][4], result[HEIGHT][WIDTH][4];

static void require(bool holds, const char *message)
{
    if (holds) return;
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void check(kiln_status status)
{
    if (status != KILN_OK) require(false, kiln_error_message());
}

/* An app has a context already, with a window. This one takes the first device. */
static void start_gl(void)
{
    const PFNEGLQUERYDEVICESEXTPROC list_devices =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT device;
    EGLint count = 0;
    require(list_devices && list_devices(1, &device, &count) && count, "EGL has no device");
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    require(eglInitialize(display, NULL, NULL), "EGL does not start");
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "there is no OpenGL ES 3.1");
}

/* Only a texture from glTexStorage can be written by a shader. */
static GLuint make_texture(const void *pixels)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, WIDTH, HEIGHT);
    if (pixels)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return texture;
}

static void sharpen(GLuint from, GLuint to)
{
    kiln_context *context;
    check(kiln_gles_adopt(NULL, &context));
    filters_sharpen_args args = filters_sharpen_defaults();
    args.src = args.dst = (kiln_texture){.width = WIDTH, .height = HEIGHT};
    check(kiln_gles_wrap_texture(context, GL_TEXTURE_2D, from, &args.src.mem));
    check(kiln_gles_wrap_texture(context, GL_TEXTURE_2D, to, &args.dst.mem));
    check(
        filters_sharpen(context, &args)); /* An app would keep all this, and call it each frame. */
    kiln_gles_release(args.src.mem);
    kiln_gles_release(args.dst.mem);
    kiln_context_destroy(context);
}

/* Kiln has issued the barrier that this needs. */
static void read_back(GLuint texture)
{
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, result);
    require(glGetError() == GL_NO_ERROR, "the texture cannot be read back");
}

static int clamp(int value, int most)
{
    return value < 0 ? 0 : value < most ? value : most;
}

static int at(int x, int y, int c)
{
    return picture[clamp(y, HEIGHT - 1)][clamp(x, WIDTH - 1)][c];
}

static bool is_right(int x, int y, int c)
{
    const int around = at(x - 1, y, c) + at(x + 1, y, c) + at(x, y - 1, c) + at(x, y + 1, c);
    return abs(result[y][x][c] - clamp(3 * at(x, y, c) - around / 2, 255)) <= 1;
}

int main(void)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 4; c++)
                picture[y][x][c] = (unsigned char)((x / 8 + y / 8) % 2 * 60 + x / 2 + 20 * c);
    start_gl();
    const GLuint source = make_texture(picture), target = make_texture(NULL);
    sharpen(source, target);
    read_back(target);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 4; c++) require(is_right(x, y, c), "the result is wrong");
    printf("Sharpened %d x %d pixels, result checked\n", WIDTH, HEIGHT);
    return EXIT_SUCCESS;
}
