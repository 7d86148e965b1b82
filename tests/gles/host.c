#include "host.h"

#include <EGL/eglext.h>

static EGLDisplay display(void)
{
    EGLDisplay found = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    CHECK(eglInitialize(found, NULL, NULL));
    return found;
}

EGLContext make_gl_context(void)
{
    const EGLint attributes[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display(), EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    CHECK(context);
    use_gl_context(context);
    return context;
}

void use_gl_context(EGLContext context)
{
    CHECK(eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

void destroy_gl_context(EGLContext context)
{
    use_gl_context(EGL_NO_CONTEXT);
    CHECK(eglDestroyContext(display(), context));
}

kiln_context *open_own(kiln_context_desc desc)
{
    kiln_context *context;
    desc.backend = KILN_BACKEND_GLES;
    OK(kiln_context_create(&desc, &context));
    return context;
}

kiln_context *adopt(kiln_context_desc desc)
{
    kiln_context *context;
    OK(kiln_gles_adopt(&desc, &context));
    return context;
}

static struct {
    char key[64], bytes[1 << 16];
    size_t size;
} entry;

static size_t load(void *user, const char *key, void *data, size_t capacity)
{
    (void)user;
    if (strcmp(entry.key, key) != 0) return 0;
    if (capacity >= entry.size) memcpy(data, entry.bytes, entry.size);
    return entry.size;
}

static void store(void *user, const char *key, const void *data, size_t size)
{
    (void)user;
    CHECK(size <= sizeof entry.bytes);
    snprintf(entry.key, sizeof entry.key, "%s", key);
    memcpy(entry.bytes, data, entry.size = size);
}

kiln_cache_callbacks one_entry_cache(void)
{
    return (kiln_cache_callbacks){load, store, NULL};
}

kiln_buffer make_buffer(kiln_context *context, size_t length, float first)
{
    kiln_buffer buffer = {.length = length};
    float *values = calloc(length, sizeof *values);
    for (size_t i = 0; i < length; i++) values[i] = first + (float)i;
    OK(kiln_buffer_alloc(context, &buffer));
    OK(kiln_buffer_write(context, &buffer, values, length * sizeof *values));
    free(values);
    return buffer;
}

bool buffer_is(kiln_context *context, const kiln_buffer *buffer, float first, float step)
{
    float *values = calloc(buffer->length, sizeof *values);
    OK(kiln_buffer_read(context, buffer, values, buffer->length * sizeof *values));
    size_t right = 0;
    while (right < buffer->length && values[right] == first + step * (float)right) right++;
    free(values);
    return right == buffer->length;
}

bool traced(const char *expected)
{
    const bool same = !strcmp(spy.trace, expected);
    if (!same) fprintf(stderr, "the trace is '%s'\n", spy.trace);
    *spy.trace = 0;
    return same;
}
