/* No function here takes more than eleven arguments, or one that is not an integer or a pointer. So
 * on a 64-bit Linux one signature serves for all. */
#include "spy.h"

#include "gles/functions.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef uintptr_t word;
typedef word function(word, word, word, word, word, word, word, word, word, word, word);

#define ALL(EGL, GL) KILN_EGL_FUNCTIONS(EGL) KILN_GL_FUNCTIONS(GL) KILN_GL_EXTENSION_FUNCTIONS(GL)
#define EGL_NUMBER(name, type) EGL_##name,
#define GL_NUMBER(name, type) GL_##name,
enum { ALL(EGL_NUMBER, GL_NUMBER) FUNCTIONS };
#define EGL_NAME(name, type) "egl" #name,
#define GL_NAME(name, type) "gl" #name,
static const char *const names[] = {ALL(EGL_NAME, GL_NAME)};

spy_state spy;
static size_t counts[FUNCTIONS];
static word gl_error, egl_error;

#define POINTER(type, value) ((type *)(value)) /* NOLINT(performance-no-int-to-ptr) */

static int number_of(const char *name)
{
    for (int i = 0; i < FUNCTIONS; i++)
        if (!strcmp(names[i], name)) return i;
    return -1;
}

size_t spy_take_count(const char *function_name)
{
    size_t *count = &counts[number_of(function_name)];
    const size_t taken = *count;
    *count = 0;
    return taken;
}

static word pass_on(int number, const word *a)
{
    static function *real[FUNCTIONS];
    if (!real[number]) {
        void *library = dlopen("libEGL.so.1", RTLD_NOW);
        function *(*find)(const char *) =
            (function * (*)(const char *)) dlsym(library, "eglGetProcAddress");
        real[number] = find(names[number]);
    }
    return real[number](a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
}

/* By how many objects the call changes their count. */
static int objects_made(int number, const word *a, word result)
{
    switch (number) {
    case EGL_CreateContext:
    case EGL_CreatePbufferSurface:
    case GL_FenceSync: return result != 0;
    case GL_CreateProgram:
    case GL_CreateShader: return (GLuint)result != 0;
    case GL_GenBuffers:
    case GL_GenQueriesEXT:
    case GL_GenSamplers:
    case GL_GenTextures: return (int)a[0];
    case EGL_DestroyContext:
    case EGL_DestroySurface:
    case GL_DeleteSync: return -1;
    case GL_DeleteProgram:
    case GL_DeleteShader: return -((GLuint)a[0] != 0);
    case GL_DeleteBuffers:
    case GL_DeleteQueriesEXT:
    case GL_DeleteSamplers:
    case GL_DeleteTextures: return -(int)a[0];
    default: return 0;
    }
}

static bool can_fail(int number)
{
    const char *name = names[number];
    return !strstr(name, "Delete") && !strstr(name, "Destroy") && !strstr(name, "GetCurrent") &&
           !strstr(name, "GetError") && number != EGL_GetProcAddress && number != EGL_QueryAPI;
}

static GLint64 limit(GLenum name, GLuint axis, GLint64 real)
{
    if (name == GL_MAX_COMPUTE_WORK_GROUP_COUNT && spy.most_groups) return spy.most_groups;
    switch (spy.minimal ? name : 0) {
    case GL_MAX_COMPUTE_WORK_GROUP_COUNT: return 65535;
    case GL_MAX_COMPUTE_WORK_GROUP_SIZE: return axis < 2 ? 128 : 64;
    case GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS: return 128;
    case GL_MAX_COMPUTE_SHARED_MEMORY_SIZE: return 16384;
    case GL_MAX_TEXTURE_SIZE: return 2048;
    case GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS:
    case GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS:
    case GL_MAX_COMPUTE_IMAGE_UNIFORMS: return 4;
    default: return real;
    }
}

/* What the real device would take, but not the one that it poses as. */
static bool passes_a_limit(int number, const word *a)
{
    if (number == GL_BindBufferRange) return spy.minimal && (GLuint)a[1] >= 4;
    if (number == GL_BufferStorageEXT || number == GL_TexBufferEXT || number == GL_QueryCounterEXT)
        return spy.minimal;
    for (GLuint i = 0; number == GL_DispatchCompute && i < 3; i++)
        if ((GLuint)a[i] > limit(GL_MAX_COMPUTE_WORK_GROUP_COUNT, i, INT32_MAX)) return true;
    return false;
}

static bool links_within_limits(word program)
{
    GLint size[3] = {0}, blocks = 0;
    PFNGLGETPROGRAMINTERFACEIVPROC ask = (PFNGLGETPROGRAMINTERFACEIVPROC)POINTER(
        void, pass_on(EGL_GetProcAddress, (word[11]){(word) "glGetProgramInterfaceiv"}));
    ask((GLuint)program, GL_SHADER_STORAGE_BLOCK, GL_ACTIVE_RESOURCES, &blocks);
    pass_on(GL_GetProgramiv, (word[11]){program, GL_COMPUTE_WORK_GROUP_SIZE, (word)size});
    return blocks <= 4 && size[0] * size[1] * size[2] <= 128 && size[2] <= 64;
}

static word without_hidden(word list)
{
    static char kept[16384];
    if (!list) return 0;
    snprintf(kept, sizeof kept, "%s", POINTER(const char, list));
    for (size_t i = 0; i < 4 && spy.hidden[i]; i++) {
        char *at = strstr(kept, spy.hidden[i]);
        if (at) memset(at, ' ', strlen(spy.hidden[i]));
    }
    return (word)kept;
}

static word pose(int number, const word *a, word result)
{
    const GLenum name = (GLenum)a[0];
    if (number == GL_GetInteger64v)
        *POINTER(GLint64, a[1]) = limit(name, 0, *POINTER(GLint64, a[1]));
    if (number == GL_GetIntegeri_v)
        *POINTER(GLint, a[2]) = (GLint)limit(name, (GLuint)a[1], *POINTER(GLint, a[2]));
    if (number == GL_GetProgramiv && spy.minimal && (GLenum)a[1] == GL_LINK_STATUS &&
        *POINTER(GLint, a[2]))
        *POINTER(GLint, a[2]) = links_within_limits(a[0]);
    if (number == EGL_QueryString) return without_hidden(result);
    if (number != GL_GetString) return result;
    if (name == GL_EXTENSIONS) return spy.minimal ? (word) "" : without_hidden(result);
    return name == GL_VERSION && spy.version ? (word)spy.version : result;
}

static void note(int number, const word *a)
{
    const size_t length = strlen(spy.trace), room = sizeof spy.trace - length;
    counts[number]++;
    if (number == GL_DispatchCompute) snprintf(spy.trace + length, room, "D");
    if (number == GL_MemoryBarrier) snprintf(spy.trace + length, room, "[%x]", (GLbitfield)a[0]);
}

static word append_to_shader(const word *a)
{
    const size_t count = (GLuint)a[1];
    const char **pieces = (const char **)calloc(count + 1, sizeof *pieces);
    memcpy((void *)pieces, POINTER(void, a[2]), count * sizeof *pieces);
    pieces[count] = spy.appended;
    pass_on(GL_ShaderSource, (word[11]){a[0], count + 1, (word)pieces});
    free((void *)pieces);
    return 0;
}

static word take(word *error)
{
    const word taken = *error;
    *error = 0;
    return taken;
}

static word address_of(const char *name);

static word intercept(int number, const word *a)
{
    const bool of_egl = names[number][0] == 'e';
    note(number, a);
    if (number == GL_ProgramBinary && spy.spoils_binaries)
        POINTER(char, a[2])[(GLuint)a[3] / 2] ^= 1;
    if (number == EGL_GetProcAddress) return address_of(POINTER(const char, a[0]));
    if (number == GL_GetError && gl_error) return take(&gl_error);
    if (number == EGL_GetError && egl_error) return take(&egl_error);
    if (can_fail(number) && ++spy.calls == spy.failing_call)
        *(of_egl ? &egl_error : &gl_error) = of_egl ? EGL_BAD_ALLOC : GL_OUT_OF_MEMORY;
    else if (can_fail(number) && spy.lost && !of_egl)
        gl_error = GL_CONTEXT_LOST_KHR;
    else if (passes_a_limit(number, a))
        gl_error = GL_INVALID_VALUE;
    else if (number == GL_ShaderSource && spy.appended)
        return append_to_shader(a);
    else {
        const word result = pass_on(number, a);
        spy.objects += objects_made(number, a, result);
        if (of_egl) spy.egl_objects += objects_made(number, a, result);
        return pose(number, a, result);
    }
    return 0;
}

#define WRAPPER(prefix, name)                                                                      \
    static word prefix##name##_wrapper(word a, word b, word c, word d, word e, word f, word g,     \
                                       word h, word i, word j, word k)                             \
    {                                                                                              \
        return intercept(prefix##name, (word[]){a, b, c, d, e, f, g, h, i, j, k});                 \
    }
#define EGL_WRAPPER(name, type)                                                                    \
    WRAPPER(EGL_, name)                                                                            \
    function spied_egl##name __asm__("egl" #name) __attribute__((alias("EGL_" #name "_wrapper")));
#define GL_WRAPPER(name, type) WRAPPER(GL_, name)
ALL(EGL_WRAPPER, GL_WRAPPER)

#define EGL_ADDRESS(name, type) EGL_##name##_wrapper,
#define GL_ADDRESS(name, type) GL_##name##_wrapper,

static word address_of(const char *name)
{
    static function *const wrappers[] = {ALL(EGL_ADDRESS, GL_ADDRESS)};
    const int number = number_of(name);
    return number < 0 ? pass_on(EGL_GetProcAddress, (word[11]){(word)name})
                      : (word)wrappers[number];
}
