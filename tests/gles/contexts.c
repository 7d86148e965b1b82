/* Devices, and Kiln's contexts among others and among threads. */
#include "host.h"

#include <pthread.h>

static void check_works(kiln_context *context)
{
    kiln_buffer buffer = make_buffer(context, 5, 2);
    CHECK(buffer_is(context, &buffer, 2, 1));
    kiln_buffer_free(&buffer);
}

static void test_description(void)
{
    kiln_device d;
    size_t count;
    OK(kiln_backend_devices(KILN_BACKEND_GLES, &d, 1, &count));
    CHECK(count >= 1 && !eglGetCurrentContext() && spy.objects == 0);
    CHECK(d.backend == KILN_BACKEND_GLES && d.api_version >= 310 && strstr(d.name, "llvmpipe"));
    CHECK(d.type == KILN_DEVICE_CPU && d.device_class == KILN_CLASS_GENERIC);
    CHECK(d.features & KILN_BIT(KILN_FEATURE_INT64) && !(d.features & KILN_BIT(KILN_FEATURE_FP16)));
    CHECK(kiln_device_has_extension(&d, "GL_EXT_texture_buffer"));
    CHECK(!kiln_device_has_extension(&d, "GL_EXT_texture"));

    kiln_context *context = open_own((kiln_context_desc){.device = d.id});
    GLint blocks, items, side; /* Kiln's context has stayed current, since no other was. */
    glGetIntegerv(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, &blocks);
    glGetIntegerv(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, &items);
    glGetIntegerv(GL_MAX_3D_TEXTURE_SIZE, &side);
    CHECK(d.max_buffers == blocks && d.figures[KILN_FIGURE_MAX_WORKGROUP] == items);
    CHECK(d.max_image3d[2] == (size_t)side && d.max_groups[2] >= 65535);
    CHECK(kiln_context_get_info(context)->device->id == d.id);
    kiln_context_destroy(context);
    CHECK(!eglGetCurrentContext());
}

static void test_other_displays(void)
{
    spy.hidden[0] = "EGL_EXT_platform_device";
    kiln_context *context = open_own((kiln_context_desc){0});
    check_works(context);
    kiln_context_destroy(context);
    CHECK(!spy_take_count("eglGetDisplay") && !spy_take_count("eglCreatePbufferSurface"));

    /* As on Android. EGL_PLATFORM tells Mesa what its default display is. */
    spy.hidden[1] = "EGL_MESA_platform_surfaceless";
    spy.hidden[2] = "EGL_KHR_surfaceless_context";
    spy.hidden[3] = "EGL_EXT_create_context_robustness";
    context = open_own((kiln_context_desc){0});
    check_works(context);
    kiln_context_destroy(context);
    CHECK(spy_take_count("eglGetDisplay") && spy_take_count("eglCreatePbufferSurface"));
    memset((void *)spy.hidden, 0, sizeof spy.hidden);
}

static void test_refusals(void)
{
    kiln_context *context;
    REFUSED(kiln_gles_adopt(NULL, &context), KILN_ERR_STATE, "no current EGL context");
    EGLContext ours = make_gl_context();
    spy.version = "OpenGL ES 3.0 Mesa";
    REFUSED(kiln_context_create(&(kiln_context_desc){.backend = KILN_BACKEND_GLES}, &context),
            KILN_ERR_NO_DEVICE, "OpenGL ES 3.1 is needed");
    REFUSED(kiln_gles_adopt(NULL, &context), KILN_ERR_NO_DEVICE, "'OpenGL ES 3.0 Mesa'");
    spy.version = NULL;
    CHECK(!context && eglGetCurrentContext() == ours);
    destroy_gl_context(ours);
}

static void test_company(void)
{
    kiln_context *one = open_own((kiln_context_desc){0});
    CHECK(eglBindAPI(EGL_OPENGL_API));
    kiln_context *two = open_own((kiln_context_desc){0});
    CHECK(eglQueryAPI() == EGL_OPENGL_API && eglBindAPI(EGL_OPENGL_ES_API));
    kiln_buffer first = make_buffer(one, 4, 10), second = make_buffer(two, 4, 20);
    spy_take_count("eglMakeCurrent");
    CHECK(buffer_is(one, &first, 10, 1) && buffer_is(two, &second, 20, 1));
    CHECK(buffer_is(two, &second, 20, 1) && spy_take_count("eglMakeCurrent") == 2);
    kiln_context *none;
    REFUSED(kiln_gles_adopt(NULL, &none), KILN_ERR_STATE, "no current EGL context");
    REFUSED(kiln_buffer_read(one, &second, (float[4]){0}, 16), KILN_ERR_ARGUMENT,
            "another context");

    EGLContext ours = make_gl_context();
    GLuint names[4]; /* The same numbers as Kiln's, in another context. */
    glGenBuffers(4, names);
    for (int i = 0; i < 4; i++) glBindBuffer(GL_ARRAY_BUFFER, names[i]);
    CHECK(buffer_is(one, &first, 10, 1) && eglGetCurrentContext() == ours);
    const int before = spy.objects;
    kiln_buffer_free(&first);
    CHECK(spy.objects == before - 1);
    kiln_context_destroy(one);
    CHECK(buffer_is(two, &second, 20, 1)); /* So the display that they share is still there. */
    kiln_context_destroy(two);
    kiln_buffer_free(&second);
    CHECK(eglGetCurrentContext() == ours && glGetError() == GL_NO_ERROR);
    for (int i = 0; i < 4; i++) CHECK(glIsBuffer(names[i]));
    destroy_gl_context(ours);
}

typedef struct errand {
    kiln_context *context;
    kiln_buffer buffer;
    EGLContext adopted;
} errand;

static void *break_the_rule(void *argument)
{
    errand *e = argument;
    const char *rule = e->adopted ? "not current on this thread" : "the thread that created it";
    REFUSED(kiln_buffer_read(e->context, &e->buffer, (float[4]){0}, 16), KILN_ERR_STATE, rule);
    REFUSED(kiln_buffer_alloc(e->context, &(kiln_buffer){.length = 1}), KILN_ERR_STATE, rule);
    REFUSED(kiln_context_finish(e->context), KILN_ERR_STATE, rule);
    kiln_buffer_free(&e->buffer);
    CHECK(strstr(kiln_error_message(), rule) && !eglGetCurrentContext());
    return NULL;
}

static void *take_over(void *argument)
{
    const errand *e = argument;
    use_gl_context(e->adopted);
    check_works(e->context);
    use_gl_context(EGL_NO_CONTEXT);
    return NULL;
}

static void on_another_thread(void *(*work)(void *), errand *e)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, work, e) && !pthread_join(thread, NULL));
}

static void test_threads(bool adopting)
{
    errand e = {.adopted = adopting ? make_gl_context() : EGL_NO_CONTEXT};
    e.context = (adopting ? adopt : open_own)((kiln_context_desc){0});
    e.buffer = make_buffer(e.context, 4, 0);
    const int before = spy.objects;
    on_another_thread(break_the_rule, &e);
    CHECK(spy.objects == before); /* What it freed waits for the right thread. */
    OK(kiln_context_finish(e.context));
    CHECK(spy.objects == before - 1);
    if (adopting) {
        use_gl_context(EGL_NO_CONTEXT);
        on_another_thread(take_over, &e);
        use_gl_context(e.adopted);
    }
    kiln_context_destroy(e.context);
    if (adopting) destroy_gl_context(e.adopted);
}

int main(int argc, char **argv)
{
    if (argc > 1) { /* KILN_EGL_LIBRARY is wrong, in the way that this says. */
        kiln_context *context;
        REFUSED(kiln_context_create(&(kiln_context_desc){.backend = KILN_BACKEND_GLES}, &context),
                KILN_ERR_NO_DEVICE, argv[1]);
        return 0;
    }
    test_description();
    test_other_displays();
    test_refusals();
    test_company();
    test_threads(false);
    test_threads(true);
    CHECK(spy.objects == 0);
    return 0;
}
