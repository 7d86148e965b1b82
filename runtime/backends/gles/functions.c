#include "functions.h"

#include "base/dynamic.h"

/* On Windows and Apple's systems these are ANGLE's. Android's have no version in their names. */
#if defined(_WIN32)
#define NAMES(stem, version) stem ".dll\0"
#elif defined(__APPLE__)
#define NAMES(stem, version) stem ".dylib\0"
#else
#define NAMES(stem, version) stem ".so." version "\0" stem ".so\0"
#endif

#define EGL_NAME(name, type) "egl" #name "\0"
#define GL_NAME(name, type) "gl" #name "\0"

static void *egl_library, *gles_library;

static bool take_egl(const char *name)
{
    egl_library = kiln_open_library(name);
    return egl_library;
}

static bool take_gles(const char *name)
{
    gles_library = kiln_open_library(name);
    return gles_library;
}

static void open_libraries(void)
{
    if (kiln_search_libraries("KILN_EGL_LIBRARY", NAMES("libEGL", "1"), take_egl))
        (void)kiln_search_libraries("KILN_GLES_LIBRARY", NAMES("libGLESv2", "2"), take_gles);
}

/* Before version 1.5, EGL need give only the functions of extensions. */
static kiln_function find(const kiln_gl_functions *known, const char *name)
{
    if (*name == 'e') return kiln_symbol(egl_library, name);
    const kiln_function function = known->eglGetProcAddress(name);
    return function || !gles_library ? function : kiln_symbol(gles_library, name);
}

kiln_status kiln_gl_load(kiln_gl_functions *out)
{
    static const char names[] = KILN_EGL_FUNCTIONS(EGL_NAME) KILN_GL_FUNCTIONS(GL_NAME)
        KILN_GL_EXTENSION_FUNCTIONS(GL_NAME);
    static kiln_once once = KILN_ONCE_INIT;
    kiln_call_once(&once, open_libraries);
    if (!egl_library)
        return kiln_fail(KILN_ERR_NO_DEVICE,
                         "no EGL library was found; install your GPU's driver, or Mesa to run on "
                         "the CPU (Debian and Ubuntu: apt install libegl1 libgl1-mesa-dri)");
    char *field = (char *)out;
    for (const char *name = names; *name; name += strlen(name) + 1) {
        const kiln_function function = find(out, name);
        if (!function && !strstr(name, "EXT"))
            return kiln_fail(KILN_ERR_NO_DEVICE, "OpenGL ES 3.1 is needed, but there is no %s",
                             name);
        memcpy(field, (const void *)&function, sizeof function);
        field += sizeof function;
    }
    return KILN_OK;
}
