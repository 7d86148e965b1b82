#include "library.h"

#include "kiln.h"

#if defined(_WIN32)
static const char candidates[] = "OpenCL.dll\0";
#elif defined(__APPLE__)
static const char candidates[] = "/System/Library/Frameworks/OpenCL.framework/OpenCL\0";
#else
#if UINTPTR_MAX > UINT32_MAX
#define LIB "lib64"
#else
#define LIB "lib"
#endif
/* Android has no fixed name, and Linux boards borrow its drivers. */
static const char candidates[] = "libOpenCL.so.1\0"
                                 "libOpenCL-pixel.so\0"
                                 "libOpenCL-car.so\0"
                                 "libOpenCL.so\0"
                                 "libGLES_mali.so\0"
                                 "libmali.so\0"
                                 "/system/vendor/" LIB "/libOpenCL.so\0"
                                 "/system/" LIB "/libOpenCL.so\0"
                                 "/system/vendor/" LIB "/egl/libGLES_mali.so\0"
                                 "/system/" LIB "/egl/libGLES_mali.so\0"
                                 "/system/vendor/" LIB "/libPVROCL.so\0";
#endif

static void *library;
static void *(*wrapped_function)(const char *name);

static void *open_library(const char *name)
{
    void *handle = kiln_open_library(name);
#ifndef _WIN32
    /* Android hides its vendor's libraries from dlopen. */
    void *support = handle ? NULL : kiln_open_library("libvndksupport.so");
    if (!support) return handle;
    void *(*open_vendors)(const char *, int) =
        (void *(*)(const char *, int))kiln_symbol(support, "android_load_sphal_library");
    if (open_vendors) handle = open_vendors(name, RTLD_NOW | RTLD_LOCAL);
#endif
    return handle;
}

kiln_function kiln_driver_function(const char *name)
{
    return wrapped_function ? (kiln_function)wrapped_function(name) : kiln_symbol(library, name);
}

/* One that is passed over stays loaded too: drivers are not written to be unloaded. */
static bool try_library(const char *name)
{
    library = open_library(name);
    if (!library) return false;

    /* Older Pixels and cars have a wrapper, which must be switched on and asked for each function.
     */
    const kiln_function enable = kiln_symbol(library, "enableOpenCL");
    if (enable) enable();
    wrapped_function = (void *(*)(const char *))kiln_symbol(library, "loadOpenCLPointer");

    typedef cl_int(CL_API_CALL * get_platforms)(cl_uint, cl_platform_id *, cl_uint *);
    const get_platforms get = (get_platforms)kiln_driver_function("clGetPlatformIDs");
    cl_uint count = 0;
    return get && get(0, NULL, &count) == CL_SUCCESS && count;
}

bool kiln_driver_open(void)
{
    return kiln_search_libraries("KILN_OPENCL_LIBRARY", candidates, try_library);
}
