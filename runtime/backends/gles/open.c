/* Finds EGL's devices, and opens one, or the caller's context. */
#include "device/knowledge.h"
#include "device/words.h"
#include "entries.h"
#include "memory.h"
#include "query.h"
#include "shader/device_id.h"

#include <stdlib.h>

/* A device's number is its place among EGL's devices, or else one of these. */
enum { MOST_DEVICES = 32, SURFACELESS = MOST_DEVICES, DEFAULT_DISPLAY, ADOPTED };

/* EGL_NO_DISPLAY if there is none of that number. */
static EGLDisplay find_display(const kiln_gl_functions *call, uint32_t number)
{
    if (number == DEFAULT_DISPLAY) return call->eglGetDisplay(EGL_DEFAULT_DISPLAY);
    const char *extensions = call->eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    const PFNEGLGETPLATFORMDISPLAYEXTPROC display_of =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)call->eglGetProcAddress("eglGetPlatformDisplayEXT");
    const PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)call->eglGetProcAddress("eglQueryDevicesEXT");
    if (!display_of) return EGL_NO_DISPLAY;
    if (number == SURFACELESS && kiln_listed(extensions, "EGL_MESA_platform_surfaceless"))
        return display_of(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (!list || !kiln_listed(extensions, "EGL_EXT_platform_device") ||
        !list(MOST_DEVICES, devices, &count) || number >= (uint32_t)count)
        return EGL_NO_DISPLAY;
    return display_of(EGL_PLATFORM_DEVICE_EXT, devices[number], NULL);
}

static kiln_status describe(kiln_gl_session *s, uint32_t number, kiln_device *device,
                            kiln_sets *sets, kiln_kernel_limits *limits)
{
    KILN_TRY(kiln_gl_enter(s));
    return kiln_gl_leave(s, kiln_gl_query(s, number, device, sets, limits), "opening the device");
}

/* GL tells nothing without a context, so each device gets one for a moment. */
static kiln_status add_device(const kiln_driver *driver, EGLDisplay display, uint32_t number,
                              kiln_devices *list)
{
    kiln_device *items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items) return kiln_out_of_memory();
    list->items = items;
    kiln_gl_session *s;
    kiln_sets sets;
    kiln_kernel_limits limits;
    kiln_status status = kiln_gl_begin_session(driver, &s);
    if (status == KILN_OK) status = kiln_gl_attach(s, display);
    if (status == KILN_OK) status = describe(s, number, &items[list->count], &sets, &limits);
    kiln_gl_end_session(s);
    list->count += status == KILN_OK;
    return status;
}

/* The last two displays show devices of the first kind again, so they are only for want of those.
 * One broken device must not hide the others, but running out of memory ends the search. */
kiln_status kiln_gl_find_devices(const kiln_driver *driver, kiln_devices *out)
{
    kiln_gl_functions call;
    KILN_TRY(kiln_gl_load(&call));
    kiln_status status = KILN_OK;
    for (uint32_t number = 0; number < (out->count ? SURFACELESS : ADOPTED); number++) {
        EGLDisplay display = find_display(&call, number);
        if (display)
            status = add_device(driver, display, number, out);
        else if (number < SURFACELESS)
            number = SURFACELESS - 1;
        if (status == KILN_ERR_MEMORY) return status;
    }
    if (out->count) return KILN_OK;
    if (status == KILN_OK) (void)kiln_fail(KILN_ERR_NO_DEVICE, "EGL has no display");
    return kiln_error_prefix(KILN_ERR_NO_DEVICE, "no GLES device works");
}

static kiln_status attach(kiln_gl_session *s, uint32_t number)
{
    if (number == ADOPTED)
        return kiln_fail(KILN_ERR_ARGUMENT, "`device` is that of an adopted context");
    EGLDisplay display = find_display(&s->call, number);
    if (display) return kiln_gl_attach(s, display);
    return kiln_fail(KILN_ERR_NO_DEVICE, "EGL has no display for the device");
}

static kiln_status furnish(kiln_gl_session *s)
{
    KILN_TRY(kiln_gl_enter(s));
    if (s->profiling) (void)kiln_gl_integer(s, GL_GPU_DISJOINT_EXT); /* Asking clears it. */
    s->call.glGenSamplers(1, &s->sampler);
    s->call.glSamplerParameteri(s->sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    s->call.glSamplerParameteri(s->sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return kiln_gl_leave(s, kiln_gl_new_buffer(s, KILN_MAX_ALIGNMENT, GL_STATIC_COPY, &s->dummy),
                         "opening the device");
}

kiln_status kiln_gl_open(kiln_link *link, const kiln_context_desc *desc, const void *native)
{
    kiln_gl_session *s;
    const kiln_status status = kiln_gl_begin_session(link->backend, &s);
    if (s) link->owner = s;
    KILN_TRY(status);
    const uint32_t number = native ? ADOPTED : kiln_device_number(desc->device);
    KILN_TRY(native ? kiln_gl_attach_current(s) : attach(s, number));
    KILN_TRY(describe(s, number, &link->device, &link->sets, &link->limits));
    s->profiling = desc->profiling && s->has_timestamps;
    return furnish(s);
}

void kiln_gl_close(kiln_link *link)
{
    if (link->owner == link) return;
    kiln_gl_session *s = kiln_gl_session_of(link);
    for (size_t i = 0; i < COUNT_OF(s->packers); i++) kiln_gl_release(s->packers[i]);
    for (size_t i = 0; i < COUNT_OF(s->stagings); i++) kiln_gl_release(s->stagings[i]);
    kiln_gl_release(s->dummy);
    kiln_gl_end_session(s);
}
