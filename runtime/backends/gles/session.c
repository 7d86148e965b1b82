#include "session.h"

#include "device/words.h"

/* The session that this thread has entered. Its address stands for the thread. */
static _Thread_local kiln_gl_session *entered;
/* Switching costs far more than a dispatch. So a context of Kiln's stays current, unless it has
 * displaced one of the caller's. This is the last that did. */
static _Thread_local EGLContext parked;

static kiln_status egl_failure(const kiln_gl_session *s, const char *call)
{
    const EGLint error = s->call.eglGetError();
    if (error == EGL_CONTEXT_LOST)
        return kiln_fail(KILN_ERR_DEVICE_LOST, "%s: the GLES context is lost", call);
    return kiln_fail(error == EGL_BAD_ALLOC ? KILN_ERR_MEMORY : KILN_ERR_DRIVER,
                     "%s failed with EGL error 0x%x", call, (unsigned)error);
}

static kiln_egl_binding current_binding(const kiln_gl_functions *call)
{
    return (kiln_egl_binding){call->eglGetCurrentDisplay(), call->eglGetCurrentSurface(EGL_DRAW),
                              call->eglGetCurrentSurface(EGL_READ), call->eglGetCurrentContext()};
}

static bool make_current(const kiln_gl_session *s, const kiln_egl_binding *to)
{
    return s->call.eglMakeCurrent(to->display, to->draw, to->read, to->context);
}

static kiln_status create_context(kiln_gl_session *s, EGLConfig config, bool robust)
{
    /* Only a context that asks is told of a reset. This does not turn on checks of bounds. */
    const EGLint attributes[] = {EGL_CONTEXT_CLIENT_VERSION, 3,
                                 robust ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT
                                        : EGL_NONE,
                                 EGL_LOSE_CONTEXT_ON_RESET_EXT, EGL_NONE};
    const EGLenum api = s->call.eglQueryAPI();
    if (!s->call.eglBindAPI(EGL_OPENGL_ES_API)) return egl_failure(s, "eglBindAPI");
    s->egl.context = s->call.eglCreateContext(s->egl.display, config, EGL_NO_CONTEXT, attributes);
    const kiln_status status = s->egl.context ? KILN_OK : egl_failure(s, "eglCreateContext");
    if (api != EGL_OPENGL_ES_API) (void)s->call.eglBindAPI(api);
    return status;
}

kiln_status kiln_gl_attach(kiln_gl_session *s, EGLDisplay display)
{
    s->thread = (const void *)&entered;
    s->egl.display = display;
    /* EGL does not count those who use a display, so Kiln never terminates one. */
    if (!s->call.eglInitialize(display, NULL, NULL)) return egl_failure(s, "eglInitialize");
    const char *extensions = s->call.eglQueryString(display, EGL_EXTENSIONS);
    const bool surfaceless = kiln_listed(extensions, "EGL_KHR_surfaceless_context");
    const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT_KHR, EGL_SURFACE_TYPE,
                             surfaceless ? 0 : EGL_PBUFFER_BIT, EGL_NONE};
    EGLConfig config;
    EGLint count;
    if (!s->call.eglChooseConfig(display, wanted, &config, 1, &count))
        return egl_failure(s, "eglChooseConfig");
    if (!count) return kiln_fail(KILN_ERR_NO_DEVICE, "the EGL display has no OpenGL ES 3");
    const bool robust = kiln_listed(extensions, "EGL_EXT_create_context_robustness");
    if (!robust || create_context(s, config, true) != KILN_OK)
        KILN_TRY(create_context(s, config, false));
    if (surfaceless) return KILN_OK;
    static const EGLint size[] = {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
    s->egl.draw = s->egl.read = s->call.eglCreatePbufferSurface(display, config, size);
    return s->egl.draw ? KILN_OK : egl_failure(s, "eglCreatePbufferSurface");
}

kiln_status kiln_gl_attach_current(kiln_gl_session *s)
{
    s->egl = current_binding(&s->call);
    if (s->egl.context && s->egl.context != parked) return KILN_OK;
    s->egl.context = EGL_NO_CONTEXT;
    return kiln_fail(KILN_ERR_STATE, "this thread has no current EGL context to adopt");
}

void kiln_gl_detach(kiln_gl_session *s)
{
    if (!s->thread || !s->egl.context) return;
    if (s->call.eglGetCurrentContext() == s->egl.context)
        (void)make_current(s, &(kiln_egl_binding){.display = s->egl.display});
    if (parked == s->egl.context) parked = EGL_NO_CONTEXT;
    if (s->egl.draw) (void)s->call.eglDestroySurface(s->egl.display, s->egl.draw);
    (void)s->call.eglDestroyContext(s->egl.display, s->egl.context);
}

bool kiln_gl_is_at_hand(const kiln_gl_session *s)
{
    if (s->thread) return s->thread == (const void *)&entered;
    return s->call.eglGetCurrentContext() == s->egl.context;
}

bool kiln_gl_is_entered(const kiln_gl_session *s)
{
    return entered == s;
}

bool kiln_gl_enter_quietly(kiln_gl_session *s)
{
    if (entered == s) return true;
    if (!kiln_gl_is_at_hand(s)) return false;
    s->displaced.context = EGL_NO_CONTEXT;
    if (s->thread && s->call.eglGetCurrentContext() != s->egl.context) {
        s->displaced = current_binding(&s->call);
        if (!make_current(s, &s->egl)) return false;
        if (s->displaced.context == parked) s->displaced.context = EGL_NO_CONTEXT;
        if (!s->displaced.context) parked = s->egl.context;
    }
    entered = s;
    s->visit = (struct kiln_gl_visit){0};
    (void)kiln_gl_take_error(s);
    s->exposed.written = ++s->clock; /* The caller's own shaders may have run since. */
    return true;
}

kiln_status kiln_gl_enter(kiln_gl_session *s)
{
    if (kiln_gl_enter_quietly(s)) return KILN_OK;
    if (kiln_gl_is_at_hand(s)) return egl_failure(s, "eglMakeCurrent");
    return kiln_fail(KILN_ERR_STATE,
                     s->thread ? "a GLES context of Kiln's is only for the thread that created it"
                               : "the GL context that Kiln adopted is not current on this thread");
}

void kiln_gl_publish(kiln_gl_session *s)
{
    if (s->visit.owed) s->call.glMemoryBarrier(s->visit.owed);
    s->visit.owed = 0;
}

static void tidy(kiln_gl_session *s)
{
    kiln_gl_publish(s);
    /* A sampler that stayed would override the filters of the caller's textures. */
    for (unsigned i = 0; i < s->visit.sampler_count; i++) s->call.glBindSampler(i, 0);
    if (s->visit.must_flush) s->call.glFlush();
}

static bool give_back(const kiln_gl_session *s)
{
    entered = NULL;
    return !s->displaced.context || make_current(s, &s->displaced);
}

kiln_status kiln_gl_leave(kiln_gl_session *s, kiln_status status, const char *work)
{
    tidy(s);
    if (status == KILN_OK)
        status = kiln_gl_check(s, work);
    else
        (void)kiln_gl_take_error(s);
    if (give_back(s) || status != KILN_OK) return status;
    return egl_failure(s, "eglMakeCurrent, for the caller's context,");
}

void kiln_gl_leave_quietly(kiln_gl_session *s)
{
    (void)kiln_gl_leave(s, KILN_ERR_DRIVER, NULL);
}

GLenum kiln_gl_take_error(const kiln_gl_session *s)
{
    /* A driver may keep a flag for each kind of error, and a lost one may never run out. */
    GLenum gravest = GL_NO_ERROR;
    for (int i = 0; i < 8; i++) {
        const GLenum error = s->call.glGetError();
        if (error == GL_NO_ERROR) break;
        if (error > gravest) gravest = error;
    }
    return gravest;
}

kiln_status kiln_gl_check(kiln_gl_session *s, const char *work)
{
    const GLenum error = kiln_gl_take_error(s);
    if (error == GL_NO_ERROR) return KILN_OK;
    if (error == GL_OUT_OF_MEMORY)
        return kiln_fail(KILN_ERR_MEMORY, "%s: the GLES driver is out of memory", work);
    if (error == GL_CONTEXT_LOST_KHR)
        return kiln_fail(KILN_ERR_DEVICE_LOST, "%s: the GLES context is lost", work);
    return kiln_fail(KILN_ERR_DRIVER, "%s failed with GL error 0x%x", work, error);
}

int64_t kiln_gl_integer(const kiln_gl_session *s, GLenum name)
{
    GLint64 value = 0;
    s->call.glGetInteger64v(name, &value);
    return value;
}
